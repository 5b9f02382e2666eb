package site

import (
	"fmt"
	"html/template"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/internal/diag"
)

// source is a file of a target, as the site shows it.
type source struct {
	paging
	name        string
	lines       []string
	outer       []bool // by line: it starts outside any string, array or inline table
	highlighted func() []template.HTML
}

// The bounds on what is shown of a file.
const (
	linesPerPage = 1500
	longestLine  = 2000
	longestQuote = 40
)

func (t *targetBuilder) placeSources() {
	for i, f := range t.Files {
		s := &source{name: f.Base, lines: strings.Split(strings.TrimSuffix(f.Text, "\n"), "\n")}
		if s.outer = outerLines(f.Text); f.Builtin {
			s.name = f.Name
		}
		s.paging = paging{fmt.Sprintf("source-%d-%s", i, slug(diag.Shorten(strings.Trim(strings.TrimSuffix(path.Base(s.name), ".toml"), "<>"), 20))), linesPerPage, len(s.lines)}
		s.highlighted = sync.OnceValue(func() []template.HTML {
			lines := highlight("toml", f.Text)
			for n, line := range s.lines {
				if len(line) > longestLine {
					lines[n] = highlight("", diag.Shorten(line, longestLine))[0]
				}
			}
			return lines
		})
		t.sources[f.File] = s
	}
}

var tomlToken = regexp.MustCompile(`(?s)"""(?:\\.|.)*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"])*"|'[^']*'|#[^\n]*|[][{}\n]`)

func outerLines(text string) []bool {
	outer, depth := []bool{true}, 0
	for _, token := range tomlToken.FindAllString(text, -1) {
		switch token {
		case "[", "{":
			depth++
		case "]", "}":
			depth--
		case "\n":
			outer = append(outer, depth == 0)
		default:
			outer = append(outer, make([]bool, strings.Count(token, "\n"))...)
		}
	}
	return outer
}

func (s *source) url(line int) string { return s.paging.url(line-1, fmt.Sprint("L", line)) }

func (t *targetBuilder) sourceLink(at diag.Pos) link {
	s := t.sources[at.File]
	return link{fmt.Sprintf("%s:%d", s.name, at.Line()), s.url(at.Line())}
}

// quote is the text of one record.
type quote struct {
	source   *source
	from, to int
}

// lines is called as pages are rendered, so that files are highlighted on all cores.
func (q quote) lines() []template.HTML { return q.source.highlighted()[q.from:q.to] }

var (
	nameKey      = regexp.MustCompile(`^\s*["']?name["']?\s*=`)
	partOfRecord = regexp.MustCompile(`^\s*\[+\s*(?:instruction|rule|fragment|combine)\s*\.`)
)

// quoteAt returns the table around a position, with the comment above it. Of an inline table it gives the line.
func (t *targetBuilder) quoteAt(at diag.Pos) quote {
	s := t.sources[at.File]
	line := min(at.Line(), len(s.lines)) - 1
	starts := func(n int, prefix string) bool { return strings.HasPrefix(strings.TrimSpace(s.lines[n]), prefix) }
	// A table such as [instruction.does] is a part of the record above it.
	header := func(n int) bool { return s.outer[n] && starts(n, "[") && !partOfRecord.MatchString(s.lines[n]) }
	q := quote{s, line, line + 1}
	if !s.outer[line] || !nameKey.MatchString(s.lines[line]) {
		return q
	}
	for q.from > 0 && line-q.from < longestQuote && !header(q.from) {
		q.from--
	}
	for q.from > 0 && line-q.from < longestQuote && starts(q.from-1, "#") {
		q.from--
	}
	for q.to < len(s.lines) && q.to-line < longestQuote && !header(q.to) {
		q.to++
	}
	for q.to > line+1 && (strings.TrimSpace(s.lines[q.to-1]) == "" || starts(q.to-1, "#")) {
		q.to--
	}
	return q
}

type sourcePage struct {
	Title string
	Pager []link
	quote
}

func (p sourcePage) write(m *markup) {
	m.text("<p class=\"trail\"><a href=\"source.html\">All files</a></p>\n<h1>", p.Title, "</h1>\n")
	m.pager(p.Pager)
	m.raw("\n<pre class=\"source\"><code>")
	for i, line := range p.lines() {
		n := p.from + i + 1
		m.number(`<span class="line" id="L`, n, `">`)
		m.number(`<a href="#L`, n, `">`)
		m.number("", n, "</a>")
		m.raw(line)
		m.raw("\n</span>")
	}
	m.raw("</code></pre>\n")
	m.pager(p.Pager)
	m.raw("\n")
}

func (t *targetBuilder) sourcePages() {
	files := listing{Columns: []string{"File", "Lines"}}
	for _, f := range append(t.Files[1:len(t.Files):len(t.Files)], t.Files[0]) { // the prelude goes last
		s := t.sources[f.File]
		files.add("", []link{{s.name, s.file(0)}}, plain(fmt.Sprint(len(s.lines))))
		t.index(s.name, "file", s.file(0))
		for n := range s.count() {
			from, to := s.bounds(n)
			t.add(s.file(n), s.name, sourcePage{s.name, s.pager(n), quote{s, from, to}})
		}
	}
	t.add("source.html", "Source", listingsPage{Title: "Source", Listings: []listing{files}})
}
