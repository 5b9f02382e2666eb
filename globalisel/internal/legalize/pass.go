package legalize

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/internal/calls"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// maxDepth is how often the rules may rewrite what their own rewrites made.
const maxDepth = 48

// A function can grow to so many times its instructions, and so many more. A short line can name thousands of pieces.
const maxGrowth, maxAdded = 8, 1 << 21

// Pass legalizes functions, one at a time. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	Calls calls.Lowerer

	f     *mir.Function
	rules Rules
	props mir.PropTable
	c     cursor.Cursor

	alike alike

	natives uint64 // bit n-1 is set if n is native
	word    int
	half    int // half the word if that is not native, and otherwise 0: such values are best kept extended by the sign

	original       mir.InstrID // the instructions below it are the input
	order, orphans []mir.InstrID
	waiting, spare []waiter
	stuck          []refusal
	registers      []register    // by Reg, as far as needed
	lastPhi        []mir.InstrID // by block, as far as needed; a hint
	unmerge        mir.InstrID   // the latest that unmerged made

	copies []mir.InstrID // those between virtual registers, and the assertions
	isCopy []bool        // by Reg, as far as needed: one of those COPYs defines it
	debug  bool          // there are debug instructions
}

// waiter is an instruction that may yet fold or die, so that it would be rash to rewrite it.
type waiter struct {
	id    mir.InstrID
	depth int32
}

// refusal is an instruction that is an error unless it dies.
type refusal struct {
	id     mir.InstrID
	reason string
}

// Run legalizes f, whose instructions on vectors must be legal. After an error, f is of no further use. If that is about an instruction that
// could not be rewritten, it is the last that the rules were asked about, so that they can say more.
func (p *Pass) Run(f *mir.Function, rules Rules) error {
	p.reset(f, rules)
	p.sweep()
	order := p.order
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			order = append(order, id)
		}
	}
	p.order = order
	for _, id := range order {
		in := &f.Instrs[id]
		if !hasOwnWay[min(in.Op, mir.FirstTarget)] && p.alike.has(f, in) {
			if len(p.isCopy) > 0 && in.Block != 0 {
				p.forward(id)
			}
		} else if err := p.visit(id, 0); err != nil {
			return err
		}
	}
	if err := p.settle(); err != nil {
		return err
	}
	p.dropCopies()
	if p.debug {
		f.DropDebugUses()
	}
	return nil
}

// hasOwnWay has the opcodes for which visit does more than ask the rules, though it may come to that.
var hasOwnWay = [mir.FirstTarget + 1]bool{
	mir.GAnyext: true, mir.GSext: true, mir.GZext: true, mir.GTrunc: true, mir.GMergeValues: true, mir.GUnmergeValues: true,
	mir.GBitcast: true, mir.GStore: true, mir.GCall: true,
}

// Forget is for when the rules' answers change.
func (p *Pass) Forget() { p.alike = alike{} }

func (p *Pass) reset(f *mir.Function, rules Rules) {
	p.f, p.rules, p.props, p.original = f, rules, f.Machine.Props(), mir.InstrID(len(f.Instrs))
	p.order, p.waiting, p.stuck, p.registers, p.lastPhi = p.order[:0], p.waiting[:0], p.stuck[:0], p.registers[:0], p.lastPhi[:0]
	p.natives, p.word, p.half, p.unmerge, p.copies, p.isCopy, p.debug = 0, 0, 0, 0, p.copies[:0], p.isCopy[:0], false
	for n := 8; n <= 64; n *= 2 {
		if rules.Legal(mir.GAdd, mir.Scalar(n)) || n == 64 && p.word == 0 {
			p.natives, p.word = p.natives|1<<(n-1), n
		}
	}
	if !p.native(p.word / 2) {
		p.half = p.word / 2
	}
}

// visit makes an instruction legal or leaves it waiting, and likewise all that it is rewritten to.
func (p *Pass) visit(id mir.InstrID, depth int32) error {
	f := p.f
	in := &f.Instrs[id]
	if in.Block == 0 {
		return nil
	}
	if len(p.isCopy) > 0 {
		p.forward(id)
	}
	first := len(f.Instrs)
	switch op := in.Op; op {
	case mir.Copy:
		if p.copied(in) != 0 {
			p.copies = append(p.copies, id)
			p.noteCopy(id)
		}
		return nil
	case mir.GAnyext, mir.GSext, mir.GZext, mir.GTrunc, mir.GMergeValues, mir.GUnmergeValues:
		if p.isOnVectors(id) {
			return nil
		} else if !p.fold(id) {
			p.waiting = append(p.waiting, waiter{id, depth})
			return nil
		}
	case mir.GArguments, mir.GCall, mir.GReturn, mir.GVastart, mir.GVaarg:
		if err := p.Calls.Lower(f, id); err != nil {
			return err
		}
	case mir.GAssertSext, mir.GAssertZext, mir.GAssertAlign:
		if p.native(p.width(id, 0)) {
			p.copies = append(p.copies, id)
			return nil
		}
		p.at(id)
		p.replace(id, p.reg(id, 1))
	case mir.GBitcast:
		if p.typeOf(p.reg(id, 0)) != p.typeOf(p.reg(id, 1)) {
			return p.ask(id, depth)
		}
		p.at(id)
		p.replace(id, p.reg(id, 1))
	case mir.GStore:
		if p.native(p.width(id, 0)) || p.isOnVectors(id) || !p.foldStore(id, depth) {
			return p.ask(id, depth)
		}
	default:
		props := p.props.Of(op)
		if props&mir.IsGeneric != 0 {
			return p.ask(id, depth)
		}
		p.debug = p.debug || props&mir.IsDebug != 0
		return nil
	}
	return p.visitFrom(first, depth)
}

// visitFrom visits the instructions that a rewrite added, wherever it put them.
func (p *Pass) visitFrom(first int, depth int32) error {
	for id, end := first, len(p.f.Instrs); id < end; id++ {
		if err := p.visit(mir.InstrID(id), depth); err != nil {
			return err
		}
	}
	return nil
}

// ask does with an instruction what the rules say.
func (p *Pass) ask(id mir.InstrID, depth int32) error {
	if p.alike.has(p.f, &p.f.Instrs[id]) {
		return nil
	}
	first := len(p.f.Instrs)
	switch a := p.rules.Decide(p.f, id); a.Kind {
	case Alike:
		p.alike.addMissed()
	case Legal:
	default:
		return p.rewrite(id, &a, first, depth)
	}
	return nil
}

// rewrite takes an action, and visits the instructions from first on.
func (p *Pass) rewrite(id mir.InstrID, a *Action, first int, depth int32) error {
	f := p.f
	switch {
	case depth >= maxDepth:
		return f.Errorf(id, "cannot legalize %s: the rewrites go round in a circle, or more than %d deep", p.describe(id), maxDepth)
	case len(f.Instrs) > maxGrowth*int(p.original)+maxAdded:
		return f.Errorf(id, "cannot legalize %s: a function can grow to at most %d times its instructions, and %d more", p.describe(id), maxGrowth, maxAdded)
	case a.Kind == Replaced:
	case p.dead(id): // as a call, it would stay
		p.waiting = append(p.waiting, waiter{id, depth})
		return nil
	default:
		if reason := p.act(id, a); reason != "" {
			p.stuck = append(p.stuck, refusal{id, reason})
			return p.visitFrom(first, depth+1)
		}
	}
	if err := p.visitFrom(first, depth+1); err != nil {
		return err
	}
	return p.visit(id, depth+1) // in case it was changed in place
}

// act returns why it cannot do what an action says, or "". So do the functions that it calls.
func (p *Pass) act(id mir.InstrID, a *Action) string {
	p.at(id)
	switch {
	case a.Kind == Library:
		return p.library(id, a.Name)
	case a.Kind == Expand && p.rules.Expand(p.f, id):
		return ""
	case isArtifact(p.f.Instrs[id].Op) && p.lowerArtifact(id):
		return ""
	case a.Kind == Widen:
		return p.widen(id, a.Var, a.Bits)
	case a.Kind == Narrow:
		return p.narrow(id, a.Var, a.Bits)
	case a.Reason != "":
		return a.Reason
	case a.Kind == Expand:
		return "it has no expansion"
	}
	return "no rule selects it"
}

// settle decides about what is waiting, now that all around it is known.
func (p *Pass) settle() error {
	f := p.f
	for {
		for _, w := range p.takeWaiting() {
			if !isArtifact(f.Instrs[w.id].Op) {
				p.waiting = append(p.waiting, w)
			} else if err := p.visit(w.id, w.depth); err != nil {
				return err
			}
		}
		p.sweep()
		for _, r := range p.stuck {
			if f.Instrs[r.id].Block != 0 {
				err := f.Errorf(r.id, "cannot legalize %s: %s", p.describe(r.id), r.reason)
				p.rules.Decide(f, r.id)
				return err
			}
		}
		p.stuck = p.stuck[:0]
		size := len(f.Instrs)
		for _, w := range p.takeWaiting() {
			if err := p.decide(w, size); err != nil {
				return err
			}
		}
		if len(f.Instrs) == size && len(p.waiting) == 0 && len(p.stuck) == 0 {
			return nil
		}
	}
}

// decide asks about an instruction that was of use when the function had the given number of instructions.
func (p *Pass) decide(w waiter, size int) error {
	f := p.f
	if f.Instrs[w.id].Block == 0 {
		return nil
	}
	p.forward(w.id)
	if first := len(f.Instrs); first > size && isArtifact(f.Instrs[w.id].Op) && p.fold(w.id) {
		return p.visitFrom(first, w.depth)
	}
	return p.ask(w.id, w.depth)
}

func (p *Pass) takeWaiting() []waiter {
	p.waiting, p.spare = p.spare[:0], p.waiting
	return p.spare
}

// describe names an instruction with its types, as in "G_ZEXT of s64 and s1".
func (p *Pass) describe(id mir.InstrID) string {
	var types []string
	op := p.f.Instrs[id].Op
	for v := range uint8(mir.PointerVar) {
		if t := p.varType(id, v); t != 0 {
			types = append(types, t.String())
		}
	}
	if len(types) == 0 {
		return p.f.OpName(op)
	}
	return p.f.OpName(op) + " of " + strings.Join(types, " and ")
}

// Step takes one action, and leaves what that makes as it is. It reports whether it could.
func (p *Pass) Step(f *mir.Function, rules Rules, id mir.InstrID, a Action) bool {
	p.reset(f, rules)
	return p.act(id, &a) == ""
}
