package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
)

// width is a class of values whose widths are known to be equal. In match, only signatures and names
// join classes; so two matched classes that stay apart can differ when the rule runs.
type width struct {
	parent  *width
	bits    int      // 0 while unknown
	typ     mir.Type // if a pattern names one
	matched bool     // it holds a value of match
	scalar  bool     // something that touches it would go wrong on a vector
	vector  bool     // it can only be a vector, whose lanes the rest of the pattern settles or leaves free
	name    string   // of a value in it, for messages
}

func (w *width) root() *width {
	for w.parent != nil {
		w = w.parent
	}
	return w
}

func (w *width) known() int { return w.root().bits }

// pin sets a width, or fails if it is already another.
func (w *width) pin(bits int, at diag.Pos, name, why string) {
	r := w.root()
	if r.bits != 0 && r.bits != bits {
		diag.Fail(at, "width mismatch: %s has %d bits, but %s %d", name, r.bits, why, bits)
	}
	r.bits = bits
}

// join makes two widths equal.
func join(a, b *width, at diag.Pos, aName, bName string) {
	a, b = a.root(), b.root()
	if a == b {
		return
	}
	if b.bits != 0 {
		a.pin(b.bits, at, aName, bName+" has")
	}
	if a.typ != 0 && b.typ != 0 && a.typ != b.typ && a.matched == b.matched {
		diag.Fail(at, "type mismatch: %s is %s, but %s is %s", aName, a.typ, bName, b.typ)
	}
	if b.matched && !a.matched {
		a.name = b.name
	}
	b.parent, a.typ, a.matched, a.scalar = a, max(a.typ, b.typ), a.matched || b.matched, a.scalar || b.scalar
	a.vector = a.vector || b.vector
}

// equate makes two widths equal because emit needs them to be, without assuming anything that the
// rule does not check.
func (e *elaborator) equate(a, b *width, at diag.Pos, aName, bName string) {
	a, b = a.root(), b.root()
	switch {
	case a == b:
	case a.matched && b.matched && a.bits == 0 && b.bits == 0:
		diag.Fail(at, "emit assumes that %s and %s have the same width, but match lets them differ; give both a type", a.name, b.name)
	case a.matched && b.bits != 0:
		e.require(a, b.bits, at, aName, bName+" has")
	case b.matched && a.bits != 0:
		e.require(b, a.bits, at, bName, aName+" has")
	default:
		join(a, b, at, aName, bName)
	}
}

// require gives a width the bits that emit needs. A selection rule then checks for them; a combine, which
// must hold at every width that its match accepts, may not.
func (e *elaborator) require(w *width, bits int, at diag.Pos, name, why string) {
	if r := w.root(); e.mode.rewrites() && r.matched && r.bits == 0 {
		diag.Fail(at, "match takes %s at any width, but %s %d bits; give it that type in match", r.name, why, bits)
	}
	w.pin(bits, at, name, why)
}

// bitRange returns the least and the greatest width that a matched value can have, by its type or by
// conditions such as "bits(x) in 9..16".
func (e *elaborator) bitRange(v *value) (low, high int) {
	if bits := v.width.known(); bits != 0 {
		return bits, bits
	}
	low, high = 1, mir.MaxBits
	for _, cond := range e.conds {
		checks, _ := cond.Checks()
		for _, c := range checks {
			if c.Free == nil && c.Fact == table.FactBits && e.hasWidth(c.Ref, v.width) {
				low, high = int(max(int64(low), c.Low)), int(min(int64(high), c.High))
			}
		}
	}
	return low, high
}

// hasWidth reports whether the register at ref is known to have a width.
func (e *elaborator) hasWidth(ref table.Ref, w *width) bool {
	return slices.ContainsFunc(e.values, func(v *value) bool { return v.reg == ref && v.width != nil && v.width.root() == w.root() })
}

// widest returns the greatest width that a matched value can have, or 0 if there is no bound.
func (e *elaborator) widest(v *value) int {
	_, high := e.bitRange(v)
	return high % mir.MaxBits
}

// relation is what an opcode says of two widths that are not equal.
type relation struct {
	at           diag.Pos
	op           string
	props        mir.Props
	result, from *width
	pieces       int // how many of the smaller make the larger, or 0 if that is open
	unmerge      bool
}

// solve infers what follows from the relations, and fails if one cannot hold.
func (e *elaborator) solve() {
	for range len(e.relations) {
		for _, r := range e.relations {
			whole, piece, n := r.result, r.from, r.pieces
			if r.unmerge {
				whole, piece = piece, whole
			}
			if r.props&mir.SameSize != 0 {
				n = 1
			}
			switch x, y := r.result.known(), r.from.known(); {
			case n > 0 && piece.known() != 0:
				whole.pin(piece.known()*n, r.at, "the whole of "+r.op, "its pieces have")
			case n > 0 && whole.known()%n == 0 && whole.known() != 0:
				piece.root().bits = whole.known() / n
			case r.props&mir.Widens != 0 && (r.result.root() == r.from.root() || x != 0 && x <= y):
				diag.Fail(r.at, "width mismatch: %s must widen, but here its result is no wider than its operand", r.op)
			case r.props&mir.Narrows != 0 && (r.result.root() == r.from.root() || y != 0 && x >= y):
				diag.Fail(r.at, "width mismatch: %s must narrow, but here its result is no narrower than its operand", r.op)
			}
		}
	}
}

// cutNumber cuts a letter and up to so many digits from the start of a word, if they are there. Only an address space can be 0.
func cutNumber(word string, letter byte, digits int) (n int, rest string) {
	if len(word) < 2 || word[0] != letter || word[1] == '0' && letter != 'p' {
		return 0, word
	}
	end := 1
	for ; end < len(word) && end <= digits && word[end] >= '0' && word[end] <= '9'; end++ {
		n = 10*n + int(word[end]-'0')
	}
	if end == 1 {
		return 0, word
	}
	return n, word[end:]
}

// parseType returns the type that a word such as s32, p0 or v4s32 names, or 0.
func (c *compiler) parseType(word string) mir.Type {
	var t mir.Type
	lanes, word := cutNumber(word, 'v', 4)
	if bits, rest := cutNumber(word, 's', 4); rest == "" && word != "" {
		t = mir.Scalar(bits)
	} else if space, rest := cutNumber(word, 'p', 7); rest == "" && word != "" {
		t = mir.Pointer(space, c.m.PointerBits)
	} else {
		return 0
	}
	if lanes*t.Bits() > mir.MaxBits {
		return 0
	} else if lanes > 0 {
		return mir.Vector(lanes, t)
	}
	return t
}

// ignoresLanes reports whether an opcode does the same to a vector as to a scalar of its width.
func ignoresLanes(op mir.Opcode, s *mir.Signature, p mir.Param) bool {
	switch op {
	case mir.GLoad, mir.GStore, mir.GSelect, mir.GMaskedLoad, mir.GMaskedStore:
		return p.Var == 0
	case mir.GImplicitDef, mir.GAnd, mir.GOr, mir.GXor, mir.GExtract, mir.GInsert:
		return true
	}
	return s.Props&(mir.Transparent|mir.Pieces|mir.SameSize) != 0
}
