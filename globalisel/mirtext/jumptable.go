package mirtext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// readJumpTables reads the field "jumpTable", once the blocks are known.
func (e *Editor) readJumpTables() {
	field := e.field("jumpTable")
	if field == nil {
		return
	}
	// An entry has the keys "id" and "blocks" in either order, so the n'th of each belong together.
	var ids, lists int
	entry := func(n int) *mir.JumpTable {
		if n > len(e.tables) {
			e.tables = append(e.tables, mir.JumpTable{})
		}
		return &e.tables[n-1]
	}
	for e.text, e.at = e.src.Text[:field.end], field.value; e.at < field.end; {
		switch at := e.at; {
		case e.text[at] == '#':
			e.at = lineEnd(e.text, at)
		case lists > 0 && strings.HasPrefix(e.text[at:], "%bb."):
			e.at += len("%bb.")
			n := e.number(maxNumber)
			if e.blocks.get(n) == 0 {
				e.failf(at, "bb.%d is never defined", n)
			}
			t := entry(lists)
			t.Blocks = append(t.Blocks, mir.BlockID(e.blocks.get(n)))
		case charClass[e.text[at]]&isWord == 0:
			e.at++
		default:
			if key := e.run(isWord); key == "id" && e.eat(':') {
				ids++
				entry(ids).ID = e.number(maxNumber)
			} else if key == "blocks" && e.eat(':') {
				lists++
				entry(lists)
			}
		}
	}
	if ids != lists {
		e.failf(field.start, `each jump table needs an "id:" and its "blocks:"`)
	}
	slices.SortFunc(e.tables, func(a, b mir.JumpTable) int { return a.ID - b.ID })
	for i, t := range e.tables {
		if i > 0 && t.ID == e.tables[i-1].ID {
			e.failf(field.start, "jump table %d is defined twice", t.ID)
		}
		e.f.JumpTables = append(e.f.JumpTables, mir.JumpTable{ID: t.ID, Blocks: slices.Clone(t.Blocks)})
	}
}

func (e *Editor) sameJumpTables(f *mir.Function) bool {
	return slices.EqualFunc(e.tables, f.JumpTables, func(a, b mir.JumpTable) bool { return a.ID == b.ID && slices.Equal(a.Blocks, b.Blocks) })
}

// appendJumpTables appends the field "jumpTable", with the kind that its old text gives.
func appendJumpTables(b []byte, f *mir.Function, old string) []byte {
	if len(f.JumpTables) == 0 {
		return b
	}
	kind := "block-address"
	if _, rest, ok := strings.Cut(old, "kind:"); ok {
		rest = strings.TrimLeft(rest, " \t\n'\"")
		kind = rest[:span(rest, 0, isWord)]
	}
	b = fmt.Appendf(b, "jumpTable:\n  kind:            %s\n  entries:\n", kind)
	for _, t := range f.JumpTables {
		b = fmt.Appendf(b, "    - id:              %d\n      blocks:          [", t.ID)
		for i, block := range t.Blocks {
			if i > 0 {
				b = append(b, ',')
			}
			b = fmt.Appendf(b, " '%%bb.%d'", f.Blocks[block].Number)
		}
		b = append(b, " ]\n"...)
	}
	return b
}
