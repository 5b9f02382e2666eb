package tablegen_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// productions gives the expressions of each type. @(t) is an expression of type t, and @(t x:u) one that may use
// the variable %x, of type u. T is the wanted type, E its element, U any type, C any class, and N a width.
// A space after [ keeps a list of bits from opening a code block.
var productions = map[string][]string{
	"any": {
		"!if(@(bit), @(T), @(T))", "!if(@(int), @(T), @(T))", "!cond(@(bit): @(T), @(int): @(T), true: @(T))", "!cond(@(bit): @(T), 1: @(T))",
		"!head(!listconcat(@(list<T>), [ @(T)]))", "!head([[ @(T), @(T)][@(index)]])", "!cast<T>(@(T))", "!foldl(@(T), @(list<U>), %a, %x, @(T a:T x:U))",
		"!getdagarg<T>((op:$o @(T):$a, @(U):$b), @(key))", "!head([!listsplat(@(T), 2)[1]])", "!if(!initialized(@(U)), @(T), @(T))",
	},
	"bit": {
		"!eq(@(int), @(int))", "!ne(@(string), @(string))", "!eq(@(Base), @(Base))", "!ne(@(bits<N>), @(int))", "!eq(@(bit), @(bit))",
		"!lt(@(int), @(int))", "!le(@(string), @(string))", "!gt(@(bits<N>), @(bits<N>))", "!ge(@(int), @(bit))", "!not(@(int))", "!not(@(bit))",
		"!and(@(bit), @(bit))", "!or(@(bit), @(bit))", "!xor(@(bit), @(bit))", "!empty(@(list<U>))", "!empty(@(string))", "!empty(@(dag))",
		"!isa<C>(@(Base))", "!isa<U>(@(U))", "!isa<string>(@(U))", "!exists<C>(@(name))", "!exists<Base>(@(string))", "!exists<C>(@(record))", "!initialized(@(U))",
		"!match(@(string), @(regexp))", "@(bits<4>){@(index)}", "@(bits<1>)", "!cast<bit>(@(bits<1>))",
	},
	"int": {
		"!add(@(int), @(int))", "!add(@(int), @(bit), @(bits<N>))", "!sub(@(int), @(int))", "!mul(@(int), @(int), @(int))", "!div(@(int), !or(@(int), 2))",
		"!and(@(int), @(int))", "!or(@(int), @(bits<N>))", "!xor(@(int), @(int))", "!shl(@(int), !and(@(int), 63))", "!sra(@(int), @(index))", "!srl(@(int), @(bits<4>))",
		"!logtwo(!or(!and(@(int), 0xffff), 1))", "!size(@(list<U>))", "!size(@(string))", "!size(@(dag))", "!find(@(string), @(string))",
		`!find(@(string) # "ab", @(string), @(index))`, "@(bit)", "@(bits<N>)", "!cast<int>(@(bits<N>))", "!cast<int>(@(bit))", "@(Base).v",
		"Factorial<!and(@(int), 3)>.r", "!size(!instances<C>())",
	},
	"string": {
		"!strconcat(@(string), @(string))", "!strconcat(@(string), @(string), @(string))", "@(string) # @(string)", "@(string) # @(int)", "@(int) # @(string) # word",
		"@(Base) # @(string)", "@(string) # @(bit)", "!cast<string>(@(int))", "!cast<string>(@(Base))", "!cast<string>(@(bits<N>))", "!repr(@(U))", "!tolower(@(string))", "!toupper(@(string))",
		`!subst("a", @(string), @(string))`, `!subst(@(string) # "b", @(string), @(string))`, `!substr(@(string) # "xy", @(index))`, "!substr(@(string), 0, @(index))",
		"!interleave(@(list<string>), @(string))", "!interleave(@(list<int>), @(string))", "!interleave(@(list<bits<N>>), @(string))", "!interleave(@(list<bit>), @(string))",
		"!getdagname((op 1:$a, @(U):$b), @(index))", "!getdagopname(!setdagopname(@(dag), @(string)))", "!getdagopname(!con(@(dag), (op:$z)))", "@(Base).s",
	},
	"dag": {
		"(op:$o @(U))", "(op:$o @(U):$a, @(int):$b)", "(op:$n @(dag), $c, ?:$d)", "(op @(Base):$a, @(string), @(list<U>))", "!con(@(dag), @(dag))", "!con(@(dag), (op:$m @(U)), @(dag))",
		"!dag(op, [ @(U), @(U)], [@(string), ?])", "!dag(op, @(list<U>), ?)", "!dag(!getdagop(@(dag)), ?, @(list<string>))", "!setdagop(!setdagop(@(dag), @(Base)), op)",
		"!setdagopname(@(dag), @(string))", "!setdagarg(!con((op 1:$a, 2), @(dag)), @(key), @(U))", "!setdagname(!con((op 1:$a, 2), @(dag)), @(key), @(string))",
		"!foreach(%x, (op @(Base):$a, (op b0)), !subst(b0, @(Base), %x))", "!foreach(%x, @(dag), %x)", "(op (@(operator) $x, @(U)))",
	},
	"list": {
		"[ @(E)]", "[ @(E), @(E), @(E)]", "[ @(E), @(E),]<E>", "!listconcat(@(T), @(T))", "!listconcat(@(T), [], @(T))", "@(T) # @(T)", "!listsplat(@(E), @(index))", "!listremove(@(T), @(T))",
		"!tail(!listconcat([ @(E)], @(T)))", "!listflatten([ @(T), @(T)])", "!listflatten(!listconcat(@(list<T>), [ @(T)]))", "!foreach(%x, @(list<U>), @(E x:U))", "!filter(%x, @(T), @(bit x:E))",
		"[ @(E), @(E), @(E)][@(index)...@(index)]", "[ @(E), @(E), @(E)][2, 0-1, @(index)]", "!listconcat(@(T), [ @(E), @(E)])[@(index),]", "[ @(E), @(E)][!range(@(index))]",
	},
	"list<int>":  {"!range(@(index))", "!range(@(list<U>))", "!range(!add(@(bits<2>), 0), 5)", "!range(@(index), -4, -2)", "!range(!and(@(int), 7), 9, !add(@(index), 1))"},
	"list<Base>": {"!instances<Base>()", "!instances<Base>(@(regexp))"},
	"bits":       {"0x5a{@(span)}", "@(bits<8>){@(span)}", "{@(each)}", "!cast<T>(@(index))", "!and(@(int), 1)"},
	"bits<4>":    {"{@(bits<2>), @(bit), ?}", "{@(bits<2>), @(bits<2>)}", "@(bits<8>){7, 0...1, 4}"},
	"Base": {"!cast<Base>(@(name))", "!subst(b0, @(Base), @(Base))", "!getdagop<Base>((b1:$o @(U)))", `!cast<Base>("b" # @(index))`,
		"!if(!exists<Base>(@(record)), !cast<Base>(@(same)), b0)"},
}

// atoms gives the constants of each type, and of the words that productions use as types.
var atoms = map[string][]string{
	"bit":      {"0", "1", "true", "false", "0b1"},
	"int":      {"0", "1", "2", "3", "7", "-1", "-5", "+9", "64", "0xff", "1000000007", "0x7fffffffffffffff", "0x8000000000000000"},
	"string":   {`""`, `"a"`, `"ab"`, `"b0"`, `"Hello"`, `"a b" "c"`, `"q\"\\\n\t"`, `"é"`, "[{ code; }]", "[{a}]"},
	"dag":      {"(op)", "(op 1, 2)", "(op b0:$a, $b)", `(op:$n "s":$a, (op b0))`},
	"index":    {"0", "1"},
	"key":      {"0", `"a"`},
	"name":     {`"b0"`, `"b1"`},
	"operator": {"op", "b0", "?", `!cast<Base>("b1")`},
	"regexp":   {`"a"`, `"^b[0-9]+$"`, `"(a|b)*c?"`, `"[[:upper:]]"`, `"^.{2}$"`},
}

const randomPrelude = `def op;
class Base { int v = 1; string s = "s"; }
class Factorial<int n> { int r = !if(!le(n, 0), 1, !mul(n, Factorial<!sub(n, 1)>.r)); }
def b0 : Base;
def b1 : Base { let v = 2; }
`

type variable struct {
	name, kind string
	optional   bool // a template argument with a default
}

// A template is a class or a multiclass.
type template struct {
	name      string
	arguments []variable
	fields    []variable
	classes   []string // what its records derive from, itself too
}

// generator writes a program whose types are mostly right.
type generator struct {
	*rand.Rand
	out          strings.Builder
	sloppy       int // one expression in so many has the wrong type or no value; 0 for none
	names        int
	scope        []variable
	classes      []template
	multiclasses []template
	defs         []template
	named        []string // what defs were called, before any pasting
	loops        []string // the variables of the enclosing loops, which make a name unique
	nested       int      // how many loops, conditions and multiclasses enclose the statement
	inMulticlass bool
}

func randomProgram(r *rand.Rand) string {
	base := template{name: "Base", fields: []variable{{name: "v", kind: "int"}, {name: "s", kind: "string"}}, classes: []string{"Base"}}
	g := &generator{Rand: r, sloppy: pick(r, 0, 0, 100, 25), classes: []template{base}}
	g.defs = []template{{"b0", nil, base.fields, base.classes}, {"b1", nil, base.fields, base.classes}}
	g.out.WriteString(randomPrelude)
	if g.oneIn(3) {
		g.oddExpression()
		return g.out.String()
	}
	for range 2 + r.IntN(5) {
		pick(r, g.class, g.class, g.multiclass, g.statement, g.statement, g.defset, g.deftype)()
	}
	g.def()
	g.defm()
	g.line("def last : Base;")
	return g.out.String()
}

// oddExpression writes one expression whose types are often wrong, first over unknown arguments and then over constants.
func (g *generator) oddExpression() {
	t, kind, keyword := template{name: "T"}, g.kind(), pick(g.Rand, "class", "multiclass")
	g.sloppy = 0
	leave := g.enter()
	g.line("%s T%s {", keyword, g.parameters(&t))
	g.sloppy = pick(g.Rand, 3, 6, 12)
	field := pick(g.Rand, "", "field ") + kind + " f = " + g.expr(kind, 1+g.IntN(2)) + ";"
	g.sloppy = pick(g.Rand, 0, 8)
	leave()
	if keyword == "class" {
		g.line("%s }\ndef last : Base, %s;", field, g.instance(t, 0, ""))
	} else {
		g.line("def last : Base { %s } }\ndefm \"\" : %s;", field, g.instance(t, 0, ""))
	}
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.out, format+"\n", args...) }
func (g *generator) oneIn(n int) bool                { return n > 0 && g.IntN(n) == 0 }

func (g *generator) fresh(prefix string) string {
	if g.oneIn(g.sloppy*2) && len(g.scope) > 0 {
		return pick(g.Rand, g.scope...).name
	}
	g.names++
	return prefix + strconv.Itoa(g.names)
}

// enter opens a scope, and returns what closes it.
func (g *generator) enter(variables ...variable) func() {
	n := len(g.scope)
	g.scope = append(g.scope, variables...)
	return func() { g.scope = g.scope[:n] }
}

func (g *generator) kind() string {
	switch g.IntN(12) {
	case 0, 1:
		return "list<" + g.kind() + ">"
	case 2:
		return pick(g.Rand, g.classes...).name
	}
	return pick(g.Rand, "int", "int", "string", "string", "bit", "dag", "bits<2>", "bits<4>", "bits<8>", "Base", "list<int>")
}

var (
	hole        = regexp.MustCompile(`@\([^)]*\)|%[a-z]`)
	typeLetters = regexp.MustCompile(`\b[TEUCN]\b`)
)

func (g *generator) expr(kind string, depth int) string {
	if g.oneIn(g.sloppy) {
		if g.oneIn(3) {
			return pick(g.Rand, "?", "?", "[]", "-1", "70")
		}
		kind = g.kind()
	}
	family, inner, _ := strings.Cut(strings.TrimSuffix(kind, ">"), "<")
	choices := slices.Concat(productions[kind], productions["any"])
	if family != kind {
		choices = append(choices, productions[family]...)
	}
	if depth <= 0 || g.oneIn(5) || atoms[kind] != nil && productions[kind] == nil {
		return g.leaf(kind, depth)
	}
	letters := map[string]string{"T": kind, "E": inner, "U": g.kind(), "C": pick(g.Rand, g.classes...).name, "N": pick(g.Rand, "2", "4")}
	text := typeLetters.ReplaceAllStringFunc(pick(g.Rand, choices...), func(l string) string { return letters[l] })
	suffix := g.fresh("")
	record := ""
	return hole.ReplaceAllStringFunc(text, func(h string) string {
		if h[0] == '%' {
			return h[1:] + "_" + suffix
		}
		parts := strings.Fields(h[2 : len(h)-1])
		defer g.enter()()
		for _, bound := range parts[1:] {
			name, kind, _ := strings.Cut(bound, ":")
			g.scope = append(g.scope, variable{name: name + "_" + suffix, kind: kind})
		}
		width, _ := strconv.Atoi(inner)
		switch parts[0] {
		case "span":
			return fmt.Sprintf(pick(g.Rand, "%d...0", "%d-0", "0...%d"), width-1)
		case "record":
			record = g.someRecord()
			return record
		case "same":
			return record
		case "each":
			return g.several(width, func() string { return g.expr("bit", depth-2) })
		}
		return g.expr(parts[0], depth-1)
	})
}

// someRecord returns a string that may name the record at hand, an earlier one, or one that is still to come.
func (g *generator) someRecord() string {
	name := strconv.Quote(pick(g.Rand, append(g.named, "b0", "last", "anonymous_1")...))
	if slices.Contains(g.scope, variable{name: "NAME", kind: "string"}) {
		return pick(g.Rand, name, "NAME", "NAME # "+name)
	}
	return name
}

// exprWithout returns a value for a field that does not name the field.
func (g *generator) exprWithout(f variable) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.scope = slices.DeleteFunc(slices.Clone(outer), func(v variable) bool { return v == f })
	return g.expr(f.kind, 2)
}

func (g *generator) several(n int, item func() string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

// leaf returns a variable, a field of a record, or a constant.
func (g *generator) leaf(kind string, depth int) string {
	var known []string
	for _, v := range g.scope {
		if v.kind == kind {
			known = append(known, v.name, v.name)
		}
		for _, c := range g.classes {
			if c.name == v.kind {
				known = append(known, fieldsOf(v.name, c, kind)...)
			}
		}
	}
	if len(known) > 0 && !g.oneIn(4) {
		return pick(g.Rand, known...)
	}
	if c := pick(g.Rand, g.classes...); depth >= 0 && g.oneIn(3) && len(fieldsOf("", c, kind)) > 0 {
		return pick(g.Rand, fieldsOf(g.instance(c, depth-1, "<>"), c, kind)...)
	}
	if d := pick(g.Rand, g.defs...); g.oneIn(4) && len(fieldsOf("", d, kind)) > 0 {
		return pick(g.Rand, fieldsOf(d.name, d, kind)...)
	}
	return g.constant(kind, depth)
}

func fieldsOf(record string, t template, kind string) (found []string) {
	for _, f := range t.fields {
		if f.kind == kind {
			found = append(found, record+"."+f.name)
		}
	}
	return found
}

func (g *generator) constant(kind string, depth int) string {
	switch family, inner, _ := strings.Cut(strings.TrimSuffix(kind, ">"), "<"); {
	case atoms[kind] != nil:
		return pick(g.Rand, atoms[kind]...)
	case family == "bits":
		width, _ := strconv.Atoi(inner)
		return fmt.Sprintf("0b%0*b", width, g.IntN(1<<width))
	case family == "list":
		if n := g.IntN(4); n > 0 {
			return "[ " + g.several(n, func() string { return g.leaf(inner, depth-1) }) + "]"
		}
		return "[]<" + inner + ">"
	}
	if d := pick(g.Rand, g.defs...); slices.Contains(d.classes, kind) && !g.oneIn(4) {
		return d.name
	}
	return g.instance(g.classes[slices.IndexFunc(g.classes, func(c template) bool { return c.name == kind })], depth-1, "<>")
}

// instance names a template with arguments, of which the later ones may be named or left to their defaults.
func (g *generator) instance(t template, depth int, ifNone string) string {
	var arguments []string
	named := false
	for _, a := range t.arguments {
		switch {
		case a.optional && g.oneIn(2), g.oneIn(g.sloppy * 2):
			named = true
		case named || g.oneIn(8):
			named, arguments = true, append(arguments, a.name+" = "+g.expr(a.kind, depth))
		default:
			arguments = append(arguments, g.expr(a.kind, depth))
		}
	}
	if arguments == nil {
		return t.name + ifNone
	}
	return t.name + "<" + strings.Join(arguments, ", ") + ">"
}

// parameters declares a template's arguments, and brings them into scope.
func (g *generator) parameters(t *template) string {
	optional := false
	text := g.several(g.IntN(4), func() string {
		optional = optional || g.oneIn(4)
		v := variable{g.fresh("p"), g.kind(), optional}
		text := v.kind + " " + v.name
		if optional {
			text += " = " + g.expr(v.kind, 1)
		}
		t.arguments, g.scope = append(t.arguments, v), append(g.scope, v)
		return text
	})
	g.scope = append(g.scope, variable{name: "NAME", kind: "string"})
	if text == "" {
		return ""
	}
	return "<" + text + ">"
}

// parents gives a record up to two classes that have no common ancestor.
func (g *generator) parents(t *template) string {
	var list []string
	for range pick(g.Rand, 0, 1, 1, 2, 2) {
		c := g.classes[max(g.IntN(len(g.classes)), g.IntN(len(g.classes)))]
		if !slices.ContainsFunc(c.classes, func(name string) bool { return slices.Contains(t.classes, name) }) || g.oneIn(g.sloppy) {
			list = append(list, g.instance(c, 1, ""))
			t.classes, t.fields = append(t.classes, c.classes...), append(t.fields, c.fields...)
		}
	}
	if list == nil {
		return ""
	}
	return " : " + strings.Join(list, ", ")
}

func (g *generator) body(t *template) {
	defer g.enter()()
	if g.oneIn(2) {
		g.scope = append(g.scope, t.fields...)
	}
	for range g.IntN(4) {
		switch n := g.IntN(12); {
		case n < 2 && len(t.fields) > 0:
			f := pick(g.Rand, t.fields...)
			if strings.HasPrefix(f.kind, "bits") && g.oneIn(2) {
				g.line("  let %s{1...0} = %s;", f.name, g.expr("bits<2>", 1))
			} else {
				g.line("  let %s = %s;", f.name, g.exprWithout(f))
			}
		case n == 2:
			pick(g.Rand, g.defvar, g.defvar, g.assert, g.dump)()
		case n == 3 && len(t.fields) > 0:
			f := pick(g.Rand, t.fields...)
			g.line("  %s %s = %s;", f.kind, f.name, g.exprWithout(f))
		case n == 4:
			operand, word := g.fresh("f"), g.fresh("f")
			g.line("  bits<4> %s;\n  field bits<8> %s;\n  let %[2]s{7...4, 0} = {%[1]s, %[3]s};", operand, word, g.expr("bit", 1))
			t.fields = append(t.fields, variable{name: operand, kind: "bits<4>"}, variable{name: word, kind: "bits<8>"})
		default:
			f := variable{name: g.fresh("f"), kind: g.kind()}
			if keyword := pick(g.Rand, "", "", "", "field "); g.oneIn(12) {
				g.line("  %s%s %s;", keyword, f.kind, f.name)
			} else {
				g.line("  %s%s %s = %s;", keyword, f.kind, f.name, g.expr(f.kind, 1+g.IntN(3)))
			}
			t.fields, g.scope = append(t.fields, f), append(g.scope, f)
		}
	}
	g.line("}")
}

func (g *generator) class() {
	defer g.enter()()
	t := template{name: g.fresh("C")}
	if g.oneIn(20) {
		g.line("class %s;", t.name)
	}
	g.line("class %s%s%s {", t.name, g.parameters(&t), g.parents(&t))
	g.body(&t)
	t.classes = append(t.classes, t.name)
	g.classes = append(g.classes, t)
}

func (g *generator) recordName(prefix string) string {
	if g.oneIn(6) {
		return ""
	}
	name := g.fresh(prefix)
	g.named = append(g.named, name)
	if g.inMulticlass && g.oneIn(4) {
		name = pick(g.Rand, "NAME # "+name, name+" # NAME", `!strconcat(NAME, "`+name+`")`)
	}
	for _, v := range g.loops {
		name += " # _ # " + v
	}
	return name
}

func (g *generator) def() {
	t := template{name: g.recordName("d")}
	g.line("def %s%s {", t.name, g.parents(&t))
	g.body(&t)
	if g.nested == 0 && t.name != "" {
		g.defs = append(g.defs, t)
	}
}

func (g *generator) multiclass() {
	defer g.enter()()
	t := template{name: g.fresh("M")}
	head := g.parameters(&t)
	if len(g.multiclasses) > 0 && g.oneIn(3) {
		head += " : " + g.instance(pick(g.Rand, g.multiclasses...), 1, "")
	}
	g.line("multiclass %s%s {", t.name, head)
	g.inMulticlass = true
	g.block(g.def)
	g.inMulticlass = false
	g.multiclasses = append(g.multiclasses, t)
}

// block writes some statements, then those given, and a closing brace.
func (g *generator) block(last ...func()) {
	defer g.enter()()
	g.nested++
	for range g.IntN(3) {
		g.statement()
	}
	for _, statement := range last {
		statement()
	}
	g.nested--
	g.line("}")
}

func (g *generator) statement() {
	choices := []func(){g.def, g.def, g.def, g.defm, g.defm, g.defvar, g.defvar, g.assert, g.dump}
	if g.nested < 2 {
		choices = append(choices, g.foreach, g.foreach, g.condition, g.condition, g.let)
	}
	pick(g.Rand, choices...)()
}

func (g *generator) defm() {
	if len(g.multiclasses) == 0 {
		return
	}
	list := g.instance(pick(g.Rand, g.multiclasses...), 1, "")
	if other := pick(g.Rand, g.multiclasses...); g.oneIn(3) && !strings.HasPrefix(list, other.name) {
		list += ", " + g.instance(other, 1, "")
	}
	if c := pick(g.Rand, g.classes...); g.oneIn(4) && !slices.Contains(c.classes, "Base") {
		if len(c.fields) > 0 && g.oneIn(2) {
			f := pick(g.Rand, c.fields...)
			g.line("let %s = %s in", f.name, g.expr(f.kind, 1))
		}
		list += ", " + g.instance(c, 1, "")
	}
	g.line("defm %s : %s;", g.recordName("m"), list)
}

func (g *generator) defvar() {
	v := variable{name: g.fresh("v"), kind: g.kind()}
	g.line("defvar %s = %s;", v.name, g.expr(v.kind, 2))
	g.scope = append(g.scope, v)
}

func (g *generator) assert() {
	g.line("assert !or(%s, %s), %s;", g.expr("bit", 2), pick(g.Rand, "0", "1", "1", "1"), g.expr("string", 1))
}

func (g *generator) dump() { g.line("dump %s;", g.expr(pick(g.Rand, "string", "string", "Base"), 1)) }

func (g *generator) foreach() {
	v := variable{name: g.fresh("i"), kind: "int"}
	over := pick(g.Rand, "0...1", "{2, 0-1}", "3", "[4, 5]", "!range(!and("+g.expr("int", 1)+", 3))", "!range("+g.expr("list<"+g.kind()+">", 1)+")")
	if g.oneIn(5) {
		v.kind, over = "Base", "[b0, b1]"
	}
	g.line("foreach %s = %s in {", v.name, over)
	defer g.enter(v)()
	g.loops = append(g.loops, v.name)
	g.block(g.def)
	g.loops = g.loops[:len(g.loops)-1]
}

func (g *generator) condition() {
	g.line("if %s then {", g.expr(pick(g.Rand, "bit", "int"), 2))
	g.block(g.def)
	switch g.IntN(5) {
	case 0, 1:
		g.line("else {")
		g.block()
	case 2:
		g.line("else if %s then", g.expr("bit", 1))
		g.derived(pick(g.Rand, g.classes...))
	}
}

// derived writes a def of one class.
func (g *generator) derived(c template) {
	g.line("def %s : %s;", g.recordName("d"), g.instance(c, 1, ""))
}

func (g *generator) let() {
	c := pick(g.Rand, g.classes...)
	if len(c.fields) == 0 {
		return
	}
	g.line("let %s in {", g.several(1+g.IntN(2), func() string {
		f := pick(g.Rand, c.fields...)
		if strings.HasPrefix(f.kind, "bits") && g.oneIn(2) {
			return f.name + "<0...1> = " + g.expr("bits<2>", 1)
		}
		return f.name + " = " + g.expr(f.kind, 1)
	}))
	g.derived(c)
	if g.oneIn(g.sloppy / 10) {
		g.statement()
	}
	g.line("}")
}

func (g *generator) defset() {
	c := pick(g.Rand, g.classes...)
	v := variable{name: g.fresh("set"), kind: "list<" + c.name + ">"}
	g.line("defset %s %s = {", v.kind, v.name)
	for range g.IntN(3) {
		g.derived(c)
	}
	if g.oneIn(g.sloppy / 10) {
		g.statement()
	}
	g.line("}")
	g.scope = append(g.scope, v)
}

func (g *generator) deftype() {
	name, kind := g.fresh("Alias"), pick(g.Rand, "int", "string", "bits<4>", "list<Base>", "dag")
	g.line("deftype %s = %s;\ndef { %[1]s f = %[3]s; }", name, kind, g.expr(kind, 2))
}
