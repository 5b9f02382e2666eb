package selector_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

var startsWithPosition = regexp.MustCompile(`^\S+:\d+:\d+: `)

// checkDescription wants a target refused with a position, or else made into Go that parses.
func checkDescription(t *testing.T, text string) {
	target, err := td.LoadFS(fstest.MapFS{td.RootFile: {Data: []byte(text)}}, ".")
	if target == nil {
		t.Fatal(err)
	}
	program, err := selector.Check(target)
	if err != nil {
		if !startsWithPosition.MatchString(err.Error()) {
			t.Fatalf("this has no position: %v", err)
		}
		return
	}
	_ = program.Warnings() // which must not panic
	if _, err := program.Go("fuzzed"); err != nil {
		t.Fatal(err)
	}
}

// FuzzTarget loads and checks a whole file.
func FuzzTarget(f *testing.F) {
	f.Add(llvmtest.Read(f, "../examples/toy32/target.toml"))
	f.Add(llvmtest.Read(f, "testdata/vectors.toml"))
	f.Add(fuzzedMachine + `
features = { a = {}, b = { implies = "a" } }
cpus = { c = ["b"] }
lists = { l = { X = "add", Y = "sub" } }
bases.b = { outs = "r:$d", ins = "r:$a, r:$b", tied = { d = "a" } }
templates.t = { params = "w", instruction = [{ for = { o = "l" }, if = "{w} > 8", extends = "b", name = "{o}{w-1}", does = "({o.is} $a, $b)", requires = "!a" }] }
use = [{ template = "t", with = { w = 32 } }]
opcodes.o = { signature = "x = x:$a", does = "(not $a)" }
legalize = [{ match = "ctlz", widen = "y", to = 32 }]
hole = [{ match = "(add $a, $b)", reason = "r" }]
`)
	f.Fuzz(checkDescription)
}

// fuzzedMachine is small, since it is loaded for each input. It has only inline tables, so that keys can follow it.
const fuzzedMachine = `format = 1
name = "t"
register = [{ name = "r0", size = 32 }, { name = "v0", size = 128 }, { name = "f", size = 32, flags = "z" }]
classes = { r = { size = 32, narrow = 1, registers = "r0" }, v = { size = 128, vectors = true, registers = "v0" } }
banks = { g = { classes = ["r", "v"] } }
conditions = { "small(x)" = "x in 0..7" }
fragment = [{ name = "at", match = "(ptr_add r:$b, imm:$n)", emit = ["$b", "$n"] }]
instruction = [
  { name = "I", outs = "r:$d", ins = "r:$a, imm:$n", defs = "f", properties = [] },
  { name = "L", outs = "r:$d", ins = "at:$p", properties = "load" },
  { name = "V", outs = "v:$d", ins = "v:$a, imm:$n", properties = [] },
]
`

// quoted returns text as a TOML string, in which braces are no placeholders.
func quoted(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "{", "{{") {
		if r < ' ' || r == '"' || r == '\\' || r == 0x7f {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// FuzzPatterns takes two patterns as a rule and as a combine.
func FuzzPatterns(f *testing.F) {
	f.Add("(add:s32 (shl r:$a, 2), imm:$n)", "(I (I $a, -0x10), $n)", false)
	f.Add("(load:s32 at:$p)", "(L $p)", false)
	f.Add("(phi $in ...)", "(PHI $in ...)", false)
	f.Add("(uaddo:s32:$sum:$carry $a, $a)", "(I:$sum $a, 1)", false)
	f.Add("(select (icmp slt, $a, $b), $a, $b)", "(smin $a, $b)", true)
	f.Add("(zext:s64 (trunc:s8 s64:$a))", "(and $a, 255)", true)
	f.Add("(shuffle_vector:v4s32 $a, $_, mask:$m)", "(shuffle_vector $a, $a, $m)", true)
	f.Fuzz(func(t *testing.T, match, emit string, combine bool) {
		kind := map[bool]string{false: "rule", true: "combine"}[combine]
		checkDescription(t, fmt.Sprintf("%s[[%s]]\nname = 'x'\nmatch = %s\nemit = %s\n", fuzzedMachine, kind, quoted(match), quoted(emit)))
	})
}

// FuzzConditions takes a where and a let, over a load and constants or over a shuffle.
func FuzzConditions(f *testing.F) {
	f.Add("isPow2(c) && !(c == 8 || c % 3 > 1) && small(n)", "c < 0 ? log2(-c) : bitshl(c, 2) + 0x10", false)
	f.Add(`hasOneUse(l) and ordering(l) in ["notatomic", "acquire"] && memBits(l) / 2 >= align(l)`, "max(bits(a), popcount(c))", false)
	f.Add("isUnary(m) && all(indices(m), # < 4) && matches(m, [0, 1, 1, 3])", "fields(scale(m, 32), 2) + len(map(0..3, # * 2))", true)
	f.Fuzz(func(t *testing.T, where, let string, vector bool) {
		match, emit := "(add:s32 (and (load:$l $a), imm:$c), $a)", "(I $a, $n)"
		if vector {
			match, emit = "(shuffle_vector:v4s32 v4s32:$a, $b, mask:$m)", "(V $a, $n)"
		}
		checkDescription(t, fmt.Sprintf("%s[[rule]]\nname = 'x'\nmatch = %q\nemit = %q\nwhere = %s\nlet.n = %s\n", fuzzedMachine, match, emit, quoted(where), quoted(let)))
	})
}
