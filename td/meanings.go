package td

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// This file reads what only proofs need to know.

// Yield says what the operands that a fragment yields stand for together.
type Yield struct {
	Record
	Operands []*Pattern // each a type and a name
	Does     *Pattern
}

// Content is what is known of the value in a register.
type Content struct {
	Holds          *int64 // what it always reads as, or nil
	AddressSpace   int    // the address space that starts where it points, or 0
	PointsToItself bool
	ProgramCounter bool // a symbol beside it is made relative to it
}

// Ordering is the ordering that an instruction gives its access.
type Ordering struct {
	Pos     diag.Pos
	Is      mir.Ordering
	Operand string // in the place of Is, the operand that holds its number
}

var (
	atomicOrderings = []string{"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

	unprovedKey = key{"unproved", aString, "Why verify cannot prove it. It then counts as not checked."}
	yieldForm   = &form{"an entry of [yields]", []key{
		{"operands", needed(aString), `A type and a name for each operand that it yields, such as "gpr:$base, simm12:$offset".`},
		{"does", needed(aString), "The value that they stand for, as a pattern over their names."},
		docKey,
	}}
)

func (l *loader) readYield(name diag.Text, v *value) {
	l.only("", v, yieldForm)
	if l.target.Fragments[name.Value] == nil {
		if l.faults.Lost(name.Value) {
			diag.Throw(diag.Reported)
		}
		// This entry's own name is about to be lost, which would silence a diag.Unknown.
		diag.Fail(name.Pos, "unknown fragment %q%s", name.Value, diag.Suggest(name.Value, maps.Keys(l.target.Fragments)))
	}
	l.target.Yields[name.Value] = &Yield{
		Record:   l.entryRecord(name, v),
		Operands: parseOperandList(v.Need(yieldForm.what, "operands").AsText()),
		Does:     parsePattern(v.Need(yieldForm.what, "does").AsText()),
	}
}

func (l *loader) readContent(id mir.PhysReg, r record) {
	c := Content{
		AddressSpace:   r.Get("address_space").Int(1, 1<<23, 0),
		PointsToItself: r.Get("points_to_itself").Boolean(false),
		ProgramCounter: r.Get("program_counter").Boolean(false),
	}
	if holds := r.Get("holds"); holds != nil {
		c.Holds = new(holds.Integer(math.MinInt64, math.MaxInt64, 0))
	}
	if c == (Content{}) {
		return
	} else if !r.Get("reserved").Boolean(false) {
		diag.Fail(r.Pos, "nothing is known of what is in a register that can be allocated; say reserved = true")
	}
	l.target.Contents[id] = c
}

func (r reader) ordering() Ordering {
	v := r.Get("ordering")
	if v == nil {
		return Ordering{}
	} else if name, ok := strings.CutPrefix(v.AsText().Value, "$"); ok && name != "" {
		return Ordering{Pos: v.Pos, Operand: name}
	}
	word := atomicOrderings[tomlin.Choose(v.AsText(), "ordering", atomicOrderings)]
	return Ordering{Pos: v.Pos, Is: mir.Ordering(slices.Index(mir.OrderingNames, word))}
}

func optionalPattern(v *value) *Pattern {
	if v == nil {
		return nil
	}
	return parsePattern(v.Spelling())
}
