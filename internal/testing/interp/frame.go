package interp

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// frame is one call of a function.
type frame struct {
	*run
	f        *mir.Function
	values   []arith.Value // the lanes of all virtual registers
	first    []int         // by Reg, where its lanes start in values
	defined  []bool        // by Reg
	physical Registers
	slots    map[string]uint64
	base     uint64 // the objects above this address are its own
	incoming uint64 // the address of the arguments that were passed on the stack
	outgoing uint64 // and of those that it passes, once it has asked for the stack pointer

	id       mir.InstrID // the instruction that runs
	out, in  []Data      // its results, and its other operands; empty where one is no virtual register
	args     []mir.Operand
	jump     mir.BlockID
	returned Registers // not nil once it has returned
}

func (r *run) invoke(f Function, args Registers, stack uint64) (Registers, error) {
	if r.depth--; r.depth < 0 {
		return nil, fmt.Errorf("%w: calls nest too deeply", ErrLimit)
	}
	fr := &frame{run: r, f: f.Function, physical: Registers{}, slots: map[string]uint64{}, base: r.Memory.end, incoming: stack}
	defer func() { r.depth++; r.Memory.release(fr.base) }()
	maps.Copy(fr.physical, args)
	if err := fr.allocate(f.Slots); err != nil {
		return nil, err
	}
	for from, b := mir.BlockID(0), f.Entry; fr.returned == nil; from, b = b, fr.jump {
		if err := fr.block(from, b); err != nil {
			return nil, fr.locate(err, b)
		}
	}
	return fr.returned, nil
}

func (fr *frame) allocate(listed map[string]Slot) error {
	f, lanes := fr.f, 0
	fr.first, fr.defined = make([]int, len(f.Regs)), make([]bool, len(f.Regs))
	for i := range f.Regs {
		fr.first[i], lanes = lanes, lanes+f.Regs[i].Type.Lanes()
	}
	if f.Entry == 0 || f.Machine.BigEndian || lanes > 1<<22 {
		return fmt.Errorf("%w %s: it is empty, big-endian or too large", ErrUnsupported, f.Name)
	}
	fr.values = make([]arith.Value, lanes)
	slots := map[string]Slot{}
	maps.Copy(slots, listed)
	for _, o := range f.Stack {
		slots["%stack."+strconv.Itoa(o.ID)] = Slot{Size: o.Size}
	}
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		if strings.HasPrefix(name, "%fixed") {
			if fr.incoming != 0 {
				fr.slots[name] = fr.incoming + uint64(slots[name].Offset)
			}
			continue
		}
		o, err := fr.Memory.allocate(name, slots[name].Size)
		if err != nil {
			return err
		}
		fr.slots[name] = o.address
	}
	return nil
}

// locate adds the current instruction to an error.
func (fr *frame) locate(err error, b mir.BlockID) error {
	f, what := fr.f, "the end"
	if fr.id != 0 {
		what = f.OpName(f.Instrs[fr.id].Op)
		for i, o := range f.Ops(fr.id) {
			if o.Kind == mir.KindReg && i < int(f.Instrs[fr.id].NumDefs) {
				what = f.RegName(o.Reg()) + " = " + what
			} else if o.Kind == mir.KindReg {
				what += " " + f.RegName(o.Reg())
			}
		}
	}
	return fmt.Errorf("%w\n  at %s in bb.%d of %s", err, what, f.Blocks[b].Number, f.Name)
}

// block runs a block, and leaves in jump where to go on.
func (fr *frame) block(from, b mir.BlockID) error {
	f := fr.f
	fr.id, fr.jump = f.Blocks[b].First, 0
	if err := fr.phis(from); err != nil {
		return err
	}
	for ; fr.id != 0; fr.id = f.Instrs[fr.id].Next {
		if f.Machine.Props().Of(f.Instrs[fr.id].Op)&mir.IsDebug != 0 {
			continue
		}
		if fr.fuel--; fr.fuel < 0 {
			break
		}
		if err := fr.operands(); err != nil {
			return err
		}
		if err := fr.step(); err != nil || fr.returned != nil {
			return err
		}
		if fr.jump != 0 {
			break
		}
	}
	if fr.fuel--; fr.fuel < 0 {
		return fmt.Errorf("%w: the fuel is used up", ErrLimit)
	}
	if fr.jump == 0 {
		if fr.jump = f.Blocks[b].Next; !slices.Contains(f.Successors(b), fr.jump) {
			return fmt.Errorf("%w: control reaches the end of a block that does not fall through", ErrUndefined)
		}
	} else if !slices.Contains(f.Successors(b), fr.jump) {
		return fmt.Errorf("%w: bb.%d is not listed as a successor", ErrUnsupported, f.Blocks[fr.jump].Number)
	}
	return nil
}

// phis runs the phis at the start of a block, all at once.
func (fr *frame) phis(from mir.BlockID) error {
	f := fr.f
	var results []mir.Reg
	var values []arith.Value
	for ; fr.id != 0 && f.Machine.Props().Of(f.Instrs[fr.id].Op)&mir.IsPhi != 0; fr.id = f.Instrs[fr.id].Next {
		ops := f.Ops(fr.id)
		i := slices.Index(ops, from.Operand())
		if i < 2 || ops[0].Kind != mir.KindReg || f.Regs[ops[0].Index].Type != f.Regs[ops[i-1].Reg()].Type {
			return fmt.Errorf("%w: the phi has no value for bb.%d", ErrUnsupported, f.Blocks[from].Number)
		}
		d, err := fr.register(ops[i-1])
		if err != nil {
			return err
		}
		results, values = append(results, ops[0].Reg()), append(values, d.Lanes...)
	}
	for _, r := range results {
		fr.defined[r] = true
		values = values[copy(fr.lanes(r), values):]
	}
	return nil
}

func (fr *frame) lanes(r mir.Reg) []arith.Value {
	return fr.values[fr.first[r]:][:fr.f.Regs[r].Type.Lanes()]
}

// register returns the storage of a virtual register, and nothing for another operand.
func (fr *frame) register(o mir.Operand) (Data, error) {
	if o.Kind != mir.KindReg {
		return Data{}, nil
	}
	d := Data{fr.f.Regs[o.Index].Type, fr.lanes(o.Reg())}
	switch w := d.Type.Elem().Bits(); {
	case w == 0 || w > 128 || o.Sub != 0:
		return d, fmt.Errorf("%w: %s is no whole register with lanes of 1 to 128 bits", ErrUnsupported, fr.f.RegName(o.Reg()))
	case o.Flags&mir.Def != 0:
		fr.defined[o.Index] = true
	case o.Flags&mir.Undef != 0:
		d.Lanes = slices.Repeat([]arith.Value{poison}, len(d.Lanes))
	case !fr.defined[o.Index]:
		return d, fmt.Errorf("%w: %s has no value yet", ErrUnsupported, fr.f.RegName(o.Reg()))
	}
	return d, nil
}

func (fr *frame) operands() error {
	ops, n := fr.f.Ops(fr.id), int(fr.f.Instrs[fr.id].NumDefs)
	all := fr.out[:0]
	for _, o := range ops {
		d, err := fr.register(o)
		if err != nil {
			return err
		}
		all = append(all, d)
	}
	fr.out, fr.in, fr.args = all[:n], all[n:], ops[n:]
	return nil
}

func (fr *frame) step() error {
	op := fr.f.Instrs[fr.id].Op
	switch props := fr.f.Machine.Props().Of(op); {
	case op == mir.Copy:
		return fr.copy()
	case props&mir.IsGeneric == 0:
		return fr.target()
	case op >= mir.FirstTarget:
		return ErrUnsupported
	case op == mir.GReturn && !fr.hasOperand(mir.KindReg, ""):
		fr.returned = Registers{}
		return nil
	case props&mir.Terminator != 0:
		return fr.branch(op)
	case op == mir.GMaskedLoad || op == mir.GMaskedStore:
		return fr.maskedAccess(op)
	case props&(mir.MayLoad|mir.MayStore) != 0:
		return fr.access(op)
	case props&mir.HasEffects != 0:
		return fr.effect(op)
	case op == mir.GFrameIndex:
		kind, rest, _ := strings.Cut(fr.f.Strings[fr.args[0].Index], ".")
		number, _, _ := strings.Cut(rest, ".")
		return fr.address(fr.slots, kind+"."+number)
	case op == mir.GGlobalValue && fr.args[0].Sub == 0:
		return fr.address(fr.Memory.symbols, fr.symbol(fr.args[0]))
	case op == mir.GJumpTable: // G_BRJT names the table itself, and nothing else may look at this
		fr.out[0].Lanes[0] = poison
		return nil
	}
	return fr.pure(op)
}

func (fr *frame) symbol(o mir.Operand) string {
	return strings.Trim(fr.f.Symbols[o.Index].Name[1:], `"`)
}

func (fr *frame) address(addresses map[string]uint64, name string) error {
	address, ok := addresses[name]
	if !ok {
		return fmt.Errorf("%w: nothing is known of %s", ErrUnsupported, name)
	}
	if fr.args[0].Kind == mir.KindGlobal {
		address += uint64(fr.args[0].Imm)
	}
	copy(fr.out[0].Lanes, Int(fr.out[0].Type.Bits(), address).Lanes)
	return nil
}

func (fr *frame) branch(op mir.Opcode) error {
	switch op {
	case mir.GBr:
		fr.jump = mir.BlockID(fr.args[0].Index)
	case mir.GBrcond:
		cond := fr.in[0].Lanes[0]
		if cond.Poison {
			return fmt.Errorf("%w: the condition is poison", ErrUndefined)
		}
		if cond.Lo&1 != 0 {
			fr.jump = mir.BlockID(fr.args[1].Index)
		}
	case mir.GBrjt:
		table, index := fr.f.JumpTable(fr.args[1]), fr.in[2].Lanes[0]
		if table == nil {
			return fmt.Errorf("%w: there is no such jump table", ErrUnsupported)
		}
		if index.Poison || index.Hi != 0 || index.Lo >= uint64(len(table.Blocks)) {
			return fmt.Errorf("%w: the index is outside the jump table", ErrUndefined)
		}
		fr.jump = table.Blocks[index.Lo]
	default:
		return ErrUnsupported
	}
	return nil
}
