package interp_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

// translator writes a function from mirtest.Generate as LLVM IR, in which a store to @sink is a call of @note.
type translator struct {
	text  strings.Builder
	f     *mir.Function
	temps int
}

// typed is a value as LLVM IR writes it after its type.
type typed struct{ t, v string }

func (x typed) String() string { return x.t + " " + x.v }

func integer(bits int) string { return fmt.Sprint("i", bits) }

func (t *translator) let(typ, text string) typed {
	t.temps++
	fmt.Fprintf(&t.text, "  %%t%d = %s\n", t.temps, text)
	return typed{typ, fmt.Sprintf("%%t%d", t.temps)}
}

func (t *translator) cast(op string, x typed, to string) typed {
	if x.t == to {
		return x
	}
	return t.let(to, fmt.Sprintf("%s %s to %s", op, x, to))
}

func (t *translator) binary(op string, x typed, y string) typed {
	return t.let(x.t, fmt.Sprintf("%s %s, %s", op, x, y))
}

func (t *translator) intrinsic(name, result string, args ...typed) typed {
	var list []string
	for _, a := range args {
		list = append(list, a.String())
	}
	return t.let(result, fmt.Sprintf("call %s @llvm.%s(%s)", result, name, strings.Join(list, ", ")))
}

var floatTypes = map[string]string{"i32": "float", "i64": "double"}

func (t *translator) float(x typed) typed { return t.cast("bitcast", x, floatTypes[x.t]) }

func (t *translator) register(o mir.Operand) typed {
	x := typed{"ptr", fmt.Sprintf("%%v%d", o.Index)}
	if typ := t.f.Regs[o.Reg()].Type; !typ.IsPointer() {
		x.t = integer(typ.Bits())
	}
	return x
}

func translate(f *mir.Function, name string) string {
	t := &translator{f: f}
	fmt.Fprintf(&t.text, "define i64 @%s(i64 %%rdi, i64 %%rsi, i64 %%rdx, i64 %%rcx) noinline {\n", name)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		fmt.Fprintf(&t.text, "b%d:\n", b)
		id := f.Blocks[b].First
		for ; id != 0 && !slices.Contains([]mir.Opcode{mir.GBr, mir.GBrcond, mir.GBrjt}, f.Instrs[id].Op); id = f.Instrs[id].Next {
			t.instr(id)
		}
		next := f.Blocks[b].Next
		if last := f.Blocks[b].Last; f.Instrs[last].Op == mir.GBr {
			next = mir.BlockID(f.Ops(last)[0].Index)
		}
		switch ops := f.Ops(id); {
		case f.Instrs[id].Op == mir.GBrcond:
			fmt.Fprintf(&t.text, "  br %s, label %%b%d, label %%b%d\n", t.register(ops[0]), ops[1].Index, next)
		case f.Instrs[id].Op == mir.GBrjt:
			to := f.JumpTable(ops[1]).Blocks
			fmt.Fprintf(&t.text, "  switch %s, label %%b%d [i64 0, label %%b%d i64 1, label %%b%d i64 2, label %%b%d]\n", t.register(ops[2]), to[3], to[0], to[1], to[2])
		case next != 0:
			fmt.Fprintf(&t.text, "  br label %%b%d\n", next)
		}
	}
	return t.text.String() + "}\n"
}

func (t *translator) phi(id mir.InstrID) {
	f, ops := t.f, t.f.Ops(id)
	var entries []string
	for i := 1; i < len(ops); i += 2 {
		edges := []mir.BlockID{f.Instrs[id].Block}
		if last := f.Blocks[ops[i+1].Index].Last; f.Instrs[last].Op == mir.GBrjt {
			edges = f.JumpTable(f.Ops(last)[1]).Blocks
		}
		for _, to := range edges {
			if to == f.Instrs[id].Block {
				entries = append(entries, fmt.Sprintf("[%s, %%b%d]", t.register(ops[i]).v, ops[i+1].Index))
			}
		}
	}
	fmt.Fprintf(&t.text, "  %s = phi %s %s\n", t.register(ops[0]).v, t.register(ops[0]).t, strings.Join(entries, ", "))
}

func (t *translator) instr(id mir.InstrID) {
	f, in, ops := t.f, &t.f.Instrs[id], t.f.Ops(id)
	var x []typed
	for _, o := range ops[in.NumDefs:] {
		x = append(x, t.register(o))
	}
	switch {
	case in.Op == mir.GPhi:
		t.phi(id)
	case in.Op == mir.GMemcpy:
		fmt.Fprintf(&t.text, "  call void @llvm.memcpy(%s, %s, %s, i1 false)\n", x[0], x[1], x[2])
	case in.Op == mir.GStore && f.Instrs[f.Regs[ops[1].Index].Def].Op == mir.GGlobalValue:
		wide := t.cast("zext", x[0], "i128")
		fmt.Fprintf(&t.text, "  call void @note(%s, %s)\n", t.cast("trunc", wide, "i64"), t.cast("trunc", t.binary("lshr", wide, "64"), "i64"))
	case in.Op == mir.GStore:
		fmt.Fprintf(&t.text, "  store %s, %s\n", x[0], x[1])
	case in.Op == mir.Copy && ops[0].Kind != mir.KindReg:
		fmt.Fprintf(&t.text, "  ret %s\n", x[0])
	case in.NumDefs > 0:
		for i, v := range t.results(id, x) {
			to := t.register(ops[i])
			fmt.Fprintf(&t.text, "  %s = bitcast %s to %s\n", to.v, v, to.t)
		}
	}
}

func (t *translator) results(id mir.InstrID, x []typed) []typed {
	f, op, ops := t.f, t.f.Instrs[id].Op, t.f.Ops(id)
	name, w := strings.ToLower(strings.TrimPrefix(f.OpName(op), "G_")), f.Regs[ops[0].Index].Type.Bits()
	to, flags := t.register(ops[0]).t, ""
	for i, flag := range spelling.Flags {
		if f.Instrs[id].Flags>>i&1 != 0 {
			flags += " " + flag
		}
	}
	extension := map[bool]string{true: "sext", false: "zext"}[name[0] == 's' || op == mir.GAbds]
	room := w + 2
	if strings.Contains(name, "mul") {
		room = 2 * w
	}
	wide := func(i int) typed { return t.cast(extension, x[i], integer(room)) }
	var v typed
	switch op {
	case mir.Copy:
		if v = x[0]; ops[1].Kind != mir.KindReg {
			v = typed{to, "%" + f.Strings[ops[1].Index][1:]}
		}
	case mir.GConstant, mir.GFconstant:
		v = typed{to, fmt.Sprint(mir.SignExtend(ops[1].Imm, w))}
	case mir.GGlobalValue, mir.GJumpTable:
		v = typed{to, "@data"}
	case mir.GFrameIndex:
		v = t.let(to, "alloca [32 x i8], align 16")
	case mir.GPtrAdd:
		v = t.let(to, fmt.Sprintf("getelementptr i8, %s, %s", x[0], x[1]))
	case mir.GLoad, mir.GSextload, mir.GZextload:
		held := integer(int(f.Mems[f.Instrs[id].Mem].Bits))
		v = t.cast(extension, t.let(held, fmt.Sprintf("load %s, %s", held, x[0])), to)
	case mir.GAdd, mir.GSub, mir.GMul, mir.GAnd, mir.GOr, mir.GXor, mir.GUdiv, mir.GSdiv, mir.GUrem, mir.GSrem:
		v = t.binary(name+flags, x[0], x[1].v)
	case mir.GShl, mir.GLshr, mir.GAshr:
		v = t.binary(name+flags, x[0], t.cast("trunc", t.cast("zext", x[1], "i128"), to).v)
	case mir.GSmin, mir.GSmax, mir.GUmin, mir.GUmax, mir.GCtpop, mir.GBswap, mir.GBitreverse, mir.GFshl, mir.GFshr:
		v = t.intrinsic(name, to, x...)
	case mir.GUaddsat, mir.GSaddsat, mir.GUsubsat, mir.GSsubsat:
		v = t.intrinsic(name[:4]+".sat", to, x...)
	case mir.GAbs, mir.GCtlz, mir.GCttz:
		v = t.intrinsic(name, to, x[0], typed{"i1", "false"})
	case mir.GRotl, mir.GRotr:
		v = t.intrinsic("fsh"+name[3:], to, x[0], x[0], x[1])
	case mir.GUmulh, mir.GSmulh:
		v = t.cast("trunc", t.binary("lshr", t.binary("mul", wide(0), wide(1).v), fmt.Sprint(w)), to)
	case mir.GAbds, mir.GAbdu:
		v = t.cast("trunc", t.intrinsic("abs", integer(room), t.binary("sub", wide(0), wide(1).v), typed{"i1", "false"}), to)
	case mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUmulo, mir.GSmulo, mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube:
		if v = t.binary(name[1:4], wide(0), wide(1).v); len(x) > 2 {
			v = t.binary(name[1:4], v, t.cast("zext", x[2], v.t).v)
		}
		low := t.cast("trunc", v, to)
		return []typed{low, {"i1", t.binary("icmp ne", v, t.cast(extension, low, v.t).v).v}}
	case mir.GIcmp:
		v = typed{to, t.binary(fmt.Sprint("icmp", flags, " ", mir.Predicate(ops[1].Imm)), x[1], x[2].v).v}
	case mir.GFcmp:
		v = typed{to, t.binary(fmt.Sprint("fcmp ", mir.Predicate(ops[1].Imm)), t.float(x[1]), t.float(x[2]).v).v}
	case mir.GSelect:
		v = t.let(to, fmt.Sprintf("select %s, %s, %s", x[0], x[1], x[2]))
	case mir.GFreeze:
		v = t.let(to, "freeze "+x[0].String())
	case mir.GTrunc, mir.GZext, mir.GSext, mir.GAnyext:
		v = t.cast(strings.Replace(name, "any", "z", 1)+flags, x[0], to)
	case mir.GSextInreg:
		v = t.cast("sext", t.cast("trunc", x[0], integer(int(ops[2].Imm))), to)
	case mir.GUnmergeValues:
		return []typed{t.cast("trunc", x[0], to), t.cast("trunc", t.binary("lshr", x[0], fmt.Sprint(w)), to)}
	case mir.GMergeValues:
		v = t.binary("or", t.cast("zext", x[0], to), t.binary("shl", t.cast("zext", x[1], to), fmt.Sprint(w/2)).v)
	case mir.GFadd, mir.GFsub, mir.GFmul, mir.GFdiv:
		v = t.binary(name+flags, t.float(x[0]), t.float(x[1]).v)
	case mir.GFneg:
		v = t.let(floatTypes[to], "fneg "+t.float(x[0]).String())
	case mir.GFabs, mir.GFsqrt, mir.GFfloor, mir.GFceil, mir.GIntrinsicTrunc:
		names := map[string]string{"fabs": "fabs", "fsqrt": "sqrt", "ffloor": "floor", "fceil": "ceil", "intrinsic_trunc": "trunc"}
		v = t.intrinsic(names[name], floatTypes[to], t.float(x[0]))
	case mir.GFpext, mir.GFptrunc:
		v = t.cast(name, t.float(x[0]), floatTypes[to])
	case mir.GFptosi, mir.GFptoui:
		v = t.cast(name, t.float(x[0]), to)
	case mir.GSitofp, mir.GUitofp:
		v = t.cast(name, x[0], floatTypes[to])
	default: // llc rejects any other opcode that comes here
		v = t.let(to, fmt.Sprintf("%s %s, %s seq_cst", strings.Replace(name, "_", " ", 1), x[0], x[1]))
	}
	return []typed{v}
}
