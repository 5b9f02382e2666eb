package elffile

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
)

var le = binary.LittleEndian

const (
	headerSize     = 64 // of the file, and of a section
	relocationSize = 24
	comdat         = 1
	firstReserved  = uint32(elf.SHN_LORESERVE) // section numbers from here on do not fit in their usual places
)

// writer holds every section of a file by its number.
type writer struct {
	*File
	all    []*Section
	number []uint32 // by SymbolID, its place in the table
	gnu    bool     // a symbol is of a type that only GNU systems have
}

// Write writes f, which is then used up.
func (f *File) Write(out io.Writer) error {
	w := writer{File: f, all: []*Section{{}}}
	symbols, names := w.add(".symtab", elf.SHT_SYMTAB, 8, elf.Sym64Size), w.add(".strtab", elf.SHT_STRTAB, 1, 0)
	symbols.link = names.index
	var groups []*Group
	tables := make([]*Section, len(f.Sections))
	for i, s := range f.Sections {
		if s.Group != nil && s.Group.index == 0 { // a group comes before its members
			s.Group.index, s.Group.members = w.add(".group", elf.SHT_GROUP, 4, 4).index, le.AppendUint32(nil, comdat)
			groups = append(groups, s.Group)
		}
		s.index, w.all = uint32(len(w.all)), append(w.all, s)
		s.Group.join(s)
		if len(s.Relocations) > 0 {
			t := w.add(".rela"+s.Name, elf.SHT_RELA, 8, relocationSize) //nolint:misspell // ELF's name
			t.Flags, t.link, t.info, tables[i] = elf.SHF_INFO_LINK, symbols.index, s.index, t
			s.Group.join(t)
		}
	}
	w.symbolTable(symbols, names)
	for _, g := range groups {
		s := w.all[g.index]
		s.link, s.info = symbols.index, w.number[g.Signature]
		s.Fill(g.members)
	}
	for i, t := range tables {
		if t != nil {
			t.Fill(w.relocations(f.Sections[i].Relocations))
		}
	}
	return w.write(out, names)
}

func (w *writer) add(name string, kind elf.SectionType, align, entrySize int64) *Section {
	s := &Section{Name: name, Type: kind, Align: align, EntrySize: entrySize, index: uint32(len(w.all))}
	w.all = append(w.all, s)
	return s
}

func (g *Group) join(s *Section) {
	if g != nil {
		s.Flags |= elf.SHF_GROUP
		g.members = le.AppendUint32(g.members, s.index)
	}
}

func (w *writer) symbolTable(table, names *Section) {
	w.number = make([]uint32, len(w.symbols)+1)
	b, text := make([]byte, elf.Sym64Size, elf.Sym64Size*len(w.number)), []byte{0}
	var wide []byte
	if uint32(len(w.all)) >= firstReserved {
		wide = make([]byte, 4*len(w.number))
	}
	lastName, lastAt := "", 0
	for _, local := range []bool{true, false} {
		table.info = uint32(len(b) / elf.Sym64Size) // in the end, the first that is not local
		for i := range w.symbols {
			s := &w.symbols[i]
			if local != (s.Bind == elf.STB_LOCAL) {
				continue
			}
			n, where := len(b)/elf.Sym64Size, uint32(s.Special)
			if s.Section != nil {
				if where = s.Section.index; where >= firstReserved {
					le.PutUint32(wide[4*n:], where)
					where = uint32(elf.SHN_XINDEX)
				}
			}
			if s.Name != lastName {
				lastName, lastAt, text = s.Name, len(text), append(append(text, s.Name...), 0)
			}
			w.number[i+1], w.gnu = uint32(n), w.gnu || s.Type == elf.STT_GNU_IFUNC
			b = append(le.AppendUint32(b, uint32(lastAt)), elf.ST_INFO(s.Bind, s.Type), byte(s.Visibility))
			b = le.AppendUint64(le.AppendUint64(le.AppendUint16(b, uint16(where)), uint64(s.Value)), uint64(s.Size))
		}
	}
	table.Fill(b)
	names.Fill(text)
	if wide != nil {
		s := w.add(".symtab_shndx", elf.SHT_SYMTAB_SHNDX, 4, 4)
		s.link = table.index
		s.Fill(wide)
	}
}

func (w *writer) relocations(all []Relocation) []byte {
	b := make([]byte, 0, relocationSize*len(all))
	for _, r := range all {
		b = le.AppendUint64(le.AppendUint64(b, uint64(r.Offset)), elf.R_INFO(w.number[r.Symbol], r.Type))
		b = le.AppendUint64(b, uint64(r.Addend))
	}
	return b
}

// stored returns how many bytes of the file a section takes. The rounding keeps every table aligned.
func (s *Section) stored() int64 {
	if s.Type == elf.SHT_NOBITS {
		return 0
	}
	return (s.Size + 7) &^ 7
}

// write writes the headers, and then the contents. The names of sections join those of symbols.
func (w *writer) write(out io.Writer, names *Section) error {
	text, nameAt := names.data, make([]uint32, len(w.all))
	for i, s := range w.all {
		nameAt[i], text = uint32(len(text)), append(append(text, s.Name...), 0)
	}
	names.Fill(text)
	count, first := uint32(len(w.all)), make([]byte, headerSize)
	if count >= firstReserved {
		le.PutUint64(first[32:], uint64(count))
		count = 0
	}
	header := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(w.Machine), Version: uint32(elf.EV_CURRENT), Shoff: headerSize, Flags: w.Flags,
		Ehsize: headerSize, Shentsize: headerSize, Shnum: uint16(count), Shstrndx: uint16(names.index),
	}
	copy(header.Ident[:], elf.ELFMAG+string([]byte{byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)}))
	if w.gnu {
		header.Ident[elf.EI_OSABI] = byte(elf.ELFOSABI_LINUX)
	}
	b, err := binary.Append(nil, le, header)
	if err != nil {
		return err
	}
	b = append(slices.Grow(b, headerSize*len(w.all)), first...)
	offset := int64(headerSize * (1 + len(w.all)))
	for _, s := range w.all[1:] {
		b = le.AppendUint32(le.AppendUint32(b, nameAt[s.index]), uint32(s.Type))
		for _, v := range [...]int64{int64(s.Flags), 0, offset, s.Size, int64(s.link) | int64(s.info)<<32, s.Align, s.EntrySize} {
			b = le.AppendUint64(b, uint64(v))
		}
		offset += s.stored()
	}
	o := output{Writer: bufio.NewWriterSize(out, 1<<16)}
	o.bytes(b)
	for _, s := range w.all {
		if s.Type != elf.SHT_NOBITS {
			o.section(s)
		}
	}
	return o.Flush()
}

// output leaves the first error for Flush to return.
type output struct {
	*bufio.Writer
	failed bool
}

func (o *output) bytes(b []byte) {
	_, err := o.Write(b)
	o.failed = err != nil
}

func (o *output) section(s *Section) {
	from := 0
	for _, h := range s.holes {
		o.bytes(s.data[from:h.at])
		o.zeros(h.size)
		from = h.at
	}
	o.bytes(s.data[from:])
	o.zeros(s.stored() - s.end)
}

var zeros [1 << 12]byte

func (o *output) zeros(n int64) {
	for ; n > 0 && !o.failed; n -= int64(len(zeros)) {
		o.bytes(zeros[:min(n, int64(len(zeros)))])
	}
}
