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
	FirstTarget  Opcode = 512
	FirstUnknown Opcode = 60000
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

// ParseSignature reads a line of the form "uadde | x y = x x y | commutative".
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

// Predicate is the condition of a G_ICMP or G_FCMP.
type Predicate uint8

// The predicates. A floating-point one is the set of outcomes for which it holds: equal (1),
// greater (2), less (4) and unordered (8).
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
	IntEQ
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var predicateNames = strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true " +
	"eq ne ugt uge ult ule sgt sge slt sle")

func (p Predicate) String() string {
	if int(p) >= len(predicateNames) {
		return "invalid"
	}
	return predicateNames[p]
}

// Predicates returns the first predicate of a kind, KindIntPred or KindFloatPred, and the names of all
// in order.
func Predicates(kind Kind) (first Predicate, names []string) {
	if kind == KindIntPred {
		return IntEQ, predicateNames[IntEQ:]
	}
	return FloatFalse, predicateNames[:IntEQ:IntEQ]
}

// Flags are the flags of an instruction, such as nsw: a bit for each of FlagNames.
type Flags uint32

// FlagNames lists the instruction flags as MIR writes them.
var FlagNames = strings.Fields("frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw exact " +
	"nofpexcept nomerge unpredictable noconvergent nneg disjoint nusw samesign inbounds")

// FlagNamed returns the flag of a name in FlagNames, or 0.
func FlagNamed(name string) Flags {
	if i := slices.Index(FlagNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Names returns the names of the flags.
func (flags Flags) Names() (names []string) {
	for i, name := range FlagNames {
		if flags>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}

// FrameFlags are the facts about a function's frame that selection can establish: a bit for each of
// FrameFlagNames.
type FrameFlags uint8

// Has reports whether the flag of a name in FrameFlagNames is set.
func (flags FrameFlags) Has(name string) bool {
	return flags>>slices.Index(FrameFlagNames, name)&1 != 0
}

// FrameFlagNames lists the frame flags as MIR's frameInfo writes them.
var FrameFlagNames = []string{"hasCalls", "adjustsStack", "isFrameAddressTaken", "isReturnAddressTaken"}
