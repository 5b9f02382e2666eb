package semantics_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/spelling"
)

// random returns a function of one scalar instruction.
func random(r *rand.Rand, m *mir.Machine, op mir.Opcode) (*mir.Function, mir.InstrID) {
	f, sig := new(mir.Function), m.Signature(op)
	f.Reset(m, "f")
	width := func() mir.Type { return mir.Scalar([]int{1, 7, 8, 16, 32, 32, 32, 64, 64, 64, 128}[r.IntN(11)]) }
	types := [...]mir.Type{width(), width(), width(), mir.Pointer(0, 64)}
	if op == mir.GSelect || len(sig.Params) == 3 && len(sig.Results) == 2 {
		types[1] = mir.S1
	}
	x, y := types[0].Bits(), types[1].Bits()
	if sig.Props&mir.Widens != 0 && x <= y || sig.Props&mir.Narrows != 0 && x >= y || op == mir.GInsert && x == y ||
		sig.Props&(mir.Pieces|mir.HasEffects|mir.MayLoad|mir.IsPhi) != 0 {
		return nil, 0
	}
	for i, p := range slices.Concat(sig.Results, sig.Params) {
		switch {
		case i < len(sig.Results):
			f.Operands = append(f.Operands, f.NewReg(types[p.Var], 0, 0).Def())
		case p.Kind == mir.KindReg:
			f.Operands = append(f.Operands, f.NewReg(types[p.Var], 0, 0).Use())
		case p.Kind == mir.KindImm:
			f.Operands = append(f.Operands, mir.Imm(r.Int64N(1<<r.IntN(11))))
		case p.Kind == mir.KindIntPred, p.Kind == mir.KindFloatPred:
			first, names := spelling.Predicates(p.Kind)
			f.Operands = append(f.Operands, (first + mir.Predicate(r.IntN(len(names)))).Operand())
		default:
			return nil, 0
		}
	}
	flags := mir.Flags(r.Uint32()&r.Uint32()) &^ mir.FlagNamed("nsz")
	if op == mir.GSelect && x != 32 && x != 64 { // arith has no other floats
		flags = 0
	}
	return f, f.Insert(&mir.Instr{Op: op, Flags: flags, NumDefs: uint16(len(sig.Results))}, f.NewBlock(0), 0)
}

// The opcodes have one definition, but two algebras. That of numbers is tested against big numbers and native code.
func TestTermsAgreeWithNumbers(t *testing.T) {
	m, r := &mir.Machine{PointerBits: 64}, rand.New(rand.NewPCG(1, 1))
	open := []mir.Opcode{mir.GFrem, mir.GFldexp, mir.GFfrexp, mir.GFminnum, mir.GFmaxnum}
	agreed := map[mir.Opcode]bool{}
	for op := mir.GImplicitDef; op < mir.GBr; op++ {
		for range 250 {
			f, id := random(r, m, op)
			if f == nil || slices.Contains(open, op) || op >= mir.GSmulfix && op <= mir.GUdivfixsat {
				continue
			}
			w, model, registers := semantics.NewWorld(m), smt.Model{}, map[mir.Reg]semantics.Value{}
			var in []arith.Value
			for _, o := range f.Ops(id)[f.Instrs[id].NumDefs:] {
				if in = append(in, arith.Value{}); o.Kind != mir.KindReg {
					continue
				}
				typ := f.Regs[o.Reg()].Type
				v, bits, poison := w.Input("x", typ, true), smt.Draw(r, typ.Bits()), r.IntN(16) == 0
				lo, hi := bits.Words()
				in[len(in)-1] = arith.Value{Lo: lo, Hi: hi, Poison: poison}
				model[v.Lanes[0].Bits], model[v.Lanes[0].Poison], registers[o.Reg()] = bits, w.Bool(poison).Value, v
			}
			want := make([]arith.Value, f.Instrs[id].NumDefs)
			status := arith.Eval(f, id, f.Instrs[id].Flags, in, want)
			if status == arith.Unsupported {
				continue
			}
			side, name := w.NewSide(), m.OpName(op)
			var got []semantics.Value
			if refused := semantics.Catch(func() { got = side.Apply(w.Read(f, id, registers)) }); refused != nil {
				t.Fatalf("%s: %v", name, refused)
			}
			if undefined := model.Eval(side.Undefined).Bit(0); undefined != (status == arith.Undefined) {
				t.Fatalf("%s of %v: undefined is %t", name, in, undefined)
			}
			for i := 0; i < len(want) && status == arith.OK; i++ {
				l := got[i].Lanes[0]
				bits := w.Constant(want[i].Bits(l.Bits.Width))
				same := model.Eval(l.Bits).Equal(bits.Value) || model.Eval(l.AnyNaN).Bit(0) && w.IsNaN(bits).Is(1)
				if poison := model.Eval(l.Poison).Bit(0); poison != want[i].Poison || !poison && !same {
					t.Fatalf("%s %v of %v in %v, %v: result %d is %s, poison %t; want %v", name, f.Instrs[id].Flags.Names(), in, f.Regs[1:], f.Operands, i, model.Eval(l.Bits), poison, want[i])
				}
				agreed[op] = true
			}
		}
	}
	if len(agreed) < 100 {
		t.Errorf("only %d opcodes were compared", len(agreed))
	}
}

func TestWideDivisionsAreNarrowed(t *testing.T) {
	for _, op := range []mir.Opcode{mir.GSdiv, mir.GSrem, mir.GUdiv, mir.GUrem} {
		w := semantics.NewWorld(&mir.Machine{PointerBits: 64})
		s, x, y := w.NewSide(), w.Input("x", mir.Scalar(4), false), w.Input("y", mir.Scalar(4), false)
		extend, plain := mir.GZext, map[mir.Opcode]bv.Op{mir.GSdiv: bv.SDiv, mir.GSrem: bv.SRem, mir.GUdiv: bv.UDiv, mir.GUrem: bv.URem}[op]
		if op == mir.GSdiv || op == mir.GSrem {
			extend = mir.GSext
		}
		a, b := s.Op(extend, mir.S8, x), s.Op(extend, mir.S8, y)
		got, want := w.Bits(s.Op(op, mir.S8, a, b)), w.Binary(plain, w.Bits(a), w.Bits(b))
		if w.ZExt(got, 4) != w.Binary(plain, w.Bits(x), w.Bits(y)) {
			t.Errorf("%s is not the narrow division", got)
		}
		for n := int64(16); n < 256; n++ {
			if m := (smt.Model{w.Bits(x): bv.Int(4, n), w.Bits(y): bv.Int(4, n>>4)}); !m.Eval(got).Equal(m.Eval(want)) {
				t.Fatalf("%s is %s for %v, not %s", got, m.Eval(got), m, m.Eval(want))
			}
		}
	}
}
