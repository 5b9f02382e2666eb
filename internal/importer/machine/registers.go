package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td/tablegen"
)

// The limits of the registers that are read, long before which most are left out.
const (
	maxDeclaredRegisters = 100_000
	maxSubs              = 1024 // of one, at every depth
)

func (r *reader) newRegister(def *tablegen.Record, spelling string) *Register {
	reg := &Register{Record: def, Name: strings.ToLower(spelling), spelling: spelling, index: len(r.Registers)}
	switch {
	case reg.index == maxDeclaredRegisters:
		diag.Fail(diag.OfRecord(def), "the target has over %d registers and tuples", maxDeclaredRegisters)
	case !isName(reg.Name) || reg.Name == "noreg":
		reg.LeftOut = unspeakable
	case r.spelled[reg.Name] != nil:
		reg.LeftOut = "MIR cannot tell it from " + r.spelled[reg.Name].spelling
	case len(r.spelled) == model.MaxRegisters:
		reg.LeftOut = fmt.Sprintf("a target can have at most %d registers", model.MaxRegisters)
	default:
		r.spelled[reg.Name] = reg
	}
	r.Registers = append(r.Registers, reg)
	return reg
}

func (r *reader) readRegisters() {
	r.subRegs, r.registers = map[*tablegen.Record]*SubReg{}, map[*tablegen.Record]*Register{}
	r.spelled, r.sets = map[string]*Register{}, map[*tablegen.Record][]*Register{}
	for _, def := range r.records.DerivedFrom("SubRegIndex") {
		sizes := r.byMode(def, "SubRegRanges")
		s := &SubReg{Record: def, Name: def.Name(), Offset: number(sizes, "Offset"), Bits: number(sizes, "Size")}
		r.subRegs[def], r.SubRegs = s, append(r.SubRegs, s)
	}
	for _, def := range r.defs("Register") {
		reg := r.newRegister(def, def.Name())
		if r.registers[def] = reg; flag(def, "isArtificial") {
			reg.LeftOut = "it only fills out a larger register, and no instruction can name it"
		}
	}
	for _, reg := range r.Registers {
		parts, indices := list(reg.Record, "SubRegs", "Register"), list(reg.Record, "SubRegIndices", "SubRegIndex")
		if len(parts) != len(indices) {
			diag.Fail(diag.OfRecord(reg.Record), "%s has %d SubRegs, but %d SubRegIndices", reg.spelling, len(parts), len(indices))
		}
		for i, part := range parts {
			reg.parts = append(reg.parts, Sub{r.subRegs[indices[i]], r.registers[part]})
		}
	}
	for _, def := range r.defs("RegisterTuples") {
		r.members(def, def, 0)
	}
	composed := map[[2]*SubReg]*SubReg{}
	for _, s := range r.SubRegs {
		if of := list(s.Record, "ComposedOf", "SubRegIndex"); len(of) == 2 {
			composed[[2]*SubReg{r.subRegs[of[0]], r.subRegs[of[1]]}] = s
		}
	}
	for _, reg := range r.Registers {
		r.gatherSubs(reg, composed, 0)
	}
	r.gatherRuns()
}

// gatherRuns finds the tuples inside short tuples, for the indices that say which parts they cover. Long ones have so many
// that they would be most of a target.
func (r *reader) gatherRuns() {
	const longest = 8
	type run [longest]*Register
	var short []*Register
	tuples := map[run]*Register{}
	for _, reg := range r.Registers {
		if n := len(reg.parts); n >= 2 && n <= longest && reg.Record.IsA("RegisterTuples") {
			var key run
			for i, p := range reg.parts {
				key[i] = p.Register
			}
			tuples[key], short = cmp.Or(tuples[key], reg), append(short, reg)
		}
	}
	for _, index := range r.SubRegs {
		covered := list(index.Record, "CoveringSubRegIndices", "SubRegIndex")
		if len(covered) < 2 || len(covered) > longest {
			continue
		}
		r.spend(len(short), index.Record)
		for _, reg := range short {
			var key run
			for i, def := range covered {
				key[i] = reg.Sub(r.subRegs[def])
			}
			if part := tuples[key]; part != nil && part != reg && len(part.parts) == len(covered) &&
				!slices.ContainsFunc(reg.Subs, func(s Sub) bool { return s.Index == index || s.Register == part }) {
				reg.Subs = append(reg.Subs, Sub{index, part})
			}
		}
	}
}

// Sub returns the part of reg at an index, or nil.
func (reg *Register) Sub(index *SubReg) *Register {
	for _, s := range reg.Subs {
		if s.Index == index {
			return s.Register
		}
	}
	return nil
}

// gatherSubs finds the parts of a register's parts. One keeps its index if that is free, and otherwise has the index that
// is composed of the two, if there is one. It also puts the register into upward, after its parts.
func (r *reader) gatherSubs(reg *Register, composed map[[2]*SubReg]*SubReg, depth int) {
	if r.gathered.has(reg) {
		return
	}
	if depth > maxSetDepth {
		diag.Fail(diag.OfRecord(reg.Record), "%s is a part of itself, or its parts are nested over %d deep", reg.spelling, maxSetDepth)
	}
	add := func(index *SubReg, part *Register) {
		if r.spend(len(reg.Subs)/64, reg.Record); len(reg.Subs) == maxSubs {
			diag.Fail(diag.OfRecord(reg.Record), "%s has over %d parts", reg.spelling, maxSubs)
		}
		if index != nil && !slices.ContainsFunc(reg.Subs, func(s Sub) bool { return s.Index == index || s.Register == part }) {
			reg.Subs = append(reg.Subs, Sub{index, part})
		}
	}
	for _, p := range reg.parts {
		if reg.Sub(p.Index) != nil {
			diag.Fail(diag.OfRecord(reg.Record), "%s has two parts at %s", reg.spelling, p.Index.Name)
		}
		r.gatherSubs(p.Register, composed, depth+1)
		add(p.Index, p.Register)
	}
	for _, p := range reg.parts {
		for _, inner := range p.Register.Subs {
			add(inner.Index, inner.Register)
		}
	}
	for i := 0; i < len(reg.Subs) && len(composed) > 0; i++ {
		outer := reg.Subs[i]
		for _, inner := range outer.Register.Subs {
			add(composed[[2]*SubReg{outer.Index, inner.Index}], inner.Register)
		}
	}
	r.gathered.add(reg)
	r.upward = append(r.upward, reg)
}

// measureRegisters gives each register a size, which TableGen does not, and makes the indices agree with those.
func (r *reader) measureRegisters() {
	for _, reg := range r.Registers {
		for _, c := range reg.Classes {
			reg.Bits = max(reg.Bits, c.Bits)
		}
	}
	for _, reg := range r.Registers {
		for _, p := range reg.parts {
			p.Register.Bits = max(p.Register.Bits, p.Index.Bits)
		}
	}
	for range 2 { // a later register can move an index of an earlier one
		for _, reg := range r.upward {
			reg.layOut()
			if reg.Bits = cmp.Or(reg.Bits, r.PointerBits); reg.Bits > model.MaxBits {
				reg.Bits, reg.LeftOut = model.MaxBits, fmt.Sprintf("it has over %d bits", model.MaxBits)
			}
		}
	}
	r.measureIndices()
	for _, reg := range r.Registers {
		reg.Subs = slices.DeleteFunc(reg.Subs, func(s Sub) bool {
			if reg.LeftOut != "" || s.Register.LeftOut != "" || s.Index.LeftOut != "" {
				return true
			}
			fits := s.Index.Bits == s.Register.Bits && s.Index.Offset+s.Index.Bits <= reg.Bits
			if !fits && slices.Contains(reg.parts, s) {
				r.omissions = append(r.omissions, Omission{reg.Record, "sub-register", reg.spelling + "." + s.Index.Name,
					"it has another size than most parts at that index"})
			}
			return !fits
		})
	}
}

// layOut makes a register wide enough for its parts. Many indices of tuples do not say where they are, or all say 0; such a one
// goes after the parts before it.
func (reg *Register) layOut() {
	parts, end := slices.DeleteFunc(slices.Clone(reg.parts), func(p Sub) bool { return p.Register.LeftOut != "" }), 0
	for i, p := range parts {
		if p.Index.Offset < 0 || p.Index.Offset == 0 && slices.ContainsFunc(parts[:i], func(q Sub) bool { return q.Index.Offset == 0 }) {
			p.Index.Offset = end
		}
		end = max(end, p.Index.Offset+p.Register.Bits)
	}
	reg.Bits = max(reg.Bits, end)
}

// measureIndices gives each index the size that most of the parts at it have.
func (r *reader) measureIndices() {
	type size struct {
		index *SubReg
		bits  int
	}
	counts, most := map[size]int{}, map[*SubReg]int{}
	for _, reg := range r.Registers {
		for _, s := range reg.Subs {
			if key := (size{s.Index, s.Register.Bits}); s.Register.LeftOut == "" {
				if counts[key]++; counts[key] > most[s.Index] {
					most[s.Index], s.Index.Bits = counts[key], key.bits
				}
			}
		}
	}
	kept := 0
	for _, s := range r.SubRegs {
		if of := list(s.Record, "ComposedOf", "SubRegIndex"); len(of) == 2 && s.Offset < 0 {
			s.Offset = max(0, r.subRegs[of[0]].Offset) + max(0, r.subRegs[of[1]].Offset)
		}
		switch s.Offset = max(0, s.Offset); {
		case !isName(s.Name):
			s.LeftOut = unspeakable
		case most[s] == 0 || s.Offset+s.Bits > model.MaxBits:
			s.LeftOut = "no register has a part there that is imported"
		case kept == model.MaxClasses:
			s.LeftOut = fmt.Sprintf("a target can have at most %d sub-register indices", model.MaxClasses)
		default:
			kept++
		}
	}
}

// reserveRegisters guesses at what LLVM leaves to C++. Constant registers are reserved, and those that no class offers to the
// allocator, and the stack pointer, which is what the adjustments around a call both read and write.
func (r *reader) reserveRegisters() {
	var fixed, offered set
	for _, def := range r.instrs {
		if strings.HasPrefix(strings.ToUpper(def.Name()), "ADJCALLSTACK") {
			uses := list(def, "Uses", "Register")
			for _, reg := range list(def, "Defs", "Register") {
				if slices.Contains(uses, reg) {
					fixed.add(r.registers[reg])
				}
			}
		}
	}
	names := map[string]bool{}
	for _, reg := range r.Registers {
		names[reg.spelling], names[reg.Name] = true, true
		said, _ := lookUp(&r.mapping.Registers, reg.spelling, reg.Name)
		if reg.Flags = said.Flags; said.Reserved || flag(reg.Record, "isConstant") {
			fixed.add(reg)
		}
		if slices.ContainsFunc(reg.Classes, func(c *Class) bool { return c.Allocatable }) {
			offered.add(reg)
		}
	}
	checkKeys(r, &r.mapping.Registers, "register", names)
	// Another view of a fixed register is fixed too, but not the other half of a pair that it is in.
	for _, reg := range r.upward {
		if slices.ContainsFunc(reg.Subs, func(s Sub) bool { return fixed.has(s.Register) }) && len(reg.direct()) == 1 {
			fixed.add(reg)
		}
	}
	for _, reg := range slices.Backward(r.upward) {
		for _, s := range reg.Subs {
			if fixed.has(reg) {
				fixed.add(s.Register)
			}
		}
	}
	for _, reg := range r.Registers {
		reg.Reserved = !reg.isFlags() && (fixed.has(reg) || !offered.has(reg) || slices.ContainsFunc(reg.Subs, func(s Sub) bool { return fixed.has(s.Register) }))
	}
}

// direct returns the parts that reg's record lists and that are imported.
func (reg *Register) direct() []Sub {
	return slices.DeleteFunc(slices.Clone(reg.parts), func(p Sub) bool { return !slices.Contains(reg.Subs, p) })
}

// isFlags reports whether a register is in classes, but only in those that cannot be copied.
func (reg *Register) isFlags() bool {
	return len(reg.Flags) > 0 || len(reg.Classes) > 0 && !slices.ContainsFunc(reg.Classes, func(c *Class) bool { return !c.flags })
}
