package hardware

import (
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// probe is an instruction with its registers and immediates chosen. Its records have, after the window, the registers
// that it writes and then those that it reads.
type probe struct {
	*subject
	features  mir.FeatureSet
	outs, ins []operand // as its description lists them
	meaning

	entry            uint64
	size, outputSize int // of a record
}

// operand is one operand of a probe's instruction.
type operand struct {
	mir.Operand
	whole mir.PhysReg // what is moved for it, or 0 unless it is a register that holds a value
	at    int         // where that lies in a record, in bytes
	value semantics.Value
}

func (o *operand) register() mir.PhysReg { return mir.PhysReg(o.Index) }

// assign gives a register to each operand that needs one, all different but where they are tied. The others are set already.
func (c *checker) assign(p *probe, r *rand.Rand) {
	descs, operands := slices.Concat(p.desc.Ins, p.desc.Outs), pointers(p.ins, p.outs)
	taken := append([]mir.PhysReg{c.rig.Record}, c.rig.Kept...)
	give := func(o *operand, reg mir.PhysReg) {
		o.Operand, o.whole = reg.Operand(0), c.rig.Whole(reg)
		taken = append(taken, o.whole)
	}
	for _, reg := range p.desc.Defs {
		taken = append(taken, c.rig.Whole(reg))
	}
	for i, d := range descs {
		if d.Fixed == 0 {
			continue
		}
		if give(operands[i], d.Fixed); d.Fixed != c.rig.FlagsRegister && (operands[i].whole == 0 || operands[i].whole == c.rig.Record) {
			semantics.Refuse("the check cannot give it %s", c.machine.Registers[d.Fixed].Name)
		}
	}
	// A probe then needs no frame, which would change the flags, and which an indirect branch would leave behind.
	taken = append(taken, c.machine.Conventions[0].Preserved...)
	for i, d := range descs {
		switch class := &c.machine.Classes[d.Class]; {
		case operands[i].Kind != mir.KindNone:
		case d.Tied != 0:
			give(operands[i], p.ins[d.Tied-1].register())
		default:
			free := slices.DeleteFunc(slices.Clone(class.Registers), func(reg mir.PhysReg) bool {
				whole := c.rig.Whole(reg)
				return whole == 0 || c.machine.Registers[whole].Reserved || slices.ContainsFunc(taken, func(t mir.PhysReg) bool { return t != 0 && c.machine.Covers(t, whole) })
			})
			if len(free) == 0 {
				semantics.Refuse("the check has no register for $%s", d.Name)
			}
			give(operands[i], free[r.IntN(len(free))])
		}
	}
}

func pointers(lists ...[]operand) (all []*operand) {
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// lay places the registers in a record.
func (c *checker) lay(p *probe) {
	p.size = rig.Window + (p.memory.windowSize()+7)&^7
	for _, list := range [][]operand{p.outs, p.ins} {
		p.outputSize = p.size - rig.Flags
		for i := range list {
			if o := &list[i]; o.whole != 0 {
				o.at, p.size = p.size, p.size+(c.machine.Registers[o.whole].Bits+63)/64*8
			}
		}
	}
}

func (c *checker) newFunction(name string, features *mir.FeatureSet) (*mir.Function, cursor.Cursor) {
	f := new(mir.Function)
	f.Reset(c.machine, name)
	f.Features, f.Legalized, f.Mapped, f.Selected = *features, true, true, true
	return f, cursor.Cursor{F: f, Block: f.NewBlock(0)}
}

// markTaken ends the code to which a branch goes.
func (c *checker) markTaken(at *cursor.Cursor) {
	c.rig.Store(at, c.rig.Record, rig.Taken)
	rig.Add(at, c.rig.Return, 0)
}

// function returns the code of a probe. It loads even the registers of the results, so that bits which an instruction is said
// to clear are not zeros by chance.
func (c *checker) function(p *probe, name string) *mir.Function {
	f, at := c.newFunction(name, &p.features)
	if c.rig.FlagsRegister != 0 {
		f.LiveIns, f.Blocks[f.Entry].NumLiveIns = append(f.LiveIns, c.rig.FlagsRegister), 1
	}
	for _, o := range pointers(p.outs, p.ins) {
		if o.whole != 0 {
			c.rig.Load(&at, o.whole, int64(o.at))
		}
	}
	var taken, after mir.BlockID
	if c.machine.Props().Of(p.op)&mir.Terminator != 0 {
		after = f.NewBlock(f.Entry)
		taken = f.NewBlock(after)
		f.SetSuccessors(f.Entry, taken, after)
		f.Blocks[taken].Cold, f.Blocks[f.Entry].Likely = true, after // or the layout would turn the branch round
	}
	p.add(&at, taken)
	if taken != 0 {
		at.Block = taken
		c.storeResults(p, &at)
		c.markTaken(&at)
		at.Block = after
	}
	c.storeResults(p, &at)
	rig.Add(&at, c.rig.Return, 0)
	return f
}

func (p *probe) add(at *cursor.Cursor, taken mir.BlockID) {
	var explicit, implicit []mir.Operand
	results := 0
	descs := slices.Concat(p.desc.Outs, p.desc.Ins)
	for i, from := range pointers(p.outs, p.ins) {
		o, isResult := from.Operand, i < len(p.outs)
		if isResult {
			o.Flags = mir.Def
		} else if o.Kind == mir.KindBlock {
			o = taken.Operand()
		}
		if descs[i].Fixed != 0 {
			o.Flags |= mir.Implicit
			implicit = append(implicit, o)
		} else if explicit = append(explicit, o); isResult {
			results++
		}
	}
	rig.Add(at, p.op, results, append(explicit, implicit...)...)
}

func (c *checker) storeResults(p *probe, at *cursor.Cursor) {
	for _, o := range p.outs {
		if o.whole != 0 {
			c.rig.Store(at, o.whole, int64(o.at))
		}
	}
}
