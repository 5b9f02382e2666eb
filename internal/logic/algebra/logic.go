package algebra

import (
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// columns are those of a truth table of six inputs.
var columns = [...]uint64{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000}

// sameLogic reports whether two terms are one bitwise function of a few others. A solver would ask that again of every bit.
func sameLogic(x, y *term.Term) bool {
	tables, inputs := map[*term.Term]uint64{}, 0
	var table func(*term.Term) uint64
	table = func(t *term.Term) uint64 {
		v, known := tables[t]
		switch {
		case known || inputs > len(columns) || t.Is(0):
		case t.Is(-1):
			v = ^v
		case t.Op == bv.Not:
			v = ^table(t.Args[0])
		case t.Op == bv.And:
			v = table(t.Args[0]) & table(t.Args[1])
		case t.Op == bv.Or:
			v = table(t.Args[0]) | table(t.Args[1])
		case t.Op == bv.Xor:
			v = table(t.Args[0]) ^ table(t.Args[1])
		default:
			v = columns[inputs%len(columns)]
			inputs++
		}
		tables[t] = v
		return v
	}
	same := table(x) == table(y)
	return same && inputs <= len(columns)
}
