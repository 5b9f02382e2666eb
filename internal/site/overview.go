package site

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
)

type overviewPage struct {
	Name     string
	Tiles    []tile
	Facts    fields
	Warnings []string
	More     int // how many warnings are not shown
	Listings []listing
}

type tile struct {
	link
	Number int
}

func (p overviewPage) write(m *markup) { m.template("overview", p) }

func (t *targetBuilder) overview() {
	const mostWarnings = 100
	m := t.Machine
	p := overviewPage{Name: t.section.Title, More: max(0, len(t.Warnings)-mostWarnings), Tiles: []tile{
		{link{"instructions", "instructions.html"}, len(t.Instrs)}, {link{"rules", "rules.html"}, len(t.Rules)},
		{link{"opcodes selected", "grid.html"}, len(t.Grid)}, {link{"registers", "registers.html"}, len(m.Registers) - 1},
		{link{"table operations", "table.html"}, len(t.Table)},
	}}
	p.Facts.texts("Pointers", fmt.Sprint(m.PointerBits, " bits"))
	p.Facts.texts("Byte order", map[bool]string{false: "little-endian", true: "big-endian"}[m.BigEndian])
	p.Facts.texts("Default CPU", m.DefaultCPU)
	for _, w := range t.Warnings[:len(t.Warnings)-p.More] {
		p.Warnings = append(p.Warnings, w.Error())
	}
	needed := map[uint16]int{}
	for _, r := range t.Rules {
		for _, f := range r.Needs.All {
			needed[f]++
		}
	}
	feature := func(f uint16) link { return t.features(mir.Requirement{All: []uint16{f}})[0] }
	features := listing{ID: "features", Title: "Features", Columns: []string{"Feature", "Implies", "Rules", "About"}}
	for i, f := range m.Features {
		id := "feature-" + slug(f.Name)
		features.add(id, plain(f.Name), firstLinks(f.Implies, rowShare(len(m.Features)), feature), plain(fmt.Sprint(needed[uint16(i)])), plain(t.Features[i].Doc, t.Features[i].Unused))
		t.index(f.Name, "feature", "index.html#"+id, t.Features[i].Doc)
	}
	cpus := listing{ID: "cpus", Title: "CPUs", Columns: []string{"CPU", "Features"}}
	for _, cpu := range m.CPUs {
		cpus.add("cpu-"+slug(cpu.Name), plain(cpu.Name), firstLinks(cpu.Features, rowShare(len(m.CPUs)), feature))
		t.index(cpu.Name, "CPU", "index.html#cpu-"+slug(cpu.Name))
	}
	p.Listings = []listing{features, cpus}
	t.add("index.html", "Overview", p)
	t.index(t.section.Title, "target", "index.html")
}
