package codegen

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
	"github.com/tblgen/tblgen/internal/tooling/image"
)

// loadable is a module that is laid out as package image says.
type loadable struct {
	size, fixed int

	unit   *unit
	starts map[*unitSection]int64
	table  int64 // where the addresses lie that code reads from memory, by GlobalID
}

const (
	pageSize = 4096
	maxImage = 1<<31 - pageSize // so that every distance fits in 32 bits
)

func init() { image.New = newLoadable }

func newLoadable(e image.Encoder, m *mir.Module, all []image.Piece) (image.Image, error) {
	pieces := make([]*Piece, len(all))
	for i, p := range all {
		pieces[i] = p.(*Piece)
	}
	u, err := newUnit(e.(Encoder), m, pieces, false)
	if err != nil {
		return nil, err
	}
	for id := 1; id < len(u.items); id++ {
		if err := checkLoadable(&u.items[id]); err != nil {
			return nil, err
		}
	}
	im := &loadable{unit: u, starts: make(map[*unitSection]int64, len(u.sections))}
	im.table = pow2.RoundUp(im.addSections(0, 0), 8)
	fixed := im.table
	if im.needsTable() {
		fixed += int64(8 * len(u.items))
	}
	fixed = pow2.RoundUp(max(fixed, 1), pageSize)
	size := pow2.RoundUp(im.addSections(fixed, elf.SHF_WRITE), pageSize)
	if size > maxImage {
		return nil, &mir.Error{Message: fmt.Sprintf("the module needs %d bytes of memory, and can have at most %d", size, maxImage)}
	}
	im.size, im.fixed = int(size), int(fixed)
	return im, nil
}

func (im *loadable) Size() (all, fixed int) { return im.size, im.fixed }

func checkLoadable(it *item) error {
	switch {
	case !it.used && !isDefined(it.Global):
	case isThreadLocal(it.Global), it.Kind == mir.Indirect, isCommon(it.Global):
		return globalError(it.Global, "needs a linker, since it is thread-local, common or indirect")
	case it.section == nil && it.Linkage != mir.Weak:
		return globalError(it.Global, "is not defined")
	case it.align > pageSize:
		return globalError(it.Global, "cannot be aligned to more than %d bytes in memory", pageSize)
	case it.Kind == mir.Procedure && it.section != nil && it.section.Flags&elf.SHF_WRITE != 0:
		return globalError(it.Global, "is code, and so cannot lie in the section %q, which can be written", it.section.Name)
	}
	return nil
}

// addSections places the sections that can be written, or those that cannot, from an offset on. It returns their end.
func (im *loadable) addSections(at int64, write elf.SectionFlag) int64 {
	for _, s := range im.unit.sections {
		if s.Flags&elf.SHF_WRITE == write {
			im.starts[s] = pow2.RoundUp(at, max(1, s.Align))
			at = im.starts[s] + s.Size
		}
	}
	return at
}

func (im *loadable) needsTable() bool {
	for _, p := range im.unit.pieces {
		for _, l := range p.links {
			if l.kind == toSymbol {
				return true
			}
		}
	}
	return false
}

func (im *loadable) Place(id mir.GlobalID) (offset, size int) {
	it := &im.unit.items[im.unit.items[id].same]
	switch {
	case it.section == nil:
		return -1, 0
	case it.Kind == mir.Procedure:
		size = len(it.piece.code)
	default:
		size = int(it.Size)
	}
	return int(im.starts[it.section] + it.offset), size
}

func (im *loadable) Write(memory []byte, address uint64) error {
	addressOf := func(id mir.GlobalID) uint64 {
		if offset, _ := im.Place(id); offset >= 0 {
			return address + uint64(offset)
		}
		return 0
	}
	for _, s := range im.unit.sections {
		for _, id := range s.members {
			it := &im.unit.items[id]
			at := im.starts[s] + it.offset
			switch {
			case it.Kind == mir.Procedure:
				if err := im.writeCode(memory, it, at, addressOf); err != nil {
					return err
				}
			case it.piece != nil:
				code, _ := im.Place(it.piece.global)
				for i, entry := range it.piece.entries {
					binary.LittleEndian.PutUint32(memory[at+int64(4*i):], uint32(int64(code)+int64(entry)-at-int64(4*i)))
				}
			default:
				if err := writeData(memory[at:], it, addressOf); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (im *loadable) writeCode(memory []byte, it *item, at int64, addressOf func(mir.GlobalID) uint64) error {
	u, p := im.unit, it.piece
	copy(memory[at:], p.code)
	for _, l := range p.links {
		id, within := mir.GlobalID(l.index), int64(0)
		switch l.kind {
		case toExtern:
			id = u.named[p.externs[l.index]]
		case toPool:
			id = u.pooled[p.pool[l.index]]
		case toTables:
			id, within = it.tables, int64(l.index)
		}
		if l.kind != toSymbol && l.relocation != u.format.Relative32 && l.relocation != u.format.Call32 || l.kind == toSelf {
			return globalError(it.Global, "needs a relocation of type %d, which only a linker can fill", l.relocation)
		}
		to, _ := im.Place(id)
		if l.kind == toSymbol {
			to = int(im.table) + 8*int(id)
			binary.LittleEndian.PutUint64(memory[to:], addressOf(id))
		} else if to < 0 {
			return globalError(u.items[id].Global, "is not defined")
		}
		place := at + int64(l.at)
		distance := int64(to) + within + l.addend - place
		if distance != int64(int32(distance)) {
			return globalError(it.Global, "names a place that lies more than 2 GiB from it")
		}
		binary.LittleEndian.PutUint32(memory[place:], uint32(distance))
	}
	return nil
}

func writeData(memory []byte, it *item, addressOf func(mir.GlobalID) uint64) error {
	copy(memory, it.Data)
	for _, x := range it.Fixups {
		if x.To != 0 && x.Minus == 0 && x.Bytes < 8 {
			return globalError(it.Global, "holds an address in %d bytes, which is too few for one in memory", x.Bytes)
		}
		var b [8]byte
		binary.LittleEndian.PutUint64(b[:], addressOf(x.To)-addressOf(x.Minus)+uint64(x.Addend))
		copy(memory[x.Offset:], b[:x.Bytes])
	}
	return nil
}
