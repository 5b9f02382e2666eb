package smt

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// query is the SMT-LIB text that asserts a truth. Every name in it is made here, from a number, so nothing that a target
// calls anything can reach the solver. Terms that differ only in their variables give the same text.
type query struct {
	text  string
	vars  []*term.Term // the free ones; the n'th is called "v" and n
	logic logic
	// loose says that the solver may find a solution that evaluation does not confirm: some operation is unknown to it, or is
	// free to make any NaN.
	loose bool
}

type logic uint8

const (
	withFunctions logic = 1 << iota
	withFloats
	withQuantifiers
)

// style says how exactly a query is written.
type style uint8

const (
	exact    style = iota
	abstract       // the operations that are hard for a solver are unknown functions
	sameNaN        // as in evaluation, every NaN that is made is the same
)

// isHard reports whether a solver can take very long over an operation.
func isHard(t *term.Term) bool {
	switch t.Op {
	case bv.Mul:
		return t.Width > 8 && t.Args[1].Op != term.Const
	case bv.UDiv, bv.URem, bv.SDiv, bv.SRem:
		return t.Width > 8
	}
	return t.Op.IsFloat()
}

type printer struct {
	query
	style        style
	declarations strings.Builder
	names        map[*term.Term]string
	functions    map[string]string
	facts        []string
}

// write returns the query that a truth holds for all values of some of its variables.
func write(truth *term.Term, forAll []*term.Term, s style) *query {
	p := &printer{style: s, names: map[*term.Term]string{}, functions: map[string]string{}}
	var body, bound strings.Builder
	lets := 0
	for _, t := range term.Walk(truth) {
		switch {
		case t.Op == term.Const && t.Width == 1:
			p.names[t] = strconv.FormatBool(t.Is(1))
		case t.Op == term.Const:
			p.names[t] = fmt.Sprintf("(_ bv%d %d)", t.Value.Unsigned(), t.Width)
		case t.Op == term.Var && slices.Contains(forAll, t):
			p.names[t] = "c" + strconv.Itoa(len(p.names))
			fmt.Fprintf(&bound, "(%s %s)", p.names[t], sortOf(t.Width))
		case t.Op == term.Var:
			p.names[t], p.vars = "v"+strconv.Itoa(len(p.vars)), append(p.vars, t)
			fmt.Fprintf(&p.declarations, "(declare-const %s %s)\n", p.names[t], sortOf(t.Width))
		default:
			p.names[t] = "t" + strconv.Itoa(lets)
			fmt.Fprintf(&body, "(let ((%s %s))\n", p.names[t], p.operation(t))
			lets++
		}
	}
	fmt.Fprintf(&body, "(and %s %s)%s", p.names[truth], strings.Join(p.facts, " "), strings.Repeat(")", lets))
	formula := body.String()
	if bound.Len() > 0 {
		formula, p.logic = "(forall ("+bound.String()+") "+formula+")", p.logic|withQuantifiers
	}
	p.text = p.declarations.String() + "(assert " + formula + ")\n"
	return &p.query
}

// A term of one bit is a Bool, on which a solver does better.
func sortOf(width int) string {
	if width == 1 {
		return "Bool"
	}
	return vectorSort(width)
}

func vectorSort(width int) string { return "(_ BitVec " + strconv.Itoa(width) + ")" }

// bits returns a term as a bit vector, even if it has one bit.
func (p *printer) bits(t *term.Term) string {
	if t.Width == 1 {
		return "(ite " + p.names[t] + " #b1 #b0)"
	}
	return p.names[t]
}

func (p *printer) call(name string, args []*term.Term, text func(*term.Term) string) string {
	for _, a := range args {
		name += " " + text(a)
	}
	return "(" + name + ")"
}

func (p *printer) operation(t *term.Term) string {
	name := func(a *term.Term) string { return p.names[a] }
	var text string
	switch {
	case t.Op == bv.Eq:
		return p.call("=", t.Args, name)
	case t.Op == bv.Ite, t.Width == 1 && t.Op >= bv.Not && t.Op <= bv.Xor:
		return p.call(t.Op.String(), t.Args, name)
	case t.Op == bv.Ult, t.Op == bv.Slt:
		return p.call("bv"+t.Op.String(), t.Args, p.bits)
	case t.Op == term.Apply, p.style == abstract && isHard(t):
		text = p.unknown(t)
	case t.Op.IsFloat():
		text = p.floatOperation(t)
	case t.Op == bv.Concat:
		text = p.call("concat", t.Args, p.bits)
	case t.Op == bv.Extract:
		text = extract(p.bits(t.Args[0]), t.Low, t.Width)
	case t.Op == bv.SExt:
		text = p.call(fmt.Sprintf("(_ sign_extend %d)", t.Width-t.Args[0].Width), t.Args, p.bits)
	default:
		text = p.call("bv"+t.Op.String(), t.Args, p.bits)
	}
	if t.Width == 1 {
		return "(= " + text + " #b1)"
	}
	return text
}

func extract(x string, low, width int) string {
	return fmt.Sprintf("((_ extract %d %d) %s)", low+width-1, low, x)
}

func (p *printer) unknown(t *term.Term) string {
	sorts := ""
	for _, a := range t.Args {
		sorts += vectorSort(a.Width)
	}
	sorts = "(" + sorts + ") " + vectorSort(t.Width)
	key := fmt.Sprint(t.Op, t.Low, sorts, t.Name)
	if p.functions[key] == "" {
		p.functions[key] = "f" + strconv.Itoa(len(p.functions))
		fmt.Fprintf(&p.declarations, "(declare-fun %s %s)\n", p.functions[key], sorts)
	}
	p.logic, p.loose = p.logic|withFunctions, true
	switch t.Op {
	case bv.Mul, bv.FAdd, bv.FMul, bv.FMA:
		swapped := slices.Clone(t.Args)
		swapped[0], swapped[1] = swapped[1], swapped[0]
		p.facts = append(p.facts, "(= "+p.names[t]+" "+p.call(p.functions[key], swapped, p.bits)+")")
	}
	if t.Op == bv.Mul {
		zero := fmt.Sprintf("(_ bv0 %d)", t.Width)
		p.facts = append(p.facts, fmt.Sprintf("(=> (or (= %s %s) (= %s %[2]s)) (= %[4]s %[2]s))", p.names[t.Args[0]], zero, p.names[t.Args[1]], p.names[t]))
	}
	return p.call(p.functions[key], t.Args, p.bits)
}

func toFloat(width int) string {
	f, _ := bv.FormatOf(width)
	return fmt.Sprintf("(_ to_fp %d %d)", f.Exponent, f.Precision)
}

// float returns a term as a float. SMT-LIB has no format that stores its leading bit, so that is left out.
func (p *printer) float(t *term.Term) string {
	x := p.names[t]
	if f, _ := bv.FormatOf(t.Width); f.Stored() == f.Precision {
		x = "(concat " + extract(x, f.Precision, f.Exponent+1) + " " + extract(x, 0, f.Precision-1) + ")"
	}
	return "(" + toFloat(t.Width) + " " + x + ")"
}

var floatOperations = map[bv.Op]string{bv.FAdd: "fp.add", bv.FMul: "fp.mul", bv.FDiv: "fp.div", bv.FMA: "fp.fma", bv.FSqrt: "fp.sqrt"}

var roundings = [...]string{bv.NearestEven: "RNE", bv.Down: "RTN", bv.Up: "RTP", bv.TowardsZero: "RTZ", bv.NearestAway: "RNA"}

func (p *printer) floatOperation(t *term.Term) string {
	p.logic |= withFloats
	var result string
	switch t.Op {
	case bv.FToInt:
		return p.toInteger(t.Args[0], t.Width)
	case bv.FFromInt: // z3 gets a number of one bit wrong
		result = "(" + toFloat(t.Width) + " RNE ((_ sign_extend 1) " + p.bits(t.Args[0]) + "))"
	case bv.FConvert:
		result = p.call(toFloat(t.Width)+" RNE", t.Args, p.float)
	case bv.FRound:
		result = p.call("fp.roundToIntegral "+roundings[t.Low], t.Args, p.float)
	default:
		result = p.call(floatOperations[t.Op]+" RNE", t.Args, p.float)
	}
	f, _ := bv.FormatOf(t.Width)
	fraction := f.Precision - 1
	open := fmt.Sprintf("(_ bv0 %d)", fraction) // the sign and the payload of a NaN
	if p.style != sameNaN && t.Op != bv.FFromInt {
		open, p.loose = "n"+p.names[t], true
		fmt.Fprintf(&p.declarations, "(declare-const %s %s)\n", open, vectorSort(fraction))
	}
	nan := "(concat " + extract(open, fraction-1, 1) + " #b" + strings.Repeat("1", f.Exponent+1) + " " + extract(open, 0, fraction-1) + ")"
	bits := "(let ((r " + result + ")) (ite (fp.isNaN r) " + nan + " (fp.to_ieee_bv r)))"
	if f.Stored() == f.Precision {
		return fmt.Sprintf("(let ((b %s)) (concat %s (ite (= %s (_ bv0 %d)) #b0 #b1) %s))",
			bits, extract("b", fraction, f.Exponent+1), extract("b", fraction, f.Exponent), f.Exponent, extract("b", 0, fraction))
	}
	return bits
}

func (p *printer) toInteger(x *term.Term, width int) string {
	fits := "(not (or (fp.isNaN r) (fp.isInfinite r)))"
	if f, _ := bv.FormatOf(x.Width); width <= 1<<(f.Exponent-1) {
		var b term.Builder
		limit := b.FFromInt(b.Big(width, new(big.Int).Lsh(big.NewInt(1), uint(width-1))), x.Width, false)
		p.names[limit] = fmt.Sprintf("(_ bv%d %d)", limit.Value.Unsigned(), x.Width)
		fits = fmt.Sprintf("(and (fp.lt r %s) (fp.geq r (fp.neg %[1]s)))", p.float(limit))
	}
	return fmt.Sprintf("(let ((r (fp.roundToIntegral RTZ %s))) (ite %s ((_ fp.to_sbv %d) RTZ r) (_ bv0 %[3]d)))", p.float(x), fits, width)
}
