package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// repeated stands, in a case, for text too long to write out: «3×a#» is a0a1a2.
var repeated = regexp.MustCompile(`(?s)«(\d+)×(.*?)»`)

func expand(text string) string {
	return repeated.ReplaceAllStringFunc(text, func(s string) string {
		m := repeated.FindStringSubmatch(s)
		n, _ := strconv.Atoi(m[1])
		var b strings.Builder
		for i := range n {
			b.WriteString(strings.ReplaceAll(strings.ReplaceAll(m[2], "#+", strconv.Itoa(i+1)), "#", strconv.Itoa(i)))
		}
		return b.String()
	})
}

// TestMessages holds each error and warning to its exact text. In testdata/messages/*.txt, a case is a file
// to check, or a .mir file to select for x86, then a line "===", and then all that goes to standard error.
// The file's comment is a target that the cases can extend as "base.toml".
func TestMessages(t *testing.T) {
	files, _ := filepath.Glob("testdata/messages/*.txt")
	for _, path := range files {
		path, _ = filepath.Abs(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := txtar.Parse([]byte(llvmtest.Read(t, path)))
			t.Chdir(filepath.Dir(llvmtest.Write(t, "base.toml", string(archive.Comment))))
			for n := range 40 { // for the limit on includes
				if err := os.WriteFile(fmt.Sprint(n, ".chain"), fmt.Appendf(nil, "include = '%d.chain'", n+1), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for i, f := range archive.Files {
				input, want, _ := strings.Cut(string(f.Data), "===\n")
				got := messagesOf(t, f.Name, expand(input))
				if archive.Files[i].Data = []byte(input + "===\n" + got + "\n"); got+"\n" != want && !*update {
					t.Errorf("%s gives\n%swant\n%s", f.Name, got, want)
				}
			}
			if *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func messagesOf(t *testing.T, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"check", "--strict", name}
	if filepath.Ext(name) == ".mir" {
		args = []string{"select", "--target", "x86", name}
	}
	status, _, errs := tblgen("", args...)
	if status != 1 || !located.MatchString(errs) {
		t.Errorf("%s gives status %d and\n%s", name, status, errs)
	}
	return errs
}

// makers gives, for each function that makes a diagnostic, which argument is its format.
var makers = map[string]int{"Fail": 1, "Errorf": 1, "failf": 1, "Warningf": 2, "warn": 2, "Unknown": 1}

var verb = regexp.MustCompile(`%(\\\[\d\\\])?[a-z]`)

// TestEveryMessageIsTested finds each diagnostic about a target in the source, and demands a case for it.
func TestEveryMessageIsTested(t *testing.T) {
	// These need so many rules that they take too long.
	tested := "x:1:1: a target can have at most 65,535 sets of required features, and as many bank mappings\n" +
		"x:1:1: the target's patterns have more than 4000000 parts, with their fragments and variants written out\n"
	cases, _ := filepath.Glob("testdata/messages/*.txt")
	for _, path := range append(cases, "../../internal/predicates/testdata/refusals.txt") {
		tested += llvmtest.Read(t, path)
	}
	found := 0
	for _, dir := range []string{"td", "internal/model", "internal/tomlin", "internal/predicates", "selector"} {
		paths, _ := filepath.Glob("../../" + dir + "/*.go")
		for _, path := range paths {
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(n ast.Node) bool {
				if format := formatOf(n); format != "" && !strings.HasSuffix(path, "_test.go") {
					if found++; !regexp.MustCompile(`(?m)^\S+:\d+:\d+: (warning: )?` + verb.ReplaceAllString(regexp.QuoteMeta(format), ".*") + "$").MatchString(tested) {
						t.Errorf("%s: no case gives %q", files.Position(n.Pos()), format)
					}
				}
				return true
			})
		}
	}
	if found < 100 {
		t.Errorf("only %d messages were found", found)
	}
}

func formatOf(n ast.Node) string {
	call, _ := n.(*ast.CallExpr)
	if call == nil {
		return ""
	}
	callee, _ := call.Fun.(*ast.SelectorExpr)
	if callee == nil || makers[callee.Sel.Name] == 0 || len(call.Args) <= makers[callee.Sel.Name] {
		return ""
	}
	literal, _ := call.Args[makers[callee.Sel.Name]].(*ast.BasicLit)
	if pkg, _ := callee.X.(*ast.Ident); literal == nil || pkg != nil && pkg.Name == "fmt" {
		return ""
	}
	format, _ := strconv.Unquote(literal.Value)
	if callee.Sel.Name == "Unknown" {
		return "unknown " + format + " %s"
	}
	return format
}
