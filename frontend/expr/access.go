package expr

import (
	"reflect"
	"unicode/utf8"
)

// load returns the value at an address.
func load(address *Node, t reflect.Type) *Node { return node(opLoad, t, address) }

// Deref returns what a pointer points to. Nil is a fault.
func Deref(p *Node) *Node {
	if bad := firstInvalid(p); bad != nil {
		return bad
	} else if p.typ.Kind() != reflect.Pointer {
		return invalid("cannot follow %v, which is no pointer to a type", p.typ)
	}
	return load(node(opNonNil, addressType, p), p.typ.Elem())
}

// indirect follows x if it is a pointer.
func indirect(x *Node) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	} else if x.typ.Kind() == reflect.Pointer {
		return Deref(x)
	}
	return x
}

// Addr returns a pointer to a field, an element, what a pointer points to, or a parameter that is passed by its address.
// It has the faults of x, but does not read it.
func Addr(x *Node) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	} else if x.op != opLoad {
		return invalid("cannot take the address of a value that is not in memory")
	}
	return node(opAddr, reflect.PointerTo(x.typ), x.x).At(x.pos)
}

// Field returns the field that has a name in Go, of a struct or of one that x points to. It finds those of embedded
// structs as Go does.
func Field(x *Node, name string) *Node {
	if x = indirect(x); x.op == opInvalid {
		return x
	} else if x.typ.Kind() == reflect.Struct {
		if f, ok := x.typ.FieldByName(name); ok {
			return FieldByIndex(x, f.Index...)
		}
	}
	return invalid("%v has no field %q", x.typ, name)
}

// FieldByIndex is like Field, for a path such as reflect.StructField.Index. It follows the pointers on the way.
func FieldByIndex(x *Node, path ...int) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	}
	for _, i := range path {
		if x = indirect(x); x.op == opInvalid {
			return x
		} else if x.form.class != aggregate || x.typ.Kind() != reflect.Struct || i < 0 || i >= x.typ.NumField() {
			return invalid("%v has no field %d", x.typ, i)
		}
		f := x.typ.Field(i)
		x = load(node(opOffset, addressType, x).with(uint64(f.Offset), 0), f.Type)
	}
	return x
}

func (n *Node) indexable() bool { return n.form.sequence() || n.typ.Kind() == reflect.Array }

// Len returns the length, as an int, of an array, a slice or a string, or of one that x points to. That of a string is in bytes.
func Len(x *Node) *Node {
	if x = indirect(x); x.op != opInvalid && !x.indexable() {
		return invalid("%v has no length", x.typ)
	}
	return node(opLen, intType, x)
}

// RuneCount returns the number of runes in a string, as an int. Each byte that is not part of valid UTF-8 counts as one.
func RuneCount(s *Node) *Node {
	if firstInvalid(s) == nil && s.form.class != text {
		return invalid("cannot count the runes of %v", s.typ)
	} else if s != nil && s.op == opConst {
		return Const(utf8.RuneCountInString(s.text))
	}
	return node(opRuneCount, intType, s)
}

// Index returns x[i][j]…, where each step is into an array, a slice or a string, or one that a pointer points to. An index is
// an integer of any type, and one that is negative or too large is a fault.
func Index(x *Node, indices ...*Node) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	}
	for _, i := range indices {
		x = indirect(x)
		if bad := firstInvalid(x, i); bad != nil {
			return bad
		} else if !x.indexable() || !i.form.integer() {
			return invalid("cannot index %v with %v", x.typ, i.typ)
		}
		element := byteType
		if x.form.class != text {
			element = x.typ.Elem()
		}
		x = load(node(opElement, addressType, x, i).with(uint64(element.Size()), 0), element)
	}
	return x
}

// IndexFlat returns an element of an array or a slice that holds several dimensions in row-major order. Each index is
// tested against its size, from the first on, and then the place that they give against the length of x. If an int cannot
// hold that place, the fault has the greatest int for it.
func IndexFlat(x *Node, sizes, indices []*Node) *Node {
	if len(sizes) != len(indices) || len(sizes) == 0 {
		return invalid("an access needs one index for each of one or more sizes, and has %d for %d", len(indices), len(sizes))
	}
	place := Const(0)
	for k, size := range sizes {
		i := indices[k]
		if firstInvalid(size, i) == nil && (!size.form.integer() || !i.form.integer()) {
			return invalid("a size and an index must be integers, not %v and %v", size.typ, i.typ)
		}
		place = node(opStride, intType, place, size, i)
	}
	return Index(x, place)
}
