package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// term is a part of a rule's match, with every fragment written out.
type term struct {
	kind      termKind
	word      string // the opcode, the word, or a leaf's constraint
	name      string
	number    int64
	args      []*term
	repeat    bool    // "..." follows the last of args
	results   []*term // after the first
	signature *mir.Signature

	node   *dag.Node      // that it stands for, if any
	source *machine.Type  // the type that SelectionDAG has
	typ    mir.Type       // 0 if it is open, or the term is no value in a register
	class  *machine.Class // that LLVM gives a leaf
	bare   bool           // it is an operand that no register holds
	// literal marks the operand of the instruction that makes a constant or a symbol, and address a term that stands for a pointer.
	literal, address bool
	// predicate marks that of a compare, and lenient one whose result for a NaN SelectionDAG leaves open.
	predicate, lenient bool
	loose              bool     // its place could hold what is no register, so match must say that it is one
	yields, parts      int      // of a complex pattern: its operands in MIR, and the names that a pattern has for them
	pieces             []string // the names of those parts, if emit takes them apart
	passed             int      // how often emit names it

	conditions []condition
	uses       []use // outermost first
	recast     bool  // it is not what the bodies of its fragments say, so they cannot stand for it
	hoisted    bool  // it also stands for a node above it, for which generic MIR has no instruction

	group *group
	shown string // the type or class that is written on it
}

type termKind uint8

const (
	operation termKind = iota
	leaf
	number
	word
	computed // it is not in match: a let gives it
	share    // it is not in match either: it is operand number of the complex pattern args[0]
)

// condition is a conjunct over "root" or "value", which both stand for its term.
type condition struct {
	text string
	use  int // the index of the innermost use that includes it, or ofRule
}

// ofRule marks a condition that no fragment includes.
const ofRule = -1

// use is a place where a fragment could stand for a term.
type use struct {
	fragment *fragment // nil if it has no name here
	operands []*term
}

// all yields a term and those below it, parents first.
func (t *term) all() iter.Seq[*term] {
	return func(yield func(*term) bool) { t.visit(yield) }
}

func (t *term) visit(yield func(*term) bool) bool {
	return yield(t) && !slices.ContainsFunc(t.args, func(arg *term) bool { return !arg.visit(yield) })
}

func (t *term) has(props mir.Props) bool { return t.signature != nil && t.signature.Props&props != 0 }

func (t *term) is(opcode string) bool { return t.kind == operation && t.word == opcode }

// isConstant reports whether a term is an integer that a rule can read.
func (t *term) isConstant() bool {
	return t.kind == number || t.kind == computed || t.kind == leaf && (t.word == "imm" || t.word == "splat")
}

func (t *term) require(text string, use int) {
	for _, part := range conjuncts(text) {
		if i := slices.IndexFunc(t.conditions, func(c condition) bool { return c.text == part }); i >= 0 {
			t.conditions[i].use = max(t.conditions[i].use, use)
		} else {
			t.conditions = append(t.conditions, condition{part, use})
		}
	}
}

// conjuncts splits a condition at each "&&" that binds last, and drops those that are "true".
func conjuncts(text string) []string {
	var parts []string
	start, depth := 0, 0
	add := func(end int) {
		if part := strings.TrimSpace(text[start:end]); isEnclosed(part) {
			parts = append(parts, conjuncts(part[1:len(part)-1])...)
		} else if part != "" && part != "true" {
			parts = append(parts, part)
		}
	}
	for i := range len(text) {
		switch rest := text[i:]; {
		case rest[0] == '(' || rest[0] == '[':
			depth++
		case rest[0] == ')' || rest[0] == ']':
			depth--
		case depth > 0:
		case rest[0] == '?' || rest[0] == '|' || strings.HasPrefix(rest, " or "):
			return []string{text}
		case strings.HasPrefix(rest, "&&") && i >= start:
			add(i)
			start = i + 2
		}
	}
	add(len(text))
	return parts
}

// isEnclosed reports whether one pair of parentheses holds all of an expression.
func isEnclosed(text string) bool {
	depth := 0
	for i := range len(text) {
		if depth += count(text[i] == '(') - count(text[i] == ')'); depth == 0 {
			return i > 0 && i == len(text)-1
		}
	}
	return false
}

// enclose returns an expression in a form that can be an operand.
func enclose(expression string) string {
	if isIdentifier("a"+expression) || isEnclosed(strings.TrimLeft(expression, "abcdefghijklmnopqrstuvwxyz")) {
		return expression
	}
	return "(" + expression + ")"
}
