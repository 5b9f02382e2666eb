package td

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/predicates"
)

const maxCost = 1 << 20

// definitions reads operand types, conditions, instructions, fragments and rules.
func (l *loader) definitions() {
	t := l.target
	t.Immediates, t.Enums, t.Maps = map[string]*Immediate{}, map[string]*Enum{}, map[string]*Map{}
	t.Conditions, t.Fragments = map[string]predicates.Named{}, map[string][]*Rule{}
	l.each("immediates", l.readImmediate)
	l.each("enums", l.readEnum)
	l.each("maps", l.readMap)
	l.each("conditions", l.readCondition)

	defined := map[string]diag.Pos{}
	unique := func(what string, r Record) {
		if old, ok := defined[what+" "+r.Name]; ok && old == r.Pos {
			diag.Fail(r.Pos, `%s %q is made twice here; put each variable of "for" into its name`, what, r.Name)
		} else if ok {
			diag.Fail(r.Pos, "%s %q is already defined at %s", what, r.Name, old)
		}
		defined[what+" "+r.Name] = r.Pos
	}
	visit := func(kind string, read func(record)) {
		for _, r := range l.records[kind] {
			l.try(r.instance, func() { read(r) })
		}
	}
	visit("instruction", func(r record) {
		in := l.readInstr(r)
		unique("instruction", in.Record)
		if t.Instrs = append(t.Instrs, in); len(t.Instrs) > int(mir.FirstUnknown-mir.FirstTarget)-maxClasses {
			diag.Fail(in.Pos, "a target can have at most %d instructions", len(t.Instrs)-1)
		}
	})
	slices.SortFunc(t.Instrs, func(a, b *Instr) int { return strings.Compare(a.Name, b.Name) })
	visit("fragment", func(r record) {
		f := l.readRule("a fragment", r)
		if old := t.Fragments[f.Name]; len(old) > 0 && old[0].Prelude && !f.Prelude {
			delete(t.Fragments, f.Name) // the target's own hides the prelude's
		}
		t.Fragments[f.Name] = append(t.Fragments[f.Name], f)
	})
	for kind, list := range map[string]*[]*Rule{"rule": &t.Rules, "combine": &t.Combines} {
		visit(kind, func(r record) {
			rule := l.readRule("a "+kind, r)
			unique(kind, rule.Record)
			*list = append(*list, rule)
		})
	}
}

func parseSource(text diag.Text) *predicates.Source {
	src, err := predicates.Parse(text)
	if err != nil {
		diag.Throw(err)
	}
	return src
}

// spelling returns a string, taking an integer or a boolean as its own spelling.
func (v *value) spelling() diag.Text {
	if text, ok := v.scalar(); ok && (v.kind == kindInteger || v.kind == kindBoolean) {
		return diag.Text{Value: text, Pos: v.pos}
	}
	return v.string()
}

func conditions(v *value) []*predicates.Source {
	var list []*predicates.Source
	for _, item := range v.list() {
		list = append(list, parseSource(item.spelling()))
	}
	return list
}

func (l *loader) readImmediate(name diag.Text, v *value) {
	v.only("an immediate", "size", "where", "doc")
	imm := &Immediate{
		Record: Record{Name: identifier(name, ""), Doc: v.get("doc").string().Value, Pos: name.Pos},
		Bits:   v.need("an immediate", "size").int(1, 64, 0),
	}
	if where := v.get("where"); where != nil {
		imm.Where = parseSource(where.string())
	}
	l.target.Immediates[imm.Name] = imm
}

func (l *loader) readEnum(name diag.Text, v *value) {
	enum := &Enum{Record: Record{Name: identifier(name, ""), Pos: name.Pos}}
	for _, e := range v.sorted() {
		item, number := EnumValue{Name: identifier(e.key, "")}, e.value
		if e.value.kind == kindTable {
			e.value.only("an enum's value", "value", "does", "doc")
			number = e.value.need("an enum's value", "value")
			if does := e.value.get("does"); does != nil {
				item.Does = parsePattern(does.string())
			}
		}
		item.Value = number.integer(math.MinInt64, math.MaxInt64, 0)
		enum.Values = append(enum.Values, item)
	}
	l.target.Enums[enum.Name] = enum
}

func (l *loader) readMap(name diag.Text, v *value) {
	m := &Map{Record: Record{Name: identifier(name, ""), Pos: name.Pos}}
	for _, e := range v.sorted() {
		m.Entries = append(m.Entries, MapEntry{e.key, e.value.string()})
	}
	l.target.Maps[m.Name] = m
}

// readCondition reads an entry such as "isField(s, m)" = "…".
func (l *loader) readCondition(head diag.Text, v *value) {
	open := strings.IndexByte(head.Value, '(')
	if open < 0 || !strings.HasSuffix(head.Value, ")") {
		diag.Fail(head.Pos, `the key of a condition is its name and parameters in quotes, as in "fits(c)"`)
	}
	name := identifier(head.Slice(0, open), "")
	if _, taken := l.target.Conditions[name]; taken || predicates.IsFunction(name) {
		diag.Fail(head.Pos, "there is already a function named %q", name)
	}
	named := predicates.Named{Body: parseSource(v.string())}
	for _, p := range strings.FieldsFunc(head.Value[open+1:len(head.Value)-1], func(r rune) bool { return r == ',' || r == ' ' }) {
		named.Params = append(named.Params, identifier(diag.Text{Value: p, Pos: head.Pos}, ""))
	}
	l.target.Conditions[name] = named
}

func (r record) common(name *value) Record {
	return Record{Name: name.string().Value, Doc: r.get("doc").string().Value, Pos: name.pos, Instance: r.instance}
}

func (l *loader) readRule(what string, r record) *Rule {
	keys := []string{"name", "match", "where", "let", "emit", "requires", "cost", "doc", "for", "if", "extends"}
	if what == "a rule" {
		keys = append(keys, "frame")
	}
	r.only(what, keys...)
	rule := &Rule{
		Record: r.common(r.need(what, "name")), Where: conditions(r.get("where")), Requires: l.requirement(r.get("requires")),
		Cost: r.get("cost").int(0, maxCost, -1), Frame: mir.FrameFlags(r.get("frame").bits("frame flag", mir.FrameFlagNames)), Prelude: r.prelude,
	}
	if what == "a fragment" {
		identifier(r.get("name").text, "")
	} else if r.need(what, "emit"); rule.Name == "" || !strconv.CanBackquote(strings.ReplaceAll(rule.Name, "`", "")) {
		diag.Fail(rule.Pos, "the name of %s must be one line of text", what)
	}
	if what != "a fragment" || r.get("emit") == nil || r.get("match") != nil {
		rule.Match = parsePattern(r.need(what, "match").string())
	}
	if emit := r.get("emit"); emit != nil {
		rule.Emit = []*Pattern{}
		for _, item := range emit.list() {
			rule.Emit = append(rule.Emit, parsePattern(item.spelling()))
		}
	}
	for _, e := range r.get("let").sorted() {
		if rule.Lets == nil {
			rule.Lets = map[string]*predicates.Source{}
		}
		rule.Lets[identifier(e.key, "")] = parseSource(e.value.spelling())
	}
	return rule
}

func meanings(v *value) []Meaning {
	var list []Meaning
	for _, e := range v.sorted() {
		list = append(list, Meaning{e.key, parsePattern(e.value.spelling())})
	}
	return list
}

func (l *loader) readInstr(r record) *Instr {
	r.only("an instruction", "name", "outs", "ins", "tied", "defs", "uses", "does", "sets", "selects", "where", "requires", "cost",
		"align", "properties", "flags", "frame", "preserves", "doc", "for", "if", "extends")
	name := r.need("an instruction", "name")
	in := &Instr{
		Record: r.common(name), Outs: parseOperandList(r.get("outs").string()), Ins: parseOperandList(r.get("ins").string()),
		Defs: l.registerList(r.get("defs")), Uses: l.registerList(r.get("uses")), Sets: meanings(r.get("sets")),
		Selects: r.get("selects").boolean(true), Where: conditions(r.get("where")), Requires: l.requirement(r.get("requires")),
		Cost: r.get("cost").int(0, maxCost, 1), Align: r.get("align").int(1, maxBits, 1),
		Flags: mir.Flags(r.get("flags").bits("flag", mir.FlagNames)), Frame: mir.FrameFlags(r.get("frame").bits("frame flag", mir.FrameFlagNames)),
	}
	if identifier(name.text, ""); strings.HasPrefix(in.Name, "G_") || l.target.Machine.Opcode(in.Name) != 0 || in.Name == strings.ToLower(in.Name) {
		diag.Fail(in.Pos, "an instruction's name needs a capital letter, and cannot start with G_ or be built in")
	}
	if in.Align&(in.Align-1) != 0 {
		diag.Fail(r.get("align").pos, "an alignment must be a power of two")
	}
	if mask := r.get("preserves"); mask != nil {
		in.Preserves = identifier(mask.string(), "")
	}
	for _, item := range r.get("properties").list() {
		in.Props |= []mir.Props{mir.MayLoad, mir.MayStore, mir.HasEffects, mir.Terminator}[choose(item.string(), "property", []string{"load", "store", "effects", "terminator"})]
	}
	for _, e := range r.get("tied").sorted() {
		in.Tied = append(in.Tied, Tie{e.key, e.value.string()})
	}
	if does := r.get("does"); does != nil && does.kind == kindTable {
		in.Does = meanings(does)
	} else if does != nil {
		in.Does = []Meaning{{Is: parsePattern(does.spelling())}}
	}
	return in
}
