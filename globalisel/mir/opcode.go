package mir

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Opcode says what an instruction does. The constants of this package come first, then a Machine's own
// generic opcodes and instructions, then the opcodes that one function names and nothing declares.
type Opcode uint16

// The ranges of opcodes.
const (
	FirstTarget  Opcode = 512   // a machine's own start here; their numbers change with its description
	FirstUnknown Opcode = 60000 // those that a function read from text names, and its machine lacks, start here
)

// Props are the properties of an opcode.
type Props uint32

// The properties of opcodes.
const (
	IsGeneric   Props = 1 << iota // must be selected
	MayLoad                       // reads memory
	MayStore                      // writes memory
	HasEffects                    // does something else that must happen, and in order
	Terminator                    // ends a block
	Commutative                   // its first two operands can be swapped
	Transparent                   // passes a value on unchanged, so any bank will do
	Splits                        // can be done a part at a time
	IsPhi                         // takes a value from each predecessor
	IsDebug                       // its operands are no uses
	Indexed                       // an access that also updates its address
	Widens                        // type x is wider than type y
	Narrows                       // type x is narrower than type y
	SameSize                      // types x and y have one width
	Pieces                        // the repeated operands together are as wide as the other one
	Shift                         // type y is that of a count
	WritesEarly                   // it writes its results while it still needs its operands, so they share no register
	Returns                       // it leaves the function, so the frame is taken down before it
)

var propNames = map[string]Props{
	"load": MayLoad, "store": MayStore, "effects": HasEffects, "terminator": Terminator,
	"commutative": Commutative, "transparent": Transparent, "splits": Splits, "phi": IsPhi, "debug": IsDebug,
	"indexed": Indexed, "widens": Widens, "narrows": Narrows, "samesize": SameSize, "pieces": Pieces, "shift": Shift,
}

// Param is one result or operand in an opcode's signature.
type Param struct {
	Kind Kind  // KindNone stands for any
	Var  uint8 // registers with the same Var have the same type
}

// PointerVar is the Var of the registers that must be pointers; the others are below it.
const PointerVar = 3

var paramNames = map[string]Param{
	"x": {KindReg, 0}, "y": {KindReg, 1}, "z": {KindReg, 2}, "ptr": {KindReg, PointerVar}, "any": {},
	"imm": {Kind: KindImm}, "cimm": {Kind: KindConst}, "fimm": {Kind: KindFloat}, "block": {Kind: KindBlock},
	"intpred": {Kind: KindIntPred}, "floatpred": {Kind: KindFloatPred}, "global": {Kind: KindGlobal},
	"frame": {Kind: KindFrame}, "pool": {Kind: KindPool}, "intrinsic": {Kind: KindIntrinsic}, "mask": {Kind: KindMask},
}

// Signature describes a generic or built-in opcode.
type Signature struct {
	Name            string // as MIR writes it: G_ADD, COPY
	Results, Params []Param
	MoreResults     bool // the last result repeats
	Repeat          int  // how many of the last operands repeat
	Props           Props
}

// Param returns the description of the i'th operand after the results, and false if there is none.
func (s *Signature) Param(i int) (Param, bool) {
	if i < len(s.Params) {
		return s.Params[i], true
	}
	if s.Repeat == 0 {
		return Param{}, false
	}
	return s.Params[len(s.Params)-s.Repeat+(i-len(s.Params))%s.Repeat], true
}

// Result returns the description of the i'th result.
func (s *Signature) Result(i int) Param { return s.Results[min(i, len(s.Results)-1)] }

// ParseSignature reads an element of [Machine.Generic]: a name, a signature and properties, as in
// "uadde | x y = x x y | commutative".
func ParseSignature(line string) (Signature, error) {
	fields := strings.Split(line, "|")
	if len(fields) != 3 || strings.Count(fields[1], "=") != 1 {
		return Signature{}, fmt.Errorf(`a signature is results, "=" and operands, such as "x = x ptr"`)
	}
	s := Signature{Name: "G_" + strings.ToUpper(strings.TrimSpace(fields[0])), Props: IsGeneric}
	for word := range strings.FieldsSeq(fields[2]) {
		switch p, ok := propNames[word]; {
		case word == "builtin":
			s.Name, s.Props = strings.TrimSpace(fields[0]), s.Props&^IsGeneric
		case !ok:
			return s, fmt.Errorf("unknown property %q%s", word, diag.Suggest(word, maps.Keys(propNames)))
		default:
			s.Props |= p
		}
	}
	list := &s.Results
	for word := range strings.FieldsSeq(strings.Replace(fields[1], "=", " = ", 1)) {
		switch p, ok := paramNames[word]; {
		case word == "=":
			list = &s.Params
		case word == "..." && len(*list) > 0 && list == &s.Results:
			s.MoreResults = true
		case word == "..." && len(*list) > 0:
			s.Repeat = 1
			if s.Props&IsPhi != 0 {
				s.Repeat = len(s.Params)
			}
		case !ok:
			return s, fmt.Errorf("unknown operand %q; use %s", word, strings.Join(slices.Sorted(maps.Keys(paramNames)), ", "))
		case list == &s.Results && p.Kind != KindReg && p.Kind != KindNone:
			return s, fmt.Errorf("a result is x, y, z or ptr, not %q", word)
		default:
			*list = append(*list, p)
		}
	}
	return s, nil
}

//go:embed opcodes.txt
var opcodeText string

var signatures = func() []Signature {
	all := make([]Signature, 1, numOpcodes)
	for line := range strings.Lines(opcodeText) {
		if line[0] == '#' {
			continue
		}
		s, err := ParseSignature(line)
		if err != nil {
			panic("mir: opcodes.txt: " + err.Error())
		}
		all = append(all, s)
	}
	return all
}()
