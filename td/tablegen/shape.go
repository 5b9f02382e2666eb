package tablegen

import (
	"iter"
	"slices"
)

// shape is the fields of a record, without their values. Records that get their fields from the same classes
// share one, so a record costs four bytes for each field.
type shape struct {
	fields []field
	slots  []shapeSlot // finds fields by name, with open addressing
	owner  *Record     // the only record that has it, which may therefore add to it
	merges map[*shape]*merge
}

type field struct {
	name    val
	typ     typeID
	keyword bool
}

type shapeSlot struct {
	name  val
	index int32
}

// merge is what comes of inheriting the fields of one shape into another.
type merge struct {
	shape *shape
	moves []move // for each inherited field
}

type move struct {
	to      int32
	retyped bool // the field exists already, with another type
}

func slotOf(name val) int { return int(uint32(name) * 0x9E3779B1 >> 8) }

// find returns the index of a field, or -1.
func (s *shape) find(name val) int {
	if len(s.slots) == 0 {
		return -1
	}
	for i := slotOf(name); ; i++ {
		switch slot := s.slots[i&(len(s.slots)-1)]; slot.name {
		case none:
			return -1
		case name:
			return int(slot.index)
		}
	}
}

func (s *shape) add(f field) {
	s.fields = append(s.fields, f)
	from := len(s.fields) - 1
	if 3*len(s.fields) > 2*len(s.slots) {
		s.slots, from = make([]shapeSlot, max(8, 2*len(s.slots))), 0
	}
	for index := from; index < len(s.fields); index++ {
		name := s.fields[index].name
		i := slotOf(name)
		for s.slots[i&(len(s.slots)-1)].name != none {
			i++
		}
		s.slots[i&(len(s.slots)-1)] = shapeSlot{name, int32(index)}
	}
}

// shared returns s for one more record.
func (s *shape) shared() *shape {
	if s.owner != nil {
		s.owner = nil
	}
	return s
}

func (e *evaluator) copyShape(s *shape, owner *Record) *shape {
	e.allot(64 + 12*len(s.fields) + 8*len(s.slots))
	return &shape{fields: append(make([]field, 0, len(s.fields)+4), s.fields...), slots: slices.Clone(s.slots), owner: owner}
}

// addField gives a record a field that it lacks.
func (e *evaluator) addField(r *Record, f field, v val) {
	if r.shape.owner != r {
		r.shape = e.copyShape(r.shape, r)
	}
	r.shape.add(f)
	r.values = append(r.values, v)
}

func (e *evaluator) merged(into, from *shape) *merge {
	if m := into.merges[from]; m != nil {
		return m
	}
	e.allot(64 + 8*len(from.fields))
	m := &merge{shape: into.shared(), moves: make([]move, len(from.fields))}
	for i, f := range from.shared().fields {
		to := into.find(f.name)
		if to < 0 {
			if m.shape == into {
				m.shape = e.copyShape(into, nil)
			}
			to = len(m.shape.fields)
			m.shape.add(f)
		}
		m.moves[i] = move{int32(to), m.shape.fields[to].typ != f.typ}
	}
	if into.merges == nil {
		into.merges = map[*shape]*merge{}
	}
	into.merges[from] = m
	return m
}

// fieldNames yields the names of the fields of some records, for a suggestion.
func (s *store) fieldNames(records ...*Record) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, r := range records {
			for _, f := range r.shape.fields {
				if !yield(s.text(f.name)) {
					return
				}
			}
		}
	}
}
