package mirtext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/textform"
)

// rewritten lists the fields that Append makes anew, in the order in which it adds missing ones.
var rewritten = []string{"legalized", "regBankSelected", "selected", "noPhis", "registers", "frameInfo", "stack", "constants", "jumpTable", "body"}

// Append appends the document of the open function, with the contents of f, which Read filled.
func (e *Editor) Append(b []byte, f *mir.Function) []byte {
	text, at := e.src.Text, e.start
	for _, field := range e.fields {
		if !slices.Contains(rewritten, field.key) || field.key == "jumpTable" && e.sameJumpTables(f) {
			continue
		}
		b = append(b, text[at:field.start]...)
		at = field.end
		if field.key == "body" {
			for _, key := range rewritten {
				if e.field(key) == nil && (key != "legalized" || f.Mapped) && (key != "noPhis" || e.readerKnowsNoPhis(f.Machine)) {
					b = appendField(b, f, key, "", e.preferred)
				}
			}
		}
		b = appendField(b, f, field.key, text[field.start:field.end], e.preferred)
	}
	return append(b, text[at:e.end]...)
}

// readerKnowsNoPhis reports whether the LLVM that will read a document without that key is likely to know it, which
// before version 20 it does not. A later one prints it along with "exposesReturnsTwice", and a target without a
// backend may have been imported from any.
func (e *Editor) readerKnowsNoPhis(m *mir.Machine) bool {
	return m.Backend != "" && e.field("exposesReturnsTwice") == nil
}

// Append appends a function that was not read from text, as a whole document.
func Append(b []byte, f *mir.Function) []byte {
	b = fmt.Appendf(b, "---\nname:            %s\ntracksRegLiveness: true\n", strconv.Quote(f.Name))
	for _, key := range rewritten {
		b = appendField(b, f, key, "", nil)
	}
	return append(b, "...\n"...)
}

// appendField appends a top-level field, given its old text, which may be empty.
func appendField(b []byte, f *mir.Function, key, old string, preferred map[mir.Reg]string) []byte {
	switch key {
	case "legalized":
		if old == "" || f.Mapped {
			old = "legalized:       true\n"
		}
	case "regBankSelected":
		return append(strconv.AppendBool(append(b, "regBankSelected: "...), f.Mapped), '\n')
	case "selected":
		return append(strconv.AppendBool(append(b, "selected:        "...), f.Selected), '\n')
	case "noPhis": // LLVM would infer true from a function without any, and then refuse those that it adds itself
		if f.Selected {
			old = "noPhis:          false\n"
		}
	case "registers":
		return appendRegisters(b, f, preferred)
	case "frameInfo":
		old = setFrameFlags(old, f.Frame)
	case "stack":
		var entries []string
		for _, s := range f.Stack {
			entries = append(entries, fmt.Sprintf("{ id: %d, size: %d, alignment: %d }", s.ID, s.Size, s.Align))
		}
		old = extendList(key, old, entries)
	case "constants":
		var entries []string
		for _, c := range f.Pool {
			// LLVM merges entries that have the same bits, and then reads the later ids as the wrong entries.
			// It never merges an array with anything but its equal.
			typ := c.Value[:strings.IndexAny(c.Value, " \t")]
			entries = append(entries, fmt.Sprintf("{ id: %d, value: '[1 x %s] [%s]', alignment: %d }", c.ID, typ, c.Value, c.Align))
		}
		old = extendList(key, old, entries)
	case "jumpTable":
		return appendJumpTables(b, f, old)
	case "body":
		return appendBody(b, f)
	}
	return append(b, old...)
}

// contents splits the text of a field into the indentation of its block, if it has one, and its value.
func contents(field string) (indent, value string) {
	_, value, _ = strings.Cut(field, ":")
	indent = "  "
	for line := range strings.Lines(value[min(lineEnd(value, 0)+1, len(value)):]) {
		if s := strings.TrimSpace(line); s != "" && s[0] != '#' {
			indent = line[:span(line, 0, isBlank)]
			break
		}
	}
	return indent, strings.TrimSpace(value)
}

// extendList adds entries to the YAML list in a field.
func extendList(key, field string, entries []string) string {
	if len(entries) == 0 {
		return field
	}
	indent, value := contents(field)
	if end := strings.LastIndexByte(field, ']'); strings.HasPrefix(value, "[") && strings.Contains(value, "{") && end >= 0 {
		return field[:end] + ", " + strings.Join(entries, ", ") + field[end:]
	}
	if value == "" || value[0] == '[' {
		field = key + ":"
	}
	return strings.TrimSuffix(field, "\n") + "\n" + indent + "- " + strings.Join(entries, "\n"+indent+"- ") + "\n"
}

// setFrameFlags makes the given flags true in the text of frameInfo.
func setFrameFlags(field string, flags mir.FrameFlags) string {
	for i, name := range spelling.FrameFlags {
		if flags>>i&1 == 0 {
			continue
		}
		indent, value := contents(field)
		switch at := strings.Index(field, name+":"); {
		case at >= 0:
			at = span(field, at+len(name)+1, isBlank)
			field = field[:at] + "true" + field[span(field, at, isWord):]
		case value == "" || value[0] == '{' && !strings.Contains(value, ":"):
			field = "frameInfo:\n  " + name + ": true\n"
		case value[0] == '{':
			field = strings.Replace(field, "{", "{ "+name+": true,", 1)
		default:
			field = strings.TrimSuffix(field, "\n") + "\n" + indent + name + ": true\n"
		}
	}
	return field
}

func appendRegisters(b []byte, f *mir.Function, preferred map[mir.Reg]string) []byte {
	b = append(b, "registers:"...)
	empty := len(b)
	for i := range f.Regs {
		r := &f.Regs[i]
		if r.Number < 0 || r.Def == 0 && r.Uses == 0 {
			continue
		}
		b = strconv.AppendInt(append(b, "\n  - { id: "...), int64(r.Number), 10)
		b = append(append(b, ", class: "...), place(f, r)...)
		if len(preferred) > 0 && (r.Class != 0 || r.Foreign != 0) && preferred[mir.Reg(i)] != "" {
			b = strconv.AppendQuote(append(b, ", preferred-register: "...), preferred[mir.Reg(i)])
		}
		b = append(b, " }"...)
	}
	if len(b) == empty {
		b = append(b, "       []"...)
	}
	return append(b, '\n')
}

// place returns the name of a register's class or, without one, of its bank.
func place(f *mir.Function, r *mir.VReg) string {
	switch {
	case r.Class != 0:
		return f.Machine.Classes[r.Class].Name
	case r.Bank != 0:
		return f.Machine.Banks[r.Bank].Name
	case r.Foreign != 0:
		return textform.Of(f).Foreign[r.Foreign-1]
	}
	return "_"
}

func appendBody(b []byte, f *mir.Function) []byte {
	b = append(b, "body:             |\n"...)
	var remarks map[mir.InstrID]string
	if len(f.Remarks) > 0 && !f.Selected {
		remarks = map[mir.InstrID]string{}
		for _, r := range f.Remarks {
			remarks[r.Instr] = r.Text
		}
	}
	for id := f.Entry; id != 0; id = f.Blocks[id].Next {
		if id != f.Entry {
			b = append(b, '\n')
		}
		b = appendHeader(b, f, id)
		for in := f.Blocks[id].First; in != 0; in = f.Instrs[in].Next {
			b = AppendInstr(append(b, "    "...), f, in)
			if remarks != nil && remarks[in] != "" {
				b = append(append(b, " ; "...), remarks[in]...)
			}
			b = append(b, '\n')
		}
	}
	return b
}

func appendHeader(b []byte, f *mir.Function, id mir.BlockID) []byte {
	blk, read := &f.Blocks[id], textform.Of(f).Header(uint32(id))
	if read.Label != "" {
		b = append(append(b, "  "...), read.Label...)
	} else {
		b = fmt.Appendf(b, "  bb.%d:", blk.Number)
	}
	separator := "\n    successors: "
	if read.Successors != "" {
		b = append(append(b, "\n    "...), read.Successors...)
	} else if succs := f.Successors(id); read.Label == "" {
		for i, s := range succs {
			if !slices.Contains(succs[:i], s) {
				b = fmt.Appendf(b, "%s%%bb.%d", separator, f.Blocks[s].Number)
				separator = ", "
			}
		}
	}
	if read.LiveIns != "" {
		return append(append(append(b, "\n    "...), read.LiveIns...), '\n')
	}
	separator = "\n    liveins: "
	for _, r := range f.LiveIns[blk.LiveIn:][:blk.NumLiveIns] {
		b = fmt.Appendf(b, "%s$%s", separator, f.Machine.Registers[r].Name)
		separator = ", "
	}
	return append(b, '\n')
}
