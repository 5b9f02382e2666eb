package td

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

//go:embed lowerings/*.toml
var lowerings embed.FS

var (
	typeOfOpcode = shape{kind: tomlin.String, choices: []string{"x", "y", "z"}}

	lanewiseKey = key{"lanewise", aBoolean, "true makes match and emit hold for each lane of a vector too."}

	// remedyKeys are in the order of table.RemedyKind.
	remedyKeys = []key{
		{"widen", typeOfOpcode, "Does it with this type of the opcode's signature made wider."},
		{"narrow", typeOfOpcode, "Does it on pieces of this type of the opcode's signature."},
		{"resize", typeOfOpcode, "Widens this type if the rules select a wider one, and otherwise narrows it."},
		{"call", aString, "The library function that does it."},
		{"emit", spellings, "The generic instructions that take the place of match."},
		{"expand", aBoolean, "true tries the built-in expansion of the opcode."},
	}
	legalizeForm = recordForm("a legalize record", slices.Concat([]key{
		{"match", needed(someNames), `Opcodes, such as "add", or patterns. For an opcode, x, y and z in where stand for its types.`},
		whereKey, requiresKey,
		{"always", aBoolean, "true makes it apply even to what the rules select."},
	}, remedyKeys, []key{
		{"to", anInteger, "The width to widen or narrow to; by default the nearest that the rules select."},
		{"let", namesOf(aSpelling), "Numbers, lists and masks computed from what is matched, for use in emit and where."},
		lanewiseKey, unprovedKey,
		docKey,
	})...)
)

// readLegalizations reads the target's records, then those that it inherits, and then the library's. A target that
// has neither a back end nor a record of its own is never legalized, and is spared the library.
func (l *loader) readLegalizations() {
	if len(l.records["legalize"]) == 0 && l.tables[""].Get("backend") == nil {
		return
	}
	names, _ := fs.Glob(lowerings, "lowerings/*.toml") // it fails only on a bad pattern
	for _, name := range names {
		text, _ := lowerings.ReadFile(name) // it has just been listed
		file := &diag.File{Name: name, Base: name, Text: string(text)}
		l.target.Files = append(l.target.Files, model.File{File: file, Builtin: true})
		l.expandRecords(tomlin.Parse(file), scope{level: preludeLevel})
	}
	slices.SortStableFunc(l.records["legalize"], func(a, b record) int { return cmp.Compare(a.level, b.level) })
	for _, r := range l.records["legalize"] {
		l.try(r.instance, func() { l.readLegalization(r) })
	}
}

func (l *loader) readLegalization(record record) {
	z := model.Legalization{Rule: model.Rule{Cost: -1}, Library: record.level == preludeLevel}
	r := l.reader(legalizeForm, record, &z.Record)
	z.Where, z.Lets = r.where(), r.lets()
	r.try(
		func() { z.Requires = l.requirement(r.Get("requires")) },
		func() { z.Always = r.Get("always").Boolean(false) },
		func() { z.Lanewise = r.Get("lanewise").Boolean(false) },
		func() { z.Bits = r.Get("to").Int(1, mir.MaxBits, 0) },
		func() { z.Unproved = r.Get("unproved").Reason() },
		func() { r.remedy(&z) },
	)
	if match := r.Need(legalizeForm.what, "match"); len(match.List()) == 0 {
		diag.Fail(match.Pos, "name at least one opcode or pattern")
	}
	r.each("match", func(item *value) {
		one := z
		one.Match, one.Pos = model.MustParsePattern(item.AsText()), item.Pos
		one.Name = (&form{keys: remedyKeys}).names()[z.Remedy] + "-" + one.Match.Word
		l.target.Legalizations = append(l.target.Legalizations, &one)
	})
}

func (r reader) remedy(z *model.Legalization) {
	var given *value
	names := (&form{keys: remedyKeys}).names()
	for i, name := range names {
		if v := r.Get(name); v != nil && given != nil {
			diag.Fail(v.Pos, "a legalize record does one thing, and this has both %s and %s; write two, which are tried in order", names[z.Remedy], name)
		} else if v != nil {
			given, z.Remedy = v, table.RemedyKind(i)
		}
	}
	switch {
	case given == nil && z.Faulty:
		diag.Throw(diag.Reported) // as a misspelt key
	case given == nil:
		diag.Fail(r.Pos, "a legalize record needs one of the keys %s", diag.And(names, "or"))
	case z.Remedy > table.Narrow && z.Bits != 0:
		diag.Fail(r.Get("to").Pos, `"to" goes only with widen or narrow`)
	case z.Lanewise && z.Remedy != table.Lower:
		diag.Fail(r.Get("lanewise").Pos, `"lanewise" goes only with emit`)
	case z.Remedy == table.Library:
		z.Function = tomlin.Identifier(given.AsText(), "")
	case z.Remedy == table.Lower:
		z.Emit = []*model.Pattern{}
		r.each("emit", func(item *value) { z.Emit = append(z.Emit, model.MustParsePattern(item.Spelling())) })
	case z.Remedy == table.Expansion:
		if !given.Boolean(true) {
			diag.Fail(given.Pos, "expand can only be true; to do something else, write that in its place")
		}
	default:
		z.Var = given.AsText()
		tomlin.Choose(z.Var, "type", typeOfOpcode.choices)
	}
}
