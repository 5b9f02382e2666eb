package codegen

import (
	"errors"

	"github.com/tblgen/tblgen/codegen/internal/bases"
	"github.com/tblgen/tblgen/codegen/internal/branches"
	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/codegen/internal/layout"
	"github.com/tblgen/tblgen/codegen/internal/pseudo"
	"github.com/tblgen/tblgen/codegen/internal/regalloc"
	"github.com/tblgen/tblgen/codegen/internal/regcheck"
	"github.com/tblgen/tblgen/codegen/internal/sink"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Generator takes functions from selection to where an Assembler can have them. It reuses its arrays, and belongs to one
// goroutine. Call Prepare before a function is legalized, and Allocate and Finish after it is selected. After an error,
// which is a *mir.Error if the function is at fault, the function is of no further use.
type Generator struct {
	// Verify has Allocate follow every value through its result, and fail if one could be lost.
	Verify bool

	mechanics Mechanics
	branches  branches.Pass
	bases     bases.Pass
	graph     flow.Graph
	sink      sink.Pass
	allocator regalloc.Allocator
	checker   regcheck.Checker
	layout    layout.Pass
	frame     Frame
	allocated *mir.Function
}

// NewGenerator returns a generator for a back end.
func NewGenerator(b Backend) *Generator { return &Generator{mechanics: b.NewMechanics()} }

// Prepare splits the branches and table jumps of a generic function, guesses which way they go, takes what does not change
// out of the addresses in its tightest loops, and lowers its dynamic stack objects.
func (g *Generator) Prepare(f *mir.Function) {
	g.branches.Run(f)
	padTables(f)
	guessBranches(f)
	g.bases.Run(f)
	lowerStack(f, g.mechanics.StackPointer())
}

// Allocate gives each value of a selected function registers, or a slot in the frame.
func (g *Generator) Allocate(f *mir.Function) error {
	if !f.Selected || len(f.Machine.Conventions) == 0 {
		return errors.New("registers can be allocated only in a selected function, of a target that has a calling convention")
	}
	g.graph.Compute(f)
	g.sink.Run(f, &g.graph, g.mechanics.StackPointer())
	reserved := g.mechanics.Reserve(f)
	if g.checker.Reserved = reserved; g.Verify {
		g.checker.Before(f)
	}
	err := g.allocator.Run(f, &g.graph, regalloc.Options{Reserved: reserved, Jump: g.mechanics.Jump(), Folds: g.mechanics.Folds})
	if err == nil && g.Verify {
		err = g.checker.After(f)
	}
	g.allocated = f
	return err
}

// Finish expands the pseudo-instructions of the function that Allocate last had, orders its blocks and builds its frame.
func (g *Generator) Finish(f *mir.Function) error {
	if g.allocated != f {
		return errors.New("function " + f.Name + " is not the one whose registers were last allocated")
	}
	g.allocated = nil
	if blocks := len(f.Blocks); g.allocator.HasPseudos() {
		if err := pseudo.Expand(f); err != nil {
			return err
		}
		if len(f.Blocks) > blocks {
			g.graph.Compute(f)
		}
	}
	if err := g.mechanics.Lower(f, g.allocator.Used()); err != nil {
		return err
	}
	g.layout.Run(f, &g.graph, g.mechanics)
	if err := g.frame.measure(f, &g.allocator); err != nil {
		return err
	}
	return g.mechanics.BuildFrame(f, &g.frame)
}
