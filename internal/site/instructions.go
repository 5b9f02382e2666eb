package site

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
)

// mostLinks is how many rules an instruction's card names, and how many instructions a rule's does.
const mostLinks = 40

func (t *targetBuilder) instrPaging() paging {
	return paging{"instructions-all", cardsPerPage, len(t.Instrs)}
}

func (t *targetBuilder) placeInstrs() {
	for i, in := range t.Instrs {
		t.instrURLs[in.Name] = t.instrPaging().url(i, "instruction-"+slug(in.Name))
	}
}

func (t *targetBuilder) instrPages() {
	const mostListed = 2000
	pages, index := t.instrPaging(), indexPage{Title: "Instructions", About: "With their operands, flags, features and meaning, and the rules that emit them."}
	for n := range pages.count() {
		p := cardsPage{Title: "Instructions", Up: link{"All instructions", "instructions.html"}, Pager: pages.pager(n)}
		from, to := pages.bounds(n)
		for i, in := range t.Instrs[from:to] {
			p.Cards = append(p.Cards, t.instrCard(in, &t.Compiled.Instrs[from+i]))
			if pages.total <= mostListed {
				index.Entries = append(index.Entries, indexEntry{link: link{in.Name, t.instrURLs[in.Name]}})
			} else if i == 0 {
				index.Entries = append(index.Entries, indexEntry{link{in.Name, pages.file(n)}, "to " + t.Instrs[to-1].Name})
			}
		}
		t.add(pages.file(n), "Instructions", p)
	}
	t.add("instructions.html", "Instructions", index)
}

func (t *targetBuilder) operands(list []*model.Pattern) (links []link) {
	for _, o := range list {
		l := link{o.String(), t.wordURLs[o.Word]}
		if r, fixed := t.Machine.Register(o.Word); fixed && r != 0 && t.Machine.Class(o.Word) == 0 {
			l.URL = t.registerLink(r).URL
		} else if t.Enums[o.Word] != nil && t.Machine.Class(o.Word) == 0 {
			l.URL = "operands.html#enum-" + slug(o.Word)
		}
		links = append(links, l)
	}
	return links
}

func namesOf(set uint32, names []string) (list []string) {
	for i, name := range names {
		if set>>i&1 != 0 {
			list = append(list, name)
		}
	}
	return list
}

func (t *targetBuilder) instrCard(in *model.Instr, desc *mir.InstrDesc) card {
	c := t.newCard("instruction-"+slug(in.Name), in.Record)
	needs := mir.Requirement{All: slices.Clone(in.Requires.All), None: in.Requires.None}
	for _, o := range slices.Concat(desc.Outs, desc.Ins) {
		needs.All = append(needs.All, t.Machine.Classes[o.Class].Requires.All...)
	}
	needs.All = slices.Compact(slices.Sorted(slices.Values(needs.All)))
	c.badge("feature", t.features(needs)...)
	c.badge("", link{Text: fmt.Sprint("costs ", in.Cost)})
	c.badge("", plain(namesOf(uint32(desc.Props/mir.MayLoad), []string{"loads", "stores", "has effects", "ends a block"})...)...)
	if desc.Props&mir.WritesEarly != 0 {
		c.badge("", link{Text: "writes its results early"})
	}
	does := side{Title: "does"}
	for _, m := range in.Does {
		does.Trees = append(does.Trees, sketch{t, m.Is, m.Name.Value})
	}
	if len(does.Trees) > 0 {
		c.Sides = []side{does}
	}
	var tied []string
	for _, tie := range in.Tied {
		tied = append(tied, fmt.Sprintf("$%s overwrites $%s", tie.Out.Value, tie.In.Value))
	}
	c.Fields.links("Results", t.operands(in.Outs)...)
	c.Fields.links("Operands", t.operands(in.Ins)...)
	c.Fields.texts("Tied", tied...)
	c.Fields.links("Also writes", t.registerLinks(in.Defs)...)
	c.Fields.links("Also reads", t.registerLinks(in.Uses)...)
	c.Fields.texts("Sets flags", meaningTexts(in.Sets)...)
	c.Fields.texts("MIR flags", in.Flags.Names()...)
	c.Fields.texts("Frame", in.Frame.Names()...)
	c.Fields.texts("Preserves", in.Preserves)
	if in.Align > 1 {
		c.Fields.texts("Alignment", fmt.Sprint(in.Align, " bytes"))
	}
	c.Fields.links("Emitted by", t.emitterLinks(in.Name)...)
	t.index(in.Name, "instruction", t.instrURLs[in.Name], append(meaningTexts(in.Does), in.Doc)...)
	return c
}

// emitterLinks returns links to the rules that emit an instruction. If they are many, they get pages of their own.
func (t *targetBuilder) emitterLinks(name string) []link {
	var links []link
	for _, r := range t.emitters[name] {
		links = append(links, link{r.Name, t.ruleURLs[r]})
	}
	if len(links) <= mostLinks {
		return links
	}
	pages := paging{fmt.Sprint("instructions-emitters-", t.Compiled.Opcode(name)), 2000, len(links)}
	for n := range pages.count() {
		p := indexPage{Title: "The rules that emit " + name, Pager: pages.pager(n)}
		for i, to := pages.bounds(n); i < to; i++ {
			p.Entries = append(p.Entries, indexEntry{link: links[i]})
		}
		t.add(pages.file(n), p.Title, p)
	}
	return append(links[:mostLinks/2], link{fmt.Sprintf("all %d rules…", len(links)), pages.file(0)})
}
