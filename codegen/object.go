package codegen

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/codegen/internal/elffile"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// WriteObject writes a module as a position-independent ELF object. The pieces are what Assemble made of the functions
// that it defines, in the order that they are to have. If a global is at fault, the error is a *mir.Error with its
// position, and nothing is written.
func WriteObject(w io.Writer, e Encoder, m *mir.Module, pieces []*Piece) error {
	u, err := newUnit(e, m, pieces, false)
	if err != nil {
		return err
	}
	o := objectWriter{unit: u, encoder: e, symbols: make([]elffile.SymbolID, len(u.items))}
	o.file.Machine, o.file.Flags = u.format.Machine, u.format.Flags
	o.file.Reserve(len(u.items))
	if m.Source != "" {
		o.file.AddSymbol(elffile.Symbol{Name: strings.ReplaceAll(m.Source, "\x00", ""), Type: elf.STT_FILE, Special: elf.SHN_ABS})
	}
	for id := 1; id < len(u.items); id++ {
		if it := &u.items[id]; !isPrivate(it.Global) && (it.used || isDefined(it.Global)) {
			o.symbol(mir.GlobalID(id))
		}
	}
	groups := map[string]*elffile.Group{}
	for _, s := range u.sections {
		if s.group != "" && groups[s.group] == nil {
			groups[s.group] = &elffile.Group{Signature: o.signature(s)}
		}
		s.Group, o.file.Sections = groups[s.group], append(o.file.Sections, &s.Section)
		if s.Type != elf.SHT_NOBITS {
			o.fill(s)
		}
	}
	o.addUnwindTable()
	o.file.Sections = append(o.file.Sections, &elffile.Section{Name: stackNote, Type: elf.SHT_PROGBITS, Align: 1})
	return o.file.Write(w)
}

type objectWriter struct {
	*unit
	encoder Encoder
	file    elffile.File
	symbols []elffile.SymbolID // by GlobalID
}

func symbolBinding(g *mir.Global) elf.SymBind {
	switch {
	case isLocal(g):
		return elf.STB_LOCAL
	case g.Linkage == mir.External, isCommon(g):
		return elf.STB_GLOBAL
	}
	return elf.STB_WEAK
}

func (u *unit) symbolType(it *item) elf.SymType {
	switch base := &u.items[it.base]; {
	case isThreadLocal(base.Global):
		return elf.STT_TLS
	case !isDefined(base.Global), base.Kind == mir.Label:
		return elf.STT_NOTYPE
	case base.Kind == mir.Indirect:
		return elf.STT_GNU_IFUNC
	case base.Kind == mir.Procedure:
		return elf.STT_FUNC
	}
	return elf.STT_OBJECT
}

func (o *objectWriter) symbol(id mir.GlobalID) elffile.SymbolID {
	if o.symbols[id] != 0 {
		return o.symbols[id]
	}
	it := &o.items[id]
	s := elffile.Symbol{Name: it.Name, Bind: symbolBinding(it.Global), Type: o.symbolType(it), Visibility: elf.SymVis(it.Visibility)}
	if isPrivate(it.Global) {
		s.Name = ".L" + strconv.Itoa(int(id))
	}
	if it.section != nil {
		s.Section, s.Value, s.Size = &it.section.Section, it.offset, it.Size
		if base := &o.items[it.base]; base.Kind == mir.Procedure && it.offset == base.offset {
			s.Size = int64(len(base.piece.code))
		}
	} else if isCommon(it.Global) {
		s.Special, s.Value, s.Size = elf.SHN_COMMON, it.align, max(1, it.Size)
	}
	o.symbols[id] = o.file.AddSymbol(s)
	return o.symbols[id]
}

// signature returns a symbol with the name of a section's group.
func (o *objectWriter) signature(s *unitSection) elffile.SymbolID {
	if symbol := o.symbols[o.named[s.group]]; symbol != 0 {
		return symbol
	}
	return o.file.AddSymbol(elffile.Symbol{Name: s.group, Section: &s.Section})
}

// address returns a symbol and an offset for a global's address.
func (o *objectWriter) address(id mir.GlobalID) (elffile.SymbolID, int64) {
	if it := &o.items[id]; isPrivate(it.Global) && it.section.Flags&elf.SHF_TLS == 0 && o.isSettled(it) {
		return o.within(it, 0)
	}
	return o.symbol(id), 0
}

// within returns a symbol and an offset for a place in this object's own definition of a global.
func (o *objectWriter) within(it *item, offset int64) (elffile.SymbolID, int64) {
	return o.file.SectionSymbol(&it.section.Section), it.offset + offset
}

func (o *objectWriter) fill(s *unitSection) {
	var padding [64]byte
	codeEnd, bytes, relocations := int64(-1), 0, 0
	for _, id := range s.members { // growing by steps would touch three times the memory
		if it := &o.items[id]; it.Kind == mir.Procedure {
			bytes, relocations = bytes+len(it.piece.code)+o.format.FunctionAlign, relocations+len(it.piece.links)
		} else if bytes, relocations = bytes+len(it.Data), relocations+len(it.Fixups); it.piece != nil {
			relocations += len(it.piece.entries)
		}
	}
	s.Reserve(bytes, relocations)
	for _, id := range s.members {
		switch it := &o.items[id]; {
		case it.Kind == mir.Procedure:
			// Nothing runs between functions, but disassemblers read on.
			if n := it.offset - codeEnd; codeEnd >= 0 && n > 0 && n <= int64(len(padding)) {
				o.encoder.Pad(s.Put(codeEnd, padding[:n]))
			}
			o.putCode(it)
			codeEnd = it.offset + int64(len(it.piece.code))
		case it.piece != nil:
			for i, entry := range it.piece.entries {
				symbol, addend := o.within(&o.items[it.piece.global], int64(entry))
				s.relocate(it.offset+int64(4*i), o.format.Relative32, symbol, addend)
			}
		default:
			o.putData(it)
		}
	}
}

func (s *unitSection) relocate(at int64, relocation uint32, symbol elffile.SymbolID, addend int64) {
	s.Relocations = append(s.Relocations, elffile.Relocation{Offset: at, Type: relocation, Symbol: symbol, Addend: addend})
}

func (o *objectWriter) putCode(it *item) {
	s, p := it.section, it.piece
	code := s.Put(it.offset, p.code)
	for i := range p.links {
		l := &p.links[i]
		at := it.offset + int64(l.at)
		if l.kind <= toCallee && (l.relocation == o.format.Call32 || l.relocation == o.format.Relative32) {
			to := &o.items[o.items[l.index].same]
			if distance := to.offset + l.addend - at; to.section == s && isLocal(to.Global) && o.isSettled(to) && distance == int64(int32(distance)) {
				binary.LittleEndian.PutUint32(code[l.at:], uint32(distance))
				continue
			}
		}
		symbol, offset := o.follow(it, l)
		s.relocate(at, l.relocation, symbol, offset+l.addend)
	}
}

// follow returns the symbol and the offset to which a link of a procedure leads.
func (o *objectWriter) follow(from *item, l *link) (elffile.SymbolID, int64) {
	switch l.kind {
	case toExtern:
		return o.symbol(o.named[from.piece.externs[l.index]]), 0
	case toPool:
		return o.address(o.pooled[from.piece.pool[l.index]])
	case toTables:
		return o.within(&o.items[from.tables], int64(l.index))
	case toSelf: // linkers look for the other half of such a pair by its symbol alone; disassemblers hide this name
		return o.file.AddSymbol(elffile.Symbol{Name: ".L0 ", Section: &from.section.Section, Value: from.offset + int64(l.index)}), 0
	}
	id := o.items[l.index].same
	switch {
	case l.kind != toGlobal:
		return o.symbol(id), 0
	case hasOwnBody(o.items[id].Global):
		return o.within(&o.items[id], 0)
	}
	return o.address(id)
}

func (o *objectWriter) putData(it *item) {
	s, done := it.section, int64(0)
	for i := range it.Fixups {
		x := &it.Fixups[i]
		if b := dataBetween(it.Global, done, x.Offset); len(b) > 0 {
			s.Put(it.offset+done, b)
		}
		done = x.Offset + int64(x.Bytes)
		at, to, minus := it.offset+x.Offset, o.items[x.To].same, o.items[x.Minus].same
		form, add, subtract := o.formOf(s, x)
		if form == knownFixup {
			var b [8]byte
			binary.LittleEndian.PutUint64(b[:], uint64(o.items[to].offset-o.items[minus].offset+x.Addend))
			s.Put(at, b[:x.Bytes])
			continue
		}
		symbol, offset := o.address(to)
		if form == relativeFixup {
			offset += at - o.items[minus].offset
		}
		if s.relocate(at, add, symbol, offset+x.Addend); form == pairedFixup {
			symbol, offset = o.address(minus)
			s.relocate(at, subtract, symbol, offset)
		}
	}
	if b := dataBetween(it.Global, done, it.Size); len(b) > 0 {
		s.Put(it.offset+done, b)
	}
}

func (o *objectWriter) addUnwindTable() {
	if len(o.pieces) == 0 {
		return
	}
	s := &unitSection{Section: elffile.Section{Name: ".eh_frame", Type: elf.SHT_PROGBITS, Flags: readOnly, Align: 8}}
	const longestRecord = 32 // but for its instructions
	size := longestRecord
	for _, p := range o.pieces {
		size += longestRecord + len(p.unwind)
	}
	s.Reserve(0, len(o.pieces))
	b := appendCIE(make([]byte, 0, size), &o.format)
	for _, p := range o.pieces {
		symbol, offset := o.within(&o.items[p.global], 0)
		s.relocate(int64(len(b)+fdeAddress), o.format.Relative32, symbol, offset)
		b = appendFDE(b, p)
	}
	s.Fill(b)
	o.file.Sections = append(o.file.Sections, &s.Section)
}
