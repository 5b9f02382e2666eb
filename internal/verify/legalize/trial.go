package legalize

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// Result is what was found of a case.
type Result struct {
	smt.Answer
	// Refinement has the claim that is wrong. It is nil if the Reason says all.
	Refinement *semantics.Refinement
	Inputs     []Input
}

// Input is an operand, or a byte of memory.
type Input struct {
	Name  string
	Value semantics.Value
}

// trial is one way in which a case can run.
type trial struct {
	*Case
	Result
	world    *semantics.World
	operands map[mir.Reg]semantics.Value
	random   *rand.Rand // if it is set, it draws the operands

	pointers []*pointer
	slots    map[area]*term.Term
	stale    map[*term.Term]bool // what was read before the last round
	rounds   int                 // of a retry: a loop that goes on until a compare-and-exchange succeeds
	known    uint32              // the pointer lies low bytes beyond a multiple of this
	low      int64
}

// fault is why a case is wrong whatever its operands are. It is thrown as a panic.
type fault string

func wrong(format string, args ...any) { panic(fault(fmt.Sprintf(format, args...))) }

// How many values a case is tested on that cannot be proved. Each takes long if there is a loop.
const tries, loopTries = 200, 16

// Decide returns the worst of the ways in which a case can run. Its error wraps smt.ErrSolver.
func (c *Case) Decide(ctx context.Context, p *smt.Prover) (worst Result, err error) {
	var verifier mir.Verifier
	if err := verifier.Verify(c.after); err != nil && verifier.Verify(c.before) == nil {
		return Result{Answer: smt.Answer{Verdict: smt.Wrong, Reason: "it makes MIR that is not well formed: " + err.Error()}}, nil
	}
	for _, t := range c.trials() {
		if err := t.decide(ctx, p); err != nil || t.Verdict == smt.Wrong {
			return t.Result, err
		} else if t.Verdict > worst.Verdict {
			worst = t.Result
		}
	}
	return worst, nil
}

// trials has a retry end in its first round and in a later one, and puts an atomic access at each place in a word if that is asked.
// Any other loop is run on some values.
func (c *Case) trials() (list []*trial) {
	loops := len(c.after.Blocks) > len(c.before.Blocks)
	if c.Ordering == mir.NotAtomic && (!loops || isBlock(c.Op)) {
		return []*trial{{Case: c}}
	} else if c.Ordering == mir.NotAtomic {
		random := rand.New(rand.NewPCG(1, 2))
		for range loopTries {
			list = append(list, &trial{Case: c, random: random})
		}
		return list
	}
	rounds, known := []int{0}, c.mem.Align
	if loops {
		rounds = []int{1, 2}
	}
	for _, m := range c.after.Mems[len(c.before.Mems):] {
		known = max(known, m.Bits/8)
	}
	for _, n := range rounds {
		for low := uint32(0); low < known; low += c.mem.Align {
			list = append(list, &trial{Case: c, rounds: n, known: known, low: int64(low)})
		}
	}
	return list
}

func (t *trial) decide(ctx context.Context, p *smt.Prover) (err error) {
	defer func() {
		if r := recover(); r != nil {
			reason, ok := r.(fault)
			if !ok {
				panic(r)
			}
			t.Result = Result{Answer: smt.Answer{Verdict: smt.Wrong, Reason: string(reason)}}
		}
	}()
	var target *runner
	if refused := semantics.Catch(func() { target = t.compare() }); refused != nil {
		t.Answer = smt.Answer{Verdict: smt.Unchecked, Reason: refused.Reason}
		return nil
	}
	goal, reason := t.Refinement.Finish(), ""
	switch {
	case t.random != nil:
		goal.Tries, reason = tries, "it makes a loop"
	case t.Sampled:
		goal.Tries, reason = tries, "it depends on a constant, of which only some values were tried"
	case t.sampled: // the proof is that of the specimen without the constant
		goal.Tries = tries
	}
	if t.Answer, err = p.Decide(ctx, goal); t.Verdict <= smt.Tested && reason != "" {
		t.Verdict, t.Reason = smt.Tested, reason
	} else if t.Verdict == smt.Tested && t.sampled && p.CanProve() {
		t.Answer = smt.Answer{}
	}
	for _, name := range target.callees { // a test cannot tell apart two functions of which only the names are known
		if op := library(t.before.Machine)[name].op; t.Verdict == smt.Unchecked && op != t.Op && arith.GivesFloat(op) {
			wrong("%s computes %s", name, t.before.OpName(op))
		}
	}
	return err
}

// compare runs both functions, and makes the claims.
func (t *trial) compare() (target *runner) {
	f := t.before
	t.world, t.operands = semantics.NewWorld(f.Machine), map[mir.Reg]semantics.Value{}
	t.slots, t.stale = map[area]*term.Term{}, map[*term.Term]bool{}
	ops, results := f.Ops(t.root), f.Instrs[t.root].NumDefs
	for _, o := range ops[results:] {
		if r := o.Reg(); r != 0 && f.Instrs[f.Regs[r].Def].Op != mir.GConstant {
			t.operands[r] = t.input(f.RegName(r), f.Regs[r].Type)
			t.Inputs = append(t.Inputs, Input{f.RegName(r), t.operands[r]})
		}
	}
	source := t.newRunner(f, 0)
	source.run()
	target = t.newRunner(t.after, t.rounds)
	target.run()
	t.Refinement = semantics.NewRefinement(source.Side, target.Side)
	for _, o := range ops[:results] {
		t.resultWhen(target.exit, f.RegName(o.Reg()), source.value(o.Reg()), target.value(o.Reg()))
	}
	t.compareMemory(source, target)
	return target
}

// input returns an operand. Memory holds no poison, so neither does what is to go into it as a part of a word.
func (t *trial) input(name string, typ mir.Type) semantics.Value {
	w := t.world
	accesses := isBlock(t.Op) || w.Machine.Props().Of(t.Op)&(mir.MayLoad|mir.MayStore) != 0
	switch {
	case t.random != nil:
		return w.Of(typ, w.Constant(smt.Draw(t.random, typ.Bits())))
	case !accesses || !typ.IsPointer():
		return w.Input(name, typ, !accesses || t.Op == mir.GStore)
	case t.overlap != 0 && len(t.pointers) > 0:
		return w.Of(typ, w.Add(t.pointers[0].base, w.Int(typ.Bits(), t.overlap)))
	}
	p := &pointer{variable: w.Var(name, typ.Bits()), low: t.low}
	if p.base, t.pointers = p.variable, append(t.pointers, p); t.known <= t.mem.Align {
		return w.Of(typ, p.base)
	}
	n := slices.Index([]uint32{1, 2, 4, 8, 16, 32, 64}, t.known)
	if n < 0 {
		wrong("it makes an atomic access of %d bytes", t.known)
	}
	p.variable = w.Var(name, typ.Bits()-n)
	p.base = w.Concat(p.variable, w.Int(n, 0))
	return w.Of(typ, w.Concat(p.variable, w.Int(n, t.low)))
}

func (t *trial) resultWhen(when *term.Term, what string, want, got semantics.Value) {
	if want.Lanes = slices.Clone(want.Lanes); !when.Is(0) {
		for i := range want.Lanes {
			want.Lanes[i].Poison = t.world.Or(want.Lanes[i].Poison, t.world.Not(when))
		}
		t.Refinement.Result(what, want, got)
	}
}
