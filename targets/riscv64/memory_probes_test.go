package riscv64_test

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

var widths = []int{8, 16, 32, 64}

func (su *suite) accesses() {
	for _, w := range widths {
		n := strconv.Itoa(w)
		for _, ordering := range []string{"", "monotonic", "acquire", "seq_cst"} {
			su.run(w, with("(load:s{0} p [load {1} (s{0})])", n, ordering), "r = *m")
			if w < 64 {
				su.run(w, with("(trunc:s{0} (load p [load {1} (s{0})]))", n, ordering), "r = *m")
				su.run(w, with("(sextload p [load {1} (s{0})])", n, ordering), "r = (S)*m")
				su.run(w, with("(zextload p [load {1} (s{0})])", n, ordering), "r = *m")
			}
		}
		su.run(w, with("(store a p [store (s{0})])", n), "*m = a")
		su.run(w, with("(store a:{0} p [store (s{0})])", n), "*m = a")
		su.run(w, with("(store 0 p [store (s{0})])", n), "*m = 0")
		if w < 64 {
			mask := strconv.Itoa(1<<w - 1)
			su.run(w, with("(store (trunc:s{0} 0) p [store (s{0})])", n), "*m = 0")
			su.run(w, with("(sext (load:s{0} p [load (s{0})]))", n), "r = (S)*m")
			su.run(w, with("(zext (load:s{0} p [load (s{0})]))", n), "r = *m")
			for _, load := range []string{"(load p {0})", "(sextload p {0})", "(zextload p {0})", "(anyext (load:s32 p {0}))"} {
				load = with(load, "[load (s"+n+")]")
				su.run(w, with("(sext_inreg {0} '{1}')", load, n), "r = (S)*m")
				su.run(w, with("(and {0} {1})", load, mask), "r = *m")
			}
		}
	}
}

func (su *suite) addresses() {
	for _, n := range append([]int64{0x7ffff7ff, 0x7ffff800, -0x80000800, -0x80000801}, boundaries...) {
		n, value := number(n)
		// The base is p less the offset, in a way that no rule sees through.
		base := with("(inttoptr:p0 (sub (ptrtoint p) (freeze {0})))", n)
		su.gives(with("(load (ptr_add:p0 {0} {1}) [load (s64)])", base, n), "*m")
		su.gives(with("(load (ptr_add:p0 (ptr_add:p0 {0} {1}) 8) [load (s64)])", base, n), "m[1]")
		su.gives(with("(ptr_add:p0 p {0})", n), "(u64)p + "+value)
	}
	su.gives("(ptrmask:p0 p a)", "(u64)p & a")
	su.gives("(ptrmask:p0 p -64)", "(u64)p & -64")
	each(map[string]string{"near": "near", "far": "&far", "mine": "&mine", "theirs": "&theirs"}, func(name, c string) {
		su.gives(with("(global_value:p0 '@{0}')", name), "(u64)"+c)
		su.gives(with("(load (global_value:p0 '@{0}') [load (s64)])", name), "*"+c)
	})
	su.gives("(global_value:p0 '@near + 16')", "(u64)&near[2]")
	su.gives("(intrinsic:p0 'intrinsic(@llvm.threadlocal.address)' (global_value:p0 '@mine'))", "(u64)&mine")
	su.gives("(intrinsic:p0 'intrinsic(@llvm.thread.pointer)')", "(u64)__builtin_thread_pointer()")
	su.Add("va-copy", 64, "memcpy(m + 4, m + 1, 8)", func(p *targettest.Probe) {
		p.Multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.va_copy)", p.At(32), p.At(8))
	})
	// The driver calls a probe and its oracle from one frame, at two places in one function.
	su.gives("(intrinsic:p0 'intrinsic(@llvm.frameaddress)' '0')", "(u64)__builtin_frame_address(0)")
	su.gives("(icmp ult (sub (ptrtoint (intrinsic:p0 'intrinsic(@llvm.returnaddress)' '0')) (ptrtoint (global_value:p0 '@main'))) 4096)", "1")
}

// orderings has each ordering of an atomicrmw, with LLVM's number for it.
var orderings = map[string]string{"monotonic": "2", "acquire": "4", "release": "5", "acq_rel": "6", "seq_cst": "7"}

// merged returns the ordering that is as strong as both of a cmpxchg's.
func merged(success, failure string) string {
	switch {
	case failure == "seq_cst" || success == "monotonic":
		return failure
	case success == "release" && failure == "acquire":
		return "acq_rel"
	}
	return success
}

// atomics checks what each atomic rule computes, and returns the LLVM IR that each probe stands for.
func (su *suite) atomics() (list []string) {
	for _, w := range widths {
		n := strconv.Itoa(w)
		add := func(ir, mir, oracle string) {
			su.run(w, with(mir, n), oracle)
			list = append(list, with(ir, n))
		}
		// The bits above an operation's width are undefined, in its operands and in its result.
		whole := func(ir, mir, oracle string) {
			if w == 32 {
				mir = "(trunc:s32 " + mir + ")"
			}
			add(ir, mir, oracle)
		}
		// Below 32 bits, an operation is on the second field of the word at p.
		field := func(ir, op, operands, ordering, oracle string) {
			const call = "(trunc:s{0} (lshr (intrinsic_w_side_effects 'intrinsic(@llvm.riscv.masked.{1})' p {2} '{3}' [volatile load store (s32)]) {0}))"
			add(ir, with(call, "{0}", op, operands, orderings[ordering]), "m++; "+oracle)
		}
		mask := " " + strconv.Itoa((1<<w-1)<<w)
		each(orderings, func(ordering, _ string) {
			each(targettest.Updates, func(op, c string) {
				ir, oracle := "atomicrmw "+op+" ptr %p, i{0} %a "+ordering, "r = *m; *m = "+c
				switch {
				case w >= 32:
					whole(ir, "(atomicrmw_"+op+" p a [load store "+ordering+" (s{0})])", oracle)
				case op == "min" || op == "max":
					field(ir, "atomicrmw."+op, "(shl (sext a:{0}) {0})"+mask+" "+strconv.Itoa(64-2*w), ordering, oracle)
				case op != "and" && op != "or" && op != "xor": // these become an operation on the word
					field(ir, "atomicrmw."+op, "(shl (zext a:{0}) {0})"+mask, ordering, oracle)
				}
			})
			for _, failure := range []string{"monotonic", "acquire", "seq_cst"} {
				both := ordering + " " + failure
				ir, oracle := "cmpxchg ptr %p, i{0} %a, i{0} %b "+both, "r = *m; if (*m == x) *m = c"
				if w >= 32 {
					whole(ir, "(atomic_cmpxchg p a c [load store "+both+" (s{0})])", oracle)
				} else {
					field(ir, "cmpxchg", "(shl (zext a:{0}) {0}) (shl (zext c:{0}) {0})"+mask, merged(ordering, failure), oracle)
				}
			}
		})
		for _, ordering := range []string{"unordered", "monotonic", "acquire", "seq_cst"} {
			add("load atomic volatile i{0}, ptr %p "+ordering+", align 8", "(load:s{0} p [load "+ordering+" (s{0})])", "r = *m")
			ordering = strings.Replace(ordering, "acquire", "release", 1)
			add("store atomic i{0} %a, ptr %p "+ordering+", align 8", "(store a p [store "+ordering+" (s{0})])", "*m = a")
		}
	}
	each(orderings, func(ordering, code string) {
		each(map[string]string{"0": `syncscope("singlethread") `, "1": ""}, func(scope, word string) {
			if ordering != "monotonic" {
				su.gives(with("(fence '{0}' '{1}') a", code, scope), "a")
				list = append(list, "fence "+word+ordering)
			}
		})
	})
	return list
}
