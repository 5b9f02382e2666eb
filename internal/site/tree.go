package site

import (
	"html/template"
	"unicode/utf8"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// drawing is a pattern laid out as a tree, in pixels.
type drawing struct {
	Text          string
	Width, Height int
	Edges         []edge
	Nodes         []node
}

// edge is a curve from under a node down to a child.
type edge struct{ from, to, y int }

type node struct {
	link
	Kind             string
	X, Y, Width      int
	Middle, Baseline int
}

// The measures of a tree. The style sheet sets its text in a monospace font of 12 pixels.
const (
	nodeHeight   = 24
	levelHeight  = 42
	nodeGap      = 8
	longestLabel = 48
)

func label(p *model.Pattern) string {
	if p.Kind != model.Operation {
		return diag.Shorten(p.String(), longestLabel)
	}
	text := p.Word
	for _, r := range p.Results {
		text += ":" + r.String()
	}
	return diag.Shorten(text, longestLabel)
}

func labelWidth(text string) int { return (utf8.RuneCountInString(text)*73+9)/10 + 16 }

// draw lays a pattern out with each operation centred over its operands.
func (t *targetBuilder) draw(p *model.Pattern) drawing {
	widths := map[*model.Pattern]int{}
	children := func(p *model.Pattern) []*model.Pattern {
		if p.Repeat {
			return append(p.Args[:len(p.Args):len(p.Args)], ellipsis)
		}
		return p.Args
	}
	var measure func(p *model.Pattern) int
	measure = func(p *model.Pattern) int {
		below := -nodeGap
		for _, child := range children(p) {
			below += measure(child) + nodeGap
		}
		widths[p] = max(below, labelWidth(label(p)))
		return widths[p]
	}
	d := drawing{Text: p.String(), Width: measure(p) + 2}
	var place func(p *model.Pattern, left, y int) int
	place = func(p *model.Pattern, left, y int) int {
		x, middle := left+(widths[p]+nodeGap)/2, left+widths[p]/2
		for _, child := range children(p) {
			x -= (widths[child] + nodeGap + 1) / 2
		}
		x = max(x, left)
		for _, child := range children(p) {
			end := place(child, x, y+levelHeight)
			d.Edges = append(d.Edges, edge{middle, end, y})
			x += widths[child] + nodeGap
		}
		n := t.nodeOf(p)
		n.Width, n.Middle, n.Y, n.Baseline = labelWidth(n.Text), middle, y, y+16
		n.X = middle - n.Width/2
		d.Nodes, d.Height = append(d.Nodes, n), max(d.Height, y+nodeHeight+1)
		return middle
	}
	place(p, 1, 1)
	return d
}

var ellipsis = &model.Pattern{Kind: model.Word, Word: "…"}

func (t *targetBuilder) nodeOf(p *model.Pattern) node {
	n := node{link: link{label(p), t.wordURLs[p.Word]}, Kind: "name"}
	switch {
	case p.Kind == model.Integer || p.Kind == model.Word:
		n.Kind, n.URL = "constant", ""
	case p.Kind == model.Operation && t.instrURLs[p.Word] != "":
		n.Kind, n.URL = "instruction", t.instrURLs[p.Word]
	case t.Fragments[p.Word] != nil:
		n.Kind = "fragment"
	case p.Kind == model.Operation && t.Maps[p.Word] != nil:
		n.Kind, n.URL = "fragment", "operands.html#map-"+slug(p.Word)
	case p.Kind == model.Operation:
		n.Kind = "opcode"
	}
	return n
}

// sketch is a pattern that is drawn when its page is rendered.
type sketch struct {
	t       *targetBuilder
	pattern *model.Pattern
	Label   string
}

// tree writes a drawing as SVG.
func (m *markup) tree(d drawing) {
	m.number(`<svg class="tree" width="`, d.Width, `"`)
	m.number(` height="`, d.Height, `" role="group"`)
	m.text(` aria-label="`, d.Text, `">`)
	m.text("<title>", d.Text, `</title><path d="`)
	for _, e := range d.Edges {
		bend := e.y + (nodeHeight+levelHeight)/2
		m.point("M", e.from, e.y+nodeHeight)
		m.point("C", e.from, bend)
		m.point(" ", e.to, bend)
		m.point(" ", e.to, e.y+levelHeight)
	}
	m.raw(`"/>`)
	for _, n := range d.Nodes {
		end := template.HTML("</text></g>")
		if n.URL == "" {
			m.text(`<g class="`, n.Kind, `">`)
		} else {
			m.text(`<a class="`, n.Kind, `"`)
			m.text(` href="`, n.URL, `">`)
			end = "</text></a>"
		}
		m.number(`<rect x="`, n.X, `"`)
		m.number(` y="`, n.Y, `"`)
		m.number(` width="`, n.Width, `"`)
		m.number(` height="`, nodeHeight, `" rx="6"/>`)
		m.number(`<text x="`, n.Middle, `"`)
		m.number(` y="`, n.Baseline, `">`)
		m.text("", n.Text, end)
	}
	m.raw("</svg>")
}

func (m *markup) point(command template.HTML, x, y int) {
	m.number(command, x, " ")
	m.number("", y, "")
}

func (t *targetBuilder) sketches(patterns ...*model.Pattern) (list []sketch) {
	for _, p := range patterns {
		if p != nil {
			list = append(list, sketch{t: t, pattern: p})
		}
	}
	return list
}
