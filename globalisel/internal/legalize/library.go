package legalize

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// value is an argument of a library function.
type value struct {
	reg   mir.Reg
	flags mir.ArgFlags
}

const cInt = mir.S32

// call adds a call of a C function and returns its result, which has type t unless that is 0.
func (p *Pass) call(name string, t mir.Type, flags mir.ArgFlags, arguments ...value) (result mir.Reg) {
	f := p.f
	if !strings.HasPrefix(name, "&") {
		name = "&" + name
	}
	call, first, results := f.NewCall(mir.Call{}), len(f.Operands), 0
	if t != 0 {
		result, results = f.NewReg(t, 0, 0), 1
		f.Operands, f.Args = append(f.Operands, result.Def()), append(f.Args, mir.Arg{Flags: flags})
	}
	f.Symbols = append(f.Symbols, mir.Symbol{Name: name})
	f.Operands = append(f.Operands, call, mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(f.Symbols) - 1)})
	for _, a := range arguments {
		f.Operands, f.Args = append(f.Operands, a.reg.Use()), append(f.Args, mir.Arg{Flags: a.flags})
	}
	p.c.Close(mir.GCall, results, first)
	return result
}

// promoted passes an integer, extended to an int if it is less.
func (p *Pass) promoted(kind mir.Opcode, r mir.Reg) value {
	switch {
	case p.bits(r) >= cInt.Bits():
		return value{reg: r}
	case kind == mir.GSext:
		return value{r, mir.SignExtended}
	}
	return value{r, mir.ZeroExtended}
}

// typeInC returns what C's libraries have for type v of an opcode, or 0 if they have a function for each width.
func (p *Pass) typeInC(op mir.Opcode, v uint8) mir.Type {
	long := mir.Scalar(p.f.Machine.PointerBits)
	switch op {
	case mir.GShl, mir.GLshr, mir.GAshr, mir.GFpowi, mir.GFldexp, mir.GStrictFldexp, mir.GFfrexp, mir.GSmulo, mir.GUmulo:
		return [...]mir.Type{0, cInt}[v]
	case mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef, mir.GCtpop:
		return [...]mir.Type{cInt, 0}[v]
	case mir.GLround, mir.GIntrinsicLrint, mir.GBzero:
		return [...]mir.Type{long, 0}[v]
	case mir.GLlround, mir.GIntrinsicLlrint:
		return [...]mir.Type{mir.S64, 0}[v]
	case mir.GMemcpy, mir.GMemmove, mir.GMemcpyInline, mir.GMemset:
		return [...]mir.Type{cInt, long}[v]
	}
	return 0
}

// library replaces an instruction by a call. Its registers are the arguments, and a result that cannot be returned
// is stored through a further one.
func (p *Pass) library(id mir.InstrID, name string) string {
	f := p.f
	in, s := f.Instrs[id], f.Machine.Signature(f.Instrs[id].Op)
	switch {
	case name == "" || in.Op == mir.GFcmp && len(name) < len("tf2"):
		return "its library function has no proper name"
	case in.Op == mir.GFcmp:
		return p.compareByLibrary(id, name)
	case s.Props&(mir.MayLoad|mir.MayStore) != 0:
		return p.atomicByLibrary(id, name)
	case s.Props&(mir.IsPhi|mir.Terminator) != 0 || in.NumDefs > 2:
		return "no call can stand for it"
	}
	var types [mir.PointerVar + 1]mir.Type
	var flags [mir.PointerVar + 1]mir.ArgFlags
	for v := range uint8(len(types)) {
		t := p.varType(id, v)
		switch w := t.Bits(); {
		case t == 0 || t.IsPointer():
		case isFloat(in.Op, v):
			flags[v] = mir.FloatArg
		case v < 2 && p.typeInC(in.Op, v) != 0:
			t = p.typeInC(in.Op, v)
		case w < 8 || !pow2.Is(w):
			return p.widen(id, v, max(cInt.Bits(), pow2.Ceil(w+1)))
		}
		types[v] = t
	}

	var room [4]value
	arguments := room[:0]
	for i := int(in.NumDefs); i < int(in.NumOps); i++ {
		switch v, ok := varOf(s, &in, i); {
		case !ok:
		case flags[v] != 0:
			arguments = append(arguments, value{p.reg(id, i), flags[v]})
		default:
			r, kind := p.reg(id, i), mir.GZext
			if extensionFor(in.Op, v) == mir.GSext || v == 0 && signedness(in.Op) == mir.GSext {
				kind = mir.GSext
			}
			if (in.Op == mir.GFldexp || in.Op == mir.GStrictFldexp) && p.bits(r) > cInt.Bits() {
				r = p.clamp(r, cInt.Bits())
			}
			arguments = append(arguments, p.promoted(kind, p.resize(kind, r, types[v])))
		}
	}

	var returned mir.Type
	var addresses, results [2]mir.Reg
	for i := range int(in.NumDefs) {
		if t := types[s.Result(i).Var]; i == 0 && in.Op != mir.GFsincos {
			returned = t
		} else {
			addresses[i] = p.slot(t.Bits())
			arguments = append(arguments, value{reg: addresses[i]})
		}
	}
	results[0] = p.call(name, returned, flags[0], arguments...)
	for i := range int(in.NumDefs) {
		if addresses[i] != 0 {
			results[i] = p.reload(types[s.Result(i).Var], addresses[i])
		}
		results[i] = p.resize(mir.GSext, results[i], p.typeOf(p.reg(id, i)))
	}
	return p.replace(id, results[:in.NumDefs]...)
}

// softComparisons says for each predicate which of libgcc's functions to call, and how its result compares with 0.
var softComparisons = [...]struct {
	name string
	test mir.Predicate
}{
	mir.FloatOEQ: {"eq", mir.IntEQ}, mir.FloatUNE: {"ne", mir.IntNE},
	mir.FloatOLT: {"lt", mir.IntSLT}, mir.FloatUGE: {"lt", mir.IntSGE},
	mir.FloatOLE: {"le", mir.IntSLE}, mir.FloatUGT: {"le", mir.IntSGT},
	mir.FloatOGT: {"gt", mir.IntSGT}, mir.FloatULE: {"gt", mir.IntSLE},
	mir.FloatOGE: {"ge", mir.IntSGE}, mir.FloatULT: {"ge", mir.IntSLT},
	mir.FloatUNO: {"unord", mir.IntNE}, mir.FloatORD: {"unord", mir.IntEQ},
}

// compareByLibrary takes only the format from a name, such as the "tf2" of "__lttf2".
func (p *Pass) compareByLibrary(id mir.InstrID, name string) string {
	test := func(pred mir.Predicate) mir.Reg {
		how := softComparisons[pred]
		r := p.call("&__"+how.name+name[len(name)-len("tf2"):], cInt, 0, value{p.reg(id, 2), mir.FloatArg}, value{p.reg(id, 3), mir.FloatArg})
		return p.c.Compare(how.test, r, p.like(r, 0))
	}
	switch pred := mir.Predicate(p.f.Ops(id)[1].Imm); pred {
	case mir.FloatFalse, mir.FloatTrue:
		return p.replace(id, p.like(p.reg(id, 0), int64(pred&1)))
	case mir.FloatUEQ:
		return p.replace(id, p.c.Binary(mir.GOr, test(mir.FloatUNO), test(mir.FloatOEQ)))
	case mir.FloatONE:
		return p.replace(id, p.c.Binary(mir.GAnd, test(mir.FloatORD), test(mir.FloatUNE)))
	default:
		return p.replace(id, test(pred))
	}
}

// orderingsInC are the values of memory_order.
var orderingsInC = [...]int64{mir.Acquire: 2, mir.Release: 3, mir.AcqRel: 4, mir.SeqCst: 5}

// atomicByLibrary calls libatomic. A function whose name does not end in a size is told the size, and takes and gives
// values through pointers.
func (p *Pass) atomicByLibrary(id mir.InstrID, name string) string {
	in := p.f.Instrs[id]
	m, last := p.f.Mems[in.Mem], name[len(name)-1]
	t, sized := mir.Scalar(int(m.Bits+7)&^7), last >= '0' && last <= '9'
	if p.props.Of(in.Op)&mir.Indexed != 0 || in.Op == mir.GSextload || in.Op == mir.GZextload {
		return "no call can stand for it"
	}
	var arguments []value
	if !sized {
		arguments = append(arguments, value{reg: p.c.Constant(mir.Scalar(p.f.Machine.PointerBits), int64(t.Bits()/8))})
	}
	pass := func(i int, inMemory bool) value {
		r := p.resize(mir.GZext, p.integer(p.reg(id, i)), t)
		if !inMemory {
			return p.promoted(mir.GZext, r)
		}
		return value{reg: p.spill(r)}
	}
	order := func(o mir.Ordering) value { return value{reg: p.c.Constant(cInt, orderingsInC[o])} }
	address := int(in.NumDefs)
	switch in.Op {
	case mir.GStore:
		p.call(name, 0, 0, append(arguments, value{reg: p.reg(id, 1)}, pass(0, !sized), order(m.Ordering))...)
		return p.replace(id)
	case mir.GAtomicCmpxchg, mir.GAtomicCmpxchgWithSuccess:
		expected := pass(address+1, true)
		arguments = append(arguments, value{reg: p.reg(id, address)}, expected, pass(address+2, !sized))
		success := p.call(name, mir.S8, 0, append(arguments, order(m.Ordering.Merge(m.Failure)), order(m.Failure))...)
		old := p.reload(t, expected.reg)
		return p.replace(id, []mir.Reg{old, success}[:in.NumDefs]...)
	}
	if arguments = append(arguments, value{reg: p.reg(id, address)}); in.Op != mir.GLoad {
		arguments = append(arguments, pass(address+1, !sized))
	}
	if sized {
		return p.replace(id, p.call(name, t, 0, append(arguments, order(m.Ordering))...))
	}
	slot := p.slot(t.Bits())
	p.call(name, 0, 0, append(arguments, value{reg: slot}, order(m.Ordering))...)
	return p.replace(id, p.reload(t, slot))
}
