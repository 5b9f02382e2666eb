package regalloc

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// unit numbers a whole register that can be allocated. Lower ones are taken first.
type unit = uint8

const (
	maxUnits      = 64
	none     unit = 255
)

// mask is a set of units.
type mask uint64

// only returns the set of one unit, which is empty for none.
func only(r unit) mask { return 1 << r }

func (m mask) first() unit { return unit(bits.TrailingZeros64(uint64(m))) }

// width is how much of a register a move or a slot keeps: 4 bytes, times 2 to this power.
type width = uint8

const numWidths = 5

func widthOf(size int) width { return width(min(bits.Len(uint(max(size-1, 0))/32), numWidths-1)) }

// machine is what the allocator needs of a mir.Machine, in the form that is quickest to use.
type machine struct {
	m         *mir.Machine
	props     mir.PropTable
	all       mask
	wholes    []mir.PhysReg                    // by unit
	parts     [maxUnits][numWidths]mir.PhysReg // the smallest part that has a width
	physicals []physical
	classes   []class
	survivors []mask // by convention
	opcodes   []traits
	list      []mir.PhysReg
}

type physical struct {
	bit      mask // of its whole register; 0 if that is reserved or in no class
	whole    mir.PhysReg
	reserved bool
	upper    bool // a part that does not start at bit 0
	banked   bool
}

type class struct {
	members mask
	file    mask // where a value of the class can wait between its uses
	width   width
	names   [maxUnits]mir.PhysReg
}

// traits are those of an opcode. They are found when it is first met, since most never are.
type traits struct {
	known, terminator, early, pseudo, tied, commutative bool
	pure                                                bool        // it has no effect, so perhaps it can be repeated
	class                                               mir.ClassID // of its last result, or 0
	ties                                                [7]uint8    // for each of its first results, the index of the operand that it overwrites, or 0
}

func (a *Allocator) describe(f *mir.Function) error {
	m := f.Machine
	a.machine = machine{props: m.Props(), physicals: make([]physical, len(m.Registers)), classes: make([]class, len(m.Classes))}
	a.opcodes = make([]traits, len(a.props))
	a.findWholes(m)
	units := make([]mask, len(m.Registers))
	for id := 1; id < len(m.Classes); id++ {
		c := &a.classes[id]
		c.width = widthOf(m.Classes[id].Bits)
		for _, r := range m.Classes[id].Registers {
			p := &a.physicals[r]
			if p.banked = true; p.reserved || p.upper {
				continue
			}
			if units[p.whole] == 0 {
				if len(a.wholes) == maxUnits {
					return f.Errorf(0, "%s has more than %d registers to allocate", m.Name, maxUnits)
				}
				units[p.whole], a.wholes = only(unit(len(a.wholes))), append(a.wholes, p.whole)
			}
			c.members |= units[p.whole]
			c.names[units[p.whole].first()] = r
		}
		a.all |= c.members
	}
	for r := range a.physicals {
		a.physicals[r].bit = units[a.physicals[r].whole]
	}
	for r, whole := range a.wholes {
		for w := range numWidths {
			best := whole
			for _, s := range m.Registers[whole].Subs {
				if size := m.Registers[s.Reg].Bits; !a.physicals[s.Reg].upper && size >= 32<<w && size < m.Registers[best].Bits {
					best = s.Reg
				}
			}
			a.parts[r][w] = best
		}
	}
	a.findFiles(m)
	a.survivors = make([]mask, len(m.Conventions))
	for i := range m.Conventions {
		for _, r := range m.Conventions[i].Preserved {
			a.survivors[i] |= units[r] // so a register of which only a part is preserved is not
		}
	}
	a.m = m
	return nil
}

func (a *Allocator) findWholes(m *mir.Machine) {
	for r := range a.physicals {
		a.physicals[r].whole, a.physicals[r].reserved = mir.PhysReg(r), m.Registers[r].Reserved
	}
	for r := range m.Registers {
		outer := &m.Registers[r]
		for _, s := range outer.Subs {
			p := &a.physicals[s.Reg]
			p.upper, p.reserved = p.upper || m.SubRegs[s.Index].Offset != 0, p.reserved || outer.Reserved
			if outer.Bits >= m.Registers[p.whole].Bits {
				p.whole = mir.PhysReg(r)
			}
		}
	}
}

// findFiles leaves out the registers that only a feature adds to a bank, since few instructions can reach them.
func (a *Allocator) findFiles(m *mir.Machine) {
	for id := 1; id < len(m.Classes); id++ {
		c := &a.classes[id]
		var always, ever mask
		if bank := m.Classes[id].Bank; bank != 0 {
			for _, other := range m.Banks[bank].Classes {
				if ever |= a.classes[other].members; len(m.Classes[other].Requires.All) == 0 {
					always |= a.classes[other].members
				}
			}
		}
		if c.file = always; always&c.members == 0 {
			c.file = ever | c.members
		}
		c.members &= c.file
	}
}

func (a *Allocator) learn(op mir.Opcode) {
	t, props := &a.opcodes[op], a.props[op]
	t.known, t.terminator, t.early, t.commutative = true, props&mir.Terminator != 0, props&mir.WritesEarly != 0, props&mir.Commutative != 0
	t.pure = props&(mir.MayStore|mir.HasEffects|mir.Terminator) == 0
	d := a.m.Desc(op)
	if d == nil {
		return
	}
	t.pseudo = d.Expansion != nil
	explicit := func(list []mir.OperandDesc) (n int) {
		for _, o := range list {
			if o.Fixed == 0 {
				n++
			}
		}
		return n
	}
	for i, o := range d.Outs {
		if at := explicit(d.Outs[:i]); o.Tied != 0 && o.Fixed == 0 && at < len(t.ties) {
			t.tied, t.ties[at] = true, uint8(explicit(d.Outs)+explicit(d.Ins[:o.Tied-1]))
		}
		if o.Fixed == 0 && o.Class != 0 {
			t.class = o.Class
		}
	}
}
