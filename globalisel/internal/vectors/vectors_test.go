package vectors_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var seeds = flag.Int("seeds", 60, "how many random functions to legalize")

// machine moves vectors of some widths, and has a share of the other operations on them, which a hash picks.
type machine struct {
	f             *mir.Function
	least, widest int
	masks         bool
	share, salt   uint64 // in eighths
}

func (m *machine) holds(t mir.Type) bool {
	n, lane := t.Lanes(), t.Elem().Bits()
	if t.IsBooleans() {
		return m.masks && n&(n-1) == 0 && n <= 16
	}
	return !t.IsVector() || slices.Contains([]int{8, 16, 32, 64}, lane) && n&(n-1) == 0 && t.Bits() >= m.least && t.Bits() <= m.widest
}

func (m *machine) Selects(op mir.Opcode, types [mir.PointerVar]mir.Type) bool {
	x, y, widest := types[0], types[1], max(types[0].Bits(), types[1].Bits())
	switch {
	case !m.holds(x) || !m.holds(y):
		return false
	case op == mir.GPhi, op == mir.GFreeze, op == mir.GImplicitDef, op == mir.GAnd && (widest >= 128 || x.IsBooleans()):
		return true
	case x.IsBooleans() && (op == mir.GInsertSubvector || op == mir.GExtractSubvector), op == mir.GBitcast && (x.IsBooleans() || y.IsBooleans()):
		return widest >= 8 || op != mir.GBitcast
	case op == mir.GLoad || op == mir.GStore:
		return !x.IsBooleans()
	case op < mir.GMergeValues && op != mir.GBitcast && widest < 128:
		return false
	}
	h := fnv.New64a()
	h.Write(fmt.Append(nil, op, x, max(x, y), m.salt))
	return h.Sum64()>>20%8 < m.share
}

func (m *machine) Takes(id mir.InstrID) bool {
	f, in := m.f, m.f.Instrs[id]
	var types [mir.PointerVar]mir.Type
	for i, o := range f.Ops(id) {
		p, _ := f.Machine.Signature(in.Op).Param(max(0, i-int(in.NumDefs)))
		if i < int(in.NumDefs) {
			p = f.Machine.Signature(in.Op).Result(i)
		}
		if t := f.Regs[o.Reg()].Type; !m.holds(t) {
			return false
		} else if p.Kind == mir.KindReg && p.Var != mir.PointerVar {
			types[p.Var] = t
		}
	}
	return in.Op == mir.Copy || m.Selects(in.Op, types)
}

// Lower has two records that undo each other, and after them one that leads somewhere.
func (m *machine) Lower(id mir.InstrID, always bool, n int) []mir.Reg {
	c, op, ops := cursor.Before(m.f, id), m.f.Instrs[id].Op, m.f.Ops(id)
	if always || n > 0 || op != mir.GAdd && op != mir.GSub && op != mir.GXor {
		return nil
	}
	a, b := ops[1].Reg(), ops[2].Reg()
	switch op {
	case mir.GAdd:
		return []mir.Reg{c.Binary(mir.GSub, a, c.Binary(mir.GSub, c.Binary(mir.GSub, b, b), b))}
	case mir.GSub:
		return []mir.Reg{c.Binary(mir.GXor, c.Binary(mir.GAdd, c.Binary(mir.GXor, a, ones(&c, a)), b), ones(&c, a))}
	}
	return []mir.Reg{c.Binary(mir.GSub, c.Binary(mir.GOr, a, b), c.Binary(mir.GAnd, a, b))}
}

func ones(c *cursor.Cursor, like mir.Reg) mir.Reg {
	t := c.F.Regs[like].Type
	return c.Value(mir.GBuildVector, t, slices.Repeat([]mir.Operand{c.Constant(t.Elem(), -1).Use()}, t.Lanes())...)
}

func (m *machine) describe() *mir.Machine {
	return &mir.Machine{Name: "made", PointerBits: 64, Classes: []mir.Class{{}, {Bits: m.widest, Vectors: true}}}
}

// onVectors lists the instructions that have a vector.
func onVectors(f *mir.Function) (list []mir.InstrID) {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return f.Regs[o.Reg()].Type.IsVector() }) {
				list = append(list, id)
			}
		}
	}
	return list
}

// with runs a pass on a function as if that were for m.
func (m *machine) with(f *mir.Function, run func() error) error {
	real := f.Machine
	defer func() { f.Machine = real }()
	m.f, f.Machine = f, m.describe()
	return run()
}

func randomMachine(seed uint64) *machine {
	return &machine{least: []int{16, 32, 128}[seed%3], widest: 128 << (seed / 3 % 3), masks: seed%4 == 0, share: []uint64{0, 3, 5, 7, 8}[seed%5], salt: seed}
}

func TestLegalizedCodeIsLegalAndComputesTheSame(t *testing.T) {
	var pass vectors.Pass
	compared := 0
	for seed := range uint64(*seeds) {
		m := randomMachine(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			compared += mirtest.Check(t, mirtest.GenerateVectors(seed, true), nil, func(f *mir.Function) error {
				if err := m.with(f, func() error { return pass.Run(f, m) }); err != nil {
					return err
				}
				for _, id := range onVectors(f) {
					if !m.Takes(id) {
						return f.Errorf(id, "a %s of %s is left", f.OpName(f.Instrs[id].Op), f.Regs[f.Ops(id)[0].Reg()].Type)
					}
				}
				return nil
			})
		})
	}
	if compared < *seeds*mirtest.Runs*8/10 {
		t.Errorf("only %d runs were compared", compared)
	}
}

func TestHalvedCodeComputesTheSame(t *testing.T) {
	var pass vectors.Pass
	parts := 0
	for seed := range uint64(*seeds / 3) {
		m := randomMachine(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			mirtest.Check(t, mirtest.GenerateVectors(seed, true), nil, func(f *mir.Function) error {
				return m.with(f, func() error {
					parts += len(pass.Halve(f, m))
					return nil
				})
			})
		})
	}
	if parts < *seeds {
		t.Errorf("only %d parts were made", parts)
	}
}

// without is a machine that has everything but some opcodes, and those only up to 128 bits.
type without struct {
	machine
	lacks, narrow []mir.Opcode
}

func (m *without) Lower(mir.InstrID, bool, int) []mir.Reg { return nil }

func (m *without) Takes(id mir.InstrID) bool {
	op, t := m.f.Instrs[id].Op, m.f.Regs[m.f.Ops(id)[0].Reg()].Type
	if op == mir.GShuffleVector && (t.Bits() < 128 || t != m.f.Regs[m.f.Ops(id)[1].Reg()].Type) {
		return false
	}
	return m.machine.Takes(id) && !slices.Contains(m.lacks, op) && (t.Bits() <= 128 || !slices.Contains(m.narrow, op))
}

func TestNoNeedlessMovesAreLeft(t *testing.T) {
	const loop = "G_BR %bb.1\n  bb.1:\n    %x:_(T) = G_PHI %a, %bb.0, %r, %bb.1; %r:_(T) = OP %x, %x; %c:_(s1) = G_LOAD %p :: (load (s1)); " +
		"G_BRCOND %c, %bb.1; G_BR %bb.2\n  bb.2:"
	for _, c := range []struct{ name, shape, body, want string }{
		{"halves", "<16 x s32>", "%x:_(T) = G_ADD %a, %a; %r:_(T) = G_SUB %x, %a", "2 ADD, 2 LOAD, 2 STORE, 2 SUB"},
		{"halves of what is held", "<8 x s32>", "%x:_(T) = G_MUL %a, %a; %r:_(T) = G_MUL %x, %x", "2 LOAD, 4 MUL, 2 STORE"},
		{"padding", "<4 x s8>", "%x:_(T) = G_ADD %a, %a; %r:_(T) = G_SUB %x, %a", "1 ADD, 1 EXTRACT_SUBVECTOR, 1 IMPLICIT_DEF, 1 INSERT_SUBVECTOR, 1 LOAD, 1 STORE, 1 SUB"},
		{"lanes", "<4 x s32>", "%x:_(T) = G_SMAX %a, %a; %r:_(T) = G_SMAX %x, %a", ""},
		{"lanes of no class", "<4 x s24>", "%r:_(T) = G_ADD %a, %a", ""},
		{"a phi in halves", "<8 x s32>", strings.ReplaceAll(loop, "OP", "G_MUL"), "2 LOAD, 2 MUL, 2 PHI, 2 STORE"},
		{"a phi in lanes", "<4 x s32>", strings.ReplaceAll(loop, "OP", "G_SMAX"), ""},
		{"a swap of halves", "<8 x s64>", "%r:_(T) = G_SHUFFLE_VECTOR %a, %a, shufflemask(4, 5, 6, 7, 0, 1, 2, 3)", "2 LOAD, 2 STORE"},
		{"a wide splat", "<8 x s64>", "%r:_(T) = G_SHUFFLE_VECTOR %a, %a, shufflemask(5, 5, 5, 5, 5, 5, 5, 5)", "1 IMPLICIT_DEF, 1 LOAD, 1 SHUFFLE_VECTOR, 2 STORE"},
	} {
		body := "%p:_(p0) = G_GLOBAL_VALUE @g; %a:_(T) = G_LOAD %p :: (load (T), align 1); " + c.body + "\n    G_STORE %r, %p :: (store (T), align 1); RET 0"
		text := strings.NewReplacer("; ", "\n    ", "(T)", "("+c.shape+")").Replace("---\nname: f\nbody: |\n  bb.0:\n    " + body + "\n...\n")
		m := &without{machine{least: 32, widest: 256, share: 8}, []mir.Opcode{mir.GSmax}, []mir.Opcode{mir.GMul}}
		mirtest.Check(t, text, nil, func(f *mir.Function) error {
			err := m.with(f, func() error { return new(vectors.Pass).Run(f, m) })
			var names, got []string
			for _, id := range onVectors(f) {
				names = append(names, f.OpName(f.Instrs[id].Op)[2:])
			}
			slices.Sort(names)
			for _, name := range slices.Compact(slices.Clone(names)) {
				got = append(got, fmt.Sprint(strings.Count(" "+strings.Join(names, "  ")+" ", " "+name+" "), " ", name))
			}
			if got := strings.Join(got, ", "); got != c.want {
				t.Errorf("%s: the instructions on vectors are %q, not %q", c.name, got, c.want)
			}
			return err
		})
	}
}
