package site

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// paging divides a list over pages.
type paging struct {
	stem        string // of the name of each file
	size, total int
}

func (p paging) count() int { return max(1, (p.total+p.size-1)/p.size) }

// file returns the file of the n'th page, from 0.
func (p paging) file(n int) string {
	if n == 0 {
		return p.stem + ".html"
	}
	return fmt.Sprintf("%s-p%d.html", p.stem, n+1)
}

// url returns the URL of the i'th item, which has the given id.
func (p paging) url(i int, id string) string { return p.file(i/p.size) + "#" + id }

// bounds returns the items of the n'th page.
func (p paging) bounds(n int) (from, to int) { return n * p.size, min(p.total, (n+1)*p.size) }

// pager returns the links to show on the n'th page: the ends, and those near it. Its own leads nowhere.
func (p paging) pager(n int) (links []link) {
	for i := 0; i < p.count() && p.count() > 1; i++ {
		switch {
		case i == n:
			links = append(links, link{Text: fmt.Sprint(i + 1)})
		case i == 0 || i == p.count()-1 || max(i-n, n-i) <= 3:
			links = append(links, link{fmt.Sprint(i + 1), p.file(i)})
		case links[len(links)-1].Text != "…":
			links = append(links, link{"…", p.file(i)})
		}
	}
	return links
}

// field is a named value, whose parts may be links.
type field struct {
	Name  string
	Parts []link
}

// fields is a list to which only what is not empty is added.
type fields []field

func (f *fields) links(name string, parts ...link) {
	if len(parts) > 0 {
		*f = append(*f, field{name, parts})
	}
}

func (f *fields) texts(name string, texts ...string) {
	var parts []link
	for _, text := range texts {
		if text != "" {
			parts = append(parts, link{Text: text})
		}
	}
	f.links(name, parts...)
}

// row is a row of a table, which search or a link can lead to.
type row struct {
	ID    string
	Cells [][]link
}

// listing is a table with a heading.
type listing struct {
	ID, Title, About string
	Columns          []string
	Rows             []row
}

func plain(texts ...string) (list []link) {
	for _, text := range texts {
		if text != "" {
			list = append(list, link{Text: text})
		}
	}
	return list
}

func (l *listing) add(id string, cells ...[]link) { l.Rows = append(l.Rows, row{id, cells}) }

// rowShare returns how many links a row can show, if a table has so many rows.
func rowShare(rows int) int { return max(4, 4000/max(rows, 1)) }

// firstLinks returns the links for at most some items, and then says how many more there are.
func firstLinks[T mir.PhysReg | uint16](items []T, most int, linkOf func(T) link) (links []link) {
	for _, item := range items[:min(len(items), most)] {
		links = append(links, linkOf(item))
	}
	if len(items) > most {
		links = append(links, link{Text: fmt.Sprintf("and %d more", len(items)-most)})
	}
	return links
}

// listingsPage is a page of tables.
type listingsPage struct {
	Title, About string
	Listings     []listing
	Pager        []link
}

func (p listingsPage) write(m *markup) { m.template("listings", p) }
