package instance

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/typed"
)

// subject is a fact of an operand, or a feature.
type subject struct {
	fact    table.Fact
	of      *value
	feature uint16
}

// Evaluator returns what turns the expressions of the rule or fragment whose slots start at frame into terms.
func (in *Instance) Evaluator(frame uint8) *symbolic.Evaluator {
	return &symbolic.Evaluator{
		Builder: in.Builder,
		Fix:     in.Number,
		Fact: func(l typed.Leaf) *term.Term {
			if l.Float {
				return in.float(in.Operand(frame, l.Ref).Lanes[0].Bits)
			}
			return in.Fact(frame, l.Fact, l.Ref)
		},
		Vector: func(r table.Ref) *symbolic.List { return in.lanes(in.Func.Operands[in.Index(frame, r)].Reg()) },
		Mask:   func(r table.Ref) *symbolic.Mask { return in.maskAt(frame, r) },
	}
}

// float is mir.Operand.Float.
func (in *Instance) float(bits *term.Term) *term.Term {
	nan := in.Int(64, int64(math.Float64bits(math.NaN())))
	switch bits.Width {
	case 64:
		return bits
	case 32:
		return in.FConvert(bits, 64)
	case 80:
		near := in.FConvert(bits, 64)
		return in.Ite(in.FEq(in.FConvert(near, 80), bits), near, nan)
	}
	return nan
}

// Fact is table.Match.Fact as a term of 64 bits.
func (in *Instance) Fact(frame uint8, fact table.Fact, r table.Ref) *term.Term {
	if fact == table.FactFeature {
		return in.feature(r)
	} else if !ofInstruction(fact) {
		of := subject{fact: fact, of: in.at[in.Index(frame, r)]}
		if t := in.numbers[of]; t != nil {
			return t
		} else if in.facts[of] == nil {
			in.facts[of] = in.variable(of, in.Index(frame, r))
		}
		if t := in.facts[of]; t != nil {
			return t
		}
	} else if n := in.shape.node(frame, r); in.visiting && !in.shape.reads(n, fact) &&
		(fact == table.FactVolatile || fact == table.FactNonTemporal || fact == table.FactAlign || fact == table.FactAddrSpace || fact >= table.FactFlag) {
		in.LeaveOut("emit computes with a flag, an alignment or an address space, of which only one value is tried")
	}
	in.Match.Frame = frame
	n := in.Match.Fact(fact, r)
	in.Match.Frame = 0
	return in.Int(64, n)
}

func (in *Instance) feature(feature uint16) *term.Term {
	of, f := subject{fact: table.FactFeature, feature: feature}, &in.Machine.Features[feature]
	lacks := func(other uint16) bool { return other == feature || slices.Contains(f.Implies, other) }
	if has := in.Func.Features.Has(feature); has || slices.ContainsFunc(in.shape.requires.None, lacks) {
		return in.Int(64, table.Int(has))
	} else if in.facts[of] == nil {
		in.facts[of] = in.ZExt(in.Var("the CPU has "+f.Name, 1), 64)
	}
	return in.facts[of]
}

// variable returns a fact of the operand at an index, or nil if the function says all that there is to say.
func (in *Instance) variable(of subject, index uint32) *term.Term {
	v, name := of.of, of.of.label()
	r := in.regs[v]
	switch of.fact {
	case table.FactImm:
		if o := in.OperandAt(index); o.Lanes != nil {
			return in.ZExt(o.Lanes[0].Bits, 64)
		}
	case table.FactBits, table.FactLaneBits, table.FactLanes:
		v.class.asked = true
	case table.FactUses:
		least := int64(0)
		if v.def != in.shape.root {
			least = 1
		}
		return in.number("the uses of "+name, of, least, math.MaxUint32)
	case table.FactSymbol:
		return in.number("the flags of "+name, of, 0, int64(2*mir.Far-1))
	case table.FactLocal:
		return in.number(name+" is local", of, 0, 1)
	case table.FactDef:
		if v.def == nil && in.vectors[r] == nil {
			constant := in.Var(name+" is a constant", 1)
			in.Assume(in.Implies(constant, in.Not(in.registers[r].Lanes[0].Poison)))
			return in.Ite(constant, in.Int(64, int64(mir.GConstant)), in.Int(64, int64(mir.Copy)))
		}
	case table.FactKnownZeros, table.FactKnownOnes, table.FactSignBits:
		return in.known(of, r)
	case table.FactVector, table.FactSplat:
		return in.vectorFact(of.fact, r)
	}
	return nil
}

// known returns a variable that can be whatever is true of a register, unless that is poison.
func (in *Instance) known(of subject, r mir.Reg) *term.Term {
	t := in.Func.Regs[r].Type
	if of.of.class.asked = true; t.IsVector() || t.IsPointer() || t.Bits() > 64 {
		return nil
	}
	v := in.Var(map[table.Fact]string{table.FactKnownZeros: "knownZeros(", table.FactKnownOnes: "knownOnes(", table.FactSignBits: "signBits("}[of.fact]+of.of.label()+")", t.Bits())
	fact := in.SExt(v, 64)
	if of.fact == table.FactSignBits { // v is one less, so that its width holds it
		in.Assume(in.Ule(v, in.Like(v, int64(t.Bits()-1))))
		fact = in.Add(in.ZExt(v, 64), in.Int(64, 1))
	}
	assume := func() {
		l := in.registers[r].Lanes[0]
		var truth *term.Term
		switch of.fact {
		case table.FactKnownOnes:
			truth = in.Eq(in.And(l.Bits, v), v)
		case table.FactKnownZeros:
			truth = in.Eq(in.And(l.Bits, v), in.Like(v, 0))
		default:
			truth = in.Eq(in.Binary(bv.AShr, in.Binary(bv.Shl, l.Bits, v), v), l.Bits)
		}
		in.Assume(in.Or(l.Poison, truth))
	}
	if in.registers[r].Lanes != nil {
		assume()
	} else {
		in.later = append(in.later, assume)
	}
	if !in.poison {
		semantics.Refuse("emit asks for known bits, and no condition does")
	}
	return fact
}
