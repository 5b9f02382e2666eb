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

// maxDeclaredClasses bounds the work of comparing classes, long before which most are left out.
const maxDeclaredClasses = 10_000

// words have a meaning of their own where a class could stand.
var words = []string{"imm", "fimm", "mask", "block", "global", "frame", "pool", "splat", "zeros", "ones", "vimm"}

func (r *reader) readClasses() {
	r.classes = map[*tablegen.Record]*Class{}
	names := map[string]bool{}
	for i, def := range r.defs("RegisterClass") {
		if i == maxDeclaredClasses {
			diag.Fail(diag.OfRecord(def), "the target has over %d register classes", maxDeclaredClasses)
		}
		c := r.readClass(def)
		if !isName(c.Name) || slices.Contains(words, c.Name) {
			c.LeftOut = "patterns cannot spell its name, or it has another meaning there"
		} else if names[c.Name] {
			c.LeftOut = "MIR cannot tell its name from that of an earlier class"
		}
		names[c.Name], names[def.Name()] = true, true
		r.classes[def], r.Classes = c, append(r.Classes, c)
	}
	r.classNames = names
	checkKeys(r, &r.mapping.Classes, "class", names)
	for _, def := range r.defs("RegClassByHwMode") {
		if c := r.classes[inMode(def, r.Mode)]; c != nil {
			r.classes[def] = c
		}
	}
	r.resolveOperands()
}

// resolveOperands gives each RegisterOperand its class.
func (r *reader) resolveOperands() {
	for _, def := range r.records.DerivedFrom("RegisterOperand") {
		need(def, "operand", "RegClass")
		if c := r.classes[field(def, "RegClass", tablegen.Def, "a def").Def()]; c != nil {
			r.classes[def] = c
		}
	}
}

func (r *reader) readClass(def *tablegen.Record) *Class {
	need(def, "register class", "RegTypes")
	c := &Class{Record: def, Name: strings.ToLower(def.Name()), Members: r.members(def, def, 0)}
	c.set, c.Allocatable = setOf(c.Members), flag(def, "isAllocatable") || !isSet(def.Field("isAllocatable"))
	c.flags = number(def, "CopyCost") < 0 && !c.Allocatable
	for _, reg := range c.Members {
		reg.Classes = append(reg.Classes, c)
	}
	types := list(def, "RegTypes", "ValueType")
	if len(types) == 0 {
		diag.Fail(diag.OfRecord(def), "the register class %s needs at least one type in RegTypes", def.Name())
	}
	for _, item := range types {
		if t := r.types[item]; t != nil && !slices.Contains(c.Types, t) {
			c.Types = append(c.Types, t)
		}
	}
	if len(c.Types) == 0 {
		c.LeftOut = r.otherMode()
	}
	for _, t := range c.Types {
		if t.Name == "untyped" { // its size is made up
			continue
		}
		c.Bits, c.Vectors = max(c.Bits, t.Bits), c.Vectors || t.Lanes > 0
	}
	for _, t := range c.Types {
		if t.Bits > 0 && t.Bits < c.Bits && !t.Scalable && t.Name != "untyped" {
			c.Narrow = append(c.Narrow, t.Bits)
		}
	}
	if c.Vectors && !slices.ContainsFunc(c.Types, func(t *Type) bool { return t.Lanes == 0 || t.Elem.Bits != 1 || t.Scalable }) {
		c.Vectors, c.Masks = false, true
	}
	if c.Bits == 0 {
		c.Bits = max(0, cmp.Or(number(r.byMode(def, "RegInfos"), "RegSize"), number(def, "Size")))
	}
	return c
}

// countUses finds how often instructions name each class, which tells the everyday ones from the special ones. Results count
// most, since a class of operands often lacks a register that means something else there.
func (r *reader) countUses() {
	const perResult = 100
	for _, def := range r.instrs {
		need(def, "instruction", "OutOperandList", "InOperandList")
		for side, operands := range []tablegen.Value{dag(def, "OutOperandList"), dag(def, "InOperandList")} {
			for i := range operands.Len() {
				if c := r.classes[operands.At(i).Def()]; c != nil {
					c.uses += [...]int{perResult, 1}[side]
				}
			}
		}
	}
}

// holdsIntegers reports whether c is first of all for scalar integers.
func (c *Class) holdsIntegers() bool {
	return c.LeftOut == "" && c.Allocatable && c.Types[0].isScalarInteger()
}

// holdsValues reports whether MIR that tblgen reads can have a value of one of c's types.
func (c *Class) holdsValues() bool {
	return slices.ContainsFunc(c.Types, func(t *Type) bool { return (t.Integer || t.Float) && !t.Scalable })
}

// choosePointer finds the size of a pointer, which LLVM has only in C++, and the class for one. Unless the mapping says, a pointer is
// as wide as the widest integer that an instruction jumps to or calls or, failing that, as the widest that many instructions make.
func (r *reader) choosePointer() {
	usual := func(c *Class) bool { return c.holdsIntegers() && c.Bits >= 16 && c.Bits <= 64 }
	bits := 0
	for _, def := range r.instrs {
		ins := dag(def, "InOperandList")
		if c := r.classes[ins.At(0).Def()]; c != nil && usual(c) && (flag(def, "isIndirectBranch") || flag(def, "isCall")) {
			bits = max(bits, c.Bits)
		}
	}
	busiest := func(suits func(*Class) bool) (best *Class) {
		for _, c := range r.Classes {
			if suits(c) && (best == nil || c.uses > best.uses) {
				best = c
			}
		}
		return best
	}
	if most := busiest(usual); bits == 0 && most != nil {
		for _, c := range r.Classes {
			if usual(c) && c.uses*4 >= most.uses {
				bits = max(bits, c.Bits)
			}
		}
	}
	r.PointerBits = cmp.Or(r.mapping.PointerSize, bits, 16)
	r.pointer = busiest(func(c *Class) bool { return c.holdsIntegers() && c.Bits == r.PointerBits })
	r.general = cmp.Or(r.pointer, busiest((*Class).holdsIntegers))
}

// settleClasses leaves out the classes that cannot be written, now that registers have sizes.
func (r *reader) settleClasses() {
	var kept []*Class
	for _, c := range r.Classes {
		members := c.imported()
		if len(members) > 0 && c.Bits == 0 {
			c.Bits = slices.MinFunc(members, func(a, b *Register) int { return a.Bits - b.Bits }).Bits
		}
		switch {
		case c.LeftOut != "":
		case len(members) == 0:
			c.LeftOut = "it has no register that is imported"
		case c.flags:
			c.LeftOut = "it cannot be copied or allocated, so its registers are flags"
		default:
			kept = append(kept, c)
		}
		said, _ := lookUp(&r.mapping.Classes, c.Record.Name(), c.Name)
		if said.Masks != nil {
			c.Masks = *said.Masks
		}
		if said.Vectors != nil {
			c.Vectors = *said.Vectors
			c.Masks = c.Masks && !c.Vectors
		}
		c.Vectors, c.Clears = c.Vectors && !c.Masks, said.Clears != nil && *said.Clears
		c.Requires = r.requirements(said.Requires)
	}
	slices.SortStableFunc(kept, func(a, b *Class) int { return b.uses - a.uses })
	for _, c := range kept[min(len(kept), model.MaxClasses):] {
		c.LeftOut = fmt.Sprintf("a target can have at most %d classes, and instructions name the others more", model.MaxClasses)
	}
}

func (c *Class) imported() []*Register {
	return slices.DeleteFunc(slices.Clone(c.Members), func(reg *Register) bool { return reg.LeftOut != "" })
}

func (t *Target) importedClasses() []*Class {
	return slices.DeleteFunc(slices.Clone(t.Classes), func(c *Class) bool { return c.LeftOut != "" })
}

// synthesizeClasses adds the classes, such as gr64_with_sub_8bit, that LLVM makes of the members of a class that have some
// sub-register. LLVM names a set after the first way in which it comes upon it, so a set is added only where no other way can be the first.
func (r *reader) synthesizeClasses() {
	declared := slices.SortedFunc(slices.Values(r.Classes), func(a, b *Class) int { return tablegen.CompareNames(a.Record.Name(), b.Record.Name()) })
	indices := slices.SortedFunc(slices.Values(r.SubRegs), func(a, b *SubReg) int { return tablegen.CompareNames(a.Name, b.Name) })
	room := model.MaxClasses - len(r.importedClasses())
	for i, c := range declared {
		// A tuple has parts that it does not list, and that only LLVM knows.
		if c.LeftOut != "" || len(c.imported()) < len(c.Members) || slices.ContainsFunc(c.Members, func(reg *Register) bool { return !reg.Record.IsA("Register") }) {
			continue
		}
		having := map[*SubReg][]*Register{}
		for _, reg := range c.Members {
			for _, s := range reg.Subs {
				having[s.Index] = append(having[s.Index], reg)
			}
		}
		for _, index := range indices {
			members, name := having[index], c.Name+"_with_"+strings.ToLower(index.Name)
			if len(members) == 0 || room == 0 || r.classNames[name] {
				continue
			}
			s := setOf(members)
			if !slices.ContainsFunc(declared[:i], func(o *Class) bool { return o.set.includes(s) }) &&
				!slices.ContainsFunc(r.Classes, func(o *Class) bool { return slices.Equal(o.set, s) }) {
				sub := *c
				sub.Record, sub.Name, sub.Members, sub.set, sub.uses = nil, name, members, s, 0
				r.Classes, r.classNames[name], room = append(r.Classes, &sub), true, room-1
				c.Bank.Classes = append(c.Bank.Classes, &sub)
			}
		}
	}
}

// resolvePointerClasses finds the classes that LLVM 21 and earlier leave to C++. Unless the mapping says, the first kind is the
// class for pointers, and another is the class whose name goes on from that as its own does from ptr_rc.
func (r *reader) resolvePointerClasses() {
	names := map[string]bool{}
	for _, def := range r.defs("PointerLikeRegClass") {
		names[def.Name()] = true
		var c *Class
		if said, ok := r.mapping.PointerClasses.Get(def.Name()); ok {
			c = r.namedClass(said)
		}
		if suffix, ok := strings.CutPrefix(def.Name(), "ptr_rc_"); c == nil && number(def, "RegClassKind") == 0 {
			c = r.pointer
		} else if c == nil && ok && r.pointer != nil {
			c = r.classNamed(r.pointer.Name + "_" + suffix)
		}
		if c != nil {
			r.classes[def] = c
		} else if def.Name() != "ptr_rc" {
			r.omissions = append(r.omissions, Omission{def, "pointer class", def.Name(),
				"C++ chooses its class, so operands of it take no value; name one under [pointer_classes] in the mapping"})
		}
	}
	checkKeys(r, &r.mapping.PointerClasses, "pointer class", names)
	r.resolveOperands()
}

func (r *reader) classNamed(name string) *Class {
	if i := slices.IndexFunc(r.Classes, func(c *Class) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return r.Classes[i]
	}
	return nil
}

// namedClass returns a class that the mapping names, or warns and returns nil.
func (r *reader) namedClass(name diag.Text) *Class {
	c := r.classNamed(name.Value)
	if c == nil {
		r.warnUnknown(name, "class", r.classNames)
	} else if c.LeftOut != "" {
		r.warnings = append(r.warnings, diag.Warningf("unused", name.Pos, "class %s is left out: %s", name.Value, c.LeftOut))
		return nil
	}
	return c
}
