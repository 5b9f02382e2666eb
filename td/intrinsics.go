package td

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

var intrinsicForm = recordForm("an intrinsic",
	key{"match", needed(aString), "A call with all its types, such as (intrinsic:s32 llvm.name, s32:$a, imm:$n)."},
	key{"lane", aString, "A name for the number of a lane. With it, does gives that lane of the result."},
	key{"let", namesOf(aSpelling), "Numbers computed from the number of the lane, for use in does."},
	key{"does", spellings, "Its meaning: one pattern, or several in order, of which the last gives the result. Without it, it is a function known only by its name."},
	key{"ordering", aString, `The ordering of its atomic update, such as "acquire", or the operand that holds its number, such as "$o".`},
	docKey,
)

func (l *loader) readIntrinsic(record record) *model.Intrinsic {
	in := new(model.Intrinsic)
	r := l.reader(intrinsicForm, record, &in.Record)
	in.Match = model.MustParsePattern(r.Need(intrinsicForm.what, "match").AsText())
	if p := in.Match; p.Word != "intrinsic" && p.Word != "intrinsic_w_side_effects" || len(p.Args) == 0 || p.Args[0].Kind != model.Word || p.Repeat {
		diag.Fail(p.Pos, "this must be a call of one intrinsic, as in (intrinsic:s32 llvm.name, s32:$a)")
	}
	in.Name, in.Pos, in.Lets = in.Match.Args[0].Word, in.Match.Args[0].Pos, r.lets()
	r.try(func() { in.Ordering = r.ordering() }, func() {
		if lane := r.Get("lane"); lane != nil {
			in.Lane = lane.AsText()
			tomlin.Identifier(in.Lane, "")
		}
	})
	r.each("does", func(item *value) { in.Does = append(in.Does, model.MustParsePattern(item.Spelling())) })
	return in
}
