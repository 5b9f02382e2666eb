package td

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tomlin"
)

const (
	maxCost       = 1 << 20
	maxPrecedence = 1_000_000_000
)

// reader reads the keys of one record. A key that is at fault makes the record faulty, and the others are
// still read.
type reader struct {
	record
	l    *loader
	into *model.Record
}

func (l *loader) reader(f *form, r record, into *model.Record) reader {
	*into = model.Record{Pos: r.Pos, Instance: r.instance, Inherited: r.level > 0}
	into.Faulty = !l.only(r.instance, r.value, f)
	rd := reader{r, l, into}
	rd.try(func() { into.Doc = r.Get("doc").AsText().Value }, func() { into.Unused = r.Get("unused").Reason() })
	if f != holeForm && f != legalizeForm && f != intrinsicForm {
		name := r.Need(f.what, "name")
		into.Name, into.Pos = name.AsText().Value, name.Pos
	}
	return rd
}

func (r reader) try(work ...func()) { r.into.Faulty = !r.l.try(r.instance, work...) || r.into.Faulty }

// each reads the items of a list.
func (r reader) each(key string, read func(item *value)) {
	items := r.Get(key).List()
	if len(items) > maxItems {
		r.try(func() { failTooMany(key, items[maxItems]) })
		return
	}
	for _, item := range items {
		r.try(func() { read(item) })
	}
}

func failTooMany(key string, at *value) {
	diag.Fail(at.Pos, "%s can have at most %d items", key, maxItems)
}

func (r reader) where() (list []*predicates.Source) {
	r.each("where", func(item *value) { list = append(list, r.l.parseSource(item.Spelling())) })
	return list
}

func (r reader) lets() (lets map[string]*predicates.Source) {
	r.try(func() {
		for _, e := range r.Get("let").Sorted() {
			if lets == nil {
				lets = map[string]*predicates.Source{}
			} else if len(lets) == maxItems {
				failTooMany("let", e.Value)
			}
			r.try(func() { lets[tomlin.Identifier(e.Key, "")] = r.l.parseSource(e.Value.Spelling()) })
		}
	})
	return lets
}

func (r reader) beats() (list []diag.Text) {
	r.each("beats", func(item *value) { list = append(list, item.AsText()) })
	return list
}

func (r reader) precedence() (p model.Precedence) {
	r.try(
		func() { p.AddedComplexity = r.Get("added_complexity").Int(-maxPrecedence, maxPrecedence, 0) },
		func() { p.Rank = r.Get("rank").Int(-maxPrecedence, maxPrecedence, 0) },
	)
	return p
}

func (r reader) frame() mir.FrameFlags {
	return mir.FrameFlags(r.Get("frame").Bits("frame flag", spelling.FrameFlags))
}

var fastMathFlags = []string{"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}

func (l *loader) readRule(f *form, record record) *model.Rule {
	rule := &model.Rule{Cost: -1, Prelude: record.level == preludeLevel}
	r := l.reader(f, record, &rule.Record)
	if f == fragmentForm {
		tomlin.Identifier(r.Get("name").Text, "")
	} else if rule.Name == "" || !strconv.CanBackquote(strings.ReplaceAll(rule.Name, "`", "")) {
		diag.Fail(rule.Pos, "the name of %s must be one line of text", f.what)
	}
	rule.Where, rule.Beats, rule.Precedence = r.where(), r.beats(), r.precedence()
	r.try(
		func() { rule.Requires = l.requirement(r.Get("requires")) },
		func() { rule.Cost = r.Get("cost").Int(0, maxCost, -1) },
		func() { rule.Frame = r.frame() },
		func() { rule.Unproved = r.Get("unproved").Reason() },
		func() { rule.Lanewise = r.Get("lanewise").Boolean(false) },
		func() {
			for _, item := range r.Get("inexact").List() {
				rule.Inexact |= mir.FlagNamed(fastMathFlags[tomlin.Choose(item.AsText(), "flag", fastMathFlags)])
			}
		},
		func() {
			if f != fragmentForm || r.Get("emit") == nil || r.Get("match") != nil {
				rule.Match = model.MustParsePattern(r.Need(f.what, "match").AsText())
			}
		},
		func() {
			if f != fragmentForm || r.Get("emit") != nil {
				rule.Emit = make([]*model.Pattern, 0, len(r.Need(f.what, "emit").List()))
			}
		},
		func() { rule.Lets = r.lets() },
	)
	r.each("emit", func(item *value) { rule.Emit = append(rule.Emit, model.MustParsePattern(item.Spelling())) })
	return rule
}

// readHole makes a rule without an emit for each pattern of a hole.
func (l *loader) readHole(record record) {
	var hole model.Rule
	r := l.reader(holeForm, record, &hole.Record)
	hole.Name, hole.Where = "this hole", r.where()
	r.try(func() { hole.Doc = r.Need(holeForm.what, "reason").Reason() }, func() { hole.Requires = l.requirement(r.Get("requires")) })
	if len(r.Get("match").List()) == 0 {
		if r.Get("requires") == nil && !hole.Faulty || r.Get("where") != nil {
			diag.Fail(r.Pos, `a hole needs a "match", unless all that it has is "requires" and "reason"`)
		}
		l.target.Holes = append(l.target.Holes, &hole)
	}
	r.each("match", func(item *value) {
		one := hole
		one.Match, one.Pos = model.MustParsePattern(item.AsText()), item.Pos
		l.target.Holes = append(l.target.Holes, &one)
	})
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

func (l *loader) readInstr(record record) *model.Instr {
	in := new(model.Instr)
	r := l.reader(instrForm, record, &in.Record)
	if tomlin.Identifier(r.Get("name").Text, ""); strings.HasPrefix(in.Name, "G_") || l.target.Machine.Opcode(in.Name) != 0 || slices.Contains(spelling.Flags, in.Name) {
		diag.Fail(in.Pos, "an instruction's name cannot start with G_, be built in, or be a flag of MIR")
	}
	in.Where, in.Lets, in.Beats, in.Precedence = r.where(), r.lets(), r.beats(), r.precedence()
	r.try(
		func() { in.Outs = model.ParseOperandList(r.Get("outs").AsText()) },
		func() { in.Ins = model.ParseOperandList(r.Get("ins").AsText()) },
		func() { in.Defs = l.registerList(r.Get("defs")) },
		func() { in.Uses = l.registerList(r.Get("uses")) },
		func() { in.Does = does(r.Get("does")) },
		func() { in.Sets = meanings(r.Get("sets")) },
		func() { in.Defaults = meanings(r.Get("defaults")) },
		func() { in.Selects = r.Get("selects").Boolean(true) },
		func() { in.Requires = l.requirement(r.Get("requires")) },
		func() { in.Cost = r.Get("cost").Int(0, maxCost, 1) },
		func() { in.Flags = mir.Flags(r.Get("flags").Bits("flag", spelling.Flags)) },
		func() { in.Frame = r.frame() },
		func() { in.Asm = r.Get("asm").AsText() },
		func() { in.Encoding = r.Get("encoding").AsText() },
		func() { in.Expansion = r.expansion() },
		func() { in.Ordering = r.ordering() },
		func() { in.Otherwise = optionalPattern(r.Get("otherwise")) },
		func() {
			if clears := r.Get("clears"); clears != nil {
				in.Clears = new(clears.Boolean(false))
			}
		},
		func() {
			if in.Align = r.Get("align").Int(1, model.MaxBits, 1); in.Align&(in.Align-1) != 0 {
				diag.Fail(r.Get("align").Pos, "an alignment must be a power of two")
			}
		},
		func() {
			if mask := r.Get("preserves"); mask != nil {
				in.Preserves = tomlin.Identifier(mask.AsText(), "")
			}
		},
		func() {
			for _, e := range r.Get("tied").Sorted() {
				in.Tied = append(in.Tied, model.Tie{Out: e.Key, In: e.Value.AsText()})
			}
		},
	)
	in.Opaque = r.Get("properties") != nil
	r.each("properties", func(item *value) {
		in.Props |= []mir.Props{mir.MayLoad, mir.MayStore, mir.HasEffects, mir.Terminator, mir.WritesEarly, mir.Returns | mir.Terminator}[tomlin.Choose(item.AsText(), "property", instrProperties)]
	})
	return in
}
