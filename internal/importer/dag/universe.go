package dag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// A universe numbers the types that a value can have, in LLVM's order, and holds the sets that constraints speak of.
type universe struct {
	types   []*machine.Type
	numbers map[*machine.Type]int
	// only has the domain of each type alone.
	only []domain
	all  typeSet

	// legal are the types that some register class holds, in any hardware mode.
	legal, anything, integers, floats, vectors, address domain
	// index is the type of a class or sub-register index as an operand, and other that of what is no value.
	index, other *domain
	// pointer is iPTR and none is OtherVT, each as the types of a node.
	pointer, none []*machine.Type

	smaller, element, subvector, sameLanes, sameSize *relation
}

// A relation holds between some pairs of types.
type relation struct {
	// forward has the types on the right for each on the left, and backward the reverse.
	forward, backward []typeSet
	// left and right are the types that have a partner.
	left, right domain
}

func newUniverse(target *machine.Target) (*universe, error) {
	u := &universe{numbers: map[*machine.Type]int{}}
	for _, t := range target.Types {
		if t.Name == "iPTR" {
			u.pointer = []*machine.Type{t}
		} else if !t.Overloaded {
			u.numbers[t] = len(u.types)
			u.types = append(u.types, t)
		}
	}
	if len(u.types) > maxTypes {
		return nil, fmt.Errorf("the target has %d value types, and the limit is %d", len(u.types), maxTypes)
	}
	u.only = make([]domain, len(u.types))
	for i, t := range u.types {
		u.only[i].set.add(i)
		switch t.Name {
		case "i32":
			u.index = &u.only[i]
		case "OtherVT":
			u.other, u.none = &u.only[i], u.types[i:i+1:i+1]
		}
	}
	if u.pointer == nil || u.index == nil || u.other == nil {
		return nil, fmt.Errorf("the value types iPTR, i32 and OtherVT are not all defined: include llvm/Target/Target.td")
	}
	u.anything = u.where(func(*machine.Type) bool { return true })
	u.all = u.anything.set
	u.integers = u.where(func(t *machine.Type) bool { return t.Integer })
	u.floats = u.where(func(t *machine.Type) bool { return t.Float })
	u.vectors = u.where(isVector)
	u.address = u.where(func(t *machine.Type) bool { return t.Integer && !isVector(t) })
	u.address.pointer = true
	for _, class := range target.Classes {
		for _, v := range class.Record.Field("RegTypes").List() {
			for _, choice := range slices.Concat(v.Def().Field("Objects").List(), []tablegen.Value{v}) {
				u.legal.set.include(&u.of(target.Type(choice.Def())).set)
			}
		}
	}
	u.smaller = u.tabulate(isSmaller)
	u.element = u.tabulate(func(a, b *machine.Type) bool { return isVector(b) && b.Elem == a })
	u.subvector = u.tabulate(func(a, b *machine.Type) bool {
		return isVector(a) && a.Lanes < b.Lanes && a.Elem == b.Elem && a.Scalable == b.Scalable
	})
	u.sameLanes = u.tabulate(func(a, b *machine.Type) bool {
		return a.Lanes == b.Lanes && (a.Scalable == b.Scalable || !isVector(a))
	})
	u.sameSize = u.tabulate(func(a, b *machine.Type) bool { return a.Bits == b.Bits && a.Scalable == b.Scalable })
	return u, nil
}

func isVector(t *machine.Type) bool { return t.Lanes > 0 }

// isSmaller orders integers, floats and vectors of either, each among themselves: by the lane, and then by the whole.
// A fixed and a scalable vector pass either way round.
func isSmaller(a, b *machine.Type) bool {
	if alike := a.Integer && b.Integer || a.Float && b.Float; !alike || isVector(a) != isVector(b) {
		return false
	}
	lane := func(t *machine.Type) int { return t.Bits / max(t.Lanes, 1) }
	return a.Scalable != b.Scalable || cmp.Or(cmp.Compare(lane(a), lane(b)), cmp.Compare(a.Bits, b.Bits)) < 0
}

func (u *universe) where(holds func(*machine.Type) bool) domain {
	var d domain
	for i, t := range u.types {
		if holds(t) {
			d.set.add(i)
		}
	}
	return d
}

func (u *universe) tabulate(holds func(a, b *machine.Type) bool) *relation {
	r := &relation{forward: make([]typeSet, len(u.types)), backward: make([]typeSet, len(u.types))}
	for i, a := range u.types {
		for j, b := range u.types {
			if holds(a, b) {
				r.forward[i].add(j)
				r.backward[j].add(i)
				r.left.set.add(i)
				r.right.set.add(j)
			}
		}
	}
	return r
}

// of is the domain that a type stands for. It is empty for nil, the type of a record that has none in this mode.
func (u *universe) of(t *machine.Type) *domain {
	if t == nil {
		return &domain{}
	} else if i, ok := u.numbers[t]; ok {
		return &u.only[i]
	}
	switch t.Name {
	case "iPTR", "pAny", "iPTRAny":
		return &u.address
	case "iAny":
		return &u.integers
	case "fAny":
		return &u.floats
	case "vAny":
		return &u.vectors
	}
	return &u.anything
}

// anyOf is the domain of a list of types, or nil for an empty one.
func (u *universe) anyOf(types []*machine.Type) *domain {
	switch len(types) {
	case 0:
		return nil
	case 1:
		return u.of(types[0])
	}
	var d domain
	for _, t := range types {
		d.set.include(&u.of(t).set)
	}
	return &d
}

// resolve gives the one type of a domain, as the types of a node with one result, or nil.
func (u *universe) resolve(d *domain) []*machine.Type {
	if d.set.single() {
		i := d.set.first()
		return u.types[i : i+1 : i+1]
	} else if d.pointer {
		return u.pointer
	}
	return nil
}

// describe puts a domain in a few words, for a fault.
func (u *universe) describe(d *domain) string {
	const shown = 4
	if d.pointer && !d.set.single() {
		return "iPTR"
	}
	switch d.set {
	case u.integers.set:
		return "an integer"
	case u.floats.set:
		return "a float"
	case u.vectors.set:
		return "a vector"
	case typeSet{}:
		return "of a type that the target lacks"
	}
	set := d.set
	if set.count() > shown {
		if set.keep(&u.legal.set); set.empty() {
			set = d.set
		}
	}
	var names []string
	for t := range set.members() {
		names = append(names, u.types[t].Name)
	}
	if len(names) > shown {
		return fmt.Sprintf("%s or one of %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
	}
	return strings.Join(names, " or ")
}
