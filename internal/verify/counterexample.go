package verify

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/verify/instance"
)

// replay evaluates both sides of an instance on the values of a model.
type replay struct {
	*term.Builder
	values map[*term.Term]*term.Term // it grows to hold every term that has been asked for
	floats map[*term.Term]bool       // the first lanes of the values that are read or made as floats
}

// counterexample shows an instance on the values of a model. It returns nil if every claim holds for them.
func counterexample(text string, floats map[*term.Term]bool, r *semantics.Refinement, inputs []instance.Input, answer smt.Answer) *Counterexample {
	p := &replay{Builder: r.Builder, values: map[*term.Term]*term.Term{}, floats: floats}
	for v, bits := range answer.Model {
		if !slices.Contains(r.Choices, v) {
			p.values[v] = p.Constant(bits)
		}
	}
	for _, choice := range r.Choices { // any would do, but these come nearest to what emit gives
		if hint := r.Hints[choice]; hint != nil {
			p.values[choice] = p.Constant(answer.Model.Eval(hint))
		}
	}
	fails := func(claim *term.Term) bool { return !p.eval(claim).Bit(0) }
	i := answer.Claim
	if !fails(r.Claims[i]) {
		i = slices.IndexFunc(r.Claims, fails)
	}
	if i < 0 || fails(r.Given) {
		return nil
	}
	about := r.About[i]
	c := &Counterexample{Instance: text, What: about.What}
	for _, input := range inputs {
		c.Inputs = append(c.Inputs, *p.show(input.Name, input.Value, p.isFloat(input.Value)))
	}
	if about.Want.Lanes != nil {
		float := p.isFloat(about.Want)
		if c.Match, c.Emit = p.show("", about.Want, float), p.show("", about.Got, float); about.Want.Type.IsVector() {
			c.Lane = p.wrongLane(about.Want, about.Got)
		}
	}
	return c
}

func (p *replay) eval(t *term.Term) bv.Bits {
	return smt.Model{}.Eval(p.Substitute(t, p.values))
}

func (p *replay) wrongLane(want, got semantics.Value) *int {
	for i, x := range want.Lanes {
		y := got.Lanes[i]
		if p.eval(x.Poison).Bit(0) {
			continue
		}
		if p.eval(y.Poison).Bit(0) || !p.eval(x.Bits).Equal(p.eval(y.Bits)) && (!p.eval(x.AnyNaN).Bit(0) || !p.eval(p.IsNaN(y.Bits)).Bit(0)) {
			return &i
		}
	}
	return nil
}

func (p *replay) isFloat(v semantics.Value) bool {
	_, ok := bv.FormatOf(v.Type.Elem().Bits())
	return ok && p.floats[v.Lanes[0].Bits]
}

func (p *replay) show(name string, v semantics.Value, float bool) *Shown {
	s := &Shown{Name: name, Type: v.Type.String()}
	for _, l := range v.Lanes {
		if p.eval(l.Poison).Bit(0) {
			s.Lanes = append(s.Lanes, ShownLane{Poison: true})
			continue
		}
		bits := p.eval(l.Bits)
		shown := ShownLane{Decimal: bits.Signed().String(), Hex: fmt.Sprintf("%#x", bits.Unsigned())}
		if bits.Width() == 1 {
			shown.Decimal = bits.Unsigned().String()
		} else if float {
			shown.Float = p.float(p.Constant(bits))
		}
		s.Lanes = append(s.Lanes, shown)
	}
	return s
}

// float returns a constant as a float, after a "~" if no float64 is the same.
func (p *replay) float(x *term.Term) string {
	double, size := x, 64
	if x.Width != 64 {
		double = p.FConvert(x, 64)
	}
	if x.Width <= 32 {
		size = 32
	}
	text := strconv.FormatFloat(math.Float64frombits(p.eval(double).Uint64()), 'g', -1, size)
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	if x.Width > 64 && text != "NaN" && p.FConvert(double, x.Width) != x {
		return "~" + text
	}
	return text
}

// floatsOf returns the first lane of each value that an instance reads or makes as a float.
func floatsOf(in *instance.Instance) map[*term.Term]bool {
	f, floats := in.Func, map[*term.Term]bool{}
	for id := mir.InstrID(1); int(id) < len(f.Instrs); id++ {
		gives, takes := floatRoles(f.OpName(f.Instrs[id].Op))
		for i, o := range f.Ops(id) {
			if result := i < int(f.Instrs[id].NumDefs); o.Kind == mir.KindReg && (result && gives || !result && takes) {
				if v := in.Register(o.Reg()); v.Lanes != nil {
					floats[v.Lanes[0].Bits] = true
				}
			}
		}
	}
	return floats
}

// floatRoles tells from the name of an opcode whether its result is a float, and whether its operands are.
func floatRoles(name string) (gives, takes bool) {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, "G_"+prefix) })
	}
	switch {
	case has("FREEZE", "FENCE", "FRAME", "FSH"):
		return false, false
	case has("SITOFP", "UITOFP"):
		return true, false
	case has("FCMP", "FPTOSI", "FPTOUI", "IS_FPCLASS", "LROUND", "LLROUND", "INTRINSIC_LRINT", "INTRINSIC_LLRINT"):
		return false, true
	}
	float := has("F", "VECREDUCE_F", "VECREDUCE_SEQ_F", "INTRINSIC_TRUNC", "INTRINSIC_ROUND")
	return float, float
}
