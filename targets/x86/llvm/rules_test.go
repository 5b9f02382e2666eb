package llvm_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

var (
	someRules = flag.String("rules", "", "a regular expression for the names of the rules to run")
	seed      = flag.Uint64("seed", 1, "the seed of the functions and their inputs")
	fates     = flag.String("fates", "", "a file in which to list what became of each rule")
)

const (
	tries = 200 // functions that are made for a rule, before it counts as one that never fires
	runs  = 12  // of each function
	batch = 500 // functions for one run of llc
)

// What can become of a rule.
const (
	agreed     = "ran, and agreed with the interpreter"
	lacking    = "was verified and assembled, but this CPU lacks it"
	unknown    = "was verified and assembled, but the interpreter gave no result to compare"
	shadowed   = "lost to another rule"
	unselected = "was in no function that could be selected"
	unwritten  = "cannot be put into a function"
	renamed    = "has an instruction that LLVM 22 renamed or dropped"
	faulty     = "is wrong"
)

// survey makes a function for each rule, and notes what becomes of it.
type survey struct {
	*testing.T
	imported
	target *globalisel.Target
	instrs map[string]*model.Instr
	fate   map[string][2]string // and a remark
}

func TestRulesOnTheCPU(t *testing.T) {
	s := &survey{T: t, imported: importX86(t), instrs: map[string]*model.Instr{}, fate: map[string][2]string{}}
	s.target = s.Target()
	for _, in := range model.Of(s.description).Instrs {
		s.instrs[in.Name] = in
	}
	wanted := regexp.MustCompile(*someRules)
	var probes []*probe
	for _, rule := range tooling.Of(s).Compiled().Rules {
		if wanted.MatchString(rule.Name) {
			if p := s.search(rule); p != nil {
				probes = append(probes, p)
			}
		}
	}
	for some := range slices.Chunk(probes, batch) {
		s.run(some)
	}
	counts, list := map[string]int{}, ""
	for _, name := range slices.Sorted(maps.Keys(s.fate)) {
		counts[s.fate[name][0]]++
		list += fmt.Sprintf("%s\t%s\t%q\n", name, s.fate[name][0], s.fate[name][1])
	}
	for _, fate := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d: the rule %s", counts[fate], fate)
	}
	if *fates != "" {
		if err := os.WriteFile(*fates, []byte(list), 0o666); err != nil {
			t.Error(err)
		}
	}
	if counts[agreed] == 0 {
		t.Error("no rule was run")
	}
}

func randomFor(name string) *rand.Rand {
	h := fnv.New64()
	h.Write([]byte(name))
	return rand.New(rand.NewPCG(h.Sum64(), *seed))
}

// search returns a function in which a rule fires, or nil.
func (s *survey) search(rule *compiled.Rule) *probe {
	random, declared, selector := randomFor(rule.Name), map[string]string{}, globalisel.NewSelector(s.target)
	if rule.Derived {
		for _, in := range s.instrs[rule.Name].Ins {
			declared[in.Name] = in.Word
		}
	}
	limit := tries / 5
	if strings.Contains(rule.Match.String(), "shuffle_vector") {
		limit = tries
	}
	var features []string
	for try := range limit {
		if try%(limit/10) == 0 {
			features = s.features(s.needs(rule), random)
		}
		// Where a rule takes a misaligned access, that is the one to try.
		w := writer{expansion: &expansion{Target: s.description, random: random}, misaligned: try < limit/2}
		root := w.expansion.rule(rule.Rule, nil, declared)
		w.settle()
		if w.write(root); w.impossible != "" {
			s.note(rule.Name, unwritten, w.impossible)
			continue
		}
		w.probe.rule, w.features = rule.Name, features
		selected, err := s.selectWith(selector, &w.probe)
		switch {
		case err != nil:
			s.note(rule.Name, unselected, err.Error()+"\n"+w.body)
			selector = globalisel.NewSelector(s.target) // which may have counted the rule
		case maps.Collect(selector.Fired())[rule.Name] > 0:
			return &w.probe
		default:
			s.note(rule.Name, shadowed, selected)
		}
	}
	return nil
}

// note keeps the fate that came nearest to firing a rule.
func (s *survey) note(rule, fate, remark string) {
	order := []string{unwritten, unselected, shadowed}
	if slices.Index(order, fate) > slices.Index(order, s.fate[rule][0]) {
		s.fate[rule] = [2]string{fate, remark}
	}
}

func (s *survey) selectWith(selector *globalisel.Selector, probes ...*probe) (string, error) {
	file, err := mirtext.Parse("probe.mir", module(probes))
	if err != nil {
		return "", err
	}
	pieces, err := pipeline.Options{Mode: globalisel.Greedy}.Serial(s.target, selector, file)
	return strings.Join(pieces, ""), err
}

// needs returns what a rule and the instructions that it emits require.
func (s *survey) needs(rule *compiled.Rule) mir.Requirement {
	r := mir.Requirement{All: slices.Clone(rule.Requires.All), None: slices.Clone(rule.Requires.None)}
	for queue := slices.Clone(rule.Emit); len(queue) > 0; queue = append(queue[1:], queue[0].Args...) {
		if in := s.instrs[queue[0].Word]; in != nil {
			r.All, r.None = append(r.All, in.Requires.All...), append(r.None, in.Requires.None...)
		}
	}
	return r
}

// features returns some that meet a requirement. Those beyond it help to load and store the operands.
func (s *survey) features(r mir.Requirement, random *rand.Rand) []string {
	m := model.Of(s.description).Machine
	names := []string{"sse2"}
	for _, f := range r.All {
		names = append(names, m.Features[f].Name)
	}
	for _, extra := range []string{"sse4.2", "avx", "avx2", "avx512f", "avx512vl", "avx512bw", "avx512dq"} {
		var set mir.FeatureSet
		if random.IntN(3) == 0 && m.Apply(&set, "+"+extra) == nil && !slices.ContainsFunc(r.None, set.Has) && !slices.Contains(names, extra) {
			names = append(names, extra)
		}
	}
	return names
}

var cpuFlags = map[string]string{
	"x87": "fpu", "sse3": "pni", "sse4.1": "sse4_1", "sse4.2": "sse4_2", "crc32": "sse4_2", "lzcnt": "abm", "bmi": "bmi1", "pclmul": "pclmulqdq",
	"avx512vbmi2": "avx512_vbmi2", "avx512bitalg": "avx512_bitalg", "avx512vpopcntdq": "avx512_vpopcntdq", "avx512bf16": "avx512_bf16",
	"avx512fp16": "avx512_fp16", "avx512vnni": "avx512_vnni",
}

var available = map[string]bool{}

func hostHas(feature string) bool {
	if _, known := available[feature]; !known {
		available[feature] = strings.HasPrefix(feature, "slow-") || strings.HasPrefix(feature, "fast-") || llvmtest.HasCPU(cmp.Or(cpuFlags[feature], feature))
	}
	return available[feature]
}

func (s *survey) fail(p *probe, why string) {
	selected, _ := s.selectWith(globalisel.NewSelector(s.target), p) // as it was before
	_, code, _ := strings.Cut(selected, "liveins: $rdi")
	s.fate[p.rule] = [2]string{faulty, why}
	s.Errorf("%s with %s: %s\n    %s\nbecame%s", p.rule, p.features, why, p.body, code)
}

var culprit = regexp.MustCompile(`(?m)(?:^- function: +|function '@?)f(\d+)`)

// assemble has llc verify and assemble some probes. It returns the object, and those that are in it.
func (s *survey) assemble(probes []*probe) (string, []*probe) {
	for len(probes) > 0 {
		selected, err := s.selectWith(globalisel.NewSelector(s.target), probes...)
		if err != nil {
			s.Fatal(err)
		}
		path := llvmtest.Write(s, "selected.mir", selected)
		out, err := llvmtest.Try(s, 10*time.Minute, s.Tool("llc"), "-O2", "-mtriple="+s.Triple, "-relocation-model=pic", "-global-isel",
			"-start-after=instruction-select", "-no-stack-coloring", "-verify-machineinstrs", "-filetype=obj", path, "-o", path+".o")
		if err == nil {
			return path + ".o", probes
		}
		n := -1
		if m := culprit.FindStringSubmatch(out); m != nil {
			_, _ = fmt.Sscan(m[1], &n) // it is digits
		} else if _, after, ok := strings.Cut(out, "selected.mir:"); ok {
			_, _ = fmt.Sscan(strings.Replace(after, ":", " ", 1), &n)
			n = strings.Count(strings.Join(strings.SplitAfterN(selected, "\n", n+1)[:max(0, n)], ""), "\nname:") - 1
		}
		if n < 0 {
			s.Fatalf("%v\n%s", err, out)
		}
		if _, report, ok := strings.Cut(out, "*** Bad machine code"); ok {
			out = report
		}
		switch {
		case strings.Contains(out, "NoPHIs property set"):
			s.fate[probes[n].rule] = [2]string{unwritten, "it becomes a phi, and llc refuses those in a function that had none"}
		case s.Version != 19 && strings.Contains(out, "unknown machine instruction name"):
			s.fate[probes[n].rule] = [2]string{renamed}
		default:
			s.fail(probes[n], "llc refuses it: "+out[:min(len(out), 500)])
		}
		probes = slices.Delete(slices.Clone(probes), n, n+1)
	}
	return "", nil
}

// run compares what some probes leave in memory with what the interpreter does.
func (s *survey) run(probes []*probe) {
	object, probes := s.assemble(probes)
	var memories []byte
	var wants [][]arith.Value
	var names []string
	for i, p := range probes {
		names = append(names, fmt.Sprint("f", i))
		runnable := !slices.ContainsFunc(p.features, func(f string) bool { return !hostHas(f) })
		if s.fate[p.rule] = [2]string{lacking}; runnable {
			s.fate[p.rule] = [2]string{unknown}
		}
		program, zeroing, random := s.interpreter(p, nil), s.interpreter(p, p.zeroing), randomFor(p.rule)
		for range runs {
			memory := p.fill(random)
			var want []arith.Value
			if runnable {
				want = s.interpret(program, p, memory)
			}
			if want != nil && p.zeroing != nil { // the interpreter fills open bits with a pattern
				for i, b := range s.interpret(zeroing, p, memory) {
					want[i].Poison = want[i].Poison || b != want[i]
				}
			}
			memories, wants = append(append(memories, memory...), map[bool]byte{true: 255}[want == nil]), append(wants, want)
		}
	}
	if len(probes) == 0 {
		return
	}
	header := llvmtest.Write(s, "probes.h", fmt.Sprintf("enum { SIZE = %d, RUNS = %d };\nvoid %s(void *);\nvoid (*probes[])(void *) = {%s};\n",
		memorySize, runs, strings.Join(names, "(void *), "), strings.Join(names, ", ")))
	in := llvmtest.Write(s, "memories", string(memories))
	driver := llvmtest.Write(s, "driver.c", llvmtest.Read(s, "testdata/driver.c"))
	// Some intrinsics call a sanitizer's library. The interpreter has no result for them, so they are not run.
	program := llvmtest.Link(s, "-I"+filepath.Dir(header), driver, object, "-no-pie", "-Wl,--unresolved-symbols=ignore-all")
	llvmtest.Run(s, program, in, in+".out")
	results := []byte(llvmtest.Read(s, in+".out"))
	for i, want := range wants {
		at := i * (memorySize + 1)
		if p := probes[i/runs]; want != nil && s.fate[p.rule][0] != faulty {
			s.compare(p, memories[at:][:memorySize], results[at:][:memorySize+1], want)
		}
	}
}

// Strict operations differ only in the exceptions that they keep.
var withGlobal = strings.NewReplacer("  define", "  @memory = external global i8\n  define", "COPY $rdi", "G_GLOBAL_VALUE @memory", "G_STRICT_", "G_")

// interpreter loads a probe with a global for its memory.
func (s *survey) interpreter(p *probe, replacements []string) *interp.Program {
	program, err := interp.Load(withGlobal.Replace(strings.NewReplacer(replacements...).Replace(module([]*probe{p}))), s.target.Machine())
	if err != nil {
		s.Fatal(err)
	}
	return program
}

// interpret returns each byte that a probe leaves in memory, or nil if there is no one right result.
func (s *survey) interpret(program *interp.Program, p *probe, memory []byte) []arith.Value {
	program.Globals["memory"] = interp.Global{Bytes: memory}
	result, err := program.Run("f0", nil)
	if errors.Is(err, interp.ErrUnsupported) || errors.Is(err, interp.ErrUndefined) {
		s.fate[p.rule] = [2]string{unknown, err.Error()}
		return nil
	} else if err != nil {
		s.Fatal(err)
	}
	want, err := result.Memory.Read(result.Memory.Address("memory"), memorySize)
	if err != nil {
		s.Fatal(err)
	}
	if result.Chose {
		return nil
	}
	if result.MadeNaN {
		for _, out := range p.outputs {
			bits := out.typ.Elem().Bits()
			for lane := range slices.Chunk(want[out.at:][:out.typ.Bits()/8], max(1, bits/8)) {
				var x uint64
				for i, b := range lane {
					x |= b.Lo << (8 * i)
				}
				for i := range lane {
					lane[i].Poison = lane[i].Poison || arith.Value{Lo: x}.IsNaN(bits)
				}
			}
		}
	}
	return want
}

func (s *survey) compare(p *probe, before, got []byte, want []arith.Value) {
	if signal := got[memorySize]; signal != 0 {
		s.fail(p, fmt.Sprint("it stops with signal ", signal))
		return
	}
	for i, b := range want {
		if !b.Poison && byte(b.Lo) != got[i] {
			why := fmt.Sprintf("byte %d is %#x, not %#x, for", i, got[i], b.Lo)
			for _, in := range p.inputs {
				why += fmt.Sprintf(" %x", before[in.at:][:(in.typ.Bits()+7)/8])
			}
			s.fail(p, why)
			return
		}
	}
	for _, out := range p.outputs {
		for i := out.at; i < out.at+out.typ.Bits()/8; i++ {
			if !want[i].Poison && got[i] != before[i] {
				s.fate[p.rule] = [2]string{agreed}
			}
		}
	}
}
