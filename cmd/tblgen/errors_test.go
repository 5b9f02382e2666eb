package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/llvmtest"
)

// expectFault runs a command on text in which "@" marks where the error must point.
func expectFault(t *testing.T, marked, message string, command func(text string) (int, string, string)) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "@")
	line, column := 1+strings.Count(before, "\n"), len([]rune(before[strings.LastIndex(before, "\n")+1:]))+1
	status, _, errs := command(before + after)
	first, _, _ := strings.Cut(errs, "\n")
	if want := ":" + strconv.Itoa(line) + ":" + strconv.Itoa(column) + ": "; status != 1 || !strings.Contains(first, want) || !strings.Contains(first, message) {
		t.Errorf("%s\ngives status %d and\n%swant %s…%s", marked, status, errs, want, message)
	}
}

func rule(match, rest string) string { return "[[rule]]\nname = 'r'\nmatch = '" + match + "'\n" + rest }

func combine(match, emit string) string {
	return "[[combine]]\nname = 'c'\nmatch = '" + match + "'\nemit = '" + emit + "'"
}

func TestTargetErrors(t *testing.T) {
	x86, err := filepath.Abs("../../targets/x86/target.toml")
	if err != nil {
		t.Fatal(err)
	}
	toy := filepath.Join(x86, "../../../examples/toy32/target.toml")
	check := func(base string) func(string) (int, string, string) {
		return func(text string) (int, string, string) {
			path := llvmtest.Write(t, "extra.toml", text)
			top := llvmtest.Write(t, "top.toml", "include = ['"+base+"', '"+path+"']")
			return tblgen("", "check", top)
		}
	}
	const loadByte = "[[instruction]]\nname = 'LB'\nouts = 'int:$d'\nins = 'addr:$p'\ndoes = '(@sextload $p)'\n"
	where := func(text string) string { return rule("(add $x, imm:$c)", "where = '"+text+"'\nemit = '(ADD $x, $c)'") }
	for text, message := range map[string]string{
		"[[rule]]\nname = 'r'\nemit = 1\n@mtach = 1": `did you mean "match"`,
		"[[@rulez]]": `did you mean "rule"`,
		"x = @[":     "",
		"@[[rule]]\nname = 'r'\nmatch = '(add $a, $b)'": `needs the key "emit"`,
		"format = @2":                             "reads format 1",
		"include = ['@extra.toml']":               "cyclic",
		"include = ['@none/*.toml']":              "no file matches",
		"a = " + strings.Repeat("[", 16) + "@[[[": "at most 16 deep",
		"[banks.b]\nsize = 16\nclasses = [@'c']\n[classes.c]\nsize = 32\nregisters = 'r0'": "bank b is too small",
		"[features]\na = { implies = '@b' }":                                               "unknown feature",
		"[[register]]\nfor = { n = [1] }\nname = 'q@{m}'\nsize = 1":                        `named "m"`,
		rule("(@ad $a, $b)", "emit = '$a'"):                                                `did you mean "add"`,
		rule("(@G_ADD $a, $b)", "emit = '$a'"):                                             "lower case",
		rule("(@add $a)", "emit = '$a'"):                                                   "takes 2 operands",
		rule("(add $a @$b)", "emit = '$a'"):                                                `expected ","`,
		rule("(add @itn:$a, $b)", "emit = '$a'"):                                           `did you mean "int"`,
		rule("(icmp @sltt, $a, $b)", "emit = '$a'"):                                        `did you mean "slt"`,
		rule("(add $a, $b)", "emit = '(@ADDD $a, $b)'"):                                    `did you mean "ADD"`,
		rule("(add $a, $b)", `emit = "(ADD\t\u0024a, @$c)"`):                               "$c is not bound",
		rule("(add:s64 $a, $b)", "emit = '(ADD @$a, $b)'"):                                 "width mismatch",
		rule("(add:s32 $a, @s64:$b)", "emit = '$a'"):                                       "width mismatch",
		rule("(zext $a)", "emit = '@$a'"):                                                  "same width",
		rule("(@freeze:s64 gpr:$a)", "emit = '$a'"):                                        "too small",
		rule("(add $a, $b)", "emit = '(ADD $a, @1)'"):                                      "load it into a register",
		rule("(zextloadi8 addr:$p)", "emit = '(@LW $p)'"):                                  "accesses 32 bits",
		rule("(add $a, (load:$l addr:$p))", "emit = '(ADD @$l, (LW $p))'"):                 "load twice",
		rule("(store $a, addr:$p)", "emit = '(@LI 0)'"):                                    "does that access",
		rule("(uaddo $a, $b)", "emit = '(@ADD $a, $b)'"):                                   "does not define",
		rule("(ld addr:$p)", `where = 'ordering(root) == @"seqcst"'`+"\nemit = '(LW $p)'"): `did you mean "seq_cst"`,
		where("c @+ 1"):                   "expected a boolean",
		where("c @& 1 == 0"):              "bitand",
		where("@x > 0"):                   "imm:$x",
		where("@isPowe2(c)"):              `did you mean "isPow2"`,
		where("memBits(@x) == 8"):         "memory access",
		where("isMask(c @/ 2)"):           "bitshr",
		where("c == @0xFFFFFFFFFFFFFFFF"): "negative number",
		"[[fragment]]\nname = 'a'\nmatch = '(add (b $x), 1)'\n[[fragment]]\nname = 'b'\nmatch = '(@a $x)'": "a uses b uses a",
		combine("(zext $x)", "(@trunc $x)"):        "does not follow from match",
		combine("(trunc (zext $x))", "(@zext $x)"): "does not follow from match",
		combine("(store $x, $p)", "@$x"):           "goes nowhere",
		loadByte + "selects = false":               "how much memory",
		strings.Replace(loadByte, "@", "", 1) + "where = 'memBits(root) == 8'\n" + rule("(sextloadi16 addr:$p)", "emit = '(@LB $p)'"): "accesses 8 bits",
		combine("(shl $x, $n)", "(add $x, @$n)"):      "same width",
		combine("(add $x, $y)", "(add:@s32 $x, $y)"):  "any width",
		combine("(add $x, $y)", "(trunc (@zext $x))"): "does not follow",
		combine("(add $x, $y)", "(sub $x, @$z)"):      "not bound",
	} {
		expectFault(t, text, message, check(toy))
	}
	for text, message := range map[string]string{
		rule("(smin $a, $b)", "emit = ['(CMP32rr:$f $a, $b)', '(CMOV32rr (MOV32r0), $b, l, @$f)']"): "overwrites $eflags",
		rule("(smin $a, $b)", "emit = '(CMOV32rr $a, $b, p, (@CMP32rr $a, $b))'"):                   "tests pf",
		rule("(smin $a, $b)", "emit = '(CMOV32rr $a, $b, @lt, (CMP32rr $a, $b))'"):                  `has no value "lt"`,
	} {
		expectFault(t, text, message, check(x86))
	}
}

func TestMIRErrors(t *testing.T) {
	const head = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $edi\n    "
	for body, message := range map[string]string{
		"%1:_(s32) = @G_AD %0, %0":                         `did you mean "G_ADD"`,
		"@%1:_(s32) = G_ADD %0":                            "takes 2 operands",
		"@%1:_(s64) = G_ADD %0, %0":                        "must be s64",
		"@%1:_(s32) = G_ADD %0, %7":                        "%7 is never defined",
		"@%1:_(s32) = G_ADD %0, %1":                        "used before",
		"@%1:_(s16) = G_ZEXT %0":                           "must widen",
		"%1:@gr33 = COPY %0":                               "no register class",
		"$@eaz = COPY %0":                                  "no register",
		"%1:_(s32@":                                        `expected ")"`,
		"G_BR %bb.@9":                                      "bb.9 is never defined",
		"%1:_(s8) = G_CONSTANT i8 @256":                    "8 bits",
		"%1:_(p0) = COPY $rsi\n    @%2:_(s32) = G_LOAD %1": "memory operand",
		"%@99999999999:_(s32) = COPY %0":                   "too large",
		"@%1:_(s32) = G_FREM %0, %0\n    $eax = COPY %1":   "in function f: no rule selects G_FREM",
		"G_BRCOND %0, %bb.2\n  bb.1:\n    %1:_(s32) = COPY %0\n  bb.2:\n    @$eax = COPY %1": "every path",
	} {
		expectFault(t, head+body+"\n    RET 0\n...\n", message, func(text string) (int, string, string) { return tblgen(text, "select", "--target", "x86", "-") })
	}
}

// TestSavedOtherwise checks that a byte order mark and CRLF change nothing.
func TestSavedOtherwise(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../targets/x86")); err != nil {
		t.Fatal(err)
	}
	top, _ := filepath.Glob(dir + "/*.toml")
	nested, _ := filepath.Glob(dir + "/*/*.toml")
	for _, path := range append(top, nested...) {
		if err := os.WriteFile(path, []byte(windows(llvmtest.Read(t, path))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, got, errs := tblgen("", "gen", dir); got != llvmtest.Read(t, "../../targets/x86/selector_gen.go") {
		t.Errorf("the package differs\n%s", errs)
	}
	mir := llvmtest.Read(t, "../../examples/sum.mir")
	_, want, _ := tblgen(mir, "select", "--target", "x86", "-")
	if _, got, errs := tblgen(windows(mir), "select", "--target", "x86", "-"); got != want || want == "" {
		t.Errorf("the selected MIR differs\n%s", errs)
	}
}

var (
	word    = regexp.MustCompile(`[\w$%]+|\S`)
	located = regexp.MustCompile(`^\S+:\d+:\d+: `)
)

// damage cuts text short, or replaces a few of its words by others from it.
func damage(r *rand.Rand, text string) string {
	if r.IntN(10) == 0 {
		return text[:r.IntN(len(text))]
	}
	for range 1 + r.IntN(2) {
		words := word.FindAllStringIndex(text, -1)
		to, from := words[r.IntN(len(words))], words[r.IntN(len(words))]
		for tries := 0; tries < 20 && (text[from[0]] == '%' || text[from[0]] == '$') != (text[to[0]] == '%' || text[to[0]] == '$'); tries++ {
			from = words[r.IntN(len(words))]
		}
		text = text[:to[0]] + text[from[0]:from[1]][:(from[1]-from[0])*min(1, r.IntN(6))] + text[to[1]:]
	}
	return text
}

// TestDamagedInput checks that damaged files are taken, or refused with a position, and never panic.
func TestDamagedInput(t *testing.T) {
	r := rand.New(rand.NewPCG(1, *seed))
	sum, wide := llvmtest.Read(t, "../../examples/sum.mir"), llvmtest.Read(t, "../../examples/toy32/wide.mir")
	target := llvmtest.Read(t, "../../examples/toy32/target.toml")
	path := llvmtest.Write(t, "target.toml", "")
	try := func(description, stdin string, args ...string) {
		if err := os.WriteFile(path, []byte(description), 0o600); err != nil {
			t.Fatal(err)
		}
		if status, _, errs := tblgen(stdin, args...); status != 0 && (status != 1 || !located.MatchString(errs)) {
			t.Fatalf("status %d: %s\non\n%s\n%s", status, errs, description, stdin)
		}
	}
	for range *rounds {
		try("", damage(r, sum), "select", "--target", "x86", "-")
		try(target, damage(r, wide), "select", "--target", path, "-")
		try(damage(r, target), wide, "select", "--target", path, "-")
	}
}
