package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// branch is an operation of the match table, or a heading, with what lies under it.
type branch struct {
	Address  string // "" for a heading
	Op, Text string
	Rule     link
	Children []*branch
	Size     int    // the operations at and under it
	Page     string // if its children are on a page of their own
	Open     bool
}

type tablePage struct {
	Title    string
	Trail    []link
	Branches []*branch
}

// The bounds on a page of the table.
const (
	branchesPerPage = 2500
	mostSiblings    = 400
	longestText     = 160
)

// tableTree nests the lines of the table: a case under its heading, and actions under their Accept.
func (t *targetBuilder) tableTree() *branch {
	root := new(branch)
	path := []*branch{root} // the branch that holds the lines of each depth
	for _, l := range t.Table[1:] {
		if l.Heading != "" {
			parent := root
			if l.Depth > 0 {
				parent = path[l.Depth-1]
			}
			heading := &branch{Text: l.Heading}
			parent.Children, path = append(parent.Children, heading), append(path[:l.Depth], heading)
		} else if l.Depth == len(path) {
			above := path[l.Depth-1].Children
			path = append(path, above[len(above)-1])
		}
		path = path[:l.Depth+1]
		b := &branch{Address: fmt.Sprint(l.Address)}
		b.Op, b.Text, _ = strings.Cut(diag.Shorten(l.Text, longestText), " ")
		if b.Op = strings.TrimSuffix(b.Op, ";"); l.Rule != nil {
			b.Rule = link{l.Rule.Name, t.ruleURLs[l.Rule]}
			b.Text = strings.TrimSpace(strings.Replace(l.Text, l.Rule.Name+" ("+l.Rule.Pos.Short()+")", "", 1))
			b.Text = strings.TrimPrefix(strings.TrimPrefix(b.Text, b.Op+" "), ", ")
		}
		path[l.Depth].Children = append(path[l.Depth].Children, b)
	}
	root.measure()
	return root
}

// measure sets the sizes, and gathers a long run of siblings under headings.
func (b *branch) measure() {
	for len(b.Children) > mostSiblings {
		var runs []*branch
		for run := range slices.Chunk(b.Children, mostSiblings) {
			name := func(b *branch) string { return cmp.Or(b.Address, b.Text) }
			runs = append(runs, &branch{Text: "from " + name(run[0]) + " to " + name(run[len(run)-1]), Children: run})
		}
		b.Children = runs
	}
	if b.Address != "" {
		b.Size = 1
	}
	for _, child := range b.Children {
		child.measure()
		b.Size += child.Size
	}
}

func (t *targetBuilder) tablePages() {
	pages := 0
	var add func(file, title string, trail []link, b *branch)
	// fit keeps the smallest children of a branch on its page, and gives the others their own.
	fit := func(b *branch, trail []link, room int) {
		for _, child := range slices.SortedStableFunc(slices.Values(b.Children), func(a, b *branch) int { return a.Size - b.Size }) {
			if child.Size <= room || child.Size <= 12 {
				room -= child.Size
				continue
			}
			pages++
			child.Page = fmt.Sprintf("table-%d.html", pages)
			add(child.Page, strings.TrimSpace(child.Op+" "+cmp.Or(child.Rule.Text, child.Text)), trail, child)
		}
	}
	add = func(file, title string, trail []link, b *branch) {
		fit(b, append(slices.Clip(trail), link{title, file}), branchesPerPage)
		t.add(file, title, tablePage{title, trail, b.Children})
	}
	root, trail := t.tableTree(), []link{{"Match table", "table.html"}}
	first := 0
	if len(root.Children) > 0 && len(root.Children[0].Children) <= mostSiblings { // the opcodes are what a reader looks for
		first, root.Children[0].Open = 1, true
		fit(root.Children[0], trail, branchesPerPage)
	}
	fit(&branch{Children: root.Children[first:]}, trail, branchesPerPage/2)
	t.add("table.html", "Match table", tablePage{"Match table", nil, root.Children})
	t.index("Match table", "table", "table.html")
}
