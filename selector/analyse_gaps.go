package selector

import (
	"errors"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/specimen"
)

// gap is the types at which an opcode has no way through, and what the first of them met.
type gap struct {
	op    mir.Opcode
	types []string
	cpu   string
	err   *mir.Error
}

// findGaps runs the legalizer on each specimen of what the frontend makes, and returns each opcode on which it
// fails outside a declared hole. It reads only the table.
func (c *compiler) findGaps() (gaps []*gap) {
	if c.m.Backend == "" {
		return nil
	}
	cpus, target, specimens := c.distinctCPUs(), c.Target(), specimen.Frontend(c.table.Machine)
	failures := make([][]failure, len(cpus))
	jobs.Run(len(cpus), jobs.Cores(len(cpus)), func(_, n int) { failures[n] = legalizeAll(target, specimens, cpus[n]) })
	for n, cpu := range cpus {
		for _, f := range failures[n] {
			i := slices.IndexFunc(gaps, func(g *gap) bool { return g.op == f.Op })
			if i < 0 {
				i, gaps = len(gaps), append(gaps, &gap{op: f.Op, cpu: cpu, err: f.err})
			}
			if text := typesOf(c.table.Machine, f.Specimen); !slices.Contains(gaps[i].types, text) {
				gaps[i].types = append(gaps[i].types, text)
			}
		}
	}
	return gaps
}

// failure is a specimen that the legalizer fails on.
type failure struct {
	specimen.Specimen
	err *mir.Error
}

func legalizeAll(target *globalisel.Target, specimens []specimen.Specimen, cpu string) (list []failure) {
	var f mir.Function
	m, legalizer := target.Machine(), globalisel.NewLegalizer(target)
	features, _ := m.CPU(cpu)  // it is one of the machine's own, or the default
	var unreachable []mir.Type // a specimen loads and stores its values, so it would fail with those
	for _, s := range specimens {
		if s.Build(&f, m, features) == 0 || slices.Contains(unreachable, s.Types[0]) || slices.Contains(unreachable, s.Types[1]) {
			continue
		}
		err := legalizer.Legalize(&f)
		fault, failed := errors.AsType[*mir.Error](err)
		if failed && s.Op == mir.GLoad && s.Ordering == mir.NotAtomic {
			unreachable = append(unreachable, s.Types[0])
		}
		if _, refused := errors.AsType[*globalisel.RefusedError](err); failed && !refused {
			list = append(list, failure{s, fault})
		}
	}
	return list
}

// distinctCPUs returns a CPU for each set of features that one has, with the default first.
func (c *compiler) distinctCPUs() []string {
	names := []string{c.m.DefaultCPU}
	for _, cpu := range c.m.CPUs {
		names = append(names, cpu.Name)
	}
	seen := map[mir.FeatureSet]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		features, _ := c.table.Machine.CPU(name) // as above
		again := seen[features]
		seen[features] = true
		return again
	})
}

func typesOf(m *mir.Machine, s specimen.Specimen) string {
	sig := m.Signature(s.Op)
	var words []string
	for i, t := range s.Types {
		if slices.Contains(slices.Concat(sig.Results, sig.Params), mir.Param{Kind: mir.KindReg, Var: uint8(i)}) {
			words = append(words, t.String())
		}
	}
	if len(words) > 1 {
		return "(" + strings.Join(words, ", ") + ")"
	}
	return strings.Join(words, "")
}

func (c *compiler) reportGap(g *gap) {
	const mostTypes = 6
	if len(g.types) > mostTypes {
		g.types = append(g.types[:mostTypes], "more")
	}
	name := c.m.OpName(g.op)
	w := diag.Warningf(illegal, c.t.Backend, "%s has no way through the legalizer", strings.TrimSuffix(name+" on "+diag.And(g.types, "and"), " on "))
	if w.Subject = name; g.cpu != "" {
		g.err.Message = "for " + g.cpu + ", " + g.err.Message
	}
	for _, note := range append([]string{g.err.Message}, g.err.Notes...) {
		w.Note(note)
	}
	c.errs.Add(w)
}
