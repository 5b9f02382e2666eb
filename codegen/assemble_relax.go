package codegen

import "github.com/tblgen/tblgen/globalisel/mir"

// gap is a branch, or the padding before a block. The size of either depends on those of other gaps.
type gap struct {
	at     int32 // in Assembler.code
	size   int32
	total  int32 // the sizes of this gap and all before it
	align  int32
	branch mir.InstrID
	to     mir.BlockID
	reach  int32 // how far size is known to be enough, either way
}

const (
	maxBlockAlign = 12 // as a power of two

	// Each branch that grows can push one more out of reach, and so take a pass for each. After this many passes,
	// a branch must reach twice as far with every pass, so that all soon have their longest form.
	exactPasses = 10
)

// offset returns where a point lies once the gaps are filled.
func (a *Assembler) offset(p codePoint) int32 {
	if p.gaps == 0 {
		return p.at
	}
	return p.at + a.gaps[p.gaps-1].total
}

// relax finds the size of each gap. Branches start in their shortest form, and only grow.
func (a *Assembler) relax() error {
	for i := range a.gaps {
		if g := &a.gaps[i]; g.branch != 0 && !a.starts[g.to].known {
			return a.f.Errorf(g.branch, "the branch names a removed block")
		}
	}
	for pass, grew := 1, true; grew; pass++ {
		if !a.sumGaps() {
			return globalError(&a.module.Globals[a.f.Global], "has more than 1 GiB of code")
		}
		grew = false
		before, margin := int32(0), min(max(0, pass-exactPasses), 30)
		for i := range a.gaps {
			g := &a.gaps[i]
			if distance := a.offset(a.starts[g.to]) - g.at - before; g.branch != 0 && (max(distance, -distance) > g.reach || margin > 0) {
				old := g.size
				if err := a.grow(g, distance, margin); err != nil {
					return err
				}
				grew = grew || g.size != old
			}
			before = g.total
		}
	}
	return nil
}

// sumGaps sets the padding and the totals, unless the code is too long.
func (a *Assembler) sumGaps() bool {
	total, limit := int32(0), int32(maxCode-len(a.code.Bytes))
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.branch == 0 {
			g.size = -(g.at + total) & (g.align - 1)
		}
		if total += g.size; total > limit {
			return false
		}
		g.total = total
	}
	return true
}

// grow makes a branch reach a distance and, if some form does, up to 2 to the power margin times as far.
func (a *Assembler) grow(g *gap, distance int32, margin int) error {
	for ; margin >= 0; margin-- {
		if size, reach := a.encoder.BranchSize(a.f, g.branch, int64(distance)<<margin); size > 0 {
			g.size, g.reach = max(g.size, int32(size)), int32(min(reach, maxCode))
			return nil
		}
	}
	op := a.f.Instrs[g.branch].Op
	if err := a.encoder.Check(op); err != nil {
		return a.f.Errorf(g.branch, "%s cannot be encoded: %v", a.f.OpName(op), err)
	}
	return a.f.Errorf(g.branch, "no form of %s reaches a block that is %d bytes away", a.f.OpName(op), distance)
}
