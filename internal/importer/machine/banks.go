package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// readBanks puts every class into a bank: the mapping's, LLVM's, one whose registers it overlaps, or else a new one.
func (r *reader) readBanks() {
	mapped := r.mappedBanks()
	for _, def := range r.defs("RegisterBank") {
		need(def, "register bank", "Name", "RegisterClasses")
		name := strings.ToLower(text(def, "Name"))
		if i := slices.IndexFunc(mapped, func(b *Bank) bool { return b.Name == name }); i >= 0 {
			if mapped[i].Record == nil {
				mapped[i].Record, r.Banks = def, append(r.Banks, mapped[i])
			}
			continue
		}
		b := &Bank{Record: def, Name: name}
		for _, item := range list(def, "RegisterClasses", "") {
			if c := r.classes[item]; c != nil && c.LeftOut == "" && c.Bank == nil && b.suits(c) {
				b.add(c)
			}
		}
		r.Banks = append(r.Banks, b)
	}
	r.orderBanks(mapped)
	r.placeOthers()
	for _, b := range r.Banks {
		if len(b.Classes) == 0 && b.Record != nil {
			r.omissions = append(r.omissions, Omission{b.Record, "bank", b.Record.Name(), "each of its classes is left out or in another bank"})
		}
	}
	r.Banks = slices.DeleteFunc(r.Banks, func(b *Bank) bool { return len(b.Classes) == 0 })
	taken := map[string]bool{}
	for _, b := range r.Banks {
		if !isName(b.Name) {
			b.Name = b.Classes[0].Name
		}
		for taken[b.Name] || r.classNames[b.Name] || slices.Contains(words, b.Name) {
			b.Name += "_bank"
		}
		taken[b.Name] = true
		slices.SortStableFunc(b.Classes[b.chosen:], byPreference)
		r.widen(b)
	}
	for _, reg := range r.Registers {
		if i := slices.IndexFunc(reg.Classes, func(c *Class) bool { return c.Bank != nil }); i >= 0 && reg.LeftOut == "" {
			reg.Class = reg.Classes[i].Bank.Default(reg.Bits)
		}
	}
}

func (b *Bank) add(c *Class) {
	c.Bank, b.Classes = b, append(b.Classes, c)
	for _, reg := range c.Members {
		b.reach.add(reg)
		for _, s := range reg.Subs {
			b.reach.add(s.Register)
		}
	}
}

// suits reports whether a bank can take a class: either all of its classes are for masks, or none.
func (b *Bank) suits(c *Class) bool { return len(b.Classes) == 0 || b.Classes[0].Masks == c.Masks }

// Default returns the class that a value of some width takes in b, or nil.
func (b *Bank) Default(bits int) *Class {
	if i := slices.IndexFunc(b.Classes, func(c *Class) bool { return c.Holds(bits) }); i >= 0 {
		return b.Classes[i]
	}
	return nil
}

// Holds reports whether a value of some width can live in c.
func (c *Class) Holds(bits int) bool { return c.Bits == bits || slices.Contains(c.Narrow, bits) }

// byPreference puts first the classes that make the best defaults.
func byPreference(a, b *Class) int {
	fitness := func(c *Class) (n int) {
		if c.holdsValues() {
			n += 2
		}
		if c.Allocatable {
			n += 4
		}
		return n
	}
	// Instructions mostly name a class of masks that lacks the one that stands for none, so there size decides.
	weight := func(c *Class) int {
		if c.Masks {
			return len(c.Members)
		}
		return c.uses
	}
	return cmp.Or(fitness(b)-fitness(a), weight(b)-weight(a), len(b.Members)-len(a.Members))
}

func (r *reader) mappedBanks() (banks []*Bank) {
	for _, said := range r.mapping.Banks {
		b := &Bank{Name: strings.ToLower(said.Name.Value)}
		if !isName(b.Name) || r.classNames[b.Name] || slices.ContainsFunc(banks, func(o *Bank) bool { return o.Name == b.Name }) {
			diag.Fail(said.Name.Pos, "the name of a bank is made of letters, digits and \"_\", and is not that of a class or another bank")
		}
		for _, name := range said.Classes {
			switch c := r.namedClass(name); {
			case c == nil:
			case c.Bank != nil:
				diag.Fail(name.Pos, "class %s is already in bank %s", name.Value, c.Bank.Name)
			default:
				if len(b.Classes) > 0 && !c.holdsValues() {
					c.Masks, c.Vectors = b.Classes[0].Masks, c.Vectors && !b.Classes[0].Masks
				}
				if !b.suits(c) {
					diag.Fail(name.Pos, "either all or none of the classes of bank %s must be for masks", b.Name)
				}
				b.add(c)
			}
		}
		b.chosen, banks = len(b.Classes), append(banks, b)
	}
	return banks
}

// orderBanks puts the mapping's new banks after LLVM's, and then all of the mapping's in its own order among themselves.
func (r *reader) orderBanks(mapped []*Bank) {
	for _, b := range mapped {
		if b.Record == nil {
			r.Banks = append(r.Banks, b)
		}
	}
	next := 0
	for i, b := range r.Banks {
		if slices.Contains(mapped, b) {
			r.Banks[i], next = mapped[next], next+1
		}
	}
	// Room stays for a bank of masks and one of anything else.
	if most := model.MaxBanks - 2; len(r.Banks) > most {
		diag.Fail(diag.OfRecord(r.Record), "%s has over %d register banks", r.Record.Name(), most)
	}
}

// placeOthers gives a bank to the classes that none lists.
func (r *reader) placeOthers() {
	others := slices.DeleteFunc(r.importedClasses(), func(c *Class) bool { return c.Bank != nil })
	slices.SortStableFunc(others, byPreference)
	// A target without banks of its own prefers that of its integers.
	if i := slices.Index(others, r.general); i >= 0 {
		others = slices.Insert(slices.Delete(others, i, i+1), 0, r.general)
	}
	var special [2]*Bank // without masks, and with
	for _, c := range others {
		b := r.overlapping(c)
		if b == nil {
			if b = (&Bank{Name: c.Name + "_bank"}); c.Masks {
				b.Name = "masks"
			}
			if kind := &special[btoi(c.Masks)]; !c.Allocatable || len(r.Banks) >= model.MaxBanks-2 {
				if b.Name = "special"; *kind != nil {
					(*kind).add(c)
					continue
				}
				*kind = b
			}
			r.Banks = append(r.Banks, b)
		} else if b.Classes[0].Masks {
			c.Masks, c.Vectors = true, false
		}
		b.add(c)
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// overlapping returns the bank that shares the most registers with a class and its parts, or nil.
func (r *reader) overlapping(c *Class) (best *Bank) {
	var own Bank
	own.add(new(*c))
	most := 0
	for _, b := range r.Banks {
		// Pairs of masks have no type, and go with the masks.
		if n := b.reach.shared(own.reach); n > most && (b.suits(c) || !c.holdsValues()) {
			best, most = b, n
		}
	}
	return best
}

// widen settles the smaller widths that a bank's classes hold. LLVM's legalizer leaves odd widths of integers, such as s1, which
// live in the next larger class of the general registers.
func (r *reader) widen(b *Bank) {
	var sizes []int
	for _, c := range b.Classes {
		if c.holdsIntegers() && r.general != nil && r.general.Bank == b {
			sizes = append(sizes, c.Bits)
		}
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	for _, c := range b.Classes {
		if i := slices.Index(sizes, c.Bits); i >= 0 && c.Types[0].isScalarInteger() && c.Bits <= 64 {
			for bits := c.Bits - 1; bits > 0 && (i == 0 || bits > sizes[i-1]); bits-- {
				c.Narrow = append(c.Narrow, bits)
			}
		}
		if said, _ := lookUp(&r.mapping.Classes, c.Record.Name(), c.Name); said.Narrow != nil {
			c.Narrow = slices.DeleteFunc(slices.Clone(said.Narrow), func(bits int) bool { return bits < 1 || bits >= c.Bits })
		}
		slices.Sort(c.Narrow)
		c.Narrow = slices.Compact(c.Narrow)
	}
}
