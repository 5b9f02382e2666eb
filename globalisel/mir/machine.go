package mir

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// Machine describes a target's registers, banks, instructions and features. Element 0 of Registers,
// SubRegs, Classes, Banks and Relocs stands for none. A Machine must not change once it is in use; it is
// then safe for concurrent use. Get one from the Target of a generated package.
type Machine struct {
	Name        string
	PointerBits int
	BigEndian   bool
	Registers   []Register // by PhysReg
	SubRegs     []SubReg   // by sub-register index
	Classes     []Class    // by ClassID
	Banks       []Bank     // by BankID
	Relocs      []Reloc
	Features    []Feature // by their numbers in a FeatureSet
	CPUs        []CPU
	DefaultCPU  string       // that of a function which names none
	Generic     []string     // the target's own generic opcodes, from FirstTarget on, for ParseSignature
	Instrs      []InstrDesc  // its instructions, which follow them
	Conventions []Convention // with that of C first
	Backend     string       // the name of the Go that has the mechanics of its frames and encodings, or ""

	once   sync.Once
	lookup machineIndex
}

// Register is a physical register.
type Register struct {
	Name     string
	Bits     int
	Reserved bool          // it has a fixed job, as a stack pointer has, and is never allocated
	Subs     []SubRegister // all of them, at every depth
}

// SubRegister is a part of a register.
type SubRegister struct {
	Index uint16 // in Machine.SubRegs
	Reg   PhysReg
}

// SubReg is a sub-register index: a range of a register's bits.
type SubReg struct {
	Name         string
	Offset, Bits int
}

// Class is a set of registers that an operand can take.
type Class struct {
	Name      string
	Bits      int
	Narrow    []int // the smaller widths that it also holds, with the bits above them undefined
	Vectors   bool  // whether it holds vectors too, other than those of booleans
	Masks     bool  // whether it is for vectors of booleans, a bit to a lane
	Bank      BankID
	Registers []PhysReg
	Requires  Requirement // the features with which it exists
}

// Holds reports whether a value of the given width can live in c.
func (c *Class) Holds(bits int) bool { return c.Bits == bits || slices.Contains(c.Narrow, bits) }

// Suits reports whether c is for values of t's kind, whatever their width.
func (c *Class) Suits(t Type) bool {
	if t.IsBooleans() || c.Masks {
		return t.IsBooleans() && c.Masks
	}
	return c.Vectors || !t.IsVector()
}

// Bank is a set of classes between which copies are cheap.
type Bank struct {
	Name     string
	Classes  []ClassID // the first that holds a value is that value's default
	CopyCost int       // of a copy into the bank from another
}

// Reloc is a way to refer to a global other than by its address.
type Reloc struct {
	Name string // as MIR writes it in target-flags(…)
	GOT  bool   // it refers to an entry of the global offset table
}

// InstrDesc describes a target instruction.
type InstrDesc struct {
	Name       string
	Outs, Ins  []OperandDesc // its results and its operands
	Defs, Uses []PhysReg     // the other registers that it writes and reads
	Preserves  string        // for a call, the name of the mask of the registers that survive it
	Props      Props
	Flags      Flags      // that it always has
	Frame      FrameFlags // that it gives its function

	Asm, Encoding string // as the description has them, for its back end to read
	Expansion     []Step // of a pseudo-instruction
}

// OperandDesc describes one result or operand of a target instruction.
type OperandDesc struct {
	Name  string  // without the "$"; all that one fragment yields share it
	Class ClassID // what a virtual register here must be in
	Fixed PhysReg // if set, the value travels in this register, as an implicit operand
	Tied  uint8   // for a result, one more than the index in Ins of the operand that it overwrites
	Bits  uint8   // the width of an immediate, or 0
}

type machineIndex struct {
	signatures []Signature
	props      []Props
	opcodes    map[string]Opcode
	registers  map[string]PhysReg
	classes    map[string]ClassID
	features   map[string]int
	bankOf     []BankID  // by PhysReg
	common     []ClassID // by pair of classes
	defaults   FeatureSet
}

func (m *Machine) index() *machineIndex {
	m.once.Do(m.buildIndex)
	return &m.lookup
}

func (m *Machine) buildIndex() {
	x := &m.lookup
	x.signatures = make([]Signature, int(FirstTarget)+len(m.Generic))
	copy(x.signatures, signatures)
	for i, line := range m.Generic {
		x.signatures[int(FirstTarget)+i], _ = ParseSignature(line) // checked when the target was loaded
	}
	x.opcodes = make(map[string]Opcode, int(numOpcodes)+len(m.Generic)+len(m.Instrs))
	add := func(name string, props Props) {
		if name != "" {
			x.opcodes[name] = Opcode(len(x.props))
		}
		x.props = append(x.props, props)
	}
	for _, s := range x.signatures {
		add(s.Name, s.Props)
	}
	for i := range m.Instrs {
		add(m.Instrs[i].Name, m.Instrs[i].Props)
	}
	x.registers, x.classes, x.features = map[string]PhysReg{"noreg": 0}, map[string]ClassID{}, map[string]int{}
	for i := 1; i < len(m.Registers); i++ {
		x.registers[m.Registers[i].Name] = PhysReg(i)
	}
	for i, f := range m.Features {
		x.features[f.Name] = i
	}
	x.bankOf = make([]BankID, max(1, len(m.Registers)))
	for i := len(m.Classes) - 1; i > 0; i-- {
		x.classes[m.Classes[i].Name] = ClassID(i)
		for _, r := range m.Classes[i].Registers {
			if bank := m.Classes[i].Bank; bank != 0 {
				x.bankOf[r] = bank
			}
		}
	}
	x.common = m.commonClasses()
	x.defaults, _ = m.CPU(m.DefaultCPU)
}

// commonClasses finds, for each pair of classes, the largest class inside both.
func (m *Machine) commonClasses() []ClassID {
	n := len(m.Classes)
	common := make([]ClassID, n*n)
	member := make([]bool, len(m.Registers))
	supers := make([][]int, n)
	for outer := 1; outer < n; outer++ {
		o := &m.Classes[outer]
		clear(member)
		for _, r := range o.Registers {
			member[r] = true
		}
		for inner := 1; inner < n; inner++ {
			c := &m.Classes[inner]
			if c.Bits == o.Bits && c.Bank == o.Bank && !slices.ContainsFunc(c.Registers, func(r PhysReg) bool { return !member[r] }) {
				supers[inner] = append(supers[inner], outer)
			}
		}
	}
	for inner, all := range supers {
		for _, a := range all {
			for _, b := range all {
				best := &common[a*n+b]
				if size, old := len(m.Classes[inner].Registers), len(m.Classes[*best].Registers); size > old || inner == a {
					*best = ClassID(inner)
				}
			}
		}
	}
	return common
}

// CommonClass returns the largest class inside both a and b, or 0 if there is none.
func (m *Machine) CommonClass(a, b ClassID) ClassID {
	return m.index().common[int(a)*len(m.Classes)+int(b)]
}

// DefaultClass returns the class that a value of the given width takes in a bank, or 0 if the bank does
// not hold it. Classes that need more than the given features are passed over, unless those are nil.
func (m *Machine) DefaultClass(bank BankID, bits int, features *FeatureSet) ClassID {
	if bank == 0 {
		return 0
	}
	for _, id := range m.Banks[bank].Classes {
		if c := &m.Classes[id]; c.Holds(bits) && (features == nil || c.Requires.MetBy(features)) {
			return id
		}
	}
	return 0
}

// Sub returns a sub-register of r, or 0 if it has none at that index.
func (m *Machine) Sub(r PhysReg, index uint16) PhysReg {
	for _, s := range m.Registers[r].Subs {
		if s.Index == index {
			return s.Reg
		}
	}
	return 0
}

// Covers reports whether inner is outer or a part of it.
func (m *Machine) Covers(outer, inner PhysReg) bool {
	for _, s := range m.Registers[outer].Subs {
		if s.Reg == inner {
			return true
		}
	}
	return outer == inner
}

// hasSub reports whether every member of a class has a sub-register at the given index.
func (m *Machine) hasSub(class ClassID, index uint16) bool {
	return !slices.ContainsFunc(m.Classes[class].Registers, func(r PhysReg) bool { return m.Sub(r, index) == 0 })
}

// ClassWithSub returns the largest class inside the given one whose members all have a sub-register at
// the given index, or 0.
func (m *Machine) ClassWithSub(class ClassID, index uint16) ClassID {
	if m.hasSub(class, index) {
		return class
	}
	var best ClassID
	for i := 1; i < len(m.Classes); i++ {
		id := ClassID(i)
		if m.CommonClass(id, class) == id && len(m.Classes[id].Registers) > len(m.Classes[best].Registers) && m.hasSub(id, index) {
			best = id
		}
	}
	return best
}

// BankOf returns the bank of a physical register, or 0.
func (m *Machine) BankOf(r PhysReg) BankID { return m.index().bankOf[r] }

// ClassOf returns the default class of a physical register, or 0 if it is in no bank.
func (m *Machine) ClassOf(r PhysReg) ClassID {
	return m.DefaultClass(m.BankOf(r), m.Registers[r].Bits, nil)
}

// Opcode returns the opcode that MIR writes as name, or 0.
func (m *Machine) Opcode(name string) Opcode { return m.index().opcodes[name] }

// OpNames yields the name of every opcode, in no order.
func (m *Machine) OpNames() iter.Seq[string] { return maps.Keys(m.index().opcodes) }

// Register returns the physical register of the given name, without its "$".
func (m *Machine) Register(name string) (PhysReg, bool) {
	r, ok := m.index().registers[name]
	return r, ok
}

// Class returns the class of the given name, or 0.
func (m *Machine) Class(name string) ClassID { return m.index().classes[name] }

// Bank returns the bank of the given name, or 0.
func (m *Machine) Bank(name string) BankID {
	return BankID(max(0, slices.IndexFunc(m.Banks, func(b Bank) bool { return b.Name == name })))
}

// SubReg returns the sub-register index of the given name, or 0.
func (m *Machine) SubReg(name string) uint16 {
	return uint16(max(0, slices.IndexFunc(m.SubRegs, func(s SubReg) bool { return s.Name == name })))
}

// Signature returns the signature of a generic or built-in opcode, and nil for any other.
func (m *Machine) Signature(op Opcode) *Signature {
	if all := m.index().signatures; int(op) < len(all) && all[op].Name != "" {
		return &all[op]
	}
	return nil
}

// Desc returns the description of a target instruction, and nil for any other opcode.
func (m *Machine) Desc(op Opcode) *InstrDesc {
	if i := int(op) - int(FirstTarget) - len(m.Generic); i >= 0 && i < len(m.Instrs) {
		return &m.Instrs[i]
	}
	return nil
}

// OpName returns the name of an opcode as MIR writes it.
func (m *Machine) OpName(op Opcode) string {
	if d := m.Desc(op); d != nil {
		return d.Name
	}
	if s := m.Signature(op); s != nil {
		return s.Name
	}
	return ""
}

// PropTable holds the properties of a machine's opcodes.
type PropTable []Props

// Props returns the properties of m's opcodes.
func (m *Machine) Props() PropTable { return m.index().props }

// Of returns the properties of op. An opcode that nothing declares may do anything.
func (t PropTable) Of(op Opcode) Props {
	if int(op) < len(t) {
		return t[op]
	}
	return MayLoad | MayStore | HasEffects
}
