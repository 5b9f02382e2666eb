package site

import (
	"io/fs"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/site/playground"
	"github.com/tblgen/tblgen/internal/site/shipped"
	"github.com/tblgen/tblgen/internal/starter"
	"github.com/tblgen/tblgen/targets"
)

// example is something that the playground starts from.
type example struct {
	Name string `json:"name"`
	playground.Request
}

type playgroundPage struct{}

func (p playgroundPage) write(m *markup) { m.template("playground", p) }

func (b *builder) playground(described []*targetBuilder) error {
	var err error
	read := func(fsys fs.FS, name string) string {
		text, fault := fs.ReadFile(fsys, name)
		if fault != nil {
			err = fault
		}
		input, _, _ := strings.Cut(string(text), "\n# expect")
		return input
	}
	rules, test := starter.Example()
	examples := []example{
		{"A tiny target", playground.Request{Rules: rules, MIR: test}},
		{"x86, with an instruction added", playground.Request{Rules: read(shipped.Sources, "docs/site/examples/x86.toml"), MIR: read(targets.Sources, "x86/tests/folding.mir")}},
		{"RISC-V atomics", playground.Request{Rules: "extends = \"riscv64\"\n", MIR: read(targets.Sources, "riscv64/tests/orderings.mir")}},
		{"Values wider than their bank", playground.Request{Rules: read(shipped.Sources, "examples/toy32/target.toml"), MIR: read(shipped.Sources, "examples/toy32/wide.mir")}},
	}
	for _, t := range described {
		if e, ok := t.example(); ok {
			examples = append(examples, e)
		}
	}
	b.files["assets/examples.js"] = script("tblgenExamples", examples)
	Engine{Problem: "This site was built without its playground."}.AddTo(b.files)
	manual := b.sections[0]
	manual.Links = append(manual.Links, link{"Playground", "playground.html"})
	b.entries = append(b.entries, entry{"Playground", "Page", "playground.html", "Edit rules and MIR, and see the errors, the selected code and the explanation."})
	b.pages = append(b.pages, &page{
		Path: "playground.html", Title: "Playground", Section: manual, Here: "playground.html", Content: playgroundPage{},
		Scripts: []string{"examples.js", "engine.js", "playground.js"},
	})
	return err
}

// example returns an example that extends a user's target, if that is small and all in one folder.
func (t *targetBuilder) example() (example, bool) {
	const folder = "own/"
	e := example{Name: "Your target, " + t.section.Title, Request: playground.Request{Files: map[string]string{}}}
	size := 0
	for _, f := range t.Files {
		if !f.Builtin {
			e.Files[folder+f.Base] = f.Text
			if size += len(f.Text); !fs.ValidPath(f.Base) {
				return e, false
			}
		}
	}
	e.Rules = "extends = " + strconv.Quote("./"+folder+t.Files[1].Base) + "\n\n# Add instructions and rules here.\n"
	return e, !t.Builtin && size < playground.MaxRequest/2
}
