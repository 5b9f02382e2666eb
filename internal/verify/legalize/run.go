package legalize

import (
	"maps"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// mostSteps bounds a loop whose conditions are all constants.
const mostSteps = 20_000

// runner runs the function before or after a record, but for what only loads the operands and stores the results.
type runner struct {
	*semantics.Side
	*trial
	f         *mir.Function
	registers map[mir.Reg]semantics.Value
	touched   []touch
	// age is how many times others can still change memory before the access that counts: before each round of a retry.
	age     int
	exit    *term.Term // the last round of a retry ends it
	callees []string
}

func (t *trial) newRunner(f *mir.Function, age int) *runner {
	return &runner{Side: t.world.NewSide(), trial: t, f: f, registers: maps.Clone(t.operands), age: age, exit: t.world.Bool(true)}
}

func (r *runner) run() {
	f, steps := r.f, 0
	for from, block := mir.BlockID(0), f.Entry; block != 0; {
		if r.age > 0 && block != f.Entry {
			r.age--
		}
		next := f.Blocks[block].Next
		for id := r.enter(from, block); id != 0; id = f.Instrs[id].Next {
			if steps++; steps > mostSteps {
				semantics.Refuse("it makes a loop that does not end")
			}
			if to := r.step(id); to != 0 {
				next = to
				break
			}
		}
		from, block = block, next
	}
}

// enter runs the phis of a block, all at once, and returns the instruction after them.
func (r *runner) enter(from, block mir.BlockID) mir.InstrID {
	id := r.f.Blocks[block].First
	maps.Copy(r.registers, r.carried(from, block))
	for r.f.Instrs[id].Op == mir.GPhi {
		id = r.f.Instrs[id].Next
	}
	return id
}

// carried returns what the phis of a block get on one edge.
func (r *runner) carried(from, block mir.BlockID) map[mir.Reg]semantics.Value {
	f, values := r.f, map[mir.Reg]semantics.Value{}
	for id := f.Blocks[block].First; f.Instrs[id].Op == mir.GPhi; id = f.Instrs[id].Next {
		for i, ops := 1, f.Ops(id); i+1 < len(ops); i += 2 {
			if ops[i+1] == from.Operand() {
				values[ops[0].Reg()] = r.value(ops[i].Reg())
			}
		}
	}
	return values
}

func (r *runner) value(reg mir.Reg) semantics.Value {
	v, ok := r.registers[reg]
	if !ok {
		semantics.Refuse("%s has no value", r.f.RegName(reg))
	}
	return v
}

// step runs an instruction, and returns the block that it jumps to, or 0.
func (r *runner) step(id mir.InstrID) mir.BlockID {
	f := r.f
	op, ops, around := f.Instrs[id].Op, f.Ops(id), id != r.root && int(id) < len(r.before.Instrs)
	switch {
	case op == mir.GBr && (around || r.variant.Op != mir.GBr):
		return mir.BlockID(ops[0].Index)
	case op == mir.GBrcond && r.variant.Op != mir.GBrcond:
		return r.branch(id)
	case around && op != mir.GConstant:
		return 0
	}
	in := r.Read(f, id, r.registers)
	var results []semantics.Value
	switch {
	case op == mir.GFrameIndex:
		results = append(results, r.Of(in.Results[0], r.Slot("slot", f.Stack[ops[1].Imm-1].Size)))
	case op == mir.GCall:
		results = r.call(id, in)
	case isBlock(op):
		r.block(op, in.Operands, f.Mems[f.Instrs[id].Mem])
	default:
		results = r.apply(in)
	}
	for i, v := range results {
		r.registers[ops[i].Reg()] = v
	}
	return 0
}

func (r *runner) branch(id mir.InstrID) mir.BlockID {
	ops, block := r.f.Ops(id), r.f.Instrs[id].Block
	condition, to := r.value(ops[0].Reg()).Lanes[0], mir.BlockID(ops[1].Index)
	taken := r.Bit(condition.Bits, 0)
	r.Forbid(condition.Poison)
	switch next := r.f.Instrs[id].Next; {
	case r.rounds > 0 && to != block && r.f.Instrs[next].Op == mir.GBr && r.f.Ops(next)[0] == block.Operand():
		if r.exit = taken; r.age > 0 {
			return block
		}
		r.needsNoHistory(block)
		return to
	case taken.Is(1):
		return to
	case !taken.Is(0):
		semantics.Refuse("it makes a loop that depends on its operands")
	}
	return 0
}

// needsNoHistory makes sure that a round hands on nothing of the rounds before it. Then the second stands for all later ones.
func (r *runner) needsNoHistory(loop mir.BlockID) {
	for _, v := range r.carried(loop, loop) {
		for _, read := range term.Vars(r.Bits(v)) {
			if r.stale[read] {
				semantics.Refuse("it makes a loop whose rounds depend on each other")
			}
		}
	}
}
