package site

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/net/html"

	"github.com/tblgen/tblgen/internal/site/shipped"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

func describe(tb testing.TB, fsys fs.FS, dir string) Target {
	tb.Helper()
	t, _ := td.LoadFS(fsys, dir, targets.Sources)
	p, found := selector.Check(t)
	if p == nil {
		tb.Fatal(found)
	}
	return Target{Target: tooling.Of(p).Reference(), Builtin: fsys == fs.FS(targets.Sources)}
}

// toy describes toy32 with more text after it.
func toy(tb testing.TB, more string) Target {
	tb.Helper()
	text, err := shipped.Sources.ReadFile("examples/toy32/target.toml")
	if err != nil {
		tb.Fatal(err)
	}
	return describe(tb, fstest.MapFS{"target.toml": {Data: append(text, more...)}}, ".")
}

func build(tb testing.TB, described ...Target) Files {
	tb.Helper()
	files, err := Build(described)
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

func searchIndex(tb testing.TB, files Files) (rows [][4]string) {
	tb.Helper()
	text := bytes.TrimSuffix(bytes.TrimPrefix(files["assets/search-index.js"], []byte("window.tblgenIndex = ")), []byte(";\n"))
	if err := json.Unmarshal(text, &rows); err != nil {
		tb.Fatal(err)
	}
	return rows
}

func eachTag(text []byte, f func(html.Token)) {
	for z := html.NewTokenizer(bytes.NewReader(text)); z.Next() != html.ErrorToken; {
		if token := z.Token(); token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			f(token)
		}
	}
}

// linkFaults lists the links that lead nowhere or out of the site, ids that repeat, and pages that nothing leads to.
func linkFaults(tb testing.TB, files Files) (faults []string) {
	tb.Helper()
	ids, links := map[string]bool{}, map[string][]string{}
	for name, text := range files {
		if ids[name+"#"] = true; path.Ext(name) != ".html" {
			continue
		}
		eachTag(text, func(tag html.Token) {
			for _, a := range tag.Attr {
				switch a.Key {
				case "href", "src":
					if tag.Data != "a" || !strings.HasPrefix(a.Val, "https://") { // a reader may leave, but nothing is loaded
						links[name] = append(links[name], a.Val)
					}
				case "id":
					if ids[name+"#"+a.Val] {
						faults = append(faults, fmt.Sprintf("%s has the id %q twice", name, a.Val))
					}
					ids[name+"#"+a.Val] = true
				}
			}
		})
	}
	for _, row := range searchIndex(tb, files) {
		links["search"] = append(links["search"], row[2])
	}
	reached := map[string]bool{}
	for name, all := range links {
		for _, link := range all {
			u, err := url.Parse(link)
			to := name
			if err == nil && u.Path != "" {
				to = path.Join(path.Dir(name), u.Path)
			}
			if err != nil || link == "" || u.IsAbs() || link[0] == '/' || !ids[to+"#"+u.Fragment] {
				faults = append(faults, name+" links to "+link)
			}
			reached[to] = reached[to] || to != name && name != "search"
		}
	}
	for name := range links {
		if name != "search" && !reached[name] {
			faults = append(faults, "nothing links to "+name)
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

func checkLinks(t *testing.T, files Files) {
	t.Helper()
	if faults := linkFaults(t, files); len(faults) > 0 {
		t.Errorf("%d faults:\n%s", len(faults), strings.Join(faults[:min(20, len(faults))], "\n"))
	}
}

func TestLinkFaultsAreFound(t *testing.T) {
	got := linkFaults(t, Files{
		"assets/search-index.js": []byte(`[["", "", "a.html#lost", ""]]`),
		"a.html":                 []byte(`<a id=x href="b/b.html#y"><a id=x href="/a.html"><img src="https://example.com/a.html">`),
		"b/b.html":               []byte(`<a href="../a.html#x"><a href="a.html">`),
		"c.html":                 []byte(`<a href="a.html">`),
	})
	want := []string{
		`a.html has the id "x" twice`, "a.html links to /a.html", "a.html links to b/b.html#y", "a.html links to https://example.com/a.html",
		"b/b.html links to a.html", "nothing links to c.html", "search links to a.html#lost",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBuiltInTargets(t *testing.T) {
	x86, riscv := describe(t, targets.Sources, "x86"), describe(t, targets.Sources, "riscv64")
	x86.Fired = map[string]int{x86.Rules[0].Name: 7, "gone": 1}
	files := build(t, riscv, x86)
	checkLinks(t, files)

	pages, _ := fs.Glob(shipped.Sources, "docs/*.md")
	for _, page := range pages {
		if files[strings.TrimSuffix(path.Base(page), ".md")+".html"] == nil {
			t.Errorf("the README's table does not list %s, so the site lacks it", page)
		}
	}
	found := map[string]bool{}
	for _, row := range searchIndex(t, files) {
		found[row[1]+" "+row[0]] = true
	}
	for _, target := range []Target{x86, riscv} {
		for _, r := range target.Rules {
			if !found[target.Machine.Name+" rule "+r.Name] {
				t.Fatalf("search lacks the rule %s", r.Name)
			}
		}
		for _, instr := range target.Instrs {
			if !found[target.Machine.Name+" instruction "+instr.Name] {
				t.Fatalf("search lacks the instruction %s", instr.Name)
			}
		}
	}
	if want := fmt.Sprintf("1 of %d rules fired. The statistics also name 1 that", len(x86.Rules)); !bytes.Contains(files["x86/coverage.html"], []byte(want)) {
		t.Errorf("the coverage page lacks %q", want)
	}
	if files["riscv64/coverage.html"] != nil {
		t.Error("there is coverage without statistics")
	}
}

func TestWithoutTargetsAndWithTwoOfOneName(t *testing.T) {
	checkLinks(t, build(t))
	checkLinks(t, build(t, toy(t, ""), toy(t, ""), describe(t, fstest.MapFS{"target.toml": {Data: []byte("extends = 'riscv64'\nname = 'assets'")}}, ".")))
}

func TestABuiltInTargetKeepsItsName(t *testing.T) {
	files := build(t, describe(t, fstest.MapFS{"mine/target.toml": {Data: []byte("extends = 'riscv64'")}}, "mine"), describe(t, targets.Sources, "riscv64"))
	if !bytes.Contains(files["riscv64/index.html"], []byte("<h1>riscv64</h1>")) || !bytes.Contains(files["riscv64-2/index.html"], []byte("<h1>riscv64 (mine)</h1>")) {
		t.Error("the extension has its base's folder or title")
	}
}

func TestACardQuotesItsWholeRecord(t *testing.T) {
	const record = "  [[instruction]] # here\n\"name\" = 'TWO'\ndoc = '''\n[no header]'''\nouts = 'int:$d'\nins = 'int:$a'\nselects = false\n[instruction.does]\nd = '(add $a, 2)'\n"
	target := toy(t, record+"\n  [features.next]\n")
	tb := (&builder{}).newTarget(target)
	q := tb.quoteAt(target.Instrs[len(target.Instrs)-1].Pos)
	if got := strings.Join(q.source.lines[q.from:q.to], "\n") + "\n"; got != record {
		t.Errorf("it quotes\n%s", got)
	}
}

func TestGrid(t *testing.T) {
	grid := string(build(t, toy(t, `
[features.div]
[[rule]]
name = "divide"
match = "(udiv:s32 $x, $y)"
emit = "(ADD $x, $y)"
requires = "div"
[[rule]]
name = "shift-by-a-little"
match = "(lshr:s32 $x, imm:$c)"
where = "c < 3"
emit = "(ADD $x, $x)"
[[rule]]
name = "remainder"
match = "(urem:s32 $x, 2)"
emit = "(ADD $x, $x)"
[[hole]]
match = "(urem $x, $y)"
reason = "there is no divider"
[features.big]
[classes.wide]
size = 64
vectors = true
narrow = 12
registers = "w0"
requires = "big"
[banks.wides]
classes = "wide"
[[register]]
name = "w0"
size = 64
[[instruction]]
name = "VSUB"
outs = "wide:$d"
ins = "wide:$a, wide:$b"
does = "(usubsat:v2s32 $a, $b)"
[[rule]]
for = { t = ["s12", "s64"] }
name = "nothing-{t}"
match = "(implicit_def:{t})"
emit = "(IMPLICIT_DEF)"
[[rule]]
for = { f = ["div", "big"] }
name = "either-{f}"
match = "(srem:s32 $x, $y)"
emit = "(ADD $x, $y)"
requires = "{f}"
[[rule]]
name = "without"
match = "(smin:s32 $x, $y)"
emit = "(ADD $x, $y)"
requires = "!big"
`))["toy32/grid.html"])
	for opcode, want := range map[string]string{
		"add": `class="always"`, "udiv": " div</a>", "lshr": `class="hole"`, "urem": `class="declared"`, "implicit_def": "on s12 is selected with big",
		"usubsat": "only &lt;2 x s32&gt;", "srem": "<small>or ", "smin": "<small>with no big",
	} {
		_, row, _ := strings.Cut(grid, ">"+opcode+"</a></th>")
		if row, _, _ = strings.Cut(row, "</tr>"); !strings.Contains(row, want) {
			t.Errorf("the row of %s lacks %s: %s", opcode, want, row)
		}
	}
	if !strings.Contains(grid, "there is no divider") || strings.Contains(grid, ">sdiv<") {
		t.Error("the grid lacks a hole's reason, or has an opcode without a rule")
	}
}

func TestTargetTextStaysText(t *testing.T) {
	const markup = `</script></title></svg></textarea>"><evil onevil=1>&amp;{{.}} `
	target := toy(t, strings.ReplaceAll(`
# MARKUP
[features.odd]
doc = 'MARKUP'
unused = 'MARKUP'
[[instruction]]
name = "ODD"
doc = 'MARKUP'
outs = "int:$dst"
ins = "int:$a"
properties = ["effects"]
[[fragment]]
name = "twice"
doc = 'MARKUP'
match = "(add $x, $x)"
[[rule]]
for = { k = ['MARKUP'] }
name = "odd"
doc = '{k}'
match = "(urem:s32 (twice $x), imm:$c)"
where = 'c < 3 /* </script><evil> */ && c > 0'
emit = "(ODD $x)"
[[hole]]
match = "(urem $x, $y)"
reason = 'MARKUP'
`, "MARKUP", strings.ReplaceAll(markup, "{{.}}", "")))
	// The loader takes few characters in a name, but the site does not depend on that.
	for _, r := range target.Rules {
		r.Name += markup
	}
	target.Files[1].Name, target.Machine.Name = markup, markup
	target.Fired = map[string]int{markup: 1}
	target.Proofs = []Proof{{target.Rules[0].Rule, markup, "wrong", markup}, {Rule: target.Rules[1].Rule, Kind: "rules"}}
	files := build(t, target)
	checkLinks(t, files)
	shown := 0
	for name, text := range files {
		if path.Ext(name) != ".html" {
			if bytes.Contains(text, []byte("<evil")) {
				t.Errorf("%s holds markup", name)
			}
			continue
		}
		shown += bytes.Count(text, []byte("&lt;evil"))
		eachTag(text, func(tag html.Token) {
			if tag.Data == "evil" || slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "onevil" }) {
				t.Errorf("%s has %s", name, tag)
			}
		})
	}
	if shown < 50 || !slices.ContainsFunc(searchIndex(t, files), func(row [4]string) bool { return row[0] == "odd"+markup }) {
		t.Errorf("the text is shown %d times, or search lacks it", shown)
	}
}

const manyRules = `
[[instruction]]
for = { n = "0..1999" }
name = "OP{n}"
outs = "int:$dst"
ins = "int:$a"
properties = ["effects"]
[[rule]]
for = { n = "0..1999", op = ["add", "and", "mul", "shl", "xor"], k = [1, 2] }
name = "{op}-{n}-{k}"
match = "({op}:s32 $x, {k}{n})"
emit = "(OP{n} $x)"
cost = 0
`

func TestPagesDoNotGrowWithTheTarget(t *testing.T) {
	more := "[[fragment]]\nfor = { n = '0..2499' }\nname = 'f{n}'\nmatch = '(add $x, {n})'\n"
	for n := range 4000 {
		more += fmt.Sprintf("[immediates.i%d]\nsize = 32\nwhere = 'value < %[1]d'\n", n)
	}
	target := toy(t, manyRules+more)
	target.Fired = map[string]int{"add-1-1": 1}
	files := build(t, target)
	checkLinks(t, files)
	if len(target.Rules) < 20000 || !bytes.Contains(files["toy32/fragments-p2.html"], []byte(">f999<")) {
		t.Fatalf("there are %d rules, or the list of fragments is short", len(target.Rules))
	}
	for name, text := range files {
		if path.Ext(name) == ".html" && len(text) > 500<<10 {
			t.Errorf("%s has %d KiB", name, len(text)>>10)
		}
	}
}

// BenchmarkBuiltInTargets measures "tblgen docs" but for writing the files.
func BenchmarkBuiltInTargets(b *testing.B) {
	for b.Loop() {
		build(b, describe(b, targets.Sources, "riscv64"), describe(b, targets.Sources, "x86"))
	}
}

func Benchmark20000Rules(b *testing.B) {
	largest := 0
	for b.Loop() {
		for name, text := range build(b, toy(b, manyRules)) {
			if path.Ext(name) == ".html" {
				largest = max(largest, len(text))
			}
		}
	}
	b.ReportMetric(float64(largest>>10), "KiB/largest-page")
}
