package backend_test

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

// neverEncoded has the instructions that need neither an encoding nor an expansion, and why.
var neverEncoded = map[string]string{
	`^(ADJCALLSTACK|LIFETIME_)`: "only LLVM's MIR has them",
	`_Fp|^FP80_TO_INT`:          "the x87 pass turns them into operations on the stack",
}

func TestEveryInstructionCanBeCompiled(t *testing.T) {
	s := newSampler(x86.Target.Machine())
	for i, d := range s.Machine.Instrs {
		if err := s.Check(s.opcode(i)); err != nil {
			t.Errorf("%s: %v", d.Name, err)
		}
		ways := 0
		for pattern := range neverEncoded {
			if regexp.MustCompile(pattern).MatchString(d.Name) {
				ways++
			}
		}
		if ways += min(1, len(d.Encoding)) + min(1, len(d.Expansion)); ways != 1 {
			t.Errorf("%s needs just one of an encoding, an expansion, and a reason to have neither", d.Name)
		}
	}
}

// TestOperandsAreInLLVMsPlaces catches an asm and an encoding that agree with each other, but are another instruction's
// or have two operands the wrong way round.
func TestOperandsAreInLLVMsPlaces(t *testing.T) {
	llvmtest.Need(t, "llvm-mc-22")
	s := newSampler(x86.Target.Machine())
	var text []byte
	var wants []string
	for i, d := range s.Machine.Instrs {
		if d.Encoding == "" || strings.Contains(d.Encoding, "cb(") || otherNames.MatchString(d.Name) {
			continue
		}
		var ops []mir.Operand
		for n, list := range s.choices(&d, false) {
			ops = append(ops, list[min([]int{1, 2, 3, 4, 5, 6, 7}[n]+len(list[0])/5*3, len(list)-1)]...)
			if last := &ops[len(ops)-1]; last.Kind == mir.KindImm && !strings.Contains(d.Encoding, "+cc") {
				last.Imm = 7
			}
		}
		tie(&d, ops)
		want := plainName(d.Name)
		for _, o := range ops {
			if o.Kind == mir.KindPhys && o.Index != 0 {
				want += " " + strings.ToUpper(s.Machine.Registers[o.Index].Name)
			}
		}
		line, err := s.Print(text, &s.Function, s.add(s.opcode(i), ops...), s.name)
		if err != nil {
			t.Fatal(err)
		}
		text, wants = append(line, '\n'), append(wants, want)
	}
	out := llvmtest.Run(t, llvmMC[0], llvmMC[1], "--show-inst", llvmtest.Write(t, "in.s", strings.ReplaceAll(string(text), "lock ", "")))
	for i, shown := range strings.Split(out, "<MCInst #")[1:] {
		got := plainName(strings.Fields(shown)[1])
		for _, m := range regexp.MustCompile(`Reg:([A-Z]\w+)`).FindAllStringSubmatch(shown, -1) {
			got += " " + m[1]
		}
		// Its assembler's scalar instructions also read their result.
		if strings.Join(slices.Compact(strings.Fields(got)), " ") != strings.Join(slices.Compact(strings.Fields(wants[i])), " ") {
			t.Errorf("llvm-mc reads %s as %s", wants[i], got)
		}
	}
}

// otherNames has what LLVM's assembler knows only as another instruction.
var otherNames = regexp.MustCompile(`^(MOV32ri64|MOV32r0|FsFLD0S[SD]|.*_SET(0|ALLONES)|KSET[01].|UBSAN_UD1|RET|TAILJMP[dr]64)$`)

// plainName drops from a name what tells LLVM's variants of one instruction apart.
func plainName(name string) string {
	name = strings.NewReplacer(">", "", "LOCK_", "", "LXADD", "XADD", "LCMPXCHG", "CMPXCHG", "_Int", "", "_alt", "", "2SS", "2PDI", "SS2DI", "PDI2DI", "toSD", "toPQI", "SDto", "PQIto").Replace(name)
	return regexp.MustCompile(`(i8|i32|rm)$`).ReplaceAllStringFunc(name, func(end string) string {
		if end != "rm" {
			return "i"
		} else if strings.Contains(name, "XADD") || strings.Contains(name, "CMPXCHG") {
			return ""
		}
		return end
	})
}

func TestBranchesAgainstLLVM(t *testing.T) {
	llvmtest.Need(t, "llvm-mc-22")
	s := newSampler(x86.Target.Machine())
	ids := []mir.InstrID{s.add(s.Machine.Opcode("JMP_1"), s.Entry.Operand())}
	for cc := range int64(16) {
		ids = append(ids, s.add(s.Machine.Opcode("JCC_1"), s.Entry.Operand(), mir.Imm(cc)))
	}
	var text, got []byte
	for _, id := range ids {
		sizeFor := func(distance int64) int {
			size, _ := s.BranchSize(&s.Function, id, distance)
			return size
		}
		for _, distance := range []int64{0, 2, 128, 129, 130, 131, -125, -126, -127, -128, 70000, -70000, math.MaxInt32, math.MinInt32 + 6} {
			line, err := s.Print(text, &s.Function, id, func(b []byte, _ mir.Operand) []byte { return fmt.Appendf(b, ".%+d", distance) })
			if err != nil {
				t.Fatal(err)
			}
			size, reach := s.BranchSize(&s.Function, id, distance)
			if max(sizeFor(reach), sizeFor(-reach)) != size {
				t.Errorf("%d bytes are not what reaches %d", size, reach)
			}
			b := make([]byte, size)
			s.EncodeBranch(b, &s.Function, id, distance)
			text, got = append(line, '\n'), append(got, b...)
		}
		if sizeFor(math.MaxInt32+7) != 0 || sizeFor(math.MinInt32) != 0 {
			t.Error("a branch reaches beyond 32 bits")
		}
	}
	if want, _ := assemble(t, string(text), llvmMC...); !bytes.Equal(got, want) {
		t.Errorf(" got % x\nwant % x", got, want)
	}
}

func TestPaddingAgainstLLVM(t *testing.T) {
	llvmtest.Need(t, "llvm-mc-22")
	s := newSampler(x86.Target.Machine())
	var text, got []byte
	for n := 1; n < 40; n++ {
		b := make([]byte, n)
		s.Pad(b)
		text, got = fmt.Appendf(text, ".nops %d, 10\n", n), append(got, b...)
	}
	if want, _ := assemble(t, string(text), llvmMC...); !bytes.Equal(got, want) {
		t.Errorf(" got % x\nwant % x", got, want)
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	s := newSampler(x86.Target.Machine())
	r, i, none := s.reg, mir.Imm, s.reg("noreg")
	load := func(address ...mir.Operand) []mir.Operand { return append([]mir.Operand{r("rax")}, address...) }
	for _, c := range []struct {
		op, why  string
		operands []mir.Operand
	}{
		{"ADD64ri32", "immediate does not fit", []mir.Operand{r("rax"), r("rax"), i(1 << 31)}},
		{"ADD32ri", "immediate does not fit", []mir.Operand{r("eax"), r("eax"), i(1 << 32)}},
		{"ADD16ri", "immediate does not fit", []mir.Operand{r("cx"), r("cx"), i(-32769)}},
		{"MOV8ri", "immediate does not fit", []mir.Operand{r("al"), i(256)}},
		{"MOV32ri64", "immediate does not fit", []mir.Operand{r("rax"), i(-1)}},
		{"MOV64ri", "immediate does not fit", []mir.Operand{r("rax"), s.global(0, "", 0)}},
		{"SETCCr", "immediate does not fit", []mir.Operand{r("al"), i(16)}},
		{"MOV8rr", "beside a REX", []mir.Operand{r("ah"), r("sil")}},
		{"MOVSX64rr8", "beside a REX", []mir.Operand{r("rax"), r("ch")}},
		{"MOV8rr", "class", []mir.Operand{r("al"), r("rsi")}},
		{"MOV64rr", "class", []mir.Operand{r("rax"), r("rip")}},
		{"MOV64rr", "class", []mir.Operand{r("rax"), s.NewReg(mir.S64, 0, 0).Use()}},
		{"VMOVAPSrr", "need EVEX", []mir.Operand{r("xmm0"), r("xmm16")}},
		{"VMOVDQU32Zrrkz", "k0 cannot", []mir.Operand{r("zmm0"), r("k0"), r("zmm1")}},
		{"VMOVDQU32Zrrkz", "class", []mir.Operand{r("zmm0"), r("ecx"), r("zmm1")}},
		{"MOV64rr", "needs 2 operands", []mir.Operand{r("rax")}},
		{"MOV64rm", "fit 32 bits", load(r("rax"), i(1), none, i(1<<31), none)},
		{"MOV64rm", "fit 32 bits", load(r("rip"), i(1), none, s.global(0, "", -1<<32), none)},
		{"MOV64rm", "base", load(s.NewStackObject(8, 8), i(1), none, i(0), none)},
		{"MOV64rm", "index", load(r("rax"), i(1), r("rsp"), i(0), none)},
		{"MOV64rm", "index", load(r("rip"), i(1), r("rax"), i(0), none)},
		{"MOV64rm", "scale", load(r("rax"), i(3), r("rax"), i(0), none)},
		{"MOV64rm", "segment", load(r("rax"), i(1), none, i(0), r("rax"))},
		{"MOV64rm", "position-independent", load(r("rax"), i(1), none, s.global(0, "", 0), none)},
		{"MOV64rm", "position-independent", load(r("rip"), i(1), none, s.global(1, "x86-gotpcrel", 8), none)},
		{"MOV64rm", "position-independent", load(r("rip"), i(1), none, s.global(2, "x86-tpoff", 0), none)},
		{"CALL64pcrel32", "function", []mir.Operand{i(0)}},
		{"LIFETIME_END", "no encoding", nil},
		{"G_ADD", "no encoding", nil},
	} {
		id := s.add(s.Machine.Opcode(c.op), c.operands...)
		var code codegen.Code
		encodeErr := s.Encode(&code, &s.Function, id)
		_, printErr := s.Print(nil, &s.Function, id, s.name)
		for _, err := range []error{encodeErr, printErr} {
			if err == nil || !strings.Contains(err.Error(), c.why) || len(code.Bytes)+len(code.References) > 0 {
				t.Errorf("%s %v gives %v and % x, not an error with %q", c.op, c.operands, err, code.Bytes, c.why)
			}
		}
	}
}
