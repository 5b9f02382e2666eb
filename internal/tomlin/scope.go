package tomlin

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Scope holds the variables that placeholders can name. It never changes, and shares them with the scope that it came from.
type Scope struct {
	last *variable
	call *call
	size int
}

// maxVariables bounds the search for one.
const maxVariables = 256

type variable struct {
	name     string
	value    *Value
	fixed    bool // it is from "with", and so does not tell expansions apart
	previous *variable
}

// call is the use of a template. Only values can name the variables around it.
type call struct {
	template string
	from     Scope
}

// With returns the scope with one more variable, which hides any of that name.
func (s Scope) With(name string, v *Value) Scope {
	if s.size++; s.size > maxVariables {
		diag.Fail(v.Pos, "a record can have at most %d variables", maxVariables)
	}
	s.last = &variable{name: name, value: v, previous: s.last}
	return s
}

// Fix returns the scope with the variables of a "with".
func (s Scope) Fix(with *Value) Scope {
	for _, e := range with.Sorted() {
		if s.Get(e.Key.Value) != nil {
			diag.Fail(e.Key.Pos, "%q is already a variable here", e.Key.Value)
		}
		s = s.With(Identifier(e.Key, ""), e.Value)
		s.last.fixed = true
	}
	return s
}

// Enter returns the scope of a template that is used in s. It has no variables yet.
func (s Scope) Enter(template diag.Text) Scope {
	depth := 1
	for c := s.call; c != nil; c = c.from.call {
		if depth++; c.template == template.Value || depth > MaxDepth {
			diag.Fail(template.Pos, "template %q uses itself, or templates are over %d deep", template.Value, MaxDepth)
		}
	}
	return Scope{call: &call{template.Value, s}}
}

// Get returns the value of a variable, or nil.
func (s Scope) Get(name string) *Value {
	for v := s.last; v != nil; v = v.previous {
		if v.name == name {
			return v.value
		}
	}
	return nil
}

// around is Get for the variables of the uses around the scope, the nearest first.
func (s Scope) around(name string) *Value {
	for c := s.call; c != nil; c = c.from.call {
		if v := c.from.Get(name); v != nil {
			return v
		}
	}
	return nil
}

// Names yields the name of each variable.
func (s Scope) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for v := s.last; v != nil && yield(v.name); {
			v = v.previous
		}
	}
}

// Describe says which expansion a scope stands for.
func (s Scope) Describe() string {
	telling := make([]*variable, 0, 16)
	for v := s.last; v != nil; v = v.previous {
		if !v.fixed {
			telling = append(telling, v)
		}
	}
	slices.SortStableFunc(telling, func(a, b *variable) int { return strings.Compare(a.name, b.name) })
	telling = slices.CompactFunc(telling, func(a, b *variable) bool { return a.name == b.name })
	text := make([]byte, 0, 256)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(text, part...)
		}
	}
	before := "in template "
	for c := s.call; c != nil; c = c.from.call {
		add(before, c.template)
		before = ", in "
	}
	before = " with "
	for _, v := range telling {
		add(before, v.name)
		before = ", "
		switch scalar, ok := v.value.Scalar(); {
		case ok && !strings.Contains(scalar, "{"):
			add(" = ", cmp.Or(scalar, `""`))
		case v.value.Kind == Table:
			add(" from line ", strconv.Itoa(v.value.Pos.Line()))
		default:
			add(" = ", cmp.Or(scalar, "a list"))
		}
	}
	return string(bytes.TrimSpace(text))
}
