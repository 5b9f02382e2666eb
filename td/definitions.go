package td

import (
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// definitions reads operand types, conditions, instructions, fragments and rules.
func (l *loader) definitions() {
	t := l.target
	t.Immediates, t.Enums, t.Maps = map[string]*model.Immediate{}, map[string]*model.Enum{}, map[string]*model.Map{}
	t.Conditions, t.Fragments = map[string]predicates.Named{}, map[string][]*model.Rule{}
	l.each("immediates", l.readImmediate)
	l.each("enums", l.readEnum)
	for _, enum := range l.tables["enums"].Entries {
		if t.Enums[enum.Key.Value] == nil {
			l.loseUnder(enum)
		}
	}
	l.each("maps", l.readMap)
	t.Operands = map[string][]*model.Pattern{}
	l.each("operands", func(name diag.Text, v *value) {
		t.Operands[tomlin.Identifier(name, "")] = model.ParseWordList(v.AsText())
	})
	l.each("conditions", l.readCondition)

	defined := make(map[string]diag.Pos, len(l.records["instruction"])) // of the kind of record in hand
	unique := func(what string, r model.Record) {
		if old, ok := defined[r.Name]; ok && old == r.Pos {
			diag.Fail(r.Pos, `%s %q is made twice here; put each variable of "for" into its name`, what, r.Name)
		} else if ok {
			diag.Fail(r.Pos, "%s %q is already defined at %s", what, r.Name, old)
		}
		defined[r.Name] = r.Pos
	}
	ruleReader := func(f *form) func(*loader, record) *model.Rule {
		return func(l *loader, r record) *model.Rule { return l.readRule(f, r) }
	}
	readAll(l, "instruction", (*loader).readInstr, func(in *model.Instr) {
		unique("instruction", in.Record)
		if t.Instrs = append(t.Instrs, in); len(t.Instrs) > model.MaxInstructions {
			diag.Fail(in.Pos, "a target can have at most %d instructions", len(t.Instrs)-1)
		}
	})
	slices.SortFunc(t.Instrs, func(a, b *model.Instr) int { return strings.Compare(a.Name, b.Name) })
	readAll(l, "fragment", ruleReader(fragmentForm), func(f *model.Rule) {
		if old := t.Fragments[f.Name]; len(old) > 0 && old[0].Prelude && !f.Prelude {
			delete(t.Fragments, f.Name) // the target's own hides the prelude's
		}
		t.Fragments[f.Name] = append(t.Fragments[f.Name], f)
	})
	t.Yields = map[string]*model.Yield{}
	l.each("yields", l.readYield)
	clear(defined)
	readAll(l, "rule", ruleReader(ruleForm), func(rule *model.Rule) {
		unique("rule", rule.Record)
		t.Rules = append(t.Rules, rule)
	})
	clear(defined)
	readAll(l, "combine", ruleReader(combineForm), func(rule *model.Rule) {
		unique("combine", rule.Record)
		t.Combines = append(t.Combines, rule)
	})
	clear(defined)
	readAll(l, "intrinsic", (*loader).readIntrinsic, func(in *model.Intrinsic) {
		unique("intrinsic", in.Record)
		t.Intrinsics = append(t.Intrinsics, in)
	})
	for _, r := range l.records["hole"] {
		if !l.try(r.instance, func() { l.readHole(r) }) {
			l.loseAll(r.value)
		}
	}
	l.readLegalizations()
}

func (l *loader) parseSource(text diag.Text) *predicates.Source {
	src, err := l.sources.Parse(text)
	if err != nil {
		diag.Throw(err)
	}
	return src
}

func (l *loader) readImmediate(name diag.Text, v *value) {
	l.only("", v, immediateForm)
	imm := &model.Immediate{
		Record: model.Record{Name: tomlin.Identifier(name, ""), Doc: v.Get("doc").AsText().Value, Pos: name.Pos},
		Bits:   v.Need("an immediate", "size").Int(1, 64, 0),
	}
	if where := v.Get("where"); where != nil {
		imm.Where = l.parseSource(where.AsText())
	}
	l.target.Immediates[imm.Name] = imm
}

func (l *loader) readEnum(name diag.Text, v *value) {
	enum := &model.Enum{Record: model.Record{Name: tomlin.Identifier(name, ""), Pos: name.Pos}}
	for _, e := range v.Sorted() {
		item, number := model.EnumValue{Name: tomlin.Identifier(e.Key, "")}, e.Value
		if e.Value.Kind == tomlin.Table {
			l.only("", e.Value, enumValueForm)
			number = e.Value.Need("an enum's value", "value")
			if does := e.Value.Get("does"); does != nil {
				item.Does = model.MustParsePattern(does.AsText())
			}
		}
		item.Value = number.Integer(math.MinInt64, math.MaxInt64, 0)
		enum.Values = append(enum.Values, item)
	}
	l.target.Enums[enum.Name] = enum
}

func (l *loader) readMap(name diag.Text, v *value) {
	m := &model.Map{Record: model.Record{Name: tomlin.Identifier(name, ""), Pos: name.Pos}}
	for _, e := range v.Sorted() {
		m.Entries = append(m.Entries, model.MapEntry{From: e.Key, To: e.Value.AsText()})
	}
	l.target.Maps[m.Name] = m
}

// readCondition reads an entry such as "isField(s, m)" = "…".
func (l *loader) readCondition(head diag.Text, v *value) {
	word, params := tomlin.SplitHead(head)
	if params == nil {
		diag.Fail(head.Pos, `the key of a condition is its name and parameters in quotes, as in "fits(c)"`)
	}
	name := tomlin.Identifier(word, "")
	if _, taken := l.target.Conditions[name]; taken || predicates.IsFunction(name) {
		diag.Fail(head.Pos, "there is already a function named %q", name)
	}
	named := predicates.Named{Body: l.parseSource(v.AsText())}
	for _, p := range params {
		named.Params = append(named.Params, p.Value)
	}
	l.target.Conditions[name] = named
}
