package codegen

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// WriteAssembly is like WriteObject, but takes pieces from Print and writes text for GNU as. It also refuses the few
// names that such text cannot hold: those with a line end, those that start with ".L", and those of sections.
func WriteAssembly(w io.Writer, e Encoder, m *mir.Module, pieces []*Piece) error {
	u, err := newUnit(e, m, pieces, true)
	if err != nil {
		return err
	}
	if err := u.checkNames(); err != nil {
		return err
	}
	t := textWriter{unit: u}
	if m.Source != "" {
		t.line(".file %s", quoted(strings.ReplaceAll(m.Source, "\x00", "")))
	}
	for _, d := range u.format.Directives {
		t.line("%s", strings.TrimSpace(d))
	}
	for id := 1; id < len(u.items); id++ {
		if it := &u.items[id]; u.items[it.same].used && !isPrivate(it.Global) && !isPlainName(it.Name) {
			// Unlike .set, this leaves every reference to the linker. The symbol's own directive makes it strong again.
			t.line(".weakref %s, %s", t.reference(mir.GlobalID(id)), t.symbol(mir.GlobalID(id)))
		}
	}
	for _, s := range u.sections {
		t.section(s)
	}
	t.text = append(t.text, '\n')
	for id := 1; id < len(u.items); id++ {
		t.placeless(mir.GlobalID(id))
	}
	for _, p := range pieces {
		for i, c := range p.pool {
			if c != "" {
				t.line(".set %s, %s", appendInnerLabel(nil, poolLabel, p.global, uint32(i)), t.reference(u.pooled[c]))
			}
		}
	}
	t.line(`.section %s,"",@progbits`, stackNote)
	_, err = w.Write(t.text)
	return err
}

type textWriter struct {
	*unit
	text []byte
}

func (t *textWriter) line(format string, args ...any) {
	t.text = append(fmt.Appendf(append(t.text, '\t'), format, args...), '\n')
}

func (t *textWriter) label(name []byte) { t.text = append(append(t.text, name...), ":\n"...) }

func (t *textWriter) symbol(id mir.GlobalID) []byte { return appendSymbol(nil, id, t.items[id].Global) }

func (t *textWriter) reference(id mir.GlobalID) []byte {
	return appendReference(nil, id, t.items[id].Global)
}

func (t *textWriter) section(s *unitSection) {
	flags, rest := "a", ""
	for _, f := range []struct {
		flag   elf.SectionFlag
		letter string
	}{{elf.SHF_WRITE, "w"}, {elf.SHF_EXECINSTR, "x"}, {elf.SHF_MERGE, "M"}, {elf.SHF_STRINGS, "S"}, {elf.SHF_TLS, "T"}} {
		if s.Flags&f.flag != 0 {
			flags += f.letter
		}
	}
	if s.EntrySize != 0 {
		rest = fmt.Sprint(",", s.EntrySize)
	}
	if s.group != "" {
		flags, rest = flags+"G", fmt.Sprintf("%s,%s,comdat", rest, quoted(s.group))
	}
	name := []byte(s.Name)
	if !isPlainName(strings.TrimPrefix(s.Name, ".")) {
		name = quoted(s.Name)
	}
	t.text = append(t.text, '\n')
	t.line(`.section %s,"%s",@%s%s`, name, flags, strings.ToLower(strings.TrimPrefix(s.Type.String(), "SHT_")), rest)
	for _, id := range s.members {
		t.member(id)
	}
}

// declare writes what kind of symbol a global has.
func (t *textWriter) declare(id mir.GlobalID) {
	it, name := &t.items[id], t.symbol(id)
	switch symbolBinding(it.Global) {
	case elf.STB_WEAK:
		t.line(".weak %s", name)
	case elf.STB_GLOBAL:
		t.line(".globl %s", name)
	}
	switch it.Visibility {
	case mir.Hidden:
		t.line(".hidden %s", name)
	case mir.Protected:
		t.line(".protected %s", name)
	}
	switch kind := t.symbolType(it); {
	case kind == elf.STT_GNU_IFUNC:
		t.line(".type %s, @gnu_indirect_function", name)
	case isPrivate(it.Global):
	case kind == elf.STT_FUNC:
		t.line(".type %s, @function", name)
	case kind == elf.STT_OBJECT:
		t.line(".type %s, @object", name)
	case kind == elf.STT_TLS:
		t.line(".type %s, @tls_object", name)
	}
}

func (t *textWriter) member(id mir.GlobalID) {
	it, name := &t.items[id], t.symbol(id)
	if it.align > 1 {
		t.line(".p2align %d", bits.TrailingZeros64(uint64(it.align)))
	}
	if it.Kind == mir.Variable && it.piece != nil {
		t.text = append(t.text, it.piece.tables...)
		return
	}
	t.declare(id)
	t.label(name)
	if it.Kind == mir.Procedure {
		body := appendLabel(nil, bodyLabel, id)
		t.label(body)
		t.line(".cfi_startproc")
		t.text = append(t.text, it.piece.code...)
		t.line(".cfi_endproc")
		t.line(".size %s, .-%s", name, body)
		return
	}
	done := int64(0)
	for i := range it.Fixups {
		x := &it.Fixups[i]
		t.data(it.Global, done, x.Offset)
		t.fixup(it, x)
		done = x.Offset + int64(x.Bytes)
	}
	if t.data(it.Global, done, it.Size); it.Size == 0 && it.Section == "" {
		t.line(".zero 1")
	}
	if !isPrivate(it.Global) {
		t.line(".size %s, %d", name, it.Size)
	}
}

func (t *textWriter) data(g *mir.Global, from, to int64) {
	const perLine = 48
	b := bytes.TrimRight(dataBetween(g, from, to), "\x00")
	zeros := to - from - int64(len(b))
	for len(b) > perLine {
		n := len(b) - len(bytes.TrimLeft(b, "\x00"))
		if n >= perLine {
			t.line(".zero %d", n)
		} else {
			n = perLine
			t.line(".ascii %s", quoted(string(b[:n])))
		}
		b = b[n:]
	}
	if len(b) > 0 && zeros == 1 {
		t.line(".asciz %s", quoted(string(b)))
		return
	}
	if len(b) > 0 {
		t.line(".ascii %s", quoted(string(b)))
	}
	if zeros > 0 {
		t.line(".zero %d", zeros)
	}
}

func (t *textWriter) fixup(it *item, x *mir.Fixup) {
	directive := [...]string{1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}[x.Bytes]
	switch form, _, _ := t.formOf(it.section, x); {
	case t.items[x.To].same == t.items[x.Minus].same:
		t.line("%s %d", directive, mir.SignExtend(x.Addend, 8*x.Bytes))
	case form == absoluteFixup:
		t.line("%s %s%s", directive, t.reference(x.To), offsetText(x.Addend))
	default:
		t.line("%s %s-%s%s", directive, t.reference(x.To), t.reference(x.Minus), offsetText(x.Addend))
	}
}

func offsetText(offset int64) string {
	if offset == 0 {
		return ""
	}
	return fmt.Sprintf("%+d", offset)
}

// placeless writes a global that is no member of a section.
func (t *textWriter) placeless(id mir.GlobalID) {
	switch it := &t.items[id]; {
	case !isDefined(it.Global):
		if it.used {
			t.declare(id)
		}
	case isCommon(it.Global):
		t.declare(id)
		t.line(".comm %s, %d, %d", t.symbol(id), max(1, it.Size), it.align)
	case it.Kind != mir.Variable && it.Kind != mir.Procedure && it.piece == nil:
		t.line(".set %s, %s%s", t.symbol(id), t.symbol(t.items[it.Target].same), offsetText(it.Offset))
		if t.declare(id); t.items[it.base].Kind == mir.Variable {
			t.line(".size %s, %d", t.symbol(id), it.Size)
		}
	}
}
