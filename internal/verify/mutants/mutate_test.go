package mutants

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// The kinds of mutation.
const (
	swapped    = "operands swapped"
	dropped    = "a condition dropped"
	offByOne   = "a constant off by one"
	signedness = "signedness changed"
	widened    = "a load widened"
	weakened   = "an ordering weakened"
)

// line is one key of a rule, or one entry of a key that is a list: "match", "where", "emit", or else the name of a let.
type line struct{ key, text string }

// mutant is a rule with one change.
type mutant struct {
	of    *model.Rule
	kind  string
	lines []line
	rule  *model.Rule // once it is parsed
	// The generator refuses a widened load, so that is put into the actions that it makes of the rule as it was.
	narrow, wide string
}

func (m *mutant) String() string {
	text := fmt.Sprintf("%s with %s:", m.of.Name, m.kind)
	if m.wide != "" {
		text += fmt.Sprintf(" %s for %s", m.wide, m.narrow)
	}
	for _, l := range m.lines {
		text += fmt.Sprintf("\n  %s = %s", l.key, l.text)
	}
	return text
}

func linesOf(r *model.Rule) []line {
	lines := []line{{"match", r.Match.String()}}
	for _, where := range r.Where {
		for _, part := range where.Conjuncts() {
			lines = append(lines, line{"where", part.String()})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Lets)) {
		lines = append(lines, line{name, r.Lets[name].String()})
	}
	for _, p := range r.Emit {
		lines = append(lines, line{"emit", p.String()})
	}
	return lines
}

// parse makes the rule, in a file of its own by which its errors are known. It reports whether the text is well formed.
func (m *mutant) parse() bool {
	file, r := &diag.File{Name: m.of.Name, Text: m.String()}, *m.of
	r.Pos, r.Where, r.Emit, r.Lets, m.rule = file.At(0), nil, nil, map[string]*predicates.Source{}, &r
	for _, l := range m.lines {
		text := diag.Text{Value: l.text, Pos: file.At(strings.Index(file.Text, l.text))}
		pattern, notPattern := model.ParsePattern(text)
		source, notSource := predicates.Parse(text)
		switch {
		case l.key == "match" && notPattern == nil:
			r.Match = pattern
		case l.key == "emit" && notPattern == nil:
			r.Emit = append(r.Emit, pattern)
		case l.key == "match" || l.key == "emit" || notSource != nil:
			return false
		case l.key == "where":
			r.Where = append(r.Where, source)
		default:
			r.Lets[l.key] = source
		}
	}
	return true
}

// widen changes the loads of the compiled rule, if the mutant is of that kind.
func (m *mutant) widen(machine *mir.Machine, r *compiled.Rule) {
	emit := func(name string) uint32 { return bytecode.Word(bytecode.Emit, 1, uint16(machine.Opcode(name))) }
	for _, c := range r.Candidates {
		if i := slices.Index(c.Actions, emit(m.narrow)); i >= 0 && m.kind == widened {
			c.Actions[i] = emit(m.wide)
		}
	}
}

// both makes a table of words that are each changed to the other.
func both(words ...string) map[string][]string {
	other := map[string][]string{}
	for pair := range slices.Chunk(words, 2) {
		other[pair[0]], other[pair[1]] = pair[1:], pair[:1]
	}
	return other
}

// edits are the mutations that replace a piece of text.
var edits = []struct {
	kind, key string // with no key, it is made anywhere
	finds     *regexp.Regexp
	gives     map[string][]string // by the first group
}{
	{signedness, "", regexp.MustCompile(`\b([a-zA-Z]+)`), both(
		"sext", "zext", "ashr", "lshr", "sdiv", "udiv", "srem", "urem", "smin", "umin", "smax", "umax", "smulh", "umulh", "slt", "ult", "sle", "ule",
		"sgt", "ugt", "sge", "uge", "saddo", "uaddo", "ssubo", "usubo", "smulo", "umulo", "MOVSX", "MOVZX", "SAR", "SHR", "isSignExtLoad", "isZeroExtLoad",
	)},
	{widened, "emit", regexp.MustCompile(`\((L[BHW]U?|MOV[SZ]X\d+rm8|MOVSX64rm16)\b`), map[string][]string{
		"LB": {"LH", "LD"}, "LH": {"LW"}, "LW": {"LD"}, "LBU": {"LHU", "LWU"}, "LHU": {"LWU"}, "LWU": {"LD"},
		"MOVZX32rm8": {"MOVZX32rm16", "MOV32rm"}, "MOVSX32rm8": {"MOVSX32rm16"}, "MOVSX64rm8": {"MOVSX64rm16"}, "MOVSX64rm16": {"MOVSX64rm32"},
	}},
	{weakened, "emit", regexp.MustCompile(`(_AQRL|_AQ|_RL)\b`), map[string][]string{"_AQRL": {"_AQ", "_RL"}, "_AQ": {""}, "_RL": {""}}},
	{weakened, "emit", regexp.MustCompile(`\((FENCE r, rw|FENCE rw, w|FENCE_TSO|MFENCE)\)`), map[string][]string{
		"FENCE r, rw": {"FENCE r, r", "FENCE r, w"}, "FENCE rw, w": {"FENCE w, w", "FENCE r, w"}, "FENCE_TSO": {"FENCE r, rw"}, "MFENCE": {"MEMBARRIER"},
	}},
	{weakened, "emit", regexp.MustCompile(`^\(Pseudo(?:CmpXchg|AtomicLoadNand).*, ([4-7])\)$`), map[string][]string{"4": {"2"}, "5": {"2"}, "6": {"4", "5"}, "7": {"4", "5"}}},
	{weakened, "where", regexp.MustCompile(`^ordering\(root\) != "(seq_cst)"`), map[string][]string{"seq_cst": {"unordered"}}},
}

var number = regexp.MustCompile(`(?:^|[ (.\[])(-?\d+)\b`)

// mutantsOf returns every mutant of a rule.
func mutantsOf(r *model.Rule) (list []*mutant) {
	lines := linesOf(r)
	for i, l := range lines {
		add := func(kind string, with ...line) {
			list = append(list, &mutant{of: r, kind: kind, lines: slices.Concat(lines[:i], with, lines[i+1:])})
		}
		replace := func(kind string, at []int, text string) {
			add(kind, line{l.key, l.text[:at[2]] + text + l.text[at[3]:]})
		}
		for _, at := range number.FindAllStringSubmatchIndex(l.text, -1) {
			if n, err := strconv.ParseInt(l.text[at[2]:at[3]], 10, 64); err == nil {
				replace(offByOne, at, fmt.Sprint(n+1))
				if !strings.HasSuffix(l.text[:at[2]], "..") { // a shorter range of widths may hold only those that the legalizer never leaves
					replace(offByOne, at, fmt.Sprint(n-1))
				}
			}
		}
		for _, e := range edits {
			for _, at := range e.finds.FindAllStringSubmatchIndex(l.text, -1) {
				for _, text := range e.gives[l.text[at[2]:at[3]]] {
					if e.kind == widened && e.key == l.key {
						list = append(list, &mutant{of: r, kind: widened, lines: lines, narrow: l.text[at[2]:at[3]], wide: text})
					} else if e.key == "" || e.key == l.key {
						replace(e.kind, at, text)
					}
				}
			}
		}
		switch l.key {
		case "where":
			add(dropped)
		case "match", "emit":
			root, _ := model.ParsePattern(diag.NewText("", l.text))
			eachSwap(root, func() { add(swapped, line{l.key, root.String()}) })
		}
	}
	return list
}

// eachSwap calls visit while each two neighbouring operands that differ are swapped.
func eachSwap(p *model.Pattern, visit func()) {
	for i := 0; p != nil && i < len(p.Args); i++ {
		if eachSwap(p.Args[i], visit); i > 0 && p.Args[i].String() != p.Args[i-1].String() {
			slices.Reverse(p.Args[i-1 : i+1])
			visit()
			slices.Reverse(p.Args[i-1 : i+1])
		}
	}
}
