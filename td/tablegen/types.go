package tablegen

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// typeID is an index of store.types. Equal types have equal IDs.
type typeID uint32

const (
	noType typeID = iota // the type of ?, and what is expected where anything will do
	bitType
	intType
	stringType
	dagType
	anyRecord
)

type typeKind uint8

const (
	kindNone typeKind = iota
	kindBit
	kindInt
	kindString
	kindDag
	kindRecord
	kindBits
	kindList
)

type typeInfo struct {
	kind    typeKind
	size    int       // the width of bits; how deep lists nest
	element typeID    // of a list
	list    typeID    // the list of this type, once there is one
	classes []*Record // those from which a record derives, by name
}

// typeIndex finds the types that exist.
type typeIndex struct {
	bitsTypes   []typeID // by width
	recordTypes map[string]typeID
	joins       map[[2]typeID]typeID
}

func (e *evaluator) declareTypes() {
	e.types = []typeInfo{{kind: kindNone}, {kind: kindBit}, {kind: kindInt}, {kind: kindString}, {kind: kindDag}, {kind: kindRecord}}
	e.typeIndex = typeIndex{recordTypes: map[string]typeID{"": anyRecord}, joins: map[[2]typeID]typeID{}}
}

func (e *evaluator) addType(t typeInfo) typeID {
	e.allot(128 + 12*len(t.classes))
	e.types = append(e.types, t)
	return typeID(len(e.types) - 1)
}

func (s *store) kind(t typeID) typeKind { return s.types[t].kind }

// element returns the type of a list's elements, or noType for any other type.
func (s *store) element(t typeID) typeID { return s.types[t].element }

func (e *evaluator) bitsType(width int) typeID {
	if width >= len(e.bitsTypes) {
		if width > maxBits {
			e.fail("this makes more than %d bits, which is the limit", maxBits)
		}
		e.bitsTypes = append(e.bitsTypes, make([]typeID, width+1-len(e.bitsTypes))...)
	}
	if e.bitsTypes[width] == noType {
		e.bitsTypes[width] = e.addType(typeInfo{kind: kindBits, size: width})
	}
	return e.bitsTypes[width]
}

func (e *evaluator) listType(element typeID) typeID {
	if e.types[element].list == noType {
		depth := 1
		if e.kind(element) == kindList {
			depth += e.types[element].size
		}
		if depth > maxNesting {
			e.fail("this makes lists that nest more than %d deep, which is the limit", maxNesting)
		}
		list := e.addType(typeInfo{kind: kindList, size: depth, element: element})
		e.types[element].list = list
	}
	return e.types[element].list
}

// recordType returns the type of the records that derive from all of some classes.
func (e *evaluator) recordType(classes ...*Record) typeID {
	sorted := slices.Clone(classes)
	slices.SortFunc(sorted, func(a, b *Record) int { return strings.Compare(a.template.name, b.template.name) })
	key := make([]byte, 0, 64)
	for _, c := range sorted {
		c.template.used = true
		key = binary.LittleEndian.AppendUint32(key, uint32(c.id))
	}
	t := e.recordTypes[string(key)]
	if t == noType {
		t = e.addType(typeInfo{kind: kindRecord, classes: sorted})
		e.recordTypes[string(key)] = t
	}
	return t
}

// classType returns the type that a class's name stands for.
func (e *evaluator) classType(class *Record) typeID {
	if class.template.typ == noType {
		class.template.typ = e.recordType(class)
	}
	return class.template.typ
}

func (e *evaluator) typeOfRecord(r *Record) typeID {
	if r.lineage.typ == noType {
		r.lineage.typ = e.recordType(r.lineage.direct...)
	}
	return r.lineage.typ
}

func (s *store) typeName(t typeID) string {
	if t < anyRecord {
		return simpleTypeNames[t]
	}
	return string(s.appendType(nil, t))
}

var simpleTypeNames = [...]string{noType: "?", bitType: "bit", intType: "int", stringType: "string", dagType: "dag"}

func (s *store) appendType(out []byte, t typeID) []byte {
	switch info := &s.types[t]; {
	case t < anyRecord:
		return append(out, simpleTypeNames[t]...)
	case info.kind == kindBits:
		return append(strconv.AppendInt(append(out, "bits<"...), int64(info.size), 10), '>')
	case info.kind == kindList:
		return append(s.appendType(append(out, "list<"...), info.element), '>')
	case len(info.classes) == 1:
		return append(out, info.classes[0].template.name...)
	default:
		out = append(out, '{')
		for i, c := range info.classes {
			if i > 0 {
				out = append(out, ", "...)
			}
			out = append(out, c.template.name...)
		}
		return append(out, '}')
	}
}

// within reports whether the records of a type all derive from a class.
func (e *evaluator) within(t typeID, class *Record) bool {
	for _, c := range e.types[t].classes {
		if c == class || e.derives(c, class) {
			return true
		}
	}
	return false
}

// subtype reports whether a value of one type is, as it stands, a value of another.
func (e *evaluator) subtype(from, to typeID) bool {
	if from == to {
		return true
	}
	switch a, b := &e.types[from], &e.types[to]; {
	case a.kind != b.kind:
		return false
	case a.kind == kindList:
		return e.subtype(a.element, b.element)
	case a.kind == kindRecord:
		for _, class := range b.classes {
			if !e.within(from, class) {
				return false
			}
		}
		return true
	}
	return false
}

// convertible reports whether a value of one type may be given for another. It can still fail to fit.
func (e *evaluator) convertible(from, to typeID) bool {
	if from == to {
		return true
	}
	switch a, b := &e.types[from], &e.types[to]; a.kind {
	case kindInt:
		return b.kind == kindBit || b.kind == kindBits
	case kindBit:
		return b.kind == kindInt || b.kind == kindBits && b.size == 1
	case kindBits:
		return b.kind == kindInt || b.kind == kindBit && a.size == 1
	case kindList:
		return b.kind == kindList && e.convertible(a.element, b.element)
	default:
		return e.subtype(from, to)
	}
}

// join returns a type for values of either of two types, or noType. Between equals it prefers the second.
func (e *evaluator) join(a, b typeID) typeID {
	switch {
	case a == b:
		return a
	case e.kind(a) == kindRecord && e.kind(b) == kindRecord:
		t := e.joins[[2]typeID{a, b}]
		if t == noType {
			t = e.recordType(e.sharedClasses(nil, e.types[a].classes, b)...)
			e.joins[[2]typeID{a, b}] = t
		}
		return t
	case e.convertible(a, b):
		return b
	case e.convertible(b, a):
		return a
	case e.kind(a) == kindList && e.kind(b) == kindList:
		if t := e.join(e.element(a), e.element(b)); t != noType {
			return e.listType(t)
		}
	}
	return noType
}

// sharedClasses appends the nearest of some classes and their ancestors from which a type derives too.
func (e *evaluator) sharedClasses(found, classes []*Record, t typeID) []*Record {
	for _, c := range classes {
		e.ancestors(c.lineage) // which bounds this walk
		if e.within(t, c) {
			found = append(found, c)
		} else {
			found = e.sharedClasses(found, c.lineage.direct, t)
		}
	}
	if len(found) > maxAncestors {
		e.tooManyAncestors()
	}
	return found
}

// fieldHolders returns the records whose fields a value is known to have.
func (s *store) fieldHolders(v val) []*Record {
	n := s.node(v)
	if n.op == opDef {
		return s.referents[n.arg[0]:][:1]
	}
	return s.types[n.typ].classes
}

// fieldType returns the type of a field of a value, or noType if it is not known to have one.
func (s *store) fieldType(v, name val) typeID {
	for _, r := range s.fieldHolders(v) {
		if i := r.shape.find(name); i >= 0 {
			return r.shape.fields[i].typ
		}
	}
	return noType
}
