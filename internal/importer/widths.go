package importer

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
)

// widthRules are the first rules for narrow integers that follow from the classes alone. A change of width between
// two classes is the author's to write: a target may want the upper bits of a register in some state.
func widthRules(m *machine.Target) string {
	var w tomlout.Writer
	for _, bank := range m.Banks {
		for _, c := range defaultClasses(bank) {
			if len(c.Narrow) == 0 {
				continue
			}
			writeConversions(&w, c, m.PointerBits)
			for _, other := range m.Banks {
				if other != bank {
					writeCopies(&w, c, other)
				}
			}
		}
	}
	return w.Take()
}

// defaultClasses returns the first class of each size.
func defaultClasses(bank *machine.Bank) (classes []*machine.Class) {
	for _, c := range bank.Classes {
		if !slices.ContainsFunc(classes, func(earlier *machine.Class) bool { return earlier.Bits == c.Bits }) {
			classes = append(classes, c)
		}
	}
	return classes
}

func writeStarter(w *tomlout.Writer, name, match, where, emit string) {
	w.Blank()
	w.Record("rule")
	w.Text("name", name)
	w.Text("match", match)
	w.Text("where", where)
	w.Text("emit", emit)
	w.Int("added_complexity", -1) // a pattern of the target's goes first
}

// writeConversions writes those that leave an integer in its class, and so need no instruction.
func writeConversions(w *tomlout.Writer, c *machine.Class, pointerBits int) {
	rule := func(op, widths string) {
		writeStarter(w, op+"-"+c.Name, fmt.Sprintf("(%s:%s %[2]s:$x)", op, c.Bank.Name),
			fmt.Sprintf("lanes(x) == 1 && bits(x) %s && bits(root) %[1]s", widths), "(COPY_TO_REGCLASS $x, "+c.Name+")")
	}
	least := c.Bits
	for slices.Contains(c.Narrow, least-1) {
		least--
	}
	if widths := fmt.Sprintf("in %d..%d", least, c.Bits); least < c.Bits {
		rule("trunc", widths)
		rule("anyext", widths)
	}
	if width := fmt.Sprint("== ", c.Bits); c.Bits == pointerBits {
		rule("inttoptr", width)
		rule("ptrtoint", width)
	}
}

// writeCopies takes a narrow value between its class and a bank of vectors through a register of its class's size, for
// LLVM has no copy between such registers of two sizes. A bank of floats alone may box its narrow values, and keeps its COPY.
func writeCopies(w *tomlout.Writer, c *machine.Class, bank *machine.Bank) {
	classes := defaultClasses(bank)
	i := slices.IndexFunc(classes, func(whole *machine.Class) bool {
		return whole.Bits == c.Bits && slices.ContainsFunc(whole.Types, isNumber)
	})
	if i < 0 || !slices.ContainsFunc(classes, func(c *machine.Class) bool { return c.Vectors }) {
		return
	}
	whole := classes[i]
	for _, part := range classes {
		if index := lowPart(whole, part); index != nil && slices.Contains(c.Narrow, part.Bits) {
			where := fmt.Sprint("bits(x) == ", part.Bits)
			writeStarter(w, "copy-"+part.Name+"-"+c.Name, fmt.Sprintf("(copy:%s %s:$x)", c.Bank.Name, bank.Name), where,
				fmt.Sprintf("(COPY_TO_REGCLASS (INSERT_SUBREG:%s (IMPLICIT_DEF:%[1]s), $x, %s), %s)", whole.Name, index.Name, c.Name))
			writeStarter(w, "copy-"+c.Name+"-"+part.Name, fmt.Sprintf("(copy:%s %s:$x)", bank.Name, c.Bank.Name), where,
				fmt.Sprintf("(EXTRACT_SUBREG:%s (COPY_TO_REGCLASS $x, %s), %s)", part.Name, whole.Name, index.Name))
		}
	}
}

func isNumber(t *machine.Type) bool { return t.Lanes == 0 && (t.Integer || t.Float) }

// lowPart returns the index at which each register of one class has its lowest bits in another, or nil.
func lowPart(whole, part *machine.Class) (index *machine.SubReg) {
	for _, r := range whole.Members {
		i := slices.IndexFunc(r.Subs, func(s machine.Sub) bool {
			return s.Index.LeftOut == "" && s.Index.Offset == 0 && slices.Contains(s.Register.Classes, part)
		})
		if i < 0 || index != nil && index != r.Subs[i].Index {
			return nil
		}
		index = r.Subs[i].Index
	}
	return index
}
