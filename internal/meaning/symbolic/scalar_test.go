package symbolic_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
)

// grammar has the ways to write each kind of expression. A capital letter after % stands for another: an Integer, a Small one, a
// Boolean, a Float or a List. The first few of each kind end the recursion.
type grammar map[byte]struct {
	leaves int
	forms  []string
}

func forms(text string) []string { return strings.Split(strings.Join(strings.Fields(text), " "), "; ") }

func (g grammar) write(r *rand.Rand, kind byte, depth int) string {
	choices := g[kind].forms
	if depth <= 0 {
		choices = choices[:g[kind].leaves]
	}
	var text strings.Builder
	for form := choices[r.IntN(len(choices))]; form != ""; form = form[1:] {
		if len(form) > 1 && form[0] == '%' && g[form[1]].forms != nil {
			text.WriteString(g.write(r, form[1], depth-1-r.IntN(2)))
			form = form[1:]
		} else {
			text.WriteByte(form[0])
		}
	}
	return text.String()
}

var numbers = grammar{
	'I': {7, forms(`a; b; c; d; e; %S; 9223372036854775807; (-%I); abs(%I); bitnot(%I); inverse(%I); log2(%I); popcount(%I); cttz(%I);
		unsigned(%I); udivMultiplier(%I); udivShift(%I); sdivMultiplier(%I); sdivShift(%I); (%B ? %I : %I); bitand(%I, %I); bitor(%I, %I);
		bitxor(%I, %I); bitnand(%I, %I); bitshl(%I, %I); bitshr(%I, %I); bitushr(%I, %I); min(%I, %I); max(%I, %I); quotient(%I, %I);
		(%I + %I); (%I - %I); (%I * %I); (%I % %I); len(%L); (%L)[%S]; (%L)[%I]; fields(%L, %S); fields(%L, 3); splatOf(v, %W); splatOf(v, %W)`)},
	'S': {7, forms(`0; 1; 2; 3; 8; (-1); 64; bitand(%I, 3)`)},
	'W': {6, forms(`4; 8; 16; 32; 64; 24`)},
	'F': {2, forms(`0.5; (a / 3); (%I / %I); (-%F); (%F + %F); (%F - %I); (%F * %F)`)},
	'B': {2, forms(`(a < b); (c == 0); (%I < %I); (%I >= %I); (%I != %I); (%B && %B); (%B || %B); !%B; (%B == %B); isPow2(%I); isMask(%I);
		isInt(%I, %I); isInt(%I, 8); isUInt(%I, %I); (%F < %F); (%F <= %F); (%F == %F); (%I in 0..7); defined(%I); defined(%L);
		all(%L, # > %I); any(%L, quotient(%I, #) == #index); all(%L, any(%L, bitshl(1, #) > 1))`)},
	'L': {3, forms(`v; [a, undef, 0]; lanesOf(v, %W); (%S..%S); (%I..%I); [%I, %I]; map(%L, # + #index * %I); map(%L, %I % #); (%B ? %L : %L)`)},
}

func compile(t *testing.T, env *predicates.Env, text string) *typed.Expr {
	t.Helper()
	src, err := predicates.Parse(diag.NewText("let", text))
	if err != nil {
		t.Fatal(err)
	}
	e, err := env.Value(src)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// constants is some numbers and a constant vector, as a match and as variables that have their values.
type constants struct {
	table.Match
	symbolic.Evaluator
	model smt.Model
}

var widths = []int{8, 32, 64, 128, 5}

func drawConstants(r *rand.Rand) *constants {
	f, b := new(mir.Function), new(term.Builder)
	f.Reset(&mir.Machine{PointerBits: 64}, "f")
	c, block := &constants{model: smt.Model{}}, f.NewBlock(0)
	variable := func(value bv.Bits) *term.Term {
		v := b.Var("x", value.Width())
		c.model[v] = value
		return v
	}
	define := func(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Operand {
		result, first := f.NewReg(t, 0, 0), uint32(len(f.Operands))
		f.Operands = append(append(f.Operands, result.Def()), operands...)
		f.Insert(&mir.Instr{Op: op, NumDefs: 1, First: first}, block, 0)
		return result.Use()
	}
	bits, vector, value := 8<<r.IntN(3), new(symbolic.List), bv.Bits{}
	var lanes []mir.Operand
	for i := range 96 / bits {
		if i == 0 || r.IntN(96/bits) == 0 {
			value = smt.Draw(r, bits)
		}
		n, _ := value.Int64()
		undefined := r.IntN(3) == 0
		if lanes = append(lanes, define(mir.GConstant, mir.Scalar(bits), mir.Const(bits, n))); undefined {
			lanes[i] = define(mir.GImplicitDef, mir.Scalar(bits))
		}
		vector.At, vector.Undefined = append(vector.At, variable(value)), append(vector.Undefined, variable(bv.Int(1, table.Int(undefined))))
	}
	built := define(mir.GBuildVector, mir.Vector(len(lanes), mir.Scalar(bits)), lanes...)
	c.Func, c.Slots[0].Base = f, uint32(len(f.Operands))
	var immediates []*term.Term
	for _, width := range widths {
		value := smt.Draw(r, min(width, 64))
		n, _ := value.Int64()
		immediates, f.Operands = append(immediates, b.SExt(variable(value), 64)), append(f.Operands, f.NewReg(mir.Scalar(width), 0, 0).Use(), mir.Imm(n))
	}
	f.Operands = append(f.Operands, built)
	c.Evaluator = symbolic.Evaluator{
		Builder: b,
		Vector:  func(table.Ref) *symbolic.List { return vector },
		Fix: func(t *term.Term) int64 {
			n, _ := c.model.Eval(t).Int64()
			return n
		},
		Fact: func(l typed.Leaf) *term.Term {
			if l.Fact == table.FactImm {
				return immediates[l.Ref/2]
			}
			return b.Int(64, c.Match.Fact(l.Fact, l.Ref))
		},
	}
	return c
}

// TestTermsEqualClosures compares the terms of random expressions, at random values of their variables, with their closures.
func TestTermsEqualClosures(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	env := &predicates.Env{Vars: map[string]predicates.Var{"v": {InReg: true, Reg: bytecode.At(0, 2*len(widths)), Vector: predicates.Lanes}}}
	for i := range widths {
		env.Vars["abcde"[i:i+1]] = predicates.Var{InReg: true, Reg: bytecode.At(0, 2*i), Kind: mir.KindConst, Imm: bytecode.At(0, 2*i+1)}
	}
	outcomes := map[bool]int{}
	for n := range 3000 {
		text := numbers.write(r, "IBL"[n%3], 1+n%4)
		if n%3 == 1 {
			text += " ? 1 : 0"
		}
		e := compile(t, env, text).List()
		if n%5 == 0 {
			e = e.Fill(typed.Int(12))
		}
		selects := e.Shuffles(e.Len(), typed.Int(4))
		for range 3 {
			c := drawConstants(r)
			if c.Match.Holds(func(m *table.Match) bool { return selects.Closure()(m) != 0 }) != c.model.Eval(c.Evaluator.Holds(selects)).Bit(0) {
				t.Fatalf("%s: only one takes it for a mask, for %v", text, c.Func.Operands)
			}
			c.Fault = false
			want := shuffle.ListAt(&c.Match, e.Closure()(&c.Match))
			list, faults := c.Evaluator.List(e)
			if outcomes[c.Fault]++; c.model.Eval(faults).Bit(0) != c.Fault {
				t.Fatalf("%s: only one faults, for %v", text, c.Func.Operands)
			} else if c.Fault {
				continue
			}
			var ours, theirs []int64
			for i := range list.At {
				ours = append(ours, c.Fix(list.Get(c.Builder, i)), c.Fix(list.Undefined[i]))
			}
			for i := range want.Len {
				theirs = append(theirs, want.Get(i), -int64(want.Undefined>>i&1))
			}
			if fmt.Sprint(ours) != fmt.Sprint(theirs) {
				t.Fatalf("%s is %v, not %v, for %v", text, theirs, ours, c.Func.Operands)
			}
		}
	}
	if outcomes[true] < 1000 || outcomes[false] < 3000 {
		t.Errorf("too few fault, or too few do not: %v", outcomes)
	}
}
