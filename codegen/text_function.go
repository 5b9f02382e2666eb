package codegen

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// BranchPrinter is an Encoder for a machine on which GNU as does not find the longest forms of branches by itself.
type BranchPrinter interface {
	// PrintBranch is like Print, for an instruction that names a block and needs so many bytes to reach it.
	PrintBranch(b []byte, f *mir.Function, id mir.InstrID, size int, name func([]byte, mir.Operand) []byte) ([]byte, error)
}

// Print is like Assemble, but makes a piece of assembly text.
func (a *Assembler) Print(m *mir.Module, f *mir.Function) (*Piece, error) {
	if err := a.start(m, f); err != nil {
		return nil, err
	}
	var branches []gap
	printer, sized := a.encoder.(BranchPrinter)
	if sized {
		if err := a.encodeBlocks(); err != nil {
			return nil, err
		}
		branches, a.links = slices.DeleteFunc(a.gaps, func(g gap) bool { return g.branch == 0 }), a.links[:0]
	}
	p, b := a.piece, a.code.Bytes[:0]
	for block := f.Entry; block != 0; block = f.Blocks[block].Next {
		a.starts[block].known = true
	}
	for _, l := range f.Labels {
		if a.starts[l.Block].known && int(l.Label) < len(m.Globals) {
			b = append(appendReference(append(b, "\t.set "...), l.Label, &m.Globals[l.Label]), ", "...)
			b = append(appendInnerLabel(b, blockLabel, f.Global, uint32(l.Block)), '\n')
			p.labels = append(p.labels, placedLabel{global: l.Label})
		}
	}
	name, empty := a.name, true
	for block := f.Entry; block != 0; block = f.Blocks[block].Next {
		if power := min(f.Blocks[block].Align, maxBlockAlign); power > 0 {
			b = append(strconv.AppendInt(append(b, "\t.p2align "...), int64(power), 10), '\n')
			p.align = max(p.align, 1<<power)
		}
		b = append(appendInnerLabel(b, blockLabel, f.Global, uint32(block)), ":\n"...)
		for id := f.Blocks[block].First; id != 0; id = f.Instrs[id].Next {
			var err error
			switch b = append(b, '\t'); {
			case f.Instrs[id].Op == mir.Cfi:
				b, err = a.unwinder.print(b, f, id)
			case f.Instrs[id].Op < mir.FirstTarget:
				err = f.Errorf(id, "%s is not an instruction of the machine", f.OpName(f.Instrs[id].Op))
			case len(branches) > 0 && branches[0].branch == id:
				a.current, empty = id, false
				b, err = printer.PrintBranch(b, f, id, int(branches[0].size), name)
				branches = branches[1:]
			default:
				a.current, empty = id, false
				b, err = a.encoder.Print(b, f, id, name)
			}
			if err = cmp.Or(err, a.fault); err != nil {
				return nil, err
			}
			b = append(b, '\n')
		}
	}
	if empty {
		b = append(b, "\t.nop\n"...)
	}
	a.code.Bytes, p.printed, p.code, p.links = b, true, slices.Clone(b), slices.Clone(a.links)
	a.printTables()
	return p, a.checkTables()
}

func (a *Assembler) printTables() {
	var b []byte
	offset := uint32(0)
	for _, t := range a.tables {
		label := appendInnerLabel(nil, tableLabel, a.f.Global, offset)
		b = append(append(b, label...), ":\n"...)
		for _, block := range t.Blocks {
			b = appendInnerLabel(append(b, "\t.long "...), blockLabel, a.f.Global, uint32(block))
			b = append(append(append(b, '-'), label...), '\n')
		}
		offset += uint32(4 * len(t.Blocks))
	}
	a.piece.tables = b
}

// name appends the symbol or label of an operand of the instruction that is being printed.
func (a *Assembler) name(b []byte, o mir.Operand) []byte {
	f := a.f
	if o.Kind == mir.KindBlock {
		if !a.starts[o.Index].known {
			a.fault = f.Errorf(a.current, "the branch names a removed block")
		}
		return appendInnerLabel(b, blockLabel, f.Global, o.Index)
	}
	l, err := a.linkTo(a.current, o)
	if err != nil {
		a.fault = err
		return b
	}
	switch a.links = append(a.links, l); l.kind {
	case toExtern:
		name := a.piece.externs[l.index]
		if !isPlainName(name) {
			a.fault = f.Errorf(a.current, "assembly text cannot name the library function %q", name)
		}
		return append(b, name...)
	case toPool:
		return appendInnerLabel(b, poolLabel, f.Global, l.index)
	case toTables:
		return appendInnerLabel(b, tableLabel, f.Global, l.index)
	}
	id, g := mir.GlobalID(l.index), &a.module.Globals[l.index]
	if l.kind == toGlobal && hasOwnBody(g) {
		return appendLabel(b, bodyLabel, id)
	}
	return appendReference(b, id, g)
}
