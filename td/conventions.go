package td

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

const conventionOfC = "ccc"

// readConventions fills Machine.Conventions. The instructions have been read and sorted.
func (l *loader) readConventions() {
	m, entries := l.target.Machine, l.tables["conventions"].Sorted()
	if l.faults.Machine || len(entries) == 0 {
		return
	}
	// A target's own conventions come first, so that they take names over from inherited ones.
	slices.SortStableFunc(entries, func(a, b entry) int { return l.levels[a.Value] - l.levels[b.Value] })
	served, sound := map[string]entry{}, true
	for _, e := range entries {
		r := conventionReader{loader: l, m: m, v: e.Value}
		sound = l.try("", func() { r.read(e.Key) }) && l.try("", func() { r.serve(e, served) }) && sound
		m.Conventions = append(m.Conventions, r.c)
	}
	first := slices.IndexFunc(m.Conventions, func(c mir.Convention) bool { return slices.Contains(c.Serves, conventionOfC) })
	if first >= 0 {
		m.Conventions[0], m.Conventions[first] = m.Conventions[first], m.Conventions[0]
	} else if sound {
		l.faults.List.Errorf(entries[0].Key.Pos, `no convention is that of C; add %q to the "serves" of one`, conventionOfC)
	}
}

type conventionReader struct {
	*loader
	m *mir.Machine
	v *value
	c mir.Convention
}

func (r *conventionReader) need(key string) *value { return r.v.Need(conventionForm.what, key) }

func (r *conventionReader) read(name diag.Text) {
	c, v := &r.c, r.v
	if r.m.BigEndian {
		diag.Fail(name.Pos, "only a little-endian target can have a calling convention")
	}
	ok := r.only("", v, conventionForm)
	ok = r.try("",
		func() { c.Name = tomlin.Identifier(name, "") },
		func() { c.Preserved = r.free(v.Get("preserved")) },
		func() { c.Arguments = r.words(v.Get("arguments")) },
		func() { c.Results = r.words(r.need("results")) },
		r.readFloats,
		func() { c.MostResults = v.Get("most_results").Int(1, model.MaxRegisters, 0) },
		func() { c.SpareFloatsAsIntegers = r.departs("spare_floats") },
		func() { c.SplitPairs = r.departs("pairs") },
		func() { c.LargeByReference = r.departs("large") },
		func() { c.ReturnsPointer = v.Get("returns_pointer").Boolean(false) },
		r.readExtensions,
		func() { c.UnnamedFloatsAsIntegers = r.departs("unnamed_floats") },
		func() { c.UnnamedPairsEven = r.departs("unnamed_pairs") },
		r.readFloatCount,
		func() { c.Call = r.instruction(r.need("call"), "global", 0) },
		func() { c.CallIndirect = r.instruction(r.need("call_indirect"), "CLASS", 0) },
		func() { c.TailCall = r.instruction(v.Get("tail_call"), "global", mir.Returns) },
		func() { c.TailCallIndirect = r.instruction(v.Get("tail_call_indirect"), "CLASS", mir.Returns) },
		func() { c.Return = r.instruction(r.need("return"), "", mir.Returns) },
	) && ok
	if !ok {
		diag.Throw(diag.Reported)
	}
	r.readVaList()
}

// serve gives the convention those of its names that no convention of an extending target has taken.
func (r *conventionReader) serve(self entry, served map[string]entry) {
	for _, item := range r.need("serves").List() {
		name := tomlin.Identifier(item.AsText(), " ")
		switch other, taken := served[name]; {
		case !taken:
			served[name], r.c.Serves = self, append(r.c.Serves, name)
		case r.levels[other.Value] == r.levels[self.Value]:
			diag.Fail(item.Pos, "convention %s already serves %s", other.Key.Value, name)
		}
	}
}

// departs reports whether a key that chooses between two words has the one that is not the default.
func (r *conventionReader) departs(name string) bool {
	k := conventionForm.keys[slices.Index(conventionForm.names(), name)]
	return r.v.Get(name) != nil && tomlin.Choose(r.v.Get(name).AsText(), "choice", k.shape.choices) == 1
}

// free reads a list of registers that can be allocated.
func (r *conventionReader) free(v *value) []mir.PhysReg {
	list := r.registerList(v)
	for i, reg := range list {
		if r.m.Registers[reg].Reserved || r.m.BankOf(reg) == 0 {
			diag.Fail(v.Spread()[i].Pos, "%s is reserved or in no class, so a convention has nothing to say of it", r.m.Registers[reg].Name)
		}
	}
	return list
}

func (r *conventionReader) overlaps(reg mir.PhysReg, list []mir.PhysReg) bool {
	return slices.ContainsFunc(list, func(other mir.PhysReg) bool { return r.m.Covers(reg, other) || r.m.Covers(other, reg) })
}

func (r *conventionReader) isPreserved(reg mir.PhysReg) bool { return r.overlaps(reg, r.c.Preserved) }

// carriers reads a list of registers that values travel in.
func (r *conventionReader) carriers(v *value) []mir.PhysReg {
	list := r.free(v)
	for i, reg := range list {
		if r.isPreserved(reg) {
			diag.Fail(v.Spread()[i].Pos, "%s is preserved, so it cannot carry a value to or from a function", r.m.Registers[reg].Name)
		}
	}
	return list
}

func (r *conventionReader) words(v *value) []mir.PhysReg {
	list := r.carriers(v)
	for i, reg := range list {
		if have := r.m.Registers[reg]; have.Bits != r.m.PointerBits {
			diag.Fail(v.Spread()[i].Pos, "%s has %d bits; name a register as wide as a pointer, of which a narrow value takes a part", have.Name, have.Bits)
		}
	}
	return list
}

func (r *conventionReader) readFloats() {
	var sizes []int
	for _, v := range r.v.Get("floats").List() {
		if !r.only("", v, floatRegistersForm) {
			diag.Throw(diag.Reported)
		}
		floats := mir.FloatRegisters{Boxed: v.Get("boxed").Boolean(false), Requires: r.requirement(v.Get("requires"))}
		for _, item := range v.Need(floatRegistersForm.what, "sizes").List() {
			size := item.Int(8, model.MaxBits, 0)
			if slices.Contains(sizes, size) {
				diag.Fail(item.Pos, "floats of %d bits are listed twice", size)
			}
			sizes, floats.Sizes = append(sizes, size), append(floats.Sizes, size)
		}
		floats.Arguments = r.floatCarriers(&floats, v.Get("arguments"), r.c.Arguments)
		floats.Results = r.floatCarriers(&floats, v.Get("results"), r.c.Results)
		r.c.Floats = append(r.c.Floats, floats)
	}
}

// floatCarriers reads a list of an entry of floats, and sets that entry's bank.
func (r *conventionReader) floatCarriers(floats *mir.FloatRegisters, v *value, integers []mir.PhysReg) []mir.PhysReg {
	list := r.carriers(v)
	for i, reg := range list {
		have, pos, bank := r.m.Registers[reg], v.Spread()[i].Pos, r.m.BankOf(reg)
		if floats.Bank == 0 {
			floats.Bank = bank
		}
		if bank != floats.Bank || r.overlaps(reg, integers) {
			diag.Fail(pos, "the registers of an entry of floats are of one bank and carry no integers; to pass floats as integers, leave their size out")
		}
		for _, size := range floats.Sizes {
			if size > have.Bits || !floats.Boxed && r.m.DefaultClass(bank, size, nil) == 0 {
				diag.Fail(pos, "no class with %s holds a float of %d bits", have.Name, size)
			}
		}
	}
	return list
}

func (r *conventionReader) readExtensions() {
	width := func(name string) int {
		bits := r.v.Get(name).Int(8, r.m.PointerBits, 0)
		if bits&(bits-1) != 0 {
			diag.Fail(r.v.Get(name).Pos, "this width must be a power of two")
		}
		return bits
	}
	c := &r.c
	c.ExtendArguments, c.ExtendResults = width("extend_arguments"), width("extend_results")
	c.AssumeExtended, c.AlwaysSigned = width("assume_extended"), width("always_signed")
	if given := min(c.ExtendArguments, c.ExtendResults); c.AssumeExtended > given {
		diag.Fail(r.v.Get("assume_extended").Pos, "this is more than is given; make extend_arguments and extend_results at least %d", c.AssumeExtended)
	}
}

func (r *conventionReader) readFloatCount() {
	if v := r.v.Get("float_count"); v != nil {
		r.c.FloatCount = r.register(v.AsText())
		if r.carriers(v); r.overlaps(r.c.FloatCount, r.c.Arguments) {
			diag.Fail(v.Pos, "%s also carries an argument", v.Text.Value)
		}
	}
}

func (r *conventionReader) readVaList() {
	c, v := &r.c, r.v.Get("va_list")
	for _, item := range v.List() {
		c.VaList = append(c.VaList, mir.VaField(tomlin.Choose(item.AsText(), "member of a va_list", vaFieldNames)))
	}
	members := slices.Sorted(slices.Values(c.VaList))
	inFloats := !c.UnnamedFloatsAsIntegers && slices.ContainsFunc(c.Floats, func(f mir.FloatRegisters) bool { return len(f.Arguments) > 0 })
	switch {
	case v == nil:
	case slices.Equal(members, []mir.VaField{mir.VaNext}):
		if inFloats || len(c.Arguments) > 0 && (!c.UnnamedPairsEven || len(c.Arguments)%2 != 0) {
			diag.Fail(v.Pos, `a lone pointer walks over the integer registers as over the stack, so it needs an even number of them, unnamed_floats = "integers" and unnamed_pairs = "even"`)
		}
	case slices.Equal(members, []mir.VaField{mir.VaNext, mir.VaSaved, mir.VaIntegerOffset, mir.VaFloatOffset}):
		if !inFloats || len(c.Floats[0].Arguments) == 0 || c.SpareFloatsAsIntegers || c.SplitPairs || c.UnnamedPairsEven {
			diag.Fail(v.Pos, "a va_list with offsets needs arguments in the first entry of floats, and the defaults of spare_floats, pairs, unnamed_floats and unnamed_pairs")
		}
	default:
		diag.Fail(v.Pos, "a va_list has next alone, or else next, saved, integer_offset and float_offset, once each")
	}
}

// instruction reads the name of an instruction whose only operand, if any, is "global" or a "CLASS".
func (r *conventionReader) instruction(v *value, operand string, returns mir.Props) mir.Opcode {
	if v == nil {
		return 0
	}
	var names []string
	for _, in := range r.target.Instrs {
		names = append(names, in.Name)
	}
	index := tomlin.Choose(v.AsText(), "instruction", names)
	in := r.target.Instrs[index]
	fits := len(in.Outs) == 0 && len(in.Ins) == min(1, len(operand))
	var class mir.ClassID
	if fits && operand == "global" {
		fits = in.Ins[0].Word == operand
	} else if fits && operand != "" {
		class = r.m.Class(in.Ins[0].Word)
		fits = class != 0
	}
	if operand != "" {
		operand += ":$callee"
	}
	switch {
	case in.Faulty:
		diag.Throw(diag.Reported)
	case !fits:
		diag.Fail(v.Pos, "for this, %s must have no outs, and ins = %q", in.Name, operand)
	case in.Props&mir.Returns != returns || in.Props&(mir.Returns|mir.HasEffects) == 0:
		diag.Fail(v.Pos, `the properties of %s do not suit this: a call has "effects", and what leaves the function has "return"`, in.Name)
	case returns != 0 && operand != "" && slices.ContainsFunc(r.m.Classes[class].Registers, r.isPreserved):
		diag.Fail(v.Pos, "class %s has a preserved register, which would be restored before %s jumps through it", r.m.Classes[class].Name, in.Name)
	}
	return mir.FirstTarget + mir.Opcode(len(r.m.Generic)+index)
}
