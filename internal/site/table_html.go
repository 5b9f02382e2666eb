package site

import (
	"html/template"
	"strconv"
	"strings"
)

// escaper escapes text as html/template does.
var escaper = strings.NewReplacer("\x00", "\uFFFD", `"`, "&#34;", "&", "&amp;", "'", "&#39;", "+", "&#43;", "<", "&lt;", ">", "&gt;")

// markup is HTML that is written without a template.
type markup struct{ strings.Builder }

// raw writes pieces as they are.
func (m *markup) raw(pieces ...string) {
	for _, piece := range pieces {
		m.WriteString(piece)
	}
}

// text writes a text, escaped, between two pieces of markup.
func (m *markup) text(before, text, after string) { m.raw(before, escaper.Replace(text), after) }

func (m *markup) link(l link) {
	if l.URL == "" {
		m.text("<span>", l.Text, "</span>")
		return
	}
	m.text(`<a href="`, l.URL, `">`)
	m.text("", l.Text, "</a>")
}

// HTML returns the markup of the page's branches. A table has so many that a template for them is slow.
func (p tablePage) HTML() template.HTML {
	var m markup
	m.branches(p.Branches)
	return template.HTML(m.String())
}

func (m *markup) branches(list []*branch) {
	for _, b := range list {
		switch {
		case b.Page != "":
			label := b.Text
			if m.raw(`<div class="away">`); b.Address != "" {
				m.operation(b)
				m.raw(" ")
				label = "its actions"
			}
			m.link(link{label, b.Page})
			m.raw(" <small>", strconv.Itoa(b.Size), "</small></div>\n")
		case len(b.Children) > 0:
			if m.raw("<details"); b.Open {
				m.raw(" open")
			}
			m.raw("><summary>")
			if m.operation(b); b.Address == "" {
				m.raw(" <small>", strconv.Itoa(b.Size), "</small>")
			}
			m.raw("</summary>")
			m.branches(b.Children)
			m.raw("</details>\n")
		default:
			m.raw("<div>")
			m.operation(b)
			m.raw("</div>\n")
		}
	}
}

func (m *markup) operation(b *branch) {
	if b.Address != "" {
		m.text("<i>", b.Address, "</i>")
		m.text("<b>", b.Op, "</b> ")
	}
	switch {
	case b.Op == "Offer":
		m.text("", b.Text, " ")
		m.link(b.Rule)
	case b.Rule.Text != "":
		m.link(b.Rule)
		m.text(" ", b.Text, "")
	default:
		m.text("", b.Text, "")
	}
}
