package td

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/predicates"
)

const maxCost = 1 << 20

// reader reads the keys of one record. A key that is at fault makes the record faulty, and the others are
// still read.
type reader struct {
	record
	l    *loader
	into *Record
}

func (l *loader) reader(f *form, r record, into *Record) reader {
	*into = Record{Pos: r.pos, Instance: r.instance, Inherited: r.level > 0}
	into.Faulty = !l.only(r.instance, r.value, f)
	rd := reader{r, l, into}
	rd.try(func() { into.Doc = r.get("doc").string().Value }, func() { into.Unused = r.get("unused").reason() })
	if f != holeForm && f != legalizeForm && f != intrinsicForm {
		name := r.need(f.what, "name")
		into.Name, into.Pos = name.string().Value, name.pos
	}
	return rd
}

func (r reader) try(work ...func()) { r.into.Faulty = !r.l.try(r.instance, work...) || r.into.Faulty }

// each reads the items of a list.
func (r reader) each(key string, read func(item *value)) {
	for _, item := range r.get(key).list() {
		r.try(func() { read(item) })
	}
}

func (r reader) where() (list []*predicates.Source) {
	r.each("where", func(item *value) { list = append(list, parseSource(item.spelling())) })
	return list
}

func (r reader) lets() (lets map[string]*predicates.Source) {
	r.try(func() {
		for _, e := range r.get("let").sorted() {
			if lets == nil {
				lets = map[string]*predicates.Source{}
			}
			r.try(func() { lets[identifier(e.key, "")] = parseSource(e.value.spelling()) })
		}
	})
	return lets
}

func (r reader) beats() (list []diag.Text) {
	r.each("beats", func(item *value) { list = append(list, item.string()) })
	return list
}

func (r reader) frame() mir.FrameFlags {
	return mir.FrameFlags(r.get("frame").bits("frame flag", mir.FrameFlagNames))
}

var fastMathFlags = []string{"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}

func (l *loader) readRule(f *form, record record) *Rule {
	rule := &Rule{Cost: -1, Prelude: record.level == preludeLevel}
	r := l.reader(f, record, &rule.Record)
	if f == fragmentForm {
		identifier(r.get("name").text, "")
	} else if rule.Name == "" || !strconv.CanBackquote(strings.ReplaceAll(rule.Name, "`", "")) {
		diag.Fail(rule.Pos, "the name of %s must be one line of text", f.what)
	}
	rule.Where, rule.Beats = r.where(), r.beats()
	r.try(
		func() { rule.Requires = l.requirement(r.get("requires")) },
		func() { rule.Cost = r.get("cost").int(0, maxCost, -1) },
		func() { rule.Frame = r.frame() },
		func() { rule.Unproved = r.get("unproved").reason() },
		func() { rule.Lanewise = r.get("lanewise").boolean(false) },
		func() {
			for _, item := range r.get("inexact").list() {
				rule.Inexact |= mir.FlagNamed(fastMathFlags[choose(item.string(), "flag", fastMathFlags)])
			}
		},
		func() {
			if f != fragmentForm || r.get("emit") == nil || r.get("match") != nil {
				rule.Match = parsePattern(r.need(f.what, "match").string())
			}
		},
		func() {
			if f != fragmentForm || r.get("emit") != nil {
				rule.Emit = make([]*Pattern, 0, len(r.need(f.what, "emit").list()))
			}
		},
		func() { rule.Lets = r.lets() },
	)
	r.each("emit", func(item *value) { rule.Emit = append(rule.Emit, parsePattern(item.spelling())) })
	return rule
}

// readHole makes a rule without an emit for each pattern of a hole.
func (l *loader) readHole(record record) {
	var hole Rule
	r := l.reader(holeForm, record, &hole.Record)
	hole.Name, hole.Where = "this hole", r.where()
	r.try(func() { hole.Doc = r.need(holeForm.what, "reason").reason() }, func() { hole.Requires = l.requirement(r.get("requires")) })
	if len(r.get("match").list()) == 0 {
		if r.get("requires") == nil && !hole.Faulty || r.get("where") != nil {
			diag.Fail(r.pos, `a hole needs a "match", unless all that it has is "requires" and "reason"`)
		}
		l.target.Holes = append(l.target.Holes, &hole)
	}
	r.each("match", func(item *value) {
		one := hole
		one.Match, one.Pos = parsePattern(item.string()), item.pos
		l.target.Holes = append(l.target.Holes, &one)
	})
}

func meanings(v *value) []Meaning {
	var list []Meaning
	for _, e := range v.sorted() {
		list = append(list, Meaning{e.key, parsePattern(e.value.spelling())})
	}
	return list
}

// does reads one pattern, or a table with one for each result.
func does(v *value) []Meaning {
	if v == nil || v.kind == kindTable {
		return meanings(v)
	}
	return []Meaning{{Is: parsePattern(v.spelling())}}
}

func (l *loader) readInstr(record record) *Instr {
	in := new(Instr)
	r := l.reader(instrForm, record, &in.Record)
	if identifier(r.get("name").text, ""); strings.HasPrefix(in.Name, "G_") || l.target.Machine.Opcode(in.Name) != 0 || in.Name == strings.ToLower(in.Name) {
		diag.Fail(in.Pos, "an instruction's name needs a capital letter, and cannot start with G_ or be built in")
	}
	in.Where, in.Lets, in.Beats = r.where(), r.lets(), r.beats()
	r.try(
		func() { in.Outs = parseOperandList(r.get("outs").string()) },
		func() { in.Ins = parseOperandList(r.get("ins").string()) },
		func() { in.Defs = l.registerList(r.get("defs")) },
		func() { in.Uses = l.registerList(r.get("uses")) },
		func() { in.Does = does(r.get("does")) },
		func() { in.Sets = meanings(r.get("sets")) },
		func() { in.Defaults = meanings(r.get("defaults")) },
		func() { in.Selects = r.get("selects").boolean(true) },
		func() { in.Requires = l.requirement(r.get("requires")) },
		func() { in.Cost = r.get("cost").int(0, maxCost, 1) },
		func() { in.Flags = mir.Flags(r.get("flags").bits("flag", mir.FlagNames)) },
		func() { in.Frame = r.frame() },
		func() { in.Asm = r.get("asm").string() },
		func() { in.Encoding = r.get("encoding").string() },
		func() { in.Expansion = r.expansion() },
		func() { in.Ordering = r.ordering() },
		func() { in.Otherwise = optionalPattern(r.get("otherwise")) },
		func() {
			if clears := r.get("clears"); clears != nil {
				in.Clears = new(clears.boolean(false))
			}
		},
		func() {
			if in.Align = r.get("align").int(1, maxBits, 1); in.Align&(in.Align-1) != 0 {
				diag.Fail(r.get("align").pos, "an alignment must be a power of two")
			}
		},
		func() {
			if mask := r.get("preserves"); mask != nil {
				in.Preserves = identifier(mask.string(), "")
			}
		},
		func() {
			for _, e := range r.get("tied").sorted() {
				in.Tied = append(in.Tied, Tie{e.key, e.value.string()})
			}
		},
	)
	r.each("properties", func(item *value) {
		in.Props |= []mir.Props{mir.MayLoad, mir.MayStore, mir.HasEffects, mir.Terminator, mir.WritesEarly, mir.Returns | mir.Terminator}[choose(item.string(), "property", instrProperties)]
	})
	return in
}
