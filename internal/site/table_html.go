package site

// write writes the page's branches under its heading.
func (p tablePage) write(m *markup) {
	m.template("table", p)
	m.raw(`<div class="branches">`)
	m.branches(p.Branches)
	m.raw("</div>\n")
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
			m.number(" <small>", b.Size, "</small></div>\n")
		case len(b.Children) > 0:
			if m.raw("<details"); b.Open {
				m.raw(" open")
			}
			m.raw("><summary>")
			if m.operation(b); b.Address == "" {
				m.number(" <small>", b.Size, "</small>")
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
