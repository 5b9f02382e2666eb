package combines_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

var effort = flag.Int("effort", 1, "try this many times as many instances, inputs and functions")

// library is a loaded file of combines.
type library struct {
	target   *td.Target
	rules    *globalisel.Target
	able     *globalisel.Target // it selects everything, and so holds no rule back
	subjects func() []*subject
}

func load(path string) (*library, error) {
	target, err := td.Load(path)
	if err != nil {
		return nil, err
	}
	program, err := selector.Compile(target)
	if err != nil {
		return nil, err
	}
	able := &table.Table{Version: table.Version, Machine: model.Of(target).Machine, Requirements: []mir.Requirement{{}}}
	for op := mir.GAbds; op <= mir.GFma; op++ {
		for _, w := range widths {
			able.Homes = append(able.Homes, table.Home{Op: op, Bits: w})
		}
	}
	l := &library{target: target, rules: program.Target(), able: globalisel.NewTarget(able)}
	l.subjects = sync.OnceValue(func() (list []*subject) {
		for _, rule := range model.Of(target).Combines {
			list = append(list, l.subject(rule))
		}
		return list
	})
	return l, nil
}

var loadStandard = sync.OnceValues(func() (*library, error) { return load(".") })

func standard(t *testing.T) *library {
	t.Helper()
	l, err := loadStandard()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func optimizer(target, rules *globalisel.Target, fold bool) *globalisel.Optimizer {
	o := globalisel.NewOptimizer(target, rules)
	o.FoldConstants = fold
	return o
}

func firings(o *globalisel.Optimizer) (total int) {
	for _, n := range o.Fired() {
		total += n
	}
	return total
}

func text(f *mir.Function) string { return string(mirtext.Append(nil, f)) }

func opName(p *model.Pattern) string { return "G_" + strings.ToUpper(p.Word) }

var numbers = regexp.MustCompile(`\b\d+\b`)

// subject is a rule under test.
type subject struct {
	*library
	rule   *model.Rule
	match  *model.Pattern // with its fragments written out
	asked  mir.Flags      // those that its conditions name
	named  []int64        // the numbers that they name
	hits   []hit
	nested []*model.Pattern // what else can stand for a name in match
}

func (l *library) subject(rule *model.Rule) *subject {
	only := *l.target
	model.Of(&only).Combines = []*model.Rule{rule}
	program, err := selector.Compile(&only)
	if err != nil {
		panic(err) // it has compiled among the others
	}
	s := &subject{library: l, rule: rule, match: l.inline(rule.Match, nil)}
	for _, where := range rule.Where {
		s.asked |= flags(where.Strings()...)
		for _, digits := range numbers.FindAllString(where.String(), -1) {
			if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
				s.named = append(s.named, n)
			}
		}
	}
	s.hits = s.search(optimizer(l.able, program.Target(), false), 2**effort)
	return s
}

func (l *library) inline(p *model.Pattern, args map[string]*model.Pattern) *model.Pattern {
	if arg := args[p.Name]; arg != nil {
		return arg
	}
	out := *p
	out.Args = nil
	for _, arg := range p.Args {
		out.Args = append(out.Args, l.inline(arg, args))
	}
	if alternatives := model.Of(l.target).Fragments[p.Word]; p.Kind == model.Operation && alternatives != nil {
		inner := map[string]*model.Pattern{}
		for i, name := range alternatives[0].Match.Names() {
			inner[name] = out.Args[i]
		}
		out = *l.inline(alternatives[0].Match, inner)
		out.Results = p.Results
	}
	return &out
}

func (s *subject) floats() []float64 {
	if s.rule.Inexact&rounding != 0 {
		return tame
	}
	return floats
}

// hit is an instance on which a rule fires, and what the rule makes of it.
type hit struct {
	seed  uint64
	width int
	after *mir.Function
	err   error
}

// search looks for some seeds of each mood on which the rule fires, and tries each that it finds at every width.
func (s *subject) search(alone *globalisel.Optimizer, seeds int) (list []hit) {
	seen := map[string]bool{}
	try := func(seed uint64, width int) bool {
		f, before := s.build(seed, width), firings(alone)
		if f == nil {
			return false
		}
		err := alone.Combine(f)
		if firings(alone) == before {
			return false
		}
		if key := text(f); !seen[key] {
			seen[key], list = true, append(list, hit{seed, width, f, err})
		}
		return true
	}
	var found [moods]int
	for seed := uint64(0); seed < uint64(150*seeds) || len(list) == 0 && seed < 60_000; seed++ {
		if found[seed%moods] < seeds && try(seed, widths[seed/moods%uint64(len(widths))]) {
			found[seed%moods]++
			for _, w := range widths {
				try(seed, w)
			}
		}
	}
	return list
}

// check holds the rule, alone and with all others, to its instances. It returns how many those were.
func (s *subject) check(together ...*globalisel.Optimizer) (int, error) {
	hits, r := s.hits, rand.New(rand.NewPCG(1, 2))
	if len(hits) == 0 {
		return 0, errors.New("it never fires")
	}
	var verifier mir.Verifier
	for i, h := range hits {
		before, all := s.build(h.seed, h.width), s.build(h.seed, h.width)
		if err := errors.Join(h.err, together[i%len(together)].Combine(all), verifier.Verify(h.after), verifier.Verify(all)); err != nil {
			return 0, fmt.Errorf("%w\n%s", err, text(before))
		}
		if err := s.compare(r, before, h.after, all); err != nil {
			return 0, err
		}
	}
	return len(hits), nil
}

// optimizers returns the ways to run the whole library: with every opcode at hand, with none of the rarer ones,
// and without folding.
func (l *library) optimizers() []*globalisel.Optimizer {
	return []*globalisel.Optimizer{optimizer(l.able, l.rules, true), optimizer(nil, l.rules, true), optimizer(l.able, l.rules, false)}
}

func TestEveryRuleFiresAndIsRight(t *testing.T) {
	t.Parallel()
	l := standard(t)
	together, instances, written := l.optimizers(), 0, map[string]bool{}
	for _, s := range l.subjects() {
		n, err := s.check(together...)
		if instances, written[s.rule.Pos.String()] = instances+n, true; err != nil {
			t.Errorf("%s: %v", s.rule.Name, err)
		}
	}
	t.Logf("%d rules, from %d as written, on %d instances", len(model.Of(l.target).Combines), len(written), instances)
	if len(written) < 150 {
		t.Errorf("the library has only %d rules", len(written))
	}
}

func TestWrongRulesAreCaught(t *testing.T) {
	wrong := map[string]string{
		`match = "(sdiv $x, imm:$c)", where = "c > 1 && isPow2(c)", let = { n = "log2(c)" }, emit = "(ashr $x, $n)"`:     "the value has changed",
		`match = "(add (add $x, imm:$a), imm:$b)", let = { c = "a + b" }, emit = "(add $x, $c)"`:                         "the value has changed", // above 64 bits
		`match = "(add $x, $x)", emit = "(shl $x, 1)"`:                                                                   "has become poison",     // at 1 bit
		`match = "(select:s1 s1:$c, $x, 0)", emit = "(and $c, $x)"`:                                                      "has become poison",
		`match = "(zext $x)", emit = "(anyext $x)"`:                                                                      "the value has changed",
		`match = "(udiv $x, $x)", emit = "1"`:                                                                            "a division by zero",
		`match = "(shl 0, $n)", emit = "0"`:                                                                              "a shift by too much",
		`match = "(lshr (shl:$t $x, imm:$n), $n)", where = 'hasFlag(t, "nsw") && n in 0..7 && bits(x) > 7', emit = "$x"`: "the value has changed",
		`match = "(fadd $x, fimm:$c)", where = "c == 0", emit = "$x"`:                                                    "the value has changed",
		`match = "(fmul $x, fimm:$c)", where = "c == 0", inexact = "nnan", emit = "$c"`:                                  "the value has changed",
		`match = "(add $x, imm:$c)", where = "c * c == 2", emit = "$x"`:                                                  "it never fires",
	}
	t.Parallel()
	for _, rule := range slices.Sorted(maps.Keys(wrong)) {
		l, err := load(llvmtest.Write(t, "wrong.toml", `combine = [{ name = "wrong", `+rule+" }]"))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := l.subjects()[0].check(l.optimizers()...); err == nil || !strings.Contains(err.Error(), wrong[rule]) {
			t.Errorf("%s: want %q, got %v", rule, wrong[rule], err)
		}
	}
}

// TestDivisions tries every divisor and dividend of 8 bits, and many of the other usual widths.
func TestDivisions(t *testing.T) {
	t.Parallel()
	l := standard(t)
	s, o, r := &subject{library: l, rule: new(model.Rule)}, optimizer(nil, l.rules, true), rand.New(rand.NewPCG(3, 4))
	for _, op := range []mir.Opcode{mir.GUdiv, mir.GSdiv, mir.GUrem, mir.GSrem} {
		for _, w := range []int{8, 16, 32, 64} {
			for n := range int64(256) {
				d, typ := n, mir.Scalar(w)
				if w > 8 && n > 64 {
					d = int64(r.Uint64()) << (64 - w) >> (64 - w + r.IntN(w-1))
				}
				build := func() *mir.Function {
					in := newInstance(s, 0, w)
					return in.finish(in.Binary(op, in.input(typ), in.Constant(typ, d)), typ)
				}
				after := build()
				if err := errors.Join(o.Combine(after), s.compare(r, build(), after)); err != nil {
					t.Fatal(err)
				}
				if left := text(after); (strings.Contains(left, "DIV") || strings.Contains(left, "REM")) != (d == 0) {
					t.Fatalf("%s by %d gives\n%s", after.OpName(op), d, left)
				}
			}
		}
	}
}
