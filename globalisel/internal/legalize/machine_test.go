package legalize

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

// machine is a target that has every opcode, but only at some widths.
type machine struct {
	name    string
	widths  []int
	vectors bool // it moves 128 bits at a time, has logic on s1, and selects every artifact of up to 64 bits
	strict  bool // it does not even move a value of another width, and widens to a power of two before it narrows
}

var (
	words    = machine{name: "words", widths: []int{64}}
	bytewise = machine{name: "bytes", widths: []int{8, 16, 32, 64}, vectors: true}
	machines = []machine{words, bytewise, {name: "strict", widths: []int{64}, strict: true}, {name: "small", widths: []int{16}}}
)

func (m machine) Legal(op mir.Opcode, t mir.Type) bool {
	return slices.Contains(m.widths, t.Bits()) && (m.vectors || op != mir.GFshl && op != mir.GFshr && op != mir.GUitofp)
}

func (machine) Expand(*mir.Function, mir.InstrID) bool { return false }

func (m machine) Decide(f *mir.Function, id mir.InstrID) Action {
	p, in, word := Pass{f: f}, &f.Instrs[id], slices.Max(m.widths)
	op, x, y := in.Op, p.varType(id, 0).Bits(), p.varType(id, 1).Bits()
	switch {
	case op == mir.GMergeValues || op == mir.GUnmergeValues:
		whole, piece := max(x, y), min(x, y)
		if m.vectors && (whole <= 64 || whole == 128 && piece == 64) || word < 64 && whole == 64 && piece == word {
			return Action{}
		}
		return Action{Kind: Narrow}
	case isArtifact(op):
		if max(x, y) <= word {
			return Action{}
		}
		return Action{Kind: Narrow}
	case op == mir.GMemcpy:
		return Action{}
	case in.NumMems > 0:
		return m.access(&p, id, x)
	case op == mir.GPtrAdd || op == mir.GInttoptr || op == mir.GPtrtoint:
		return toWidth(0, x, 64)
	case op == mir.GConstant && x == 64, op == mir.GBrjt:
		return Action{}
	case slices.Contains([]mir.Opcode{mir.GPhi, mir.GSelect, mir.GConstant, mir.GImplicitDef, mir.GFreeze}, op):
		if x <= word && !m.strict || x == 128 && m.vectors && op != mir.GConstant {
			return Action{}
		}
	case m.vectors && (x == 1 || x == 128) && (op == mir.GAnd || op == mir.GOr || op == mir.GXor):
		return Action{}
	}
	for v, w := range []int{x, y} {
		flag := w == 1 && (v == 1 && in.NumDefs == 2 || m.vectors && (op == mir.GBrcond || op == mir.GIcmp && v == 0))
		switch v := uint8(v); {
		case w == 0 || flag || isFloat(op, v) || slices.Contains(m.widths, w):
		case w < word:
			return toWidth(v, w, m.widths[slices.IndexFunc(m.widths, func(n int) bool { return n > w })])
		case staysWide(op):
		case m.strict && !pow2.Is(w):
			return toWidth(v, w, 1<<bits.Len(uint(w)))
		default:
			return toWidth(v, w, word)
		}
	}
	return Action{}
}

// staysWide lists what a target must lower by patterns. Here such values stand for floats, which only memory takes apart.
func staysWide(op mir.Opcode) bool {
	return op >= mir.GAbds && op <= mir.GSsubsat || op >= mir.GSmulfix && op <= mir.GUdivfixsat || op >= mir.GFptosi && op <= mir.GFptouiSat ||
		slices.Contains([]mir.Opcode{mir.GUshlsat, mir.GSshlsat, mir.GScmp, mir.GUcmp, mir.GSbfx, mir.GUbfx}, op)
}

func (m machine) access(p *Pass, id mir.InstrID, w int) Action {
	in, word := &p.f.Instrs[id], slices.Max(m.widths)
	mem := &p.f.Mems[in.Mem]
	_, base := p.def(p.reg(id, 1))
	whole := isWhole(mem, w)
	switch {
	case mem.Ordering != mir.NotAtomic || !mem.IsSimple() && (!whole || w > word): // a run would see it split
	case w > word && int(mem.Bits) == w && (base == mir.GFrameIndex && !p.isApart(p.reg(id, 0)) || m.vectors && w == 128):
	case !whole && m.strict && w < word, whole && w < word && !slices.Contains(m.widths, w) && (m.strict || !pow2.Is(w)):
		return toWidth(0, w, word)
	case !whole || w > word:
		return Action{Kind: Narrow, Bits: word}
	}
	return Action{}
}

func toWidth(v uint8, from, to int) Action {
	switch {
	case from < to:
		return Action{Kind: Widen, Var: v, Bits: to}
	case from > to:
		return Action{Kind: Narrow, Var: v, Bits: to}
	}
	return Action{}
}

// each calls visit for the instructions of f.
func each(f *mir.Function, visit func(mir.InstrID)) {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			visit(id)
		}
	}
}

// check legalizes some MIR, and fails unless all of the outcome is legal and does the same. It returns the number of runs
// that were compared.
func check(t *testing.T, p *Pass, rules Rules, text string) int {
	t.Helper()
	return mirtest.Check(t, text, nil, func(f *mir.Function) error {
		err := p.Run(f, rules)
		each(f, func(id mir.InstrID) {
			if err == nil && p.props.Of(f.Instrs[id].Op)&mir.IsGeneric != 0 && rules.Decide(f, id).Kind != Legal {
				err = fmt.Errorf("%s is left", p.describe(id))
			}
		})
		return err
	})
}

// function wraps instructions, in which %a, %b, %c and %d are arguments of 64 bits and %out points to a global.
func function(body string) string {
	head := "---\nname: f\nbody: |\n  bb.0:\n"
	lines := "%a:_(s64) = COPY $rdi\n%b:_(s64) = COPY $rsi\n%c:_(s64) = COPY $rdx\n%d:_(s64) = COPY $rcx\n%out:_(p0) = G_GLOBAL_VALUE @out\n"
	for line := range strings.Lines(lines + strings.TrimSpace(body) + "\nRET 0\n") {
		if line = strings.TrimLeft(line, " \t"); !strings.HasPrefix(line, "bb.") {
			head += "  "
		}
		head += "  " + line
	}
	return head + "...\n"
}
