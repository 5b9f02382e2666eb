package instance

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/internal/verify/sample"
)

// A mask is first taken to be any, with contracts in the place of its functions. Those admit more than the functions give, so a claim
// that fails there shows nothing. Only a real mask can be a counterexample.

// method is how the instances in hand treat masks.
type method uint8

const (
	byOrigins method = iota
	bySolver
	bySamples
)

// The most samples of one shape at one type, and how many inputs are drawn in the search for each.
const mostSamples, drawsPerSample = 32, 12

// masking is the state of going through the masks of a rule.
type masking struct {
	method  method
	doubt   string // why the instances with any mask have not all been proved
	seed    int    // of the sample in hand. After the random ones come all masks, if they are few
	drawn   map[*value]*sample.Shuffle
	doubted bool // some shape has no proof
	proved  bool // and some has one
	sampled bool // some real mask has met the conditions
}

// matchedMask is the mask of a shuffle in an instance.
type matchedMask struct {
	*symbolic.Mask
	any *symbolic.Shuffle // nil for a sample
}

func (n *node) isShuffle() bool { return n.op == mir.GShuffleVector }

func (sh *shape) hasMask() bool { return slices.ContainsFunc(sh.nodes, (*node).isShuffle) }

// instances goes through those of a shape at the types in hand.
func (s *search) instances(sh *shape) {
	each := func(m method) (proved bool) {
		s.method, s.doubt = m, ""
		var wheels odometer
		for more := true; more && s.doubt == "" && s.goesOn(); more = wheels.advance() {
			s.instance(sh, &wheels)
		}
		return s.doubt == ""
	}
	first := bySolver
	if sh.root.isShuffle() {
		first = byOrigins
	}
	if before := s.coverage.Instances; each(first) {
		s.proved = s.proved || s.coverage.Instances > before
		return
	}
	doubt := s.doubt
	types := sh.nodes[slices.IndexFunc(sh.nodes, (*node).isShuffle)].types()
	for s.seed = 0; s.seed < mostSamples+sample.Few(types[0], types[1]) && s.goesOn(); s.seed++ {
		s.drawn = map[*value]*sample.Shuffle{}
		each(bySamples)
	}
	// The solver comes last, since it can use up the time in which a sample would have shown a fault.
	if first == byOrigins && !s.stopped && each(bySolver) && !s.stopped {
		s.proved = true
	} else if s.doubted = true; s.ctx.Err() == nil {
		s.LeaveOut("only a sample of its masks was tried, since " + doubt)
	}
}

// settleMasks makes sure that a doubt is never taken for a proof, nor for a test if nothing else was decided.
func (s *search) settleMasks() {
	switch {
	case !s.doubted:
	case s.sampled || s.proved:
		s.LeaveOut("the time ran out before all its masks were proved")
	case s.ctx.Err() != nil:
		s.refuse("the time ran out before a mask was tried")
	default:
		s.refuse("it has no proof for all masks, and none was found that meets its conditions")
	}
}

// HasAnyMask reports whether the instance stands for all masks. Only Decide can then say anything of its claims.
func (in *Instance) HasAnyMask() bool { return in.method != bySamples && in.shape.hasMask() }

// Decide is the prover's, but for an instance that stands for all masks. What it cannot prove of one is no answer: the search goes on
// with samples, and says so in its Coverage.
func (in *Instance) Decide(g *smt.Goal) (smt.Answer, error) {
	const noProof = "the contracts of its mask functions gave no proof"
	prover := in.options.Prover
	switch {
	case !in.HasAnyMask():
		in.sampled = in.sampled || in.method == bySamples && in.mayHold()
		return prover.Decide(in.ctx, g)
	case in.method == byOrigins:
		if !in.rootShuffle().Table.Proves(in.ctx, g.Given, g.Claims) {
			in.doubt = noProof
		}
		return prover.Decide(in.ctx, &smt.Goal{Builder: g.Builder, Given: in.Bool(true)}) // which says if there is no solver
	}
	with, spelled := in.spelling(), *g
	spelled.ProofOnly = prover.CanProve()
	spelled.Given, spelled.Claims, spelled.Hints = in.Substitute(g.Given, with), nil, map[*term.Term]*term.Term{}
	for _, claim := range g.Claims {
		spelled.Claims = append(spelled.Claims, in.Substitute(claim, with))
	}
	for choice, hint := range g.Hints {
		spelled.Hints[choice] = in.Substitute(hint, with)
	}
	a, err := prover.Decide(in.ctx, &spelled)
	if a.Verdict != smt.Proved {
		in.doubt = cmp.Or(a.Reason, noProof)
	}
	return smt.Answer{}, err
}

func (in *Instance) rootShuffle() *symbolic.Shuffle { return in.masks[in.shape.root.operand(3)].any }

// spelling returns what the reads of all shuffles stand for. One that reads the result of another comes after it.
func (in *Instance) spelling() map[*term.Term]*term.Term {
	with := map[*term.Term]*term.Term{}
	for _, n := range in.order {
		if n.isShuffle() && in.masks[n.operand(3)].any != nil {
			in.masks[n.operand(3)].any.Spell(with)
		}
	}
	return with
}

// mask returns the placeholder for the mask v of a shuffle. A sample gets its entries here, and its inputs what is known of them.
func (in *Instance) mask(n *node, v *value) mir.Operand {
	types := n.types()
	if in.method != bySamples {
		return in.Func.NewMask(make([]int32, types[0].Lanes())...)
	}
	a, b := n.operand(1), n.operand(2)
	isFree := func(input *value) bool {
		return input.def == nil && !input.isConstantVector() && in.onlyReader(n, input)
	}
	if _, tried := in.drawn[v]; !tried {
		in.drawn[v] = in.draw(v, sample.Form{Machine: in.Machine, Result: types[0], Input: types[1], Free: [2]bool{isFree(a), isFree(b)}, Twins: a == b})
	}
	s := in.drawn[v]
	require(s != nil)
	s.Impose(in.World, [2][]semantics.Lane{in.registers[in.regs[a]].Lanes, in.registers[in.regs[b]].Lanes})
	var entries []*term.Term
	for _, e := range s.Entries {
		entries = append(entries, in.Int(semantics.MaskBits, int64(e)))
	}
	in.operands[v], in.masks[v] = semantics.Operand{Mask: entries}, matchedMask{Mask: symbolic.RealMask(s.Match, s.Mask())}
	return in.Func.NewMask(s.Entries...)
}

// onlyReader reports whether no other shuffle than n reads a value, and so claims to know something of it.
func (in *Instance) onlyReader(n *node, v *value) bool {
	return !slices.ContainsFunc(in.shape.nodes, func(other *node) bool {
		return other != n && other.isShuffle() && (other.operand(1) == v || other.operand(2) == v)
	})
}

// draw returns a shuffle that meets the conditions which ask only of the mask v and of the CPU, or nil.
func (in *Instance) draw(v *value, form sample.Form) *sample.Shuffle {
	var conditions []func(*table.Match) int64
	for _, c := range in.shape.checks {
		other := func(l typed.Leaf) bool {
			return l.Fact != table.FactFeature && (l.Fact != table.FactMask || in.shape.value(c.frame, l.Ref) != v)
		}
		if c.Op == bytecode.Cond && c.Expr.ReadsMask() && !slices.ContainsFunc(c.Expr.Leaves(), other) {
			conditions = append(conditions, c.Expr.Rename(func(l typed.Leaf) table.Ref {
				if l.Fact == table.FactMask {
					return sample.MaskAt
				}
				return l.Ref
			}).Closure())
		}
	}
	holds := func(m *table.Match) bool {
		return !slices.ContainsFunc(conditions, func(c func(*table.Match) int64) bool { return c(m) == 0 || m.Fault })
	}
	r, counted := rand.New(rand.NewPCG(uint64(in.seed), uint64(len(in.drawn)))), in.seed >= mostSamples
	if counted {
		form.Free = [2]bool{}
	}
	for try := 0; try < drawsPerSample && (!counted || try < 2) && in.ctx.Err() == nil; try++ {
		s := form.Draw(r)
		s.Match.Func.Features = in.Func.Features
		for feature := range in.Machine.Features { // every other time, the CPU has all that it can
			if try%2 == 1 && !in.feature(uint16(feature)).Is(0) {
				s.Match.Func.Features[feature/64] |= 1 << (feature % 64)
			}
		}
		if counted && s.Become(in.seed-mostSamples, holds) || !counted && s.Meet(r, holds) {
			return s
		}
	}
	return nil
}

// anyShuffle runs a shuffle with any mask.
func (in *Instance) anyShuffle(n *node, instr *semantics.Instr) []semantics.Value {
	a, b, result := instr.Operands[0].Value, instr.Operands[1].Value, instr.Results[0]
	if !symbolic.CanBeAny(a.Type, result.Lanes()) {
		semantics.Refuse("a shuffle of %s has no contracts", typeName(a.Type))
	}
	s := symbolic.AnyShuffle(in.World, a, b, result, in.Choose)
	in.operands[n.operand(3)], in.masks[n.operand(3)] = semantics.Operand{Mask: s.Entries}, matchedMask{s.Mask, s}
	return []semantics.Value{s.Result}
}

// maskAt returns a matched mask as conditions see it.
func (in *Instance) maskAt(frame uint8, r table.Ref) *symbolic.Mask {
	return in.masks[in.at[in.Index(frame, r)]].Mask
}
