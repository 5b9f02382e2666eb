package site

// card shows a rule, an alternative or an instruction.
type card struct {
	ID, Name, Doc string
	Badges        []badge
	Sides         []side
	Fields        fields
	Source        link
	Instance      string
	Quote         quote
}

type badge struct {
	link
	Kind string
}

// side is some trees under a heading.
type side struct {
	Title string
	Trees []sketch
}

type cardsPage struct {
	Title, About string
	Up           link
	Pager        []link
	Cards        []card
}

func (c *card) badge(kind string, links ...link) {
	for _, l := range links {
		c.Badges = append(c.Badges, badge{l, kind})
	}
}

func (p cardsPage) write(m *markup) {
	m.raw(`<p class="trail">`)
	m.link(p.Up)
	m.text("</p>\n<h1>", p.Title, "</h1>\n")
	m.pager(p.Pager)
	for i := range p.Cards {
		m.card(&p.Cards[i])
	}
	m.raw("\n")
	m.pager(p.Pager)
	m.raw("\n")
}

func (m *markup) card(c *card) {
	m.text("\n<section class=\"card\" id=\"", c.ID, "\">\n<header><h2>")
	m.link(link{c.Name, "#" + c.ID})
	m.raw("</h2>")
	for _, b := range c.Badges {
		m.text(`<span class="badge `, b.Kind, `">`)
		m.link(b.link)
		m.raw("</span>")
	}
	if m.raw("</header>"); c.Doc != "" {
		m.text("<p>", c.Doc, "</p>")
	}
	if len(c.Sides) > 0 {
		m.sides(c.Sides)
	}
	m.raw("\n")
	m.fields(c.Fields)
	m.raw("\n<details><summary>Source: ")
	m.link(c.Source)
	m.text(" ", c.Instance, "</summary><pre><code>")
	for _, line := range c.Quote.lines() {
		m.raw(line)
		m.raw("\n")
	}
	m.raw("</code></pre></details>\n</section>")
}

func (m *markup) sides(list []side) {
	m.raw("\n<div class=\"sides\">")
	for _, s := range list {
		m.text("<div><h3>", s.Title, `</h3><div class="trees">`)
		for _, tree := range s.Trees {
			if m.raw("<figure>"); tree.Label != "" {
				m.text("<figcaption>$", tree.Label, " is</figcaption>")
			}
			m.tree(tree.t.draw(tree.pattern))
			m.raw("</figure>")
		}
		m.raw("</div></div>")
	}
	m.raw("</div>")
}
