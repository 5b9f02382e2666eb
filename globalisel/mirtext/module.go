package mirtext

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// module is what selection needs from the embedded IR.
type module struct {
	globals     map[string]global // nil without embedded IR
	groups      map[string]string // the text of each attribute group, by "#n"
	far         mir.SymbolFlags   // what the code model adds to every global
	pointerBits map[int]int       // by address space
}

type global struct {
	flags      mir.SymbolFlags
	attributes string // of a function definition: the text after its parameters
}

func (m *module) read(text string) {
	m.globals, m.groups, m.pointerBits = map[string]global{}, map[string]string{}, map[int]int{}
	var pic, pie bool
	var threadLocals []string
	header := "" // a definition whose first line has not reached its body
	for line := range strings.Lines(text) {
		line = line[span(line, 0, isBlank):]
		if header != "" {
			line, header = header+" "+line, ""
		}
		switch {
		case line == "":
		case line[0] == '@':
			name, rest := globalName(line)
			flags := linkage(rest)
			if strings.Contains(rest, `, code_model "large"`) {
				flags |= mir.Far | mir.Large
			}
			m.globals[name] = global{flags: flags}
			if flags&(mir.ThreadLocal|mir.DSOLocal) == mir.ThreadLocal|mir.DSOLocal {
				threadLocals = append(threadLocals, name)
			}
		case strings.HasPrefix(line, "define ") || strings.HasPrefix(line, "declare "):
			const longestHeader = 1 << 12
			at := strings.IndexByte(line, '@')
			if line[2] == 'f' && !strings.Contains(line[at+1:], "{") && len(line) < longestHeader {
				header = line
			} else if at >= 0 {
				name, rest := globalName(line[at:])
				m.globals[name] = global{linkage(line[:at]), rest}
			}
		case strings.HasPrefix(line, "attributes "):
			id, group, _ := strings.Cut(line[len("attributes "):], "=")
			m.groups[strings.TrimSpace(id)] = group
		case strings.HasPrefix(line, "target datalayout"):
			m.readLayout(line)
		case line[0] == '!':
			pic = pic || strings.Contains(line, `!"PIC Level"`)
			pie = pie || strings.Contains(line, `!"PIE Level"`)
			if strings.Contains(line, `!"Code Model", i32 3`) {
				m.far = mir.Far
			} else if strings.Contains(line, `!"Code Model", i32 4`) {
				m.far = mir.Far | mir.Large
			}
		}
	}
	if pie || !pic { // an executable, whose own thread-locals the linker places
		for _, name := range threadLocals {
			m.globals[name] = global{flags: m.globals[name].flags | mir.LocalExec}
		}
	}
}

func (m *module) readLayout(line string) {
	_, layout, _ := strings.Cut(line, `"`)
	for spec := range strings.SplitSeq(layout, "-") {
		if fields := strings.Split(spec, ":"); len(fields) > 2 && strings.HasPrefix(spec, "p") {
			space, _ := strconv.Atoi(fields[0][1:]) // none means 0
			if bits, err := strconv.Atoi(fields[1]); err == nil && bits > 0 && bits <= mir.MaxBits {
				m.pointerBits[space] = bits
			}
		}
	}
}

// globalName splits text that starts with "@" into the global's name, without quotes and escapes, and
// the rest.
func globalName(text string) (name, rest string) {
	if !strings.HasPrefix(text, `@"`) {
		end := span(text, 1, isName)
		return text[1:end], text[end:]
	}
	name, rest, _ = strings.Cut(text[2:], `"`)
	if !strings.Contains(name, `\`) {
		return name, rest
	}
	var b []byte
	for i := 0; i < len(name); i++ {
		c := name[i]
		if c == '\\' && i+1 < len(name) && name[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(name) {
			if v, err := strconv.ParseUint(name[i+1:i+3], 16, 8); err == nil {
				c, i = byte(v), i+2
			}
		}
		b = append(b, c)
	}
	return string(b), rest
}

// linkage reads the keywords that come before a global's type.
func linkage(text string) mir.SymbolFlags {
	var flags mir.SymbolFlags
	var hidden, weak bool
words:
	for word := range strings.FieldsSeq(text) {
		switch word = strings.TrimPrefix(word, "="); {
		case word == "dso_local" || word == "internal" || word == "private":
			flags |= mir.DSOLocal
		case word == "hidden" || word == "protected":
			hidden = true
		case word == "extern_weak":
			weak = true
		case word == "thread_local(localexec)":
			flags |= mir.ThreadLocal | mir.LocalExec
		case strings.HasPrefix(word, "thread_local"):
			flags |= mir.ThreadLocal
		case word == "global" || word == "constant" || word == "alias" || word == "ifunc":
			break words
		}
	}
	if weak { // it may be null, which no offset from the code can reach
		return flags &^ mir.DSOLocal
	}
	if hidden {
		flags |= mir.DSOLocal
	}
	return flags
}

// attribute returns the value of a string attribute of a function, given with its quotes and "=".
func (m *module) attribute(function, key string) string {
	text := m.globals[function].attributes
	find := func(text string) (string, bool) {
		_, rest, ok := strings.Cut(text, key+`"`)
		value, _, _ := strings.Cut(rest, `"`)
		return value, ok
	}
	if value, ok := find(text); ok {
		return value
	}
	for {
		at := strings.IndexByte(text, '#')
		if at < 0 {
			return ""
		}
		end := span(text, at+1, isDigit)
		if value, ok := find(m.groups[text[at:end]]); ok {
			return value
		}
		text = text[end:]
	}
}
