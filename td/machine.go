package td

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// machine reads features, registers, classes and banks.
func (l *loader) machine() {
	top := l.tables[""]
	m := &mir.Machine{
		Name: "generic", PointerBits: 64,
		Registers: []mir.Register{{}}, SubRegs: []mir.SubReg{{}}, Classes: []mir.Class{{}}, Banks: []mir.Bank{{}}, Relocs: []mir.Reloc{{}},
	}
	t := l.target
	t.Machine, t.Flags, t.Relocs, t.Classes = m, map[mir.PhysReg][]string{}, map[string]uint16{}, []model.Record{{}}
	l.try("", func() { m.PointerBits = top.Get("pointer_size").Int(8, 128, 64) }, func() {
		if name := top.Get("name"); name != nil {
			m.Name = tomlin.Identifier(name.AsText(), "-.")
		}
	}, func() {
		if backend := top.Get("backend"); backend != nil {
			m.Backend, t.Backend = tomlin.Identifier(backend.AsText(), ""), backend.Pos
		}
	}, func() {
		t.AcquireIsSeqCst = top.Get("acquire_is_seq_cst").Boolean(false)
	}, func() {
		if endian := top.Get("endian"); endian != nil {
			m.BigEndian = tomlin.Choose(endian.AsText(), "byte order", byteOrders) == 1
		}
	})
	for _, stage := range []func(*mir.Machine){l.readFeatures, l.readRegisters, l.readClasses, l.readBanks, l.readOpcodes} {
		l.tryFile(func() { stage(m) })
	}
	l.faults.Machine = l.faults.Machine || l.faults.Lost("*")
}

// tryMachine is try for work that registers and widths depend on.
func (l *loader) tryMachine(instance string, work ...func()) bool {
	ok := l.try(instance, work...)
	l.faults.Machine = l.faults.Machine || !ok
	return ok
}

func (l *loader) atMost(table string, limit int) {
	if entries := l.tables[table].Entries; len(entries) > limit {
		diag.Fail(entries[limit].Key.Pos, "a target can have at most %d %s", limit, table)
	}
}

func (l *loader) register(name diag.Text) mir.PhysReg {
	r, ok := l.registers[name.Value]
	if !ok {
		diag.Throw(diag.Unknown(name.Pos, "register", name.Value, maps.Keys(l.registers)))
	}
	return r
}

func (l *loader) registerList(v *value) []mir.PhysReg {
	if v == nil {
		return nil
	}
	var list []mir.PhysReg
	seen := map[mir.PhysReg]bool{}
	for _, item := range v.Spread() {
		r := l.register(item.AsText())
		if seen[r] {
			diag.Fail(item.Pos, "%s is listed twice", item.Text.Value)
		}
		seen[r], list = true, append(list, r)
	}
	return list
}

func (l *loader) readRegisters(m *mir.Machine) {
	l.atMost("subregs", model.MaxClasses)
	l.each("subregs", func(name diag.Text, v *value) {
		l.only("", v, subRegForm)
		m.SubRegs = append(m.SubRegs, mir.SubReg{
			Name: tomlin.Identifier(name, ""), Offset: v.Get("offset").Int(0, model.MaxBits, 0), Bits: v.Need("a sub-register index", "size").Int(1, model.MaxBits, 0),
		})
	})
	l.registers, l.target.Contents = map[string]mir.PhysReg{}, map[mir.PhysReg]model.Content{}
	records := []record{{}}
	for _, r := range l.records["register"] {
		ok := l.tryMachine(r.instance, func() {
			l.only(r.instance, r.value, registerForm)
			name := r.Need("a register", "name").AsText()
			if old, ok := l.registers[name.Value]; ok {
				diag.Fail(name.Pos, "register %q is already defined at %s", name.Value, records[old].Pos)
			} else if len(records) > model.MaxRegisters || name.Value == "noreg" {
				diag.Fail(name.Pos, `a target can have at most %d registers, and none named "noreg"`, model.MaxRegisters)
			}
			id := mir.PhysReg(len(m.Registers))
			m.Registers = append(m.Registers, mir.Register{
				Name: tomlin.Identifier(name, ""), Bits: r.Need("a register", "size").Int(1, model.MaxBits, 0), Reserved: r.Get("reserved").Boolean(false),
			})
			l.registers[name.Value], records = id, append(records, r)
			l.readContent(id, r)
			for _, flag := range r.Get("flags").List() {
				l.target.Flags[id] = append(l.target.Flags[id], tomlin.Identifier(flag.AsText(), ""))
			}
		})
		if !ok {
			l.loseAll(r.value)
		}
	}
	order := make([]int, len(records)-1) // small before large, so that this seldom goes deep
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.Registers[a].Bits, m.Registers[b].Bits) })
	parts := subReader{loader: l, m: m, records: records, begun: make([]bool, len(records)), done: make([]bool, len(records))}
	for _, i := range order {
		parts.complete(mir.PhysReg(i))
	}
}

// subReader gives each register its parts at every depth.
type subReader struct {
	*loader
	m           *mir.Machine
	records     []record // by register
	begun, done []bool
}

func (s *subReader) complete(r mir.PhysReg) {
	if !s.begun[r] {
		s.begun[r] = true
		s.tryMachine(s.records[r].instance, func() { s.read(&s.m.Registers[r], s.records[r].Get("subs")) })
		s.done[r] = true
	}
}

func (s *subReader) read(whole *mir.Register, subs *value) {
	m := s.m
	add := func(index uint16, r mir.PhysReg) {
		if !slices.ContainsFunc(whole.Subs, func(s mir.SubRegister) bool { return s.Index == index }) {
			whole.Subs = append(whole.Subs, mir.SubRegister{Index: index, Reg: r})
		}
	}
	for _, e := range subs.Sorted() {
		if s.lookup("subregs", "sub-register index", e.Key); s.faults.LostByName(e.Key.Value) {
			diag.Throw(diag.Reported)
		}
		index, r := m.SubReg(e.Key.Value), s.register(e.Value.AsText())
		at, part := m.SubRegs[index], &m.Registers[r]
		if part.Bits != at.Bits || at.Offset+at.Bits > whole.Bits {
			diag.Fail(e.Value.Pos, "%s is bits %d to %d, which does not fit %s (%d bits) as a part of %s (%d bits)",
				at.Name, at.Offset, at.Offset+at.Bits-1, part.Name, part.Bits, whole.Name, whole.Bits)
		}
		if s.complete(r); !s.done[r] {
			diag.Fail(e.Value.Pos, "this makes %s a part of itself", whole.Name)
		}
		add(index, r)
		for _, inner := range part.Subs {
			i, in := int(inner.Index), m.SubRegs[inner.Index]
			if at.Offset != 0 {
				i = slices.IndexFunc(m.SubRegs, func(s mir.SubReg) bool { return s.Offset == at.Offset+in.Offset && s.Bits == in.Bits })
			}
			if i > 0 && subs.Get(m.SubRegs[i].Name) == nil {
				add(uint16(i), inner.Reg)
			}
		}
	}
}

func (l *loader) readClasses(m *mir.Machine) {
	l.atMost("classes", model.MaxClasses)
	l.target.Clearing = map[mir.ClassID]bool{}
	l.each("classes", func(name diag.Text, v *value) {
		l.only("", v, classForm)
		c := mir.Class{
			Name: tomlin.Identifier(name, ""), Bits: v.Need("a class", "size").Int(1, model.MaxBits, 0), Vectors: v.Get("vectors").Boolean(false),
			Registers: l.registerList(v.Need("a class", "registers")), Requires: l.requirement(v.Get("requires")),
			Masks: v.Get("masks").Boolean(false),
		}
		if c.Masks && c.Vectors {
			diag.Fail(v.Get("masks").Pos, "a class of masks holds no other vectors; remove masks or vectors")
		}
		if len(c.Registers) == 0 {
			diag.Fail(v.Get("registers").Pos, "a class needs at least one register")
		}
		for i, r := range c.Registers {
			if reg := m.Registers[r]; reg.Bits < c.Bits {
				diag.Fail(v.Get("registers").Spread()[i].Pos, "%s has %d bits, too few for class %s of %d", reg.Name, reg.Bits, c.Name, c.Bits)
			}
		}
		for _, item := range v.Get("narrow").Spread() {
			c.Narrow = append(c.Narrow, item.Int(1, c.Bits-1, 0))
		}
		l.target.Clearing[mir.ClassID(len(m.Classes))] = v.Get("clears").Boolean(false)
		m.Classes, l.target.Classes = append(m.Classes, c), append(l.target.Classes, l.entryRecord(name, v))
	})
}

func (l *loader) readBanks(m *mir.Machine) {
	l.atMost("banks", model.MaxBanks)
	var names []string
	for _, c := range m.Classes[1:] {
		names = append(names, c.Name)
	}
	banks := l.tables["banks"].Sorted()
	slices.SortStableFunc(banks, func(a, b entry) int {
		return cmp.Compare(a.Value.Get("rank").Int(0, model.MaxBanks, model.MaxBanks), b.Value.Get("rank").Int(0, model.MaxBanks, model.MaxBanks))
	})
	for _, e := range banks {
		ok := l.tryMachine("", func() {
			v := e.Value
			l.only("", v, bankForm)
			bank := mir.Bank{Name: tomlin.Identifier(e.Key, ""), CopyCost: v.Get("copy_cost").Int(1, 1000, 2)}
			if slices.Contains(names, bank.Name) {
				diag.Fail(e.Key.Pos, "%q is already the name of a class", bank.Name)
			}
			m.Banks = append(m.Banks, bank)
			id, size := len(m.Banks)-1, v.Get("size").Int(1, model.MaxBits, model.MaxBits)
			for _, item := range v.Need("a bank", "classes").List() {
				class := 1 + tomlin.Choose(item.AsText(), "class", names)
				switch c := &m.Classes[class]; {
				case c.Bank != 0:
					diag.Fail(item.Pos, "class %s is already in bank %s", c.Name, m.Banks[c.Bank].Name)
				case c.Bits > size:
					diag.Fail(item.Pos, "bank %s is too small: its size is %d bits, and class %s has %d", bank.Name, size, c.Name, c.Bits)
				case len(m.Banks[id].Classes) > 0 && m.Classes[m.Banks[id].Classes[0]].Masks != c.Masks:
					diag.Fail(item.Pos, "either all or none of the classes of bank %s must be for masks", bank.Name)
				}
				m.Classes[class].Bank, m.Banks[id].Classes = mir.BankID(id), append(m.Banks[id].Classes, mir.ClassID(class))
			}
		})
		if !ok {
			l.faults.Lose(e.Key.Value)
		}
	}
	sound := !l.faults.Machine && !l.faults.Lost("*")
	// A class that no bank lists takes its bank, and what it holds, from a listed class that has all its
	// registers.
	for i := 1; i < len(m.Classes) && sound; i++ {
		c := &m.Classes[i]
		for j := 1; j < len(m.Classes) && c.Bank == 0; j++ {
			outer := &m.Classes[j]
			if slices.Contains(m.Banks[outer.Bank].Classes, mir.ClassID(j)) && outer.Bits == c.Bits &&
				!slices.ContainsFunc(c.Registers, func(r mir.PhysReg) bool { return !slices.Contains(outer.Registers, r) }) {
				c.Bank, c.Narrow, c.Vectors, c.Masks = outer.Bank, outer.Narrow, outer.Vectors, outer.Masks
			}
		}
		if c.Bank == 0 {
			l.faults.List.Errorf(l.tables["classes"].Get(c.Name).Pos, "class %s is in no bank; list it in the classes of one", c.Name)
			l.faults.Machine = true
		}
	}
}
