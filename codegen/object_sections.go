package codegen

import (
	"bytes"
	"cmp"
	"debug/elf"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/codegen/internal/elffile"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// unitSection is a section, and the variables and procedures in it, by offset.
type unitSection struct {
	elffile.Section
	group   string
	members []mir.GlobalID
}

const (
	maxGlobalAlign = 1 << 28
	maxStored      = 1 << 31 // the bytes of a section that has contents in the file
	maxZeros       = 1 << 46 // and of one that has none
	manyZeros      = 1 << 20 // from this size on, constant zeros stay out of the file, and so lose their protection
	maxNear        = 1 << 16 // the bytes of a variable that stays among the small ones in any code model
	maxMerged      = 64      // the bytes of a constant that the linker merges

	readOnly = elf.SHF_ALLOC
	writable = elf.SHF_ALLOC | elf.SHF_WRITE
	runnable = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	merged   = elf.SHF_MERGE | elf.SHF_STRINGS
)

// sectionFamilies says what a name means to assemblers and linkers, alone or before a dot.
var sectionFamilies = []struct {
	name  string
	kind  elf.SectionType
	flags elf.SectionFlag
}{
	{".text", elf.SHT_PROGBITS, runnable},
	{".init", elf.SHT_PROGBITS, runnable},
	{".fini", elf.SHT_PROGBITS, runnable},
	{".data", elf.SHT_PROGBITS, writable},
	{".sdata", elf.SHT_PROGBITS, writable},
	{".bss", elf.SHT_NOBITS, writable},
	{".sbss", elf.SHT_NOBITS, writable},
	{".lbss", elf.SHT_NOBITS, writable},
	{".tdata", elf.SHT_PROGBITS, writable | elf.SHF_TLS},
	{".tbss", elf.SHT_NOBITS, writable | elf.SHF_TLS},
	{".init_array", elf.SHT_INIT_ARRAY, writable},
	{".fini_array", elf.SHT_FINI_ARRAY, writable},
	{".preinit_array", elf.SHT_PREINIT_ARRAY, writable},
	{".note", elf.SHT_NOTE, readOnly},
}

// largeSections take the large variables of the medium and large code models, which would otherwise push small ones, of
// any object, out of the code's reach.
var largeSections = map[string]string{".bss": ".lbss", ".data": ".ldata", ".rodata": ".lrodata"}

const stackNote = ".note.GNU-stack"

var reservedSections = []string{".symtab", ".symtab_shndx", ".strtab", ".shstrtab", ".group", ".rel", ".rela", ".eh_frame", stackNote} //nolint:misspell // ELF's name

func inFamily(name, family string) bool {
	rest, ok := strings.CutPrefix(name, family)
	return ok && (rest == "" || rest[0] == '.')
}

func isZeros(g *mir.Global) bool {
	return g.Kind == mir.Variable && len(g.Fixups) == 0 && len(bytes.TrimLeft(g.Data, "\x00")) == 0
}

func isThreadLocal(g *mir.Global) bool { return g.Flags&mir.ThreadLocal != 0 }

// isCommon reports whether the linker places a variable. A common one that needs a place of some kind is made weak.
func isCommon(g *mir.Global) bool {
	return g.Linkage == mir.Common && g.Defined && g.Section == "" && g.Group == "" && !isThreadLocal(g) && isZeros(g)
}

// usualSection returns where a global goes unless it says otherwise, what it needs of any section, and the size of the
// entries if the linker may merge it.
func usualSection(g *mir.Global) (name string, flags elf.SectionFlag, entry int64) {
	switch zeros := isZeros(g); {
	case g.Kind == mir.Procedure:
		return ".text", runnable, 0
	case isThreadLocal(g) && zeros:
		return ".tbss", writable | elf.SHF_TLS, 0
	case isThreadLocal(g):
		return ".tdata", writable | elf.SHF_TLS, 0
	case zeros && (!g.Constant || g.Size >= manyZeros && g.Section == ""):
		return ".bss", writable, 0
	case !g.Constant:
		return ".data", writable, 0
	case slices.ContainsFunc(g.Fixups, func(x mir.Fixup) bool { return x.Minus == 0 }): // the loader writes it
		return ".data.rel.ro", writable, 0
	case !g.Mergeable || !isLocal(g) || len(g.Fixups) > 0 || g.Section != "" || g.Group != "":
	case g.Align <= 1 && int64(bytes.IndexByte(append(slices.Clip(g.Data), 0), 0)) == g.Size-1:
		return ".rodata.str1.1", readOnly | merged, 1
	case g.Size >= 4 && g.Size <= maxMerged && bits.OnesCount64(uint64(g.Size)) == 1 && int64(g.Align) <= g.Size:
		return ".rodata.cst" + strconv.Itoa(int(g.Size)), readOnly | elf.SHF_MERGE, g.Size
	}
	return ".rodata", readOnly, 0
}

func (u *unit) placeVariable(id mir.GlobalID) error {
	g := u.items[id].Global
	if g.Kind != mir.Variable || !g.Defined {
		return nil
	}
	if g.Size < int64(len(g.Data)) || g.Size > maxZeros {
		return globalError(g, "cannot have %d bytes: the most is 64 TiB, and the least that of its contents", g.Size)
	}
	return u.place(id, max(1, g.Size), 1) // even an empty one needs an address of its own
}

// place adds a variable or a procedure to the end of its section.
func (u *unit) place(id mir.GlobalID, size, least int64) error {
	it := &u.items[id]
	if it.Align < 0 || it.Align&(it.Align-1) != 0 || it.Align > maxGlobalAlign {
		return globalError(it.Global, "cannot be aligned to %d bytes: that must be a power of two, up to %d", it.Align, maxGlobalAlign)
	}
	if it.align = max(least, int64(it.Align)); isCommon(it.Global) {
		return nil
	}
	name, flags, entry := usualSection(it.Global)
	if large := largeSections[name]; large != "" && u.format.Large != 0 && it.Flags&mir.Far != 0 && size > maxNear && it.Section == "" {
		name, flags = large, flags|u.format.Large
	}
	if it.Section != "" {
		if slices.ContainsFunc(reservedSections, func(r string) bool { return inFamily(it.Section, r) }) {
			return globalError(it.Global, "cannot go in the section %q, which the object needs for itself", it.Section)
		}
		if it.Kind == mir.Variable { // users walk such a section as an array, which an empty member must not break
			size = it.Size
		}
	}
	s := u.section(cmp.Or(it.Section, name), it.Group, flags, entry)
	switch {
	case s.Flags&elf.SHF_TLS != flags&elf.SHF_TLS:
		return globalError(it.Global, "cannot go in the section %q: one of the two is thread-local, and the other is not", s.Name)
	case s.Type == elf.SHT_NOBITS && !isZeros(it.Global):
		return globalError(it.Global, "cannot go in the section %q, which holds only zeros", s.Name)
	}
	if s.Flags |= flags &^ merged; entry == 0 {
		s.Flags, s.EntrySize = s.Flags&^merged, 0
	}
	it.align = max(it.align, entry)
	it.section, it.offset = s, pow2.RoundUp(s.Size, it.align)
	s.members, s.Size, s.Align = append(s.members, id), it.offset+size, max(s.Align, it.align)
	if s.Size > maxZeros || s.Size > maxStored && s.Type != elf.SHT_NOBITS {
		return globalError(it.Global, "does not fit in the section %q: one can have 2 GiB of contents, or 64 TiB of zeros", s.Name)
	}
	return nil
}

// section returns a section, which it makes for the given needs if it is new.
func (u *unit) section(name, group string, flags elf.SectionFlag, entry int64) *unitSection {
	key := [2]string{name, group}
	if s := u.byName[key]; s != nil {
		return s
	}
	s := &unitSection{Section: elffile.Section{Name: name, Type: elf.SHT_PROGBITS, Flags: flags, EntrySize: entry}, group: group}
	for _, family := range sectionFamilies {
		if inFamily(name, family.name) {
			s.Type, s.Flags = family.kind, family.flags
		}
	}
	u.byName[key], u.sections = s, append(u.sections, s)
	return s
}

// fixupForm is a way to put an address, or the difference of two, in data.
type fixupForm uint8

const (
	impossibleFixup fixupForm = iota
	knownFixup                // it is a number
	absoluteFixup
	relativeFixup // the address that is taken away lies in the same section as the fixup
	pairedFixup   // the linker adds one address and subtracts the other
)

// formOf returns the form of a fixup in a section, and the types of its relocations.
func (u *unit) formOf(s *unitSection, x *mir.Fixup) (form fixupForm, add, subtract uint32) {
	to, minus, f := &u.items[u.items[x.To].same], &u.items[u.items[x.Minus].same], &u.format
	width := bits.TrailingZeros(uint(x.Bytes))
	switch {
	case x.To == 0 && x.Minus == 0:
		return knownFixup, 0, 0
	case x.To == 0:
	case x.Minus == 0:
		form, add = absoluteFixup, [...]uint32{2: f.Absolute32, 3: f.Absolute64}[width]
	case to == minus, to.section == minus.section && u.isSettled(to) && u.isSettled(minus):
		return knownFixup, 0, 0
	case minus.section == s && width >= 2 && [...]uint32{2: f.Relative32, 3: f.Relative64}[width] != 0:
		form, add = relativeFixup, [...]uint32{2: f.Relative32, 3: f.Relative64}[width]
	default:
		form, add, subtract = pairedFixup, f.Add[width], f.Subtract[width]
	}
	if add == 0 {
		form = impossibleFixup
	}
	return form, add, subtract
}

// isSettled reports whether the linker leaves a global where it is in its section.
func (u *unit) isSettled(it *item) bool {
	return it.section != nil && it.section.Flags&merged == 0 && u.items[it.base].Kind != mir.Indirect &&
		(isLocal(it.Global) || it.Linkage == mir.External)
}

func (u *unit) checkFixups(id mir.GlobalID) error {
	it, end := &u.items[id], int64(0)
	for i := 0; it.Kind == mir.Variable && it.Defined && i < len(it.Fixups); i++ {
		x := &it.Fixups[i]
		if x.Bytes != 1 && x.Bytes != 2 && x.Bytes != 4 && x.Bytes != 8 {
			return globalError(it.Global, "holds an address in %d bytes, which no relocation can fill", x.Bytes)
		}
		if x.Offset < end || x.Offset > it.Size-int64(x.Bytes) || int(max(x.To, x.Minus)) >= len(u.items) {
			return globalError(it.Global, "holds an address that is out of place, or not of a global of the module")
		}
		end = x.Offset + int64(x.Bytes)
		for _, g := range [...]mir.GlobalID{x.To, x.Minus} {
			if g != 0 && isThreadLocal(u.items[u.use(g)].Global) {
				return globalError(it.Global, "holds the address of %s, which differs from thread to thread", describeGlobal(u.items[g].Global))
			}
		}
		if form, _, _ := u.formOf(it.section, x); form == impossibleFixup && x.Minus != 0 {
			return globalError(it.Global, "holds a distance from %s, in %d bytes, which no relocation can fill", describeGlobal(u.items[x.Minus].Global), x.Bytes)
		} else if form == impossibleFixup {
			return globalError(it.Global, "holds an address in %d bytes, which no relocation can fill", x.Bytes)
		}
	}
	return nil
}

// dataBetween returns the stored bytes of a variable within a range. The rest of that are zeros.
func dataBetween(g *mir.Global, from, to int64) []byte {
	n := int64(len(g.Data))
	return g.Data[min(from, n):min(to, n)]
}
