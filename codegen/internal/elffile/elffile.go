// Package elffile writes little-endian ELF64 relocatable files. It knows the container and nothing of what goes in it:
// it adds the tables of symbols, strings, relocations and groups, and puts local symbols first.
package elffile

import (
	"debug/elf"
	"slices"
)

// File is a relocatable object.
type File struct {
	Machine  elf.Machine
	Flags    uint32
	Sections []*Section
	symbols  []Symbol
}

// SymbolID names a symbol of a File. 0 is none.
type SymbolID uint32

// Symbol is an entry of the symbol table.
type Symbol struct {
	Name        string
	Bind        elf.SymBind
	Type        elf.SymType
	Visibility  elf.SymVis
	Section     *Section
	Special     elf.SectionIndex // where it lies if it has no section
	Value, Size int64
}

// Group is a set of sections, of which the linker keeps one copy for each name that their signature has.
type Group struct {
	Signature SymbolID

	index   uint32
	members []byte
}

// Relocation is a place in a section that the linker fills.
type Relocation struct {
	Offset int64
	Type   uint32
	Symbol SymbolID
	Addend int64
}

// Section is a section. What Put does not fill is zeros, which take no memory.
type Section struct {
	Name                   string
	Type                   elf.SectionType
	Flags                  elf.SectionFlag
	Size, Align, EntrySize int64
	Group                  *Group
	Relocations            []Relocation

	data   []byte
	holes  []hole
	end    int64 // of what was last put
	symbol SymbolID

	index, link, info uint32
}

// hole is a run of zeros that lies before Section.data[at].
type hole struct {
	at   int
	size int64
}

const leastHole = 256

// Put copies b to an offset that is not below the end of what was last put. It returns the copy, which can be changed
// until the next call.
func (s *Section) Put(offset int64, b []byte) []byte {
	if gap := offset - s.end; gap >= leastHole {
		s.holes = append(s.holes, hole{len(s.data), gap})
	} else {
		s.data = append(s.data, make([]byte, gap)...)
	}
	if len(s.data)+len(b) > cap(s.data) { // append grows large arrays too gently
		s.data = append(make([]byte, 0, 2*len(s.data)+len(b)), s.data...)
	}
	s.data, s.end = append(s.data, b...), offset+int64(len(b))
	return s.data[len(s.data)-len(b):]
}

// Fill makes b the whole of a section.
func (s *Section) Fill(b []byte) { s.data, s.end, s.Size = b, int64(len(b)), int64(len(b)) }

// Reserve makes room for some contents and relocations.
func (s *Section) Reserve(bytes, relocations int) {
	s.data, s.Relocations = slices.Grow(s.data, bytes), slices.Grow(s.Relocations, relocations)
}

// Reserve makes room for some symbols.
func (f *File) Reserve(symbols int) { f.symbols = slices.Grow(f.symbols, symbols) }

// AddSymbol adds a symbol.
func (f *File) AddSymbol(s Symbol) SymbolID {
	f.symbols = append(f.symbols, s)
	return SymbolID(len(f.symbols))
}

// SectionSymbol returns the symbol that stands for the start of a section.
func (f *File) SectionSymbol(s *Section) SymbolID {
	if s.symbol == 0 {
		s.symbol = f.AddSymbol(Symbol{Type: elf.STT_SECTION, Section: s})
	}
	return s.symbol
}
