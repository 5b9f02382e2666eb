package llvmir

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

type kind uint8

const (
	voidKind kind = iota
	labelKind
	metadataKind
	intKind
	floatKind
	pointerKind
	vectorKind
	arrayKind
	structKind
)

// typ is a type of LLVM. Types are interned, so equal ones are one pointer.
type typ struct {
	kind   kind
	state  layoutState
	packed bool
	opaque bool     // a named structure without a body
	id     uint32   // tells it from the others in a key
	low    mir.Type // of the register that holds it; 0 for a structure or array. A vector of one lane is that lane.
	lane   *typ     // of a vector; otherwise the type itself
	elem   *typ     // of a vector or array
	count  int64    // of their elements; 0 for a scalar
	fields []*typ
	name   string

	// Once it is laid out:
	size, align int64   // the size includes the padding up to the next element of an array
	offsets     []int64 // of its fields
	leaves      int     // how many registers hold it, or more than maxMembers
	depth       int
}

func (t *typ) bits() int { return t.low.Bits() }

func (t *typ) isAggregate() bool { return t.kind >= arrayKind }

// members returns how many elements or fields t has.
func (t *typ) members() int64 { return t.count + int64(len(t.fields)) }

func (t *typ) member(i int64) *typ {
	if t.kind == structKind {
		return t.fields[i]
	}
	return t.elem
}

func (t *typ) offset(i int64) int64 {
	switch t.kind {
	case structKind:
		return t.offsets[i]
	case vectorKind:
		return i * int64(t.elem.bits()) / 8
	}
	return i * t.elem.size
}

// leaf is a part of a value that one register holds.
type leaf struct {
	t      *typ
	offset int64
}

func (t *typ) appendLeaves(list []leaf, offset int64) []leaf {
	if t.low != 0 {
		return append(list, leaf{t, offset})
	}
	for i := int64(0); t.leaves > 0 && i < t.members(); i++ {
		list = t.member(i).appendLeaves(list, offset+t.offset(i))
	}
	return list
}

func (t *typ) String() string {
	switch {
	case t.name != "":
		return shorten(t.name)
	case t.kind == intKind:
		return fmt.Sprintf("i%d", t.bits())
	case t.kind == vectorKind:
		return fmt.Sprintf("<%d x %s>", t.count, t.elem)
	case t.kind == arrayKind:
		return shorten(fmt.Sprintf("[%d x %s]", t.count, t.elem))
	}
	names := make([]string, len(t.fields))
	for i, field := range t.fields {
		names[i] = field.String()
	}
	if t.packed {
		return shorten("<{ " + strings.Join(names, ", ") + " }>")
	}
	return shorten("{ " + strings.Join(names, ", ") + " }")
}

// basics are the types that a word names.
type basics struct {
	void, label, metadata, ptr          *typ
	half, float, double, extended, quad *typ
	ints                                [129]*typ
	usual                               [1 + len(usualTypeNames)]*typ // nil, and those of these names
}

// typeTable interns the types that are made of others. A Translator has one of its own for those that only bodies
// mention, so that it never writes to the File.
type typeTable struct {
	byKey  map[string]*typ
	all    []*typ
	lastID uint32
}

// parser reads what a module and a function's body have in common.
type parser struct {
	scanner
	*basics
	file   *File
	types  *typeTable
	key    []byte
	fields []*typ   // a stack
	words  []uint64 // the last literal
}

func (p *parser) newType(t typ) *typ {
	p.types.lastID++
	if t.id = p.types.lastID; t.lane == nil {
		t.lane = &t
	}
	p.types.all = append(p.types.all, &t)
	return &t
}

func (p *parser) makeBasics() {
	float := func(name string, bits int) *typ {
		return p.newType(typ{kind: floatKind, name: name, low: mir.Scalar(bits), leaves: 1})
	}
	*p.basics = basics{
		void:     p.newType(typ{kind: voidKind, name: "void"}),
		label:    p.newType(typ{kind: labelKind, name: "label"}),
		metadata: p.newType(typ{kind: metadataKind, name: "metadata"}),
		ptr:      p.newType(typ{kind: pointerKind, name: "ptr", low: mir.Pointer(0, p.file.machine.PointerBits), leaves: 1}),
		half:     float("half", 16), float: float("float", 32), double: float("double", 64),
		extended: float("x86_fp80", 80), quad: float("fp128", 128),
	}
	for bits := 1; bits < len(p.ints); bits++ {
		p.ints[bits] = p.newType(typ{kind: intKind, low: mir.Scalar(bits), leaves: 1})
	}
	for i, name := range usualTypeNames {
		word := parser{scanner: scanner{text: name, ch: name[0]}, basics: p.basics}
		p.usual[1+i] = word.typ()
	}
}

// intern returns the type of a kind that has the given count and parts. A structure's count is 1 if it is packed.
func (p *parser) intern(k kind, count int64, parts ...*typ) *typ {
	p.key = binary.LittleEndian.AppendUint64(append(p.key[:0], byte(k)), uint64(count))
	for _, part := range parts {
		p.key = binary.LittleEndian.AppendUint32(p.key, part.id)
	}
	if t := p.file.types.byKey[string(p.key)]; t != nil {
		return t
	}
	if t := p.types.byKey[string(p.key)]; t != nil {
		return t
	}
	t := typ{kind: k}
	switch k {
	case intKind:
		t.low, t.leaves = mir.Scalar(int(count)), 1
	case structKind:
		t.packed, t.fields = count == 1, slices.Clone(parts)
	case arrayKind:
		t.count, t.elem = count, parts[0]
	default:
		t.count, t.elem, t.lane, t.low, t.leaves = count, parts[0], parts[0], parts[0].low, 1
		if count > 1 {
			t.low = mir.Vector(int(count), t.low)
		}
	}
	made := p.newType(t)
	if made.low != 0 && p.types != &p.file.types {
		p.layOut(made, 0)
	}
	p.types.byKey[string(p.key)] = made
	return made
}

// shaped returns lane, or a vector of it if like is a vector.
func (p *parser) shaped(like, lane *typ) *typ {
	if like.kind != vectorKind {
		return lane
	}
	return p.intern(vectorKind, like.count, lane)
}

// address returns the integer type that is as wide as a pointer.
func (p *parser) address() *typ { return p.ints[p.ptr.bits()] }
