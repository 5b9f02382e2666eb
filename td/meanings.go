package td

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// This file reads what only proofs need to know.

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
	l.target.Yields[name.Value] = &model.Yield{
		Record:   l.entryRecord(name, v),
		Operands: model.ParseOperandList(v.Need(yieldForm.what, "operands").AsText()),
		Does:     model.MustParsePattern(v.Need(yieldForm.what, "does").AsText()),
	}
}

func (l *loader) readContent(id mir.PhysReg, r record) {
	c := model.Content{
		AddressSpace:   r.Get("address_space").Int(1, 1<<23, 0),
		PointsToItself: r.Get("points_to_itself").Boolean(false),
		ProgramCounter: r.Get("program_counter").Boolean(false),
	}
	if holds := r.Get("holds"); holds != nil {
		c.Holds = new(holds.Integer(math.MinInt64, math.MaxInt64, 0))
	}
	if c == (model.Content{}) {
		return
	} else if !r.Get("reserved").Boolean(false) {
		diag.Fail(r.Pos, "nothing is known of what is in a register that can be allocated; say reserved = true")
	}
	l.target.Contents[id] = c
}

func (r reader) ordering() model.Ordering {
	v := r.Get("ordering")
	if v == nil {
		return model.Ordering{}
	} else if name, ok := strings.CutPrefix(v.AsText().Value, "$"); ok && name != "" {
		return model.Ordering{Pos: v.Pos, Operand: name}
	}
	word := atomicOrderings[tomlin.Choose(v.AsText(), "ordering", atomicOrderings)]
	return model.Ordering{Pos: v.Pos, Is: mir.Ordering(slices.Index(spelling.Orderings, word))}
}

func optionalPattern(v *value) *model.Pattern {
	if v == nil {
		return nil
	}
	return model.MustParsePattern(v.Spelling())
}

func meanings(v *value) []model.Meaning {
	var list []model.Meaning
	for _, e := range v.Sorted() {
		list = append(list, model.Meaning{Name: e.Key, Is: model.MustParsePattern(e.Value.Spelling())})
	}
	return list
}

// does reads one pattern, or a table with one for each result.
func does(v *value) []model.Meaning {
	if v == nil || v.Kind == tomlin.Table {
		return meanings(v)
	}
	return []model.Meaning{{Is: model.MustParsePattern(v.Spelling())}}
}
