package site

import (
	"bytes"
	"fmt"
	"html/template"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/tblgen/tblgen/internal/site/shipped"
)

// manualPage is a page of the manual.
type manualPage struct {
	HTML     template.HTML
	Contents []link
	Targets  []link // on the home page
}

func (p manualPage) write(m *markup) { m.template("manual", p) }

// listed finds the pages in the README's table, which also gives their order and their short titles.
var listed = regexp.MustCompile(`(?m)^\| \[([^]]+)\]\(docs/([\w-]+)\.md\)`)

func (b *builder) manual(targets []*targetBuilder) error {
	readme, err := shipped.Sources.ReadFile("README.md")
	if err != nil {
		return err
	}
	manual := &section{Title: "Manual", Links: []link{{"Home", "index.html"}}}
	b.sections = append([]*section{manual}, b.sections...)
	sources := []string{"README.md"}
	for _, m := range listed.FindAllSubmatch(readme, -1) {
		manual.Links, sources = append(manual.Links, link{string(m[1]), string(m[2]) + ".html"}), append(sources, "docs/"+string(m[2])+".md")
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(codeRenderer{}, 1))))
	for i, name := range sources {
		source, err := shipped.Sources.ReadFile(name)
		if err != nil {
			return err
		}
		d := document{builder: b, source: source, dir: path.Dir(name), url: manual.Links[i].URL, targets: targets}
		tree := markdown.Parser().Parse(text.NewReader(source))
		var out bytes.Buffer
		d.read(tree)
		if err := markdown.Renderer().Render(&out, source, tree); err != nil {
			return err
		}
		content := manualPage{HTML: template.HTML(out.String()), Contents: d.contents} // goldmark passes no raw HTML through
		for n := 0; i == 0 && n < len(targets); n++ {
			content.Targets = append(content.Targets, link{targets[n].section.Title, targets[n].dir + "/index.html"})
		}
		b.pages = append(b.pages, &page{Path: d.url, Title: d.title, Section: manual, Here: d.url, Content: content})
	}
	return nil
}

// document is a page of the manual as it is read.
type document struct {
	*builder
	source   []byte
	dir, url string
	targets  []*targetBuilder

	title    string
	contents []link
}

// read turns the links of a page into the site's, and adds each of its sections and table rows to the search.
func (d *document) read(tree ast.Node) {
	var links []*ast.Link
	section := -1
	for block := tree.FirstChild(); block != nil; block = block.NextSibling() {
		words := d.words(block, &links)
		if h, ok := block.(*ast.Heading); ok {
			id, _ := h.AttributeString("id")
			url := fmt.Sprintf("#%s", id)
			if words = strings.TrimSpace(words); h.Level == 1 {
				d.title, url = words, ""
			} else if h.Level == 2 {
				d.contents = append(d.contents, link{words, url})
			}
			section, d.entries = len(d.entries), append(d.entries, entry{words, d.title, d.url + url, ""})
		} else if section >= 0 {
			d.entries[section].text += words
			d.addRows(block, d.entries[section].url)
		}
	}
	for _, l := range links {
		if url := d.resolve(string(l.Destination)); url != "" {
			l.Destination = []byte(url)
			continue
		}
		for l.FirstChild() != nil { // it leads to a file of the repository that the site does not have
			l.Parent().InsertBefore(l.Parent(), l, l.FirstChild())
		}
		l.Parent().RemoveChild(l.Parent(), l)
	}
}

// addRows lets search find each row of a table that starts with code, such as a key or a predicate, by that.
func (d *document) addRows(block ast.Node, url string) {
	for row := block.FirstChild(); row != nil && block.Kind() == east.KindTable; row = row.NextSibling() {
		if first := row.FirstChild().FirstChild(); first != nil && first.Kind() == ast.KindCodeSpan && row.Kind() == east.KindTableRow {
			name := strings.TrimSpace(d.words(first, new([]*ast.Link)))
			d.entries = append(d.entries, entry{name, d.title, url, strings.TrimPrefix(strings.TrimSpace(d.words(row, new([]*ast.Link))), name)})
		}
	}
}

// words returns the text under a node, and collects its links.
func (d *document) words(n ast.Node, links *[]*ast.Link) string {
	var b strings.Builder
	switch n := n.(type) {
	case *ast.Link:
		*links = append(*links, n)
	case *ast.Text:
		if b.Write(n.Value(d.source)); n.SoftLineBreak() {
			b.WriteByte(' ')
		}
	case *ast.FencedCodeBlock:
		b.Write(n.Lines().Value(d.source))
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		b.WriteString(d.words(child, links))
	}
	if n.Type() == ast.TypeBlock {
		b.WriteByte(' ')
	}
	return b.String()
}

// resolve returns the site's URL for a link in the repository, or "" if it has none.
func (d *document) resolve(destination string) string {
	if strings.Contains(destination, "://") || strings.HasPrefix(destination, "#") {
		return destination
	}
	file, anchor, _ := strings.Cut(destination, "#")
	anchor = strings.TrimSuffix("#"+anchor, "#")
	switch file = path.Join(d.dir, file); {
	case file == "README.md":
		return "index.html" + anchor
	case path.Dir(file) == "docs" && path.Ext(file) == ".md":
		return strings.TrimSuffix(path.Base(file), ".md") + ".html" + anchor
	}
	for _, t := range d.targets {
		if t.Builtin && file == "targets/"+t.Machine.Name {
			return t.dir + "/index.html"
		}
		for _, f := range t.Files {
			if t.Builtin && file == "targets/"+f.Name {
				return t.dir + "/" + t.sources[f.File].url(1)
			}
		}
	}
	return ""
}

// codeRenderer highlights code. It sets TableGen beside the TOML that follows it.
type codeRenderer struct{}

func (codeRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		language := func(n ast.Node) string {
			if block, ok := n.(*ast.FencedCodeBlock); ok {
				return string(block.Language(source))
			}
			return ""
		}
		return ast.WalkContinue, templates().ExecuteTemplate(w, "code", struct {
			Lines         []template.HTML
			Opens, Closes bool
		}{
			highlight(language(n), string(n.Lines().Value(source))),
			language(n) == "tablegen" && language(n.NextSibling()) == "toml", language(n) == "toml" && language(n.PreviousSibling()) == "tablegen",
		})
	})
}
