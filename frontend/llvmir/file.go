package llvmir

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// File is a module of LLVM IR whose functions are yet to be translated. It never changes, and is safe for
// concurrent use.
type File struct {
	Module mir.Module

	triple, abi stated

	src     *diag.File
	machine *mir.Machine
	layout  dataLayout
	basics  basics
	types   typeTable
	named   map[string]*typ
	awaited map[*typ]int // where each named type that is not yet defined was first mentioned
	symbols map[string]*symbol
	labels  map[labelKey]mir.GlobalID
	defined []*function
	groups  []*attributes
	likely  map[int64]int // for a node of lopsided branch weights, which of two successors is taken
}

// stated is what a file says that it is for, or "", with the byte offset at which it does.
type stated struct {
	text string
	at   int
}

// Parse reads all of a module but the bodies of its functions. The name is the file's, for errors.
func Parse(name, text string, m *mir.Machine) (*File, error) {
	refuse := func(format string, args ...any) error {
		return diag.Errorf(diag.Whole(name), format, args...)
	}
	switch {
	case m.BigEndian || m.PointerBits != 32 && m.PointerBits != 64:
		return nil, fmt.Errorf("LLVM IR can be read only for a little-endian machine with pointers of 32 or 64 bits, which %s is not", m.Name)
	case strings.HasPrefix(text, "BC\xc0\xde") || strings.HasPrefix(text, "\xde\xc0\x17\x0b"):
		return nil, refuse("bitcode is not supported; make text with clang -S -emit-llvm, or with llvm-dis")
	case strings.HasPrefix(text, "\x7fELF"):
		return nil, refuse("this is an object file, not LLVM IR; make that with clang -S -emit-llvm")
	case len(text) > maxText:
		return nil, refuse("a file can have at most %d bytes", maxText)
	}
	src, err := diag.Decode(name, text)
	if err != nil {
		return nil, err
	}
	file := &File{
		Module: mir.Module{Source: name, Globals: make([]mir.Global, 1)},
		src:    src, machine: m, layout: naturalLayout(m.PointerBits), types: typeTable{byKey: map[string]*typ{}},
		named: map[string]*typ{}, awaited: map[*typ]int{}, symbols: map[string]*symbol{},
		labels: map[labelKey]mir.GlobalID{}, likely: map[int64]int{},
	}
	r := reader{parser: file.parser(&file.types), comdats: map[string]bool{}}
	if err := diag.Catch(r.module); err != nil {
		return nil, err
	}
	return file, nil
}

func (file *File) parser(types *typeTable) parser {
	return parser{scanner: scanner{src: file.src, text: file.src.Text}, basics: &file.basics, file: file, types: types}
}

// CheckPlatform returns an error if the file says that it is for another architecture or ABI, to which clang has then fitted
// its calls and layouts. They are named as in a codegen.Backend.
func (file *File) CheckPlatform(architecture, abi string) error {
	switch own, _, _ := strings.Cut(file.triple.text, "-"); {
	case file.triple.text != "" && own != architecture:
		return diag.Errorf(file.src.At(file.triple.at), "this IR is for %s, but the target is %s", own, architecture).
			Note("give clang --target=" + architecture + "-linux-gnu, or give tblgen another target")
	case file.abi.text != "" && file.abi.text != abi:
		return diag.Errorf(file.src.At(file.abi.at), "the ABI %s is not supported; the target has %s", file.abi.text, cmp.Or(abi, "only its usual one"))
	}
	return nil
}

// Len returns how many functions the file defines.
func (file *File) Len() int { return len(file.defined) }

// Size returns how many bytes of text the body of the n'th function has.
func (file *File) Size(n int) int { return file.defined[n].end - file.defined[n].start }

// Locate gives a *mir.Error about the module or one of its functions its file, line and column. It returns any
// other error as it is.
func (file *File) Locate(err error) error {
	e, ok := errors.AsType[*mir.Error](err)
	if !ok {
		return err
	}
	d := diag.Errorf(file.src.At(e.Pos), "%s", e.Message)
	if d.Notes = e.Notes; e.Function != "" {
		d.Message = "in function " + e.Function + ": " + d.Message
	}
	return d
}
