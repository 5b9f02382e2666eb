// Package site builds the docs site: the manual, a reference for each target, a search index and a playground.
//
// Every link is relative and every script is a plain file, so the site works from file:// and under any path.
// Whatever comes from a target reaches a page through html/template, markup, html.EscapeString or JSON. No page grows with
// the target: long lists go on over several.
package site

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"

	_ "github.com/tblgen/tblgen" // it fills shipped.Sources
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/site/shipped"
	"github.com/tblgen/tblgen/internal/tooling/reference"
)

// Files is a site, by path.
type Files map[string][]byte

// Target is a target to describe.
type Target struct {
	*reference.Target
	Builtin bool
	Fired   map[string]int // by rule, or nil without coverage
	Proofs  []Proof        // or nil without results
}

// link is a text that may lead somewhere. Its URL is always the builder's own, with slugs for names.
type link struct{ Text, URL string }

// content is what a page shows.
type content interface {
	write(m *markup)
}

// page is one page, with what the layout needs.
type page struct {
	Path, Title string
	Section     *section
	Here        string // the URL of the entry of the section that it is under
	Content     content
	Scripts     []string

	Root     string // the way up to the site's folder
	Sections []*section
}

// section is a part of the navigation. Its URLs are from the site's folder.
type section struct {
	Title string
	Links []link
}

// entry is something that search can find.
type entry struct{ title, kind, url, text string }

type builder struct {
	files    Files
	pages    []*page
	sections []*section
	entries  []entry
	builtin  []string // the names of the built-in targets, which keep their folders
}

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"join": strings.Join, "links": forTemplates((*markup).links), "pager": forTemplates((*markup).pager), "fields": forTemplates((*markup).fields),
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(shipped.Sources, "docs/site/*.html"))
})

// Build returns the site for some targets. Its playground has no engine; see Engine.
func Build(targets []Target) (Files, error) {
	b := &builder{files: Files{}}
	var described []*targetBuilder
	for _, t := range targets {
		if t.Builtin {
			b.builtin = append(b.builtin, t.Machine.Name)
		}
	}
	for _, t := range targets {
		described = append(described, b.newTarget(t))
	}
	if err := b.manual(described); err != nil {
		return nil, err
	}
	if err := b.playground(described); err != nil {
		return nil, err
	}
	for _, t := range described {
		t.build()
	}
	assets, err := fs.Glob(shipped.Sources, "docs/site/assets/*")
	for i := 0; i < len(assets) && err == nil; i++ {
		b.files["assets/"+path.Base(assets[i])], err = shipped.Sources.ReadFile(assets[i])
	}
	if err != nil {
		return nil, err
	}
	rows := make([][4]string, len(b.entries))
	for i, e := range b.entries {
		rows[i] = [4]string{e.title, e.kind, e.url, strings.Join(strings.Fields(e.text), " ")}
	}
	b.files["assets/search-index.js"] = script("tblgenIndex", rows)
	return b.files, b.render()
}

// script returns JavaScript that gives a global a value. A page on file:// can load that, but cannot fetch JSON.
func script[T [][4]string | []example | Engine](name string, value T) []byte {
	text, _ := json.Marshal(value) // strings always can be
	return fmt.Appendf(nil, "window.%s = %s;\n", name, text)
}

// render writes all pages, on all cores.
func (b *builder) render() error {
	texts, errs := make([][]byte, len(b.pages)), make([]error, len(b.pages))
	buffers := make([]markup, jobs.Cores(len(b.pages))) // growing one costs more than filling it
	jobs.Run(len(b.pages), len(buffers), func(job, i int) {
		m, p := &buffers[job], b.pages[i]
		m.Reset()
		p.Root, p.Sections = strings.Repeat("../", strings.Count(p.Path, "/")), b.sections
		p.write(m)
		texts[i], errs[i], p.Content = bytes.Clone(m.Bytes()), m.err, nil
	})
	for i, p := range b.pages {
		if errs[i] != nil {
			return errs[i]
		} else if b.files[p.Path] != nil {
			return fmt.Errorf("two pages would be named %s", p.Path)
		}
		b.files[p.Path] = texts[i]
	}
	return nil
}

func (p *page) write(m *markup) {
	m.template("top", p)
	m.raw(`<nav id="nav" aria-label="Site">`)
	for _, s := range p.Sections {
		if m.raw("\n  <details"); s == p.Section {
			m.raw(" open")
		}
		m.text("><summary>", s.Title, "</summary>")
		for _, l := range s.Links {
			m.text("\n    <a href=\"", p.Root, "")
			if m.text("", l.URL, `"`); l.URL == p.Here {
				m.raw(` aria-current="page"`)
			}
			m.text(">", l.Text, "</a>")
		}
		m.raw("\n  </details>")
	}
	m.raw("\n</nav>\n<main id=\"page\">\n")
	p.Content.write(m)
	m.raw("\n</main>\n</div>\n</body>\n</html>\n")
}

// slug returns a name with only what an id and a URL can hold as it is. Different names have different slugs.
func slug(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, ".%02x", c)
		}
	}
	return b.String()
}
