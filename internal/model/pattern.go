package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Pattern is an operation with its operands, or a leaf: a name, an integer or a word.
type Pattern struct {
	Pos  diag.Pos
	Kind PatternKind
	Word string // the operation, the word, or a name's constraint
	Name string
	Int  int64

	Results []*Pattern // of an operation: leaves, of which the constraint or the name may be empty; of a name: the type before its constraint
	Args    []*Pattern
	Repeat  bool // the last operand is followed by "..."
	Bare    bool // Word is an opcode, even if a fragment has that name
}

// PatternKind tells the forms of Pattern apart.
type PatternKind uint8

// The forms of Pattern.
const (
	Operation PatternKind = iota
	Named
	Integer
	Word
)

// String returns the pattern as it is written.
func (p *Pattern) String() string {
	switch p.Kind {
	case Integer:
		return strconv.FormatInt(p.Int, 10)
	case Word:
		return p.Word
	case Named:
		if p.Name == "" {
			return p.Word
		} else if p.Results != nil {
			return p.Results[0].Word + ":" + p.Word + ":$" + p.Name
		}
		return strings.TrimPrefix(p.Word+":$"+p.Name, ":")
	}
	s := "(" + p.Word
	for _, r := range p.Results {
		s += ":" + r.String()
	}
	separator := " "
	for _, a := range p.Args {
		s += separator + a.String()
		separator = ", "
	}
	if p.Repeat {
		s += " ..."
	}
	return s + ")"
}

// Names returns the names in p, in order of first appearance, apart from "_" and the names of results.
func (p *Pattern) Names() []string {
	names, _ := p.names(nil, make([]string, 0, 8))
	return names
}

func (p *Pattern) names(names, results []string) (_, _ []string) {
	for _, r := range p.Results {
		results = append(results, r.Name)
	}
	if p.Kind == Named && p.Name != "_" && !slices.Contains(names, p.Name) && !slices.Contains(results, p.Name) {
		names = append(names, p.Name)
	}
	for _, a := range p.Args {
		names, results = a.names(names, results)
	}
	return names, results
}
