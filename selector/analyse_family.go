package selector

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/jobs"
)

// Rules for different opcodes never overlap, so each family of opcodes is compared on its own, on all cores. Its space has its
// own solver, and a share of the work that depends only on the numbers of candidates. So no result depends on the cores.

// The bounds on the solver's work for one target. A family that has a quarter of the candidates can take all of each,
// a smaller one in proportion, and any an eighth. Each of its candidates adds workEach.
const (
	maxOrderingWork = 5_000_000
	maxAnalysisWork = 20_000_000
	workEach        = 2000
)

// family returns the opcode whose signature stands for op's. The three loads are one family.
func family(op mir.Opcode) mir.Opcode {
	if op == mir.GSextload || op == mir.GZextload {
		return mir.GLoad
	}
	return op
}

// kin is the candidates of one family, or the alternatives of one fragment, in order.
type kin struct {
	*space
	members []*candidate
}

// families groups the candidates of the rules by their root.
func (c *compiler) families() (list []kin) {
	index := map[mir.Opcode]int{}
	for _, v := range c.candidates {
		i, ok := index[v.family]
		if !ok {
			i, list = len(list), append(list, kin{space: c.spaceOf(v, nil)})
			index[v.family] = i
		}
		list[i].members = append(list[i].members, v)
	}
	return list
}

// share returns a family's part of a bound on the solver's work.
func (k kin) share(bound int) int {
	part := min(int64(bound), 4*int64(bound)*int64(len(k.members))/int64(len(k.candidates)))
	return max(int(part), bound/8) + workEach*len(k.members)
}

// eachKin works on each of a list, on all cores.
func eachKin(list []kin, work func(n int, k kin)) {
	order := make([]int, len(list)) // the largest first, so that the cores finish together
	for n := range order {
		order[n] = n
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(len(list[b].members), len(list[a].members)) })
	jobs.Run(len(list), jobs.Cores(len(list)), func(_, n int) { work(order[n], list[order[n]]) })
}

// borrow lets a space's solver spend the spare work, which pays for all that is done in order.
func (sp *space) borrow(work func()) {
	own := sp.solver.Work
	sp.solver.Work = sp.spareWork
	defer func() { sp.spareWork, sp.solver.Work = sp.solver.Work, own }()
	work()
}
