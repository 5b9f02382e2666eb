package symbolic_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/origin"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/internal/verify/sample"
)

var rounds = flag.Int("rounds", 30, "how many shuffles each contract is tried on")

// masks has an M for a mask, which is mostly the matched one, and an L for a list.
var masks = grammar{
	'M': {1, forms(`m; m; m; m; m; m; commute(%M); twice(%M); zeroing(%M); zeroing(%M); scale(%M, %W); scale(%M, %W); repeated(%M, %P); only(%M, %H);
		keep(%M, 0x5555); blendOf(%M); half(%M, %H); gather(%M, %W, %P, 0)`)},
	'W': {4, forms(`8; 16; 32; 64`)},
	'P': {3, forms(`32; 64; 128`)},
	'H': {2, forms(`0; 1`)},
	'L': {4, forms(`(0..len(m) - 1); map(0..len(m) - 1, bitxor(#, 1)); map(0..len(m) - 1, # % 2 * len(m) + quotient(#, 2)); [1, 2];
		indices(gather(m, %W, %P, 0)); indices(scatter(m, %W, %P)); indices(m); map(indices(m), # % len(m))`)},
}

// calls has each function of masks. One that starts with ? is a truth, for which masks are sought that make it true.
var calls = forms(`laneBits(%M); indices(%M); fields(%M, 2); zeroLanes(%M); undefinedLanes(%M); lanesFrom(%M, %H);
	?isUndefined(%M); ?isUnary(%M); ?isIdentity(%M); ?isReverse(%M); ?isSplat(%M); ?isSelect(%M); ?isAlternating(%M, %H); ?isInterleave(%M, %H);
	?crossesLanes(%M, %P); ?!crossesLanes(%M, 24); ?repeatsInLanes(%M, %P); ?matches(%M, %L); ?matches(%M, map(0..len(m) - 1, # % 2 == 0 ? zero : #));
	?takesFrom(%M, [0, 1]); splatLane(%M); insertedLane(%M); rotation(%M); rotation(twice(%M)); shift(%M); shift(repeated(zeroing(m), %P)); blendBits(%M);
	scale(%M, %W); scale(%M, 128); scale(zeroing(m), 64); widest(%M); repeated(%M, %P); repeated(scale(%M, %W), %P); commute(%M); twice(%M); zeroing(%M);
	keep(%M, zeroLanes(m)); only(%M, %H); blendOf(%M); half(%M, %H); withEntries(%M, %L); map(%M, # - 1);
	layers(%M, %W, %P); lowestSource(%M, %P); gather(%M, %W, %P, %H); gather(%M, 32, 32, %H); gather(%M, 64, 64, 0); scatter(%M, %W, %P);
	after(%M, %L, %W, %P); after(m, %L, laneBits(m), 128); afterBoth(%M, %L, %L, %P); before(%M, %L, %H); before(m, %L, 0);
	map(0..23, # < 8 ? stage(%M, 0)[# % 8] : # < 16 ? stage(m, 1)[# % 8] : stage(m, 2)[# % 8])`)

// TestContractsAdmitWhatTheFunctionsGive is what a proof for all masks rests on. For a real shuffle, the variables of the contracts must
// have values for which all that is assumed holds, and for which the terms are what the closure gives.
func TestContractsAdmitWhatTheFunctionsGive(t *testing.T) {
	r, machine := rand.New(rand.NewPCG(5, 6)), &mir.Machine{PointerBits: 64}
	env := &predicates.Env{Vars: map[string]predicates.Var{"m": {Kind: mir.KindMask, Imm: sample.MaskAt}}}
	for _, call := range calls {
		met := 0
		for round := 0; round < *rounds || met < *rounds/4; round++ {
			if round > 30**rounds {
				t.Fatalf("%s has a value only %d times", call, met)
			}
			masks['C'] = struct {
				leaves int
				forms  []string
			}{1, []string{call}}
			text := masks.write(r, 'C', 3)
			if condition, ok := strings.CutPrefix(text, "?"); ok {
				text = "quotient(1, " + condition + " ? 1 : 0)"
			}
			e := compile(t, env, text).List()
			elem := mir.Scalar(8 << r.IntN(4))
			input := mir.Vector(max(2, 64<<r.IntN(2)/elem.Bits())<<(r.IntN(8)/7), elem)
			form := sample.Form{Machine: machine, Input: input, Result: input, Free: [2]bool{true, true}}
			if r.IntN(8) == 0 {
				form.Result = mir.Vector(2+r.IntN(7), elem)
			}
			s, closure := form.Draw(r), e.Closure()
			if round%4 != 0 && s.Meet(r, func(m *table.Match) bool { closure(m); return true }) {
				met++
			}
			for choices := 0; !admits(t, s, e, choices); choices++ {
				if choices == 3 {
					t.Fatalf("the contracts rule out what %s gives for %v of %s, in\n%v", text, s.Entries, input, s.Match.Func.Operands)
				}
			}
		}
	}
}

// admits takes the first so many choices to be 1. It also holds the terms of the real mask to the closure.
func admits(t *testing.T, s *sample.Shuffle, e *typed.Expr, choices int) bool {
	w, m := semantics.NewWorld(s.Machine), s.Match
	inputs := [2]semantics.Value{w.Input("a", s.Input, true), w.Input("b", s.Input, true)}
	for input, v := range inputs { // each byte differs from all others, and is not 0, unless more is known
		for i := range v.Lanes {
			v.Lanes[i] = w.Lane(w.Int(s.Input.Elem().Bits(), int64(1+(input*len(v.Lanes)+i)*s.Input.Elem().Bits()/8)*0x0101010101010101+0x0706050403020100))
		}
	}
	s.Impose(w, [2][]semantics.Lane{inputs[0].Lanes, inputs[1].Lanes})
	open := symbolic.AnyShuffle(w, inputs[0], inputs[1], s.Result, func(int) int { choices--; return int(table.Int(choices >= 0)) })
	for i, entry := range open.Entries {
		w.Assume(w.Eq(entry, w.Like(entry, shuffle.ListAt(m, m.Indices(s.Mask())).Get(i))))
	}
	want := w.NewSide().Apply(&semantics.Instr{Op: mir.GShuffleVector, Results: []mir.Type{s.Result}, Operands: []semantics.Operand{{Value: inputs[0]}, {Value: inputs[1]}, {Mask: constantEntries(w, s)}}})
	for i, l := range open.Result.Lanes {
		w.Assume(w.And(w.Eq(l.Poison, want[0].Lanes[i].Poison), w.Or(l.Poison, w.Eq(l.Bits, want[0].Lanes[i].Bits))))
	}
	m.Fault = false
	list := *shuffle.ListAt(m, e.Closure()(m))
	faulted := m.Fault
	equal := func(mask *symbolic.Mask) *term.Term {
		v := symbolic.Evaluator{Builder: w.Builder, Mask: func(table.Ref) *symbolic.Mask { return mask }}
		got, faults := v.List(e)
		same := w.And(w.Eq(faults, w.Bool(faulted)), w.Bool(faulted || len(got.At) == list.Len))
		for i := 0; !faulted && i < min(len(got.At), list.Len); i++ {
			same = w.All(same, w.Eq(got.Get(w.Builder, i), w.Int(64, list.Get(i))), w.Eq(got.Undefined[i], w.Bool(list.Undefined>>i&1 != 0)))
		}
		return same
	}
	if !equal(symbolic.RealMask(m, s.Mask())).Is(1) {
		t.Fatalf("the terms of the real mask %v are not what %s gives", s.Entries, e.Go())
	}
	var same *term.Term
	if refused := semantics.Catch(func() { same = equal(open.Mask) }); refused != nil {
		if !strings.Contains(refused.Reason, "twice") {
			t.Fatal(refused)
		}
		return true
	}
	with := map[*term.Term]*term.Term{}
	open.Spell(with)
	return new(origin.Table).Admits(w.Substitute(w.And(w.Given, same), with))
}

func constantEntries(w *semantics.World, s *sample.Shuffle) (entries []*term.Term) {
	for _, e := range s.Entries {
		entries = append(entries, w.Int(semantics.MaskBits, int64(e)))
	}
	return entries
}
