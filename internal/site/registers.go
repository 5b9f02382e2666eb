package site

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bankfit"
	"github.com/tblgen/tblgen/internal/diag"
)

// bar is a picture of a value's bits, from the highest on the left to bit 0 on the right.
type bar struct {
	Title  string
	Pieces []piece
	Words  string // the same in text
}

// piece is a run of bits. Its place is in per cent of the bar.
type piece struct {
	Kind, Text, Bits string
	X, Width, Middle string
}

func (b *bar) add(kind, text string, start, size, whole int) {
	percent := func(bits float64) string { return fmt.Sprintf("%.3f%%", 100*bits/float64(whole)) }
	left := float64(whole - start - size)
	p := piece{kind, text, fmt.Sprintf("%d–%d", start+size-1, start), percent(left), percent(float64(size)), percent(left + float64(size)/2)}
	if size == 1 {
		p.Bits = fmt.Sprint(start)
	}
	if size*7 < whole { // there is no room for more
		p.Text = ""
	}
	if size*14 < whole {
		p.Bits = ""
	}
	b.Pieces = append(b.Pieces, p)
}

type bankView struct {
	ID, Name string
	Facts    fields
	Bars     []bar
}

type registersPage struct {
	Banks    []bankView
	Listings []listing
	Pager    []link
}

func (p registersPage) write(m *markup) { m.template("registers", p) }

func (t *targetBuilder) registerPaging() paging {
	return paging{"registers", 500, len(t.Machine.Registers) - 1}
}

func (t *targetBuilder) registerLink(r mir.PhysReg) link {
	name := t.Machine.Registers[r].Name
	return link{name, t.registerPaging().url(int(r)-1, "register-"+slug(name))}
}

func (t *targetBuilder) registerLinks(list []mir.PhysReg) []link {
	return firstLinks(list, 64, t.registerLink)
}

func (t *targetBuilder) classLink(id mir.ClassID) link {
	name := t.Machine.Classes[id].Name
	return link{name, "registers.html#class-" + slug(name)}
}

// bars shows how a bank holds a narrow value, one of each of its classes' widths, and two that it must split.
func (t *targetBuilder) bars(id mir.BankID) (bars []bar) {
	m := t.Machine
	widest := bankfit.Bits(m, id, nil)
	widths := []int{2 * widest, 3 * widest}
	for _, class := range m.Banks[id].Classes {
		c := &m.Classes[class]
		if widths = append(widths, c.Bits); len(c.Narrow) > 0 && c.Bits == m.Classes[m.Banks[id].Classes[0]].Bits {
			widths = append(widths, slices.Min(c.Narrow))
		}
	}
	for _, bits := range slices.Compact(slices.Sorted(slices.Values(widths))) {
		parts := 1
		for bits > widest && parts <= bankfit.MaxParts && !bankfit.Splits(m, id, bits, parts, nil) {
			parts++
		}
		size := bits / parts
		class := &m.Classes[m.DefaultClass(id, size, nil)]
		if parts > bankfit.MaxParts || bits == 0 {
			continue
		}
		b, whole := bar{Title: fmt.Sprint("s", bits), Words: fmt.Sprintf("%s of mask size %d, in %s", diag.Count(parts, "partial mapping"), size, class.Name)}, max(bits, class.Bits)
		for n := range parts {
			b.add([]string{"part", "part other"}[n%2], class.Name, n*size, size, whole)
		}
		if whole > bits {
			b.add("undefined", "undefined", bits, whole-bits, whole)
		}
		if needs := m.Describe(class.Requires); needs != "" {
			b.Words += ", with " + needs
		}
		bars = append(bars, b)
	}
	return bars
}

func (t *targetBuilder) banks() (views []bankView) {
	for i, bank := range t.Machine.Banks[1:] {
		id := mir.BankID(i + 1)
		v := bankView{ID: "bank-" + slug(bank.Name), Name: bank.Name, Bars: t.bars(id)}
		var classes []link
		for _, class := range bank.Classes {
			classes = append(classes, t.classLink(class))
		}
		v.Facts.texts("Holds", diag.Count(bankfit.Bits(t.Machine, id, nil), "bit"))
		v.Facts.links("Classes", classes...)
		v.Facts.texts("A copy into it costs", fmt.Sprint(bank.CopyCost))
		views = append(views, v)
		t.index(bank.Name, "bank", "registers.html#"+v.ID)
	}
	return views
}

func (t *targetBuilder) classes() listing {
	m := t.Machine
	classes := listing{ID: "classes", Title: "Classes", Columns: []string{"Class", "Bits", "Bank", "Needs", "Registers"}}
	for i, c := range m.Classes[1:] {
		var narrow, vectors string
		if len(c.Narrow) > 0 {
			narrow = "also " + diag.Runs(slices.Sorted(slices.Values(c.Narrow)))
		}
		if c.Vectors {
			vectors = "vectors"
		} else if c.Masks {
			vectors = "masks"
		}
		bank, doc := m.Banks[c.Bank].Name, t.Classes[i+1].Doc
		classes.add("class-"+slug(c.Name), plain(c.Name), plain(fmt.Sprint(c.Bits), narrow, vectors), []link{{bank, "#bank-" + slug(bank)}},
			t.features(c.Requires), append(firstLinks(c.Registers, min(64, rowShare(len(m.Classes))), t.registerLink), plain(doc)...))
		t.index(c.Name, "class", t.classLink(mir.ClassID(i+1)).URL, fmt.Sprint(c.Bits, " bits"), doc)
	}
	return classes
}

func (t *targetBuilder) registerPages() {
	m, pages := t.Machine, t.registerPaging()
	for n := range pages.count() {
		registers := listing{ID: "registers", Title: "Registers", Columns: []string{"Register", "Bits", "Parts", "Notes"}}
		for i, to := pages.bounds(n); i < to; i++ {
			id, r := mir.PhysReg(i+1), m.Registers[i+1]
			var parts []link
			for _, sub := range r.Subs {
				at := m.SubRegs[sub.Index]
				parts = append(parts, link{fmt.Sprintf("%s (%d–%d)", m.Registers[sub.Reg].Name, at.Offset+at.Bits-1, at.Offset), t.registerLink(sub.Reg).URL})
			}
			notes := plain(append([]string{map[bool]string{true: "reserved"}[r.Reserved]}, t.Flags[id]...)...)
			registers.add("register-"+slug(r.Name), plain(r.Name), plain(fmt.Sprint(r.Bits)), parts, notes)
			t.index(r.Name, "register", t.registerLink(id).URL, fmt.Sprint(r.Bits, " bits"))
		}
		p := registersPage{Listings: []listing{registers}, Pager: pages.pager(n)}
		if n == 0 {
			p.Banks, p.Listings = t.banks(), []listing{t.classes(), registers}
		}
		t.add(pages.file(n), "Registers and banks", p)
	}
}
