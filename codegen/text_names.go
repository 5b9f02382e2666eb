package codegen

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// The labels that assembly text makes up. Each goes on with the number of a global.
const (
	globalLabel = ".LG" // stands for a global that is private, or whose name needs quotes
	bodyLabel   = ".LF" // the start of a function's code
	blockLabel  = ".LB"
	poolLabel   = ".LC"
	tableLabel  = ".LJ"
)

// isPlainName reports whether a name can stand in any instruction or directive as it is.
func isPlainName(name string) bool {
	for i := range len(name) {
		switch c := name[i]; {
		case c == '_', c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z':
		case i == 0 || c != '.' && (c < '0' || c > '9'):
			return false
		}
	}
	return name != ""
}

func appendLabel(b []byte, kind string, id mir.GlobalID) []byte {
	return strconv.AppendUint(append(b, kind...), uint64(id), 10)
}

// appendInnerLabel appends the label of a block, a constant or a jump table of a function.
func appendInnerLabel(b []byte, kind string, function mir.GlobalID, n uint32) []byte {
	return strconv.AppendUint(append(appendLabel(b, kind, function), '_'), uint64(n), 10)
}

// appendReference appends what stands for a global in an expression. That is never in quotes, since GNU as reads
// some punctuation inside those as part of the instruction.
func appendReference(b []byte, id mir.GlobalID, g *mir.Global) []byte {
	if !isPrivate(g) && isPlainName(g.Name) {
		return append(b, g.Name...)
	}
	if b = appendLabel(b, globalLabel, id); isPlainName(strings.TrimPrefix(g.Name, ".")) {
		b = append(append(b, '.'), strings.TrimPrefix(g.Name, ".")...)
	}
	return b
}

// appendSymbol appends a global's name as its label and directives have it.
func appendSymbol(b []byte, id mir.GlobalID, g *mir.Global) []byte {
	if isPrivate(g) || isPlainName(g.Name) {
		return appendReference(b, id, g)
	}
	b = append(b, '"')
	for _, c := range []byte(g.Name) { // a symbol has no other escapes
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"')
}

func quoted(s string) []byte {
	b := []byte{'"'}
	for _, c := range []byte(s) {
		switch {
		case c == '"', c == '\\':
			b = append(b, '\\', c)
		case c < ' ', c > '~':
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// checkNames refuses the names that GNU as would take for something else.
func (u *unit) checkNames() error {
	sections := map[string]bool{".text": true, ".data": true, ".bss": true, ".eh_frame": true, stackNote: true}
	for _, s := range u.sections {
		sections[s.Name] = true
	}
	isSpecial := func(name string) bool { return name == "." || strings.HasPrefix(name, ".L") }
	for id := 1; id < len(u.items); id++ {
		switch it := &u.items[id]; {
		case !it.used && !isDefined(it.Global):
		case it.section != nil && (isSpecial(it.Section) || isSpecial(it.Group)):
			return globalError(it.Global, "cannot be written as assembly: the name of its section or group is that of a local label")
		case isPrivate(it.Global):
		case strings.Contains(it.Name, "\n"):
			return globalError(it.Global, "cannot be written as assembly: its name has a line end")
		case isSpecial(it.Name):
			return globalError(it.Global, "cannot be written as assembly: its name is that of a local label")
		case sections[it.Name]:
			return globalError(it.Global, "cannot be written as assembly: its name is that of a section")
		}
	}
	return nil
}
