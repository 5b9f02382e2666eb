package regalloc

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// code is the function as the scan sees it. Each label has a position, and so has each instruction, but that a
// block's terminators share one. A range of positions stands for the gaps just after them: a value that is made at 3
// and last used at 5 is live in [3, 5).
type code struct {
	steps   []step // by position, and one more
	refs    []ref
	values  []value
	names   []valueID // by mir.Reg; 0 until it is defined
	args    []valueID
	phis    []mir.InstrID // in the order of their values
	copies  []physicalCopy
	defined []int32 // by whole mir.PhysReg, where it was last written or read
	changed []bool  // by whole mir.PhysReg: it is reserved, and the function writes it
}

type valueID = int32

// undefined is the value that any register holds.
const undefined valueID = 1

// value is what one instruction or phi makes, under all the names that copies give it.
type value struct {
	span          // the part of its live range that the scan has reached
	ranges  span  // in liveness.ranges
	rest    int32 // likewise, the part after span
	start   int32 // the position of its definition
	block   int32
	web     valueID
	far     int32 // in liveness.far, the last of its uses in other blocks
	mark    int32
	stores  float32     // what its stores at evictions cost
	def     mir.InstrID // what makes it, if it is remade; otherwise what a store of the new value can follow, or 0
	class   mir.ClassID
	source  mir.PhysReg // the reserved register that always holds it, or 0
	width   width
	reg     unit // where it is now
	first   unit // where it was made
	remade  bool // it is made again, and never stored
	noisy   bool // making it destroys flags
	atStart bool // it is stored just after it is made, and nowhere else
}

type stepKind uint8

const (
	plain stepKind = iota
	label
	terminators
	toPhysical   // a copy within a bank
	fromPhysical // likewise
	frozen       // a copy of the undefined value, which all its users must find the same
)

type step struct {
	writes mask // the registers that it names as results
	pinned mask // those that hold, after it, what a later instruction reads by name
	id     mir.InstrID
	refs   int32
	cost   float32
	kind   stepKind
	call   uint8 // one more than the convention by which it destroys registers
	flags  bool  // a flags register is live after it
	early  bool  // it writes before it has read all
}

// ref is an operand that is a virtual register.
type ref struct {
	operand uint32 // in Function.Operands
	value   valueID
	class   mir.ClassID
	def     bool
	tied    bool
	partner uint16 // of a tied result, the index of its operand among the refs of the step
	reg     unit
}

type physicalCopy struct {
	value valueID
	at    int32
	reg   unit
}

func (a *Allocator) refsAt(at int32) []ref { return a.refs[a.steps[at].refs:a.steps[at+1].refs] }

// read lists the steps and the values, and removes the phis and the copies between virtual registers.
func (a *Allocator) read() {
	f := a.f
	a.steps, a.refs, a.phis, a.copies, a.far = a.steps[:0], a.refs[:0], a.phis[:0], a.copies[:0], append(a.far[:0], farUse{})
	a.values, a.names = append(a.values[:0], value{}, value{reg: none}), reuse.Zeroed(a.names, len(f.Regs))
	a.defined, a.changed = reuse.Zeroed(a.defined, len(a.physicals)), reuse.Zeroed(a.changed, len(a.physicals))
	for i := range a.blocks {
		b := &a.blocks[i]
		a.current, b.from, b.firstCall = int32(i), int32(len(a.steps)), -1
		a.addStep(0, label)
		for id := a.readPhis(b); id != 0 && a.err == nil; id = f.Instrs[id].Next {
			if op := f.Instrs[id].Op; op >= mir.FirstTarget && int(op) < len(a.props) && a.props[op]&mir.IsGeneric == 0 {
				a.readInstr(id)
			} else {
				a.readBuiltin(id)
			}
		}
		if b.to = int32(len(a.steps)); b.firstCall < 0 {
			b.firstCall = b.to
		}
	}
	a.steps = append(a.steps, step{refs: int32(len(a.refs))})
	if a.err == nil {
		a.readArgs()
		a.findRemade()
	}
}

func (a *Allocator) addStep(id mir.InstrID, kind stepKind) *step {
	a.steps = append(a.steps, step{})
	s := &a.steps[len(a.steps)-1]
	s.id, s.refs, s.cost, s.kind = id, int32(len(a.refs)), a.blocks[a.current].cost, kind
	return s
}

func (a *Allocator) classOf(id mir.InstrID, r uint32) mir.ClassID {
	v := &a.f.Regs[r]
	if v.Class != 0 {
		return v.Class
	}
	c := a.m.DefaultClass(v.Bank, v.Type.Bits(), &a.f.Features)
	if c == 0 {
		a.fail(id, a.f.RegName(mir.Reg(r))+" has no class")
	}
	return c
}

// define adds the value of a register that the last step makes.
func (a *Allocator) define(id mir.InstrID, r uint32, c mir.ClassID) valueID {
	n, at := valueID(len(a.values)), int32(len(a.steps)-1)
	a.values = append(a.values, value{})
	v := &a.values[n]
	v.from, v.to, v.start, v.block, v.web, v.def = at, at+1, at, a.current, n, id
	v.class, v.width, v.reg, v.first = c, a.classes[c].width, none, none
	a.names[r] = n
	return n
}

func (a *Allocator) valueOf(id mir.InstrID, o *mir.Operand) valueID {
	if o.Sub != 0 && (int(o.Sub) >= len(a.m.SubRegs) || a.m.SubRegs[o.Sub].Offset != 0) {
		a.fail(id, "it names an upper part of a register")
	}
	if o.Flags&mir.Undef != 0 {
		return undefined
	}
	if o.Kind != mir.KindReg {
		a.fail(id, "it needs a virtual register")
	} else if v := a.names[o.Index]; v != 0 {
		return v
	} else {
		a.fail(id, a.f.RegName(o.Reg())+" is not defined on every way to it")
	}
	return undefined
}

// addRef adds an operand to the last step.
func (a *Allocator) addRef(id mir.InstrID, operand uint32) {
	o := &a.f.Operands[operand]
	a.refs = append(a.refs, ref{})
	r := &a.refs[len(a.refs)-1]
	r.operand, r.class = operand, a.classOf(id, o.Index)
	if r.def = o.Flags&mir.Def != 0; r.def {
		if r.value = a.define(id, o.Index, r.class); o.Sub != 0 {
			a.fail(id, "it writes a part of a virtual register")
		}
	} else if r.value = a.valueOf(id, o); r.value != undefined {
		a.noteUse(r.value, a.current, int32(len(a.steps)-1))
	}
}

func (a *Allocator) readInstr(id mir.InstrID) {
	in := &a.f.Instrs[id]
	props, s := a.props[in.Op], &a.steps[len(a.steps)-1]
	switch {
	case props&mir.Terminator == 0:
		s = a.addStep(id, plain)
	case s.kind != terminators:
		s = a.addStep(id, terminators)
	}
	s.early = s.early || props&mir.WritesEarly != 0
	ops, at, physical := a.f.Operands[in.First:in.First+in.NumOps], int32(len(a.steps)-1), false
	for i := range ops {
		switch o := &ops[i]; o.Kind {
		case mir.KindReg:
			a.addRef(id, in.First+uint32(i))
			s.early = s.early || o.Flags&mir.EarlyClobber != 0
		case mir.KindPhys:
			if o.Flags&mir.Def != 0 {
				physical = true
			} else if o.Index != 0 && o.Flags&mir.Undef == 0 {
				a.readPhysical(o.Index, at)
			}
		case mir.KindClobbers:
			if int(o.Index) >= len(a.survivors) {
				a.fail(id, "it names no calling convention")
			} else if s.call = uint8(o.Index) + 1; a.blocks[a.current].firstCall < 0 {
				a.blocks[a.current].firstCall = at
			}
		}
	}
	for i := 0; physical && i < len(ops); i++ {
		if o := &ops[i]; o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 {
			a.writePhysical(o.Index, at)
		}
	}
	if in.NumDefs != 0 {
		a.readTies(id, s)
	}
}

func (a *Allocator) readTies(id mir.InstrID, s *step) {
	in, refs := &a.f.Instrs[id], a.refs[s.refs:]
	t := a.tiesOf(in.Op)
	for i := range refs {
		d := &refs[i]
		if !d.def {
			break
		}
		if s.kind == terminators {
			a.fail(id, "a terminator can have no virtual result")
		}
		if n := d.operand - in.First; n < uint32(len(t.to)) && t.to[n] != 0 {
			for j := i + 1; j < len(refs); j++ {
				if refs[j].operand == in.First+uint32(t.to[n]) {
					d.tied, d.partner, refs[j].tied = true, uint16(j), true
				}
			}
			if !d.tied {
				a.fail(id, "a tied operand is no virtual register")
			}
		}
	}
}

// readPhysical pins a register from where it was written, or from the start of the block.
func (a *Allocator) readPhysical(r uint32, at int32) {
	p := &a.physicals[r]
	if p.reserved {
		return
	}
	for i := max(a.defined[p.whole], a.blocks[a.current].from); i < at; i++ {
		a.steps[i].pinned |= p.bit
		a.steps[i].flags = a.steps[i].flags || p.bit == 0
	}
	a.defined[p.whole] = at
}

func (a *Allocator) writePhysical(r uint32, at int32) {
	p := &a.physicals[r]
	a.defined[p.whole], a.changed[p.whole] = at, true
	a.steps[at].writes |= p.bit
	a.written |= p.bit
}
