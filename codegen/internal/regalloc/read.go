package regalloc

import (
	"math"

	"github.com/tblgen/tblgen/codegen/internal/rank"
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
	names   []name // by mir.Reg
	args    []valueID
	phis    []mir.InstrID // in the order of their values
	copies  []physicalCopy
	defined []int32 // by whole mir.PhysReg, where it was last written or read
	changed []bool  // by whole mir.PhysReg: it is reserved, and the function writes it

	// What later passes would otherwise have to look for.
	tied       []int32   // the positions of the instructions that have a tied result
	lone       []valueID // the results of those that have no effect and no other virtual operand
	flagged    []span    // the positions after which a flags register is live
	giving     rank.List // the edges into phis
	framed     []mir.InstrID
	firstAdded mir.InstrID
	pseudos    bool
}

// name is what a virtual register stands for.
type name struct {
	value valueID     // 0 until it is defined
	class mir.ClassID // the register's own, or 0 if nothing has asked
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
	rank    int32 // in liveness, 64 times its group plus its bit; 0 if it is live only in its block
	mark    int32
	stores  float32     // what its stores at evictions cost
	def     mir.InstrID // what makes it, if it is remade; otherwise what a store of the new value can follow, or 0
	class   mir.ClassID
	source  mir.PhysReg // the reserved register that always holds it, or 0
	width   width
	reg     unit // where it is now
	first   unit // where it was made
	far     bool // another block uses it
	operand bool // an instruction reads it, other than a copy to a physical register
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
	visit   int32 // as in an event
	class   mir.ClassID
	def     bool
	tied    bool
	partner uint8 // of a tied result, the index of its operand among the refs of the step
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
	n := len(f.Regs) // most are dead by now, but the rest follow from them
	a.steps, a.refs, a.values, a.far = reuse.Emptied(a.steps, n), reuse.Emptied(a.refs, n+n/4), reuse.Emptied(a.values, n/2), reuse.Emptied(a.far, n/2)
	a.phis, a.copies = a.phis[:0], a.copies[:0]
	a.tied, a.lone, a.flagged, a.framed, a.firstAdded, a.pseudos = a.tied[:0], a.lone[:0], a.flagged[:0], a.framed[:0], mir.InstrID(len(f.Instrs)), false
	if d := a.m.Desc(a.o.Jump); d != nil {
		a.pseudos = d.Expansion != nil
	}
	a.values, a.names = append(a.values, value{}, value{reg: none, block: -1, web: undefined}), reuse.Zeroed(a.names, len(f.Regs))
	a.defined, a.changed = reuse.Zeroed(a.defined, len(a.physicals)), reuse.Zeroed(a.changed, len(a.physicals))
	first, count := mir.FirstTarget+mir.Opcode(len(a.m.Generic)), mir.Opcode(len(a.m.Instrs))
	for i := range a.blocks {
		b := &a.blocks[i]
		a.current, a.cost, b.from, b.firstCall = int32(i), b.cost, int32(len(a.steps)), math.MaxInt32
		a.addStep(0, label)
		for id := a.readPhis(b); id != 0; {
			switch in := &f.Instrs[id]; {
			case in.Op == a.o.Jump && in.NumOps == 1: // nearly every block has one
				if a.steps[a.at].kind != terminators {
					a.addStep(id, terminators)
				}
			case in.Op-first < count:
				a.readInstr(id, in)
			case in.Op == mir.Copy && in.NumOps == 2:
				a.readCopy(id, in)
			default:
				a.readBuiltin(id)
			}
			if id = f.Instrs[id].Next; a.err != nil {
				return
			}
		}
		b.to = int32(len(a.steps))
		b.firstCall = min(b.firstCall, b.to)
	}
	a.steps = append(a.steps, step{refs: int32(len(a.refs))})
	if a.err == nil {
		a.readArgs()
		a.findRemade()
	}
}

func (a *Allocator) addStep(id mir.InstrID, kind stepKind) *step {
	at := len(a.steps)
	a.steps, a.at = append(a.steps, step{}), int32(at)
	s := &a.steps[at]
	s.id, s.refs, s.cost, s.kind = id, int32(len(a.refs)), a.cost, kind
	return s
}

func (a *Allocator) classOf(id mir.InstrID, r uint32) mir.ClassID {
	if c := a.f.Regs[r].Class; c != 0 {
		return c
	}
	return a.defaultClass(id, r)
}

func (a *Allocator) defaultClass(id mir.InstrID, r uint32) mir.ClassID {
	v := &a.f.Regs[r]
	c := a.m.DefaultClass(v.Bank, v.Type.Bits(), &a.f.Features)
	if c == 0 {
		a.fail(id, a.f.RegName(mir.Reg(r))+" has no class")
	}
	return c
}

// define adds the value of a register that the last step makes.
func (a *Allocator) define(id mir.InstrID, r uint32, c mir.ClassID) valueID {
	n, at := valueID(len(a.values)), a.at
	a.values = append(a.values, value{})
	v := &a.values[n]
	v.from, v.to, v.start, v.block, v.web, v.def = at, at, at, a.current, n, id
	v.class, v.width, v.reg, v.first = c, a.classes[c].width, none, none
	a.names[r] = name{n, c}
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
	} else if v := a.names[o.Index].value; v != 0 {
		return v
	} else {
		a.fail(id, a.f.RegName(o.Reg())+" is not defined on every way to it")
	}
	return undefined
}

// addRef adds an operand to the last step.
func (a *Allocator) addRef(operand uint32, n name, visit int32) *ref {
	i := len(a.refs)
	a.refs = append(a.refs, ref{})
	r := &a.refs[i]
	r.operand, r.value, r.visit, r.class = operand, n.value, visit, n.class
	return r
}

func (a *Allocator) addResult(id mir.InstrID, operand uint32, o *mir.Operand) {
	c := a.f.Regs[o.Index].Class
	if c == 0 {
		c = a.defaultClass(id, o.Index)
	}
	if a.addRef(operand, name{a.define(id, o.Index, c), c}, 2*a.at+1).def = true; o.Sub != 0 {
		a.fail(id, "it writes a part of a virtual register")
	}
}

func (a *Allocator) addUse(id mir.InstrID, operand uint32, o *mir.Operand) *value {
	n := a.names[o.Index]
	if n.class == 0 || o.Sub != 0 || o.Flags&mir.Undef != 0 {
		n = name{a.valueOf(id, o), a.classOf(id, o.Index)}
	}
	a.addRef(operand, n, 2*a.at)
	return a.noteUse(n.value, a.current, a.at)
}

func (a *Allocator) readInstr(id mir.InstrID, in *mir.Instr) {
	t := &a.opcodes[in.Op]
	if !t.known {
		a.learn(in.Op)
	}
	s := &a.steps[a.at]
	switch {
	case !t.terminator:
		s = a.addStep(id, plain)
	case s.kind != terminators:
		s = a.addStep(id, terminators)
	}
	if t.early || t.pseudo {
		s.early, a.pseudos = s.early || t.early, a.pseudos || t.pseudo
	}
	flags, writes := a.readOperands(id, in, s)
	for i := writes; i < in.First+in.NumOps; i++ {
		if o := &a.f.Operands[i]; o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 {
			a.writePhysical(o.Index, a.at)
		}
	}
	if flags&mir.EarlyClobber != 0 {
		s.early = true
	}
	switch {
	case flags&mir.Def == 0:
	case t.terminator:
		a.fail(id, "a terminator can have no virtual result")
	case t.tied:
		a.readTies(id, in, t, a.refs[s.refs:])
		a.tied = append(a.tied, a.at)
	case len(a.refs) == int(s.refs)+1 && t.pure:
		a.lone = append(a.lone, valueID(len(a.values)-1))
	}
}

// readOperands reads all but the physical results, and returns where those start, and the flags of the virtual operands.
func (a *Allocator) readOperands(id mir.InstrID, in *mir.Instr, s *step) (flags mir.OperandFlags, writes uint32) {
	writes = math.MaxUint32
	for all, i, end := a.f.Operands, in.First, in.First+in.NumOps; i < end; i++ {
		switch o := &all[i]; {
		case o.Index == 0 && o.Kind <= mir.KindImm: // as most parts of an address are
		case o.Kind == mir.KindReg:
			if flags |= o.Flags; o.Flags&mir.Def != 0 {
				a.addResult(id, i, o)
			} else {
				a.addUse(id, i, o).operand = true
			}
		case o.Kind == mir.KindBlock:
		case o.Kind != mir.KindPhys:
			a.readOther(id, o, s)
		case o.Flags&mir.Def != 0:
			writes = min(writes, i)
		case o.Flags&mir.Undef == 0:
			a.readPhysical(o.Index, a.at)
		default:
			a.seen |= a.physicals[o.Index].bit
		}
	}
	return flags, writes
}

// readOther reads an operand that is no register.
func (a *Allocator) readOther(id mir.InstrID, o *mir.Operand, s *step) {
	switch {
	case o.Kind == mir.KindFrame:
		if n := len(a.framed); n == 0 || a.framed[n-1] != id {
			a.framed = append(a.framed, id)
		}
	case o.Kind != mir.KindClobbers:
	case int(o.Index) >= len(a.survivors):
		a.fail(id, "it names no calling convention")
	default:
		b := &a.blocks[a.current]
		s.call, b.firstCall = uint8(o.Index)+1, min(b.firstCall, a.at)
	}
}

func (a *Allocator) readTies(id mir.InstrID, in *mir.Instr, t *traits, refs []ref) {
	for i := range refs {
		d := &refs[i]
		if !d.def {
			break
		}
		if n := d.operand - in.First; n < uint32(len(t.ties)) && t.ties[n] != 0 {
			for j := i + 1; j < len(refs); j++ {
				if refs[j].operand == in.First+uint32(t.ties[n]) {
					d.tied, d.partner, refs[j].tied = true, uint8(j), true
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
	if a.seen |= p.bit; p.reserved {
		return
	}
	from := max(a.defined[p.whole], a.blocks[a.current].from)
	a.defined[p.whole] = at
	if steps := a.steps[from:at]; p.bit != 0 {
		for i := range steps {
			steps[i].pinned |= p.bit
		}
	} else {
		for i := range steps {
			steps[i].flags = true
		}
		a.flagged = append(a.flagged, span{from, at})
	}
}

func (a *Allocator) writePhysical(r uint32, at int32) {
	p := &a.physicals[r]
	a.defined[p.whole], a.changed[p.whole] = at, true
	a.steps[at].writes |= p.bit
	a.written |= p.bit
}
