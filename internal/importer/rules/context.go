package rules

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/td/tablegen"
)

//go:embed generic.toml
var genericText string

// context is what the translations of all patterns share. None of them changes it.
type context struct {
	Input
	cxx         *cxx.Translator
	generic     *mapping.Mapping // of LLVM's own nodes, by their ISD names
	signatures  map[string]*mir.Signature
	equivalents map[*tablegen.Record]*tablegen.Record // from an SDNode to its GINodeEquiv
	byOpcode    map[string]*tablegen.Record           // the same, by what the SDNode is in C++
	opcodes     map[string]*Definition                // the target's own generic opcodes
	meanings    map[string]meaning                    // of the prelude's fragments, and those that are made here
	fragments   map[*tablegen.Record]*fragment
	definitions []*Definition
	// supplied has the registers to which some pattern of an instruction gives a value.
	supplied map[*machine.Instruction][]*machine.Register
}

func newContext(in Input) (*context, error) {
	generic, err := mapping.Parse(&diag.File{Name: "generic.toml", Text: genericText})
	if err != nil {
		return nil, fmt.Errorf("reading the table of generic nodes: %w", err)
	}
	prelude, err := tooling.Prelude()
	if err != nil {
		return nil, fmt.Errorf("reading the prelude: %w", err)
	}
	c := &context{
		Input: in, generic: generic, signatures: builtinSignatures(),
		equivalents: map[*tablegen.Record]*tablegen.Record{}, byOpcode: map[string]*tablegen.Record{},
		opcodes: map[string]*Definition{}, meanings: map[string]meaning{},
		fragments: map[*tablegen.Record]*fragment{}, supplied: map[*machine.Instruction][]*machine.Register{},
	}
	c.cxx = cxx.New(in.Records, cxx.Target{Mapping: in.Mapping, FeatureName: c.featureName, Mode: in.Machine.Mode, BigEndian: in.Machine.BigEndian})
	for name := range model.Of(prelude).Fragments {
		c.learnPrelude(prelude, name)
	}
	c.readEquivalents()
	c.findSupplied()
	c.defineFragments()
	return c, nil
}

func (c *context) featureName(r *tablegen.Record) string {
	if f := c.Machine.Feature(r); f != nil && f.LeftOut == "" {
		return f.Name
	}
	return ""
}

// builtinSignatures has the opcodes of every target, under the words that patterns have for them.
func builtinSignatures() map[string]*mir.Signature {
	m := new(mir.Machine)
	all := map[string]*mir.Signature{"ld": m.Signature(mir.GLoad), "st": m.Signature(mir.GStore), "copy": m.Signature(mir.Copy)}
	for name := range m.OpNames() {
		if word := opcodeWord(name); word != "" {
			all[word] = m.Signature(m.Opcode(name))
		}
	}
	return all
}

// opcodeWord returns "add" for "G_ADD", and "" for a name that no word of a pattern stands for.
func opcodeWord(name string) string {
	rest, generic := strings.CutPrefix(name, "G_")
	if !generic || !isIdentifier(name) || rest != strings.ToUpper(rest) || rest == "" || rest[0] <= '9' {
		return ""
	}
	return strings.ToLower(rest)
}

func isIdentifier(s string) bool {
	return s != "" && s[0] > '9' && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

func (c *context) findSupplied() {
	for _, p := range c.Patterns.Patterns {
		if p.Fault != nil {
			continue
		}
		for n := range p.Source.All() {
			if n.Kind != dag.Register {
				continue
			}
			for emitted := range p.Result.All() {
				in, r := c.Machine.Instruction(emitted.Def), c.Machine.Register(n.Def)
				if emitted.Kind == dag.Instruction && in != nil && slices.Contains(in.Fixed, r) && !slices.Contains(c.supplied[in], r) {
					c.supplied[in] = append(c.supplied[in], r)
				}
			}
		}
	}
}

// lowLevel returns the type that generic MIR has for a value type, or 0 if it has none.
func (c *context) lowLevel(t *machine.Type) mir.Type {
	switch {
	case t == nil || t.Scalable || t.Overloaded:
		return 0
	case t.Name == "iPTR":
		return mir.Scalar(c.Machine.PointerBits)
	case !t.Integer && !t.Float && t.Name != "x86mmx" || t.Bits <= 0 || t.Bits > maxTypeBits:
		return 0
	case t.Lanes > 1:
		return mir.Vector(t.Lanes, mir.Scalar(t.Bits/t.Lanes))
	}
	return mir.Scalar(t.Bits)
}

// maxTypeBits is the greatest number that the word of a type can hold.
const maxTypeBits = 9999

// placeholders returns a type as the mapping sees it.
func (c *context) placeholders(t *machine.Type) mapping.Type {
	if t == nil {
		return mapping.Type{}
	}
	return mapping.Type{LLVM: t.Name, Bits: c.lowLevel(t).Bits(), Lanes: t.Lanes, Float: t.Float}
}

// typeWord returns a type as patterns write it.
func typeWord(t mir.Type) string {
	if t.IsVector() {
		return "v" + strconv.Itoa(t.Lanes()) + t.Elem().String()
	}
	return t.String()
}

// wordType is the inverse of typeWord. It gives 0 for any other word.
func wordType(word string) mir.Type {
	lanes, elem, _ := strings.Cut(word, "s")
	number := func(s string) (n int) {
		for _, digit := range s {
			if n = 10*n + int(digit-'0'); digit < '0' || digit > '9' || n > maxTypeBits {
				return 0
			}
		}
		return n
	}
	if bits := number(elem); lanes == "" || bits == 0 {
		return mir.Scalar(bits)
	} else if count := number(lanes[1:]); lanes[0] == 'v' && count > 0 {
		return mir.Vector(count, mir.Scalar(bits))
	}
	return 0
}

// usable returns a class if rules can name it, and otherwise nil.
func usable(class *machine.Class) *machine.Class {
	if class == nil || class.LeftOut != "" || class.Bank == nil {
		return nil
	}
	return class
}

func holds(class *machine.Class, t mir.Type) bool {
	return class.Bits == t.Bits() || slices.Contains(class.Narrow, t.Bits())
}
