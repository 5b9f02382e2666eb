package site

import (
	"bytes"
	"html/template"
	"strconv"
	"strings"
)

// A template takes ten times as long as this, so the pages that grow in number with a target are written without one.
// What comes from a target is a string, and so reaches a page only through text, which escapes it.

// escaper escapes text as html/template does.
var escaper = strings.NewReplacer("\x00", "\uFFFD", `"`, "&#34;", "&", "&amp;", "'", "&#39;", "+", "&#43;", "<", "&lt;", ">", "&gt;")

// markup is HTML that is being written.
type markup struct {
	bytes.Buffer
	err error // of the first template that failed
}

// raw writes markup as it is.
func (m *markup) raw(piece template.HTML) { m.WriteString(string(piece)) }

// text writes a text, escaped, between two pieces of markup.
func (m *markup) text(before template.HTML, text string, after template.HTML) {
	m.raw(before)
	_, _ = escaper.WriteString(m, text) // a buffer takes all
	m.raw(after)
}

// number writes a number between two pieces of markup.
func (m *markup) number(before template.HTML, n int, after template.HTML) {
	m.raw(before)
	m.Write(strconv.AppendInt(m.AvailableBuffer(), int64(n), 10))
	m.raw(after)
}

func (m *markup) link(l link) {
	if l.URL == "" {
		m.text("<span>", l.Text, "</span>")
		return
	}
	m.text(`<a href="`, l.URL, `">`)
	m.text("", l.Text, "</a>")
}

func (m *markup) links(links []link) {
	for _, l := range links {
		m.link(l)
		m.raw(" ")
	}
}

func (m *markup) pager(links []link) {
	if len(links) > 0 {
		m.raw(`<nav class="pager" aria-label="Pages">`)
		m.links(links)
		m.raw("</nav>")
	}
}

func (m *markup) fields(list fields) {
	if len(list) == 0 {
		return
	}
	m.raw("<dl>")
	for _, f := range list {
		m.text("<dt>", f.Name, `</dt><dd class="items">`)
		m.links(f.Parts)
		m.raw("</dd>")
	}
	m.raw("</dl>")
}

// template executes one of the site's templates.
func (m *markup) template(name string, data content) {
	if m.err == nil {
		m.err = templates().ExecuteTemplate(m, name, data)
	}
}

// forTemplates makes a method of markup a function that templates can call.
func forTemplates[T []link | fields](write func(*markup, T)) func(T) template.HTML {
	return func(part T) template.HTML {
		var m markup
		write(&m, part)
		return template.HTML(m.String())
	}
}
