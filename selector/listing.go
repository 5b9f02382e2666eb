package selector

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tooling/reference"
)

// mark says what an operation of the code, other than an action, came from. Its words are found only for a listing.
type mark struct {
	at        uint32
	depth     int32
	step      *step      // of a check
	candidate *candidate // of an Accept or an Offer
}

// heading names the stretch of code that starts at an address.
type heading struct {
	at   uint32
	text string
}

// accepted returns the candidate of the Accept at an address.
func (p *Program) accepted(at uint32) *candidate { return p.markAt(at).candidate }

func (p *Program) markAt(at uint32) mark {
	i, _ := slices.BinarySearchFunc(p.marks, at, func(m mark, at uint32) int { return cmp.Compare(m.at, at) })
	return p.marks[i]
}

// Listing returns the table with a line for each operation.
func (p tools) Listing() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "; %s, in %d words\n", p.Summary(), len(p.table.Code))
	for l := range p.compiler.lines() {
		if l.Heading != "" {
			fmt.Fprintf(&b, "%8s%s; %s\n", "", strings.Repeat("  ", max(0, l.Depth-1)), l.Heading)
		}
		fmt.Fprintf(&b, "%6d  %s%s\n", l.Address, strings.Repeat("  ", l.Depth), l.Text)
	}
	return b.Bytes()
}

// lines yields a line for each operation.
func (c *compiler) lines() iter.Seq[reference.Line] {
	return func(yield func(reference.Line) bool) {
		headings := c.headings
		for _, m := range c.marks {
			l := reference.Line{Address: int(m.at), Depth: int(m.depth), Text: c.describeOp(int(m.at), c.describeMark(m))}
			if len(headings) > 0 && headings[0].at == m.at {
				l.Heading, headings = headings[0].text, headings[1:]
			}
			var actions []action
			if m.candidate != nil {
				l.Rule, actions = m.candidate.rule, m.candidate.actions
			}
			if !yield(l) {
				return
			}
			at := l.Address + 3
			for _, a := range actions {
				if !yield(reference.Line{Address: at, Depth: l.Depth + 1, Text: c.describeOp(at, a.note)}) {
					return
				}
				at += len(a.words)
			}
		}
	}
}

func (c *compiler) describeOp(at int, note string) string {
	op, fail := bytecode.Op(c.table.Code[at]), ""
	if strings.HasPrefix(bytecode.Ops[op].Words, "fail") && op != bytecode.Accept && c.table.Code[at+1] != 0 {
		fail = "; else " + strconv.Itoa(int(c.table.Code[at+1]))
	}
	return strings.TrimSpace(op.String()+" "+note) + fail
}

func (c *compiler) describeMark(m mark) string {
	code := c.table.Code[m.at:]
	switch s := m.step; {
	case m.candidate != nil:
		return c.describeCandidate(m.candidate)
	case s == nil:
		return ""
	case bytecode.Op(code[0]) == bytecode.Retry:
		return s.callee.name
	case s.isSwitch():
		names := make([]string, code[2])
		for i := range names {
			names[i] = c.describeKey(s, code[3+2*i])
		}
		return c.describeStep(s) + ": " + strings.Join(names, ", ")
	}
	return c.describeStep(m.step)
}

func (c *compiler) describeCandidate(v *candidate) string {
	from := v.rule.Name + " (" + v.rule.Pos.Short() + ")"
	if v.offer {
		m := c.table.Mappings[v.index]
		var banks []string
		for _, bank := range m.Banks {
			banks = append(banks, cmp.Or(c.m.Banks[bank].Name, "any"))
		}
		return fmt.Sprintf("%s at cost %d, from %s", strings.Join(banks, ", "), m.Cost, from)
	} else if v.from == nil { // what is legal, or refused, stands for many rules
		return from
	}
	return from + ", " + v.standing()
}

func refName(r table.Ref) string { return strconv.Itoa(int(r>>8)) + "." + strconv.Itoa(int(r&0xff)) }

func (c *compiler) describeStep(s *step) string {
	switch s.op {
	case bytecode.Def:
		return fmt.Sprintf("of %s into slot %d", refName(s.ref), s.a)
	case bytecode.Switch:
		return fmt.Sprintf("%s of %s", table.Fact(s.a), refName(s.ref))
	case bytecode.Range:
		return fmt.Sprintf("%s of %s from %d to %d", table.Fact(s.a), refName(s.ref), s.low, s.high)
	case bytecode.Set:
		return fmt.Sprintf("%s of %s in %#b", table.Fact(s.a), refName(s.ref), s.arg)
	case bytecode.Same:
		return refName(s.ref) + " as " + refName(table.Ref(s.arg))
	case bytecode.Features:
		return c.m.Describe(*c.requirements.items[s.ref])
	case bytecode.Fold:
		return fmt.Sprint("slot ", s.a)
	case bytecode.Cond:
		return s.source
	case bytecode.Name:
		return c.names.items[s.arg]
	case bytecode.Call:
		return s.callee.name + " on " + refName(s.ref)
	}
	return refName(s.ref)
}

func (c *compiler) describeKey(s *step, key uint32) string {
	switch {
	case s.op == bytecode.Dispatch || s.op == bytecode.Def:
		return c.m.OpName(mir.Opcode(key))
	case s.op == bytecode.Switch && s.a == uint8(table.FactExtension):
		return [...]string{"none", "any", "sign", "zero"}[key]
	case s.op == bytecode.Switch && s.a == uint8(table.FactOrdering):
		return spelling.Orderings[key]
	case s.op == bytecode.Switch:
		return strconv.Itoa(int(int32(key)))
	}
	t := mir.Type(key & (1<<(bytecode.BankShift-1) - 1))
	text := strconv.Itoa(t.Bits()) + " bits"
	if key&mir.BooleansShape == mir.BooleansShape {
		text = "mask of " + text
	} else if t.IsVector() {
		text = "vector of " + text
	}
	if s.op == bytecode.Shape {
		text += " in " + c.m.Banks[key>>bytecode.BankShift].Name
	}
	return text
}
