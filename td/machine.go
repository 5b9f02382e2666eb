package td

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// The limits of a machine.
const (
	maxRegisters = 16_000
	maxClasses   = 500
	maxBanks     = 100
	maxBits      = 1 << 15
)

// machine reads features, registers, classes and banks.
func (l *loader) machine() {
	top := l.tables[""]
	m := &mir.Machine{
		Name: "generic", PointerBits: top.get("pointer_size").int(8, 128, 64),
		Registers: []mir.Register{{}}, SubRegs: []mir.SubReg{{}}, Classes: []mir.Class{{}}, Banks: []mir.Bank{{}}, Relocs: []mir.Reloc{{}},
	}
	l.target = &Target{Machine: m, Flags: map[mir.PhysReg][]string{}, Relocs: map[string]uint16{}}
	if name := top.get("name"); name != nil {
		m.Name = identifier(name.string(), "-.")
	}
	if endian := top.get("endian"); endian != nil {
		m.BigEndian = choose(endian.string(), "byte order", []string{"little", "big"}) == 1
	}
	for _, stage := range []func(*mir.Machine){l.readFeatures, l.readRegisters, l.readClasses, l.readBanks, l.readOpcodes} {
		if l.errs.Err() == nil {
			stage(m)
		}
	}
}

func (l *loader) atMost(table string, limit int) {
	if entries := l.tables[table].entries; len(entries) > limit {
		diag.Fail(entries[limit].key.Pos, "a target can have at most %d %s", limit, table)
	}
}

func (l *loader) featureList(v *value) []uint16 {
	var list []uint16
	for _, item := range v.list() {
		list = append(list, uint16(choose(item.string(), "feature", l.features)))
	}
	return list
}

// implied returns a list of features with all that they imply, in order.
func implied(m *mir.Machine, list []uint16) []uint16 {
	var all []uint16
	seen := make([]bool, len(m.Features))
	for todo := slices.Clone(list); len(todo) > 0; todo = todo[1:] {
		if f := todo[0]; !seen[f] {
			seen[f], all, todo = true, append(all, f), append(todo, m.Features[f].Implies...)
		}
	}
	slices.Sort(all)
	return all
}

func (l *loader) readFeatures(m *mir.Machine) {
	l.atMost("features", mir.MaxFeatures)
	l.features = l.keys("features")
	l.each("features", func(name diag.Text, v *value) {
		v.only("a feature", "implies", "doc")
		m.Features = append(m.Features, mir.Feature{Name: identifier(name, "-."), Implies: l.featureList(v.get("implies"))})
	})
	if l.errs.Err() != nil {
		return
	}
	for i := range m.Features {
		f := &m.Features[i]
		if f.Implies = implied(m, f.Implies); slices.Contains(f.Implies, uint16(i)) {
			diag.Fail(l.tables["features"].get(f.Name).pos, "feature %q implies itself", f.Name)
		}
	}
	l.each("cpus", func(name diag.Text, v *value) {
		m.CPUs = append(m.CPUs, mir.CPU{Name: identifier(name, "-."), Features: implied(m, l.featureList(v))})
	})
	if cpu := l.tables[""].get("default_cpu"); cpu != nil {
		l.lookup("cpus", "CPU", cpu.string())
		m.DefaultCPU = cpu.text.Value
	}
}

// requirement reads a list such as ["bmi", "!avx"].
func (l *loader) requirement(v *value) mir.Requirement {
	var r mir.Requirement
	for _, item := range v.list() {
		name, list := item.string(), &r.All
		if strings.HasPrefix(name.Value, "!") {
			name, list = name.Slice(1, len(name.Value)), &r.None
		}
		*list = append(*list, uint16(choose(name, "feature", l.features)))
	}
	for _, f := range implied(l.target.Machine, r.All) {
		if slices.Contains(r.None, f) {
			diag.Fail(v.pos, "no CPU can meet this: it needs %q and also rules it out", l.features[f])
		}
	}
	return r
}

func (l *loader) register(name diag.Text) mir.PhysReg {
	r, ok := l.registers[name.Value]
	if !ok {
		diag.Fail(name.Pos, "unknown register %q%s", name.Value, diag.Suggest(name.Value, maps.Keys(l.registers)))
	}
	return r
}

func (l *loader) registerList(v *value) []mir.PhysReg {
	var list []mir.PhysReg
	seen := map[mir.PhysReg]bool{}
	for _, item := range v.spread() {
		r := l.register(item.string())
		if seen[r] {
			diag.Fail(item.pos, "%s is listed twice", item.text.Value)
		}
		seen[r], list = true, append(list, r)
	}
	return list
}

func (l *loader) readRegisters(m *mir.Machine) {
	l.atMost("subregs", maxClasses)
	l.each("subregs", func(name diag.Text, v *value) {
		v.only("a sub-register index", "offset", "size", "doc")
		m.SubRegs = append(m.SubRegs, mir.SubReg{
			Name: identifier(name, ""), Offset: v.get("offset").int(0, maxBits, 0), Bits: v.need("a sub-register index", "size").int(1, maxBits, 0),
		})
	})
	l.registers = map[string]mir.PhysReg{}
	records := []record{{}}
	for _, r := range l.records["register"] {
		l.try(r.instance, func() {
			r.only("a register", "name", "size", "subs", "flags", "reserved", "doc", "for", "if", "extends")
			name := r.need("a register", "name").string()
			if old, ok := l.registers[name.Value]; ok {
				diag.Fail(name.Pos, "register %q is already defined at %s", name.Value, records[old].pos)
			} else if len(records) > maxRegisters || name.Value == "noreg" {
				diag.Fail(name.Pos, `a target can have at most %d registers, and none named "noreg"`, maxRegisters)
			}
			id := mir.PhysReg(len(m.Registers))
			m.Registers = append(m.Registers, mir.Register{
				Name: identifier(name, ""), Bits: r.need("a register", "size").int(1, maxBits, 0), Reserved: r.get("reserved").boolean(false),
			})
			l.registers[name.Value], records = id, append(records, r)
			for _, flag := range r.get("flags").list() {
				l.target.Flags[id] = append(l.target.Flags[id], identifier(flag.string(), ""))
			}
		})
	}
	if l.errs.Err() != nil {
		return
	}
	order := make([]int, len(records)-1) // small before large, so that a part is complete before its whole
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.Registers[a].Bits, m.Registers[b].Bits) })
	for _, i := range order {
		l.try(records[i].instance, func() { l.readSubs(m, &m.Registers[i], records[i].get("subs")) })
	}
}

func (l *loader) readSubs(m *mir.Machine, whole *mir.Register, subs *value) {
	add := func(index int, r mir.PhysReg) {
		if !slices.ContainsFunc(whole.Subs, func(s mir.SubRegister) bool { return int(s.Index) == index }) {
			whole.Subs = append(whole.Subs, mir.SubRegister{Index: uint16(index), Reg: r})
		}
	}
	for _, e := range subs.sorted() {
		l.lookup("subregs", "sub-register index", e.key)
		index, r := int(m.SubReg(e.key.Value)), l.register(e.value.string())
		at, part := m.SubRegs[index], &m.Registers[r]
		if part.Bits != at.Bits || at.Offset+at.Bits > whole.Bits || part.Bits == whole.Bits {
			diag.Fail(e.value.pos, "%s is bits %d to %d, which does not fit %s (%d bits) as a part of %s (%d bits)",
				at.Name, at.Offset, at.Offset+at.Bits-1, part.Name, part.Bits, whole.Name, whole.Bits)
		}
		add(index, r)
		for _, inner := range part.Subs {
			in := m.SubRegs[inner.Index]
			if i := slices.IndexFunc(m.SubRegs, func(s mir.SubReg) bool { return s.Offset == at.Offset+in.Offset && s.Bits == in.Bits }); i > 0 {
				add(i, inner.Reg)
			}
		}
	}
}

func (l *loader) readClasses(m *mir.Machine) {
	l.atMost("classes", maxClasses)
	l.each("classes", func(name diag.Text, v *value) {
		v.only("a class", "size", "registers", "narrow", "vectors", "requires", "doc")
		c := mir.Class{
			Name: identifier(name, ""), Bits: v.need("a class", "size").int(1, maxBits, 0), Vectors: v.get("vectors").boolean(false),
			Registers: l.registerList(v.need("a class", "registers")), Requires: l.requirement(v.get("requires")),
		}
		if len(c.Registers) == 0 {
			diag.Fail(v.get("registers").pos, "a class needs at least one register")
		}
		for i, r := range c.Registers {
			if reg := m.Registers[r]; reg.Bits < c.Bits {
				diag.Fail(v.get("registers").spread()[i].pos, "%s has %d bits, too few for class %s of %d", reg.Name, reg.Bits, c.Name, c.Bits)
			}
		}
		for _, item := range v.get("narrow").spread() {
			c.Narrow = append(c.Narrow, item.int(1, c.Bits-1, 0))
		}
		m.Classes = append(m.Classes, c)
	})
}

func (l *loader) readBanks(m *mir.Machine) {
	l.atMost("banks", maxBanks)
	names, banks := l.keys("classes"), l.tables["banks"].sorted()
	slices.SortStableFunc(banks, func(a, b entry) int {
		return cmp.Compare(a.value.get("rank").int(0, maxBanks, maxBanks), b.value.get("rank").int(0, maxBanks, maxBanks))
	})
	for _, e := range banks {
		l.try("", func() {
			v := e.value
			v.only("a bank", "classes", "size", "rank", "copy_cost", "doc")
			bank := mir.Bank{Name: identifier(e.key, ""), CopyCost: v.get("copy_cost").int(1, 1000, 2)}
			if slices.Contains(names, bank.Name) {
				diag.Fail(e.key.Pos, "%q is already the name of a class", bank.Name)
			}
			m.Banks = append(m.Banks, bank)
			id, size := len(m.Banks)-1, v.get("size").int(1, maxBits, maxBits)
			for _, item := range v.need("a bank", "classes").list() {
				class := 1 + choose(item.string(), "class", names)
				switch c := &m.Classes[class]; {
				case c.Bank != 0:
					diag.Fail(item.pos, "class %s is already in bank %s", c.Name, m.Banks[c.Bank].Name)
				case c.Bits > size:
					diag.Fail(item.pos, "bank %s is too small: its size is %d bits, and class %s has %d", bank.Name, size, c.Name, c.Bits)
				}
				m.Classes[class].Bank, m.Banks[id].Classes = mir.BankID(id), append(m.Banks[id].Classes, mir.ClassID(class))
			}
		})
	}
	// A class that no bank lists takes its bank, and what it holds, from a listed class that has all its
	// registers.
	for i := 1; i < len(m.Classes) && l.errs.Err() == nil; i++ {
		c := &m.Classes[i]
		for j := 1; j < len(m.Classes) && c.Bank == 0; j++ {
			outer := &m.Classes[j]
			if slices.Contains(m.Banks[outer.Bank].Classes, mir.ClassID(j)) && outer.Bits == c.Bits &&
				!slices.ContainsFunc(c.Registers, func(r mir.PhysReg) bool { return !slices.Contains(outer.Registers, r) }) {
				c.Bank, c.Narrow, c.Vectors = outer.Bank, outer.Narrow, outer.Vectors
			}
		}
		if c.Bank == 0 {
			diag.Fail(l.tables["classes"].get(c.Name).pos, "class %s is in no bank; list it in the classes of one", c.Name)
		}
	}
}

func (l *loader) readOpcodes(m *mir.Machine) {
	l.atMost("relocations", maxClasses)
	l.each("relocations", func(name diag.Text, v *value) {
		v.only("a relocation", "flag", "got", "doc")
		l.target.Relocs[identifier(name, "")] = uint16(len(m.Relocs))
		m.Relocs = append(m.Relocs, mir.Reloc{Name: identifier(v.need("a relocation", "flag").string(), "-."), GOT: v.get("got").boolean(false)})
	})
	l.atMost("opcodes", maxClasses)
	builtin := new(mir.Machine)
	l.each("opcodes", func(name diag.Text, v *value) {
		v.only("an opcode", "signature", "properties", "doc")
		properties := []string{"load", "store", "effects", "terminator", "commutative"}
		var chosen []string
		for _, item := range v.get("properties").list() {
			chosen = append(chosen, properties[choose(item.string(), "property", properties)])
		}
		signature := v.need("an opcode", "signature").string()
		line := fmt.Sprintf("%s | %s | %s", identifier(name, ""), signature.Value, strings.Join(chosen, " "))
		s, err := mir.ParseSignature(line)
		if err != nil {
			diag.Fail(signature.Pos, "%v", err)
		} else if builtin.Opcode(s.Name) != 0 {
			diag.Fail(name.Pos, "every target already has %s", s.Name)
		}
		m.Generic = append(m.Generic, line)
	})
}
