package mirtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// value is a virtual register of a function in the making.
type value struct {
	name   string
	width  int
	float  bool // it may be a NaN with any sign and payload, so only floating-point opcodes read it
	risky  bool // it may be poison, so it reaches no branch, divisor or address
	used   bool
	silent bool // nothing is gained by looking at it
}

type block struct {
	preds, succs []int
	dominator    int
	values       []*value
	phis         []*value
	budget       *value // how many more backward branches may be taken, on entry
	left         *value // and on exit
	head, body   strings.Builder
	end          string
}

type generator struct {
	*rand.Rand
	blocks []*block
	at     *block
	next   int
	tables string
	bases  []string // the addresses of the objects that are loaded from and stored to
}

const objectSize = 32

// Generate returns the MIR of a function f that takes $rdi, $rsi, $rdx and $rcx and returns $rax, with about size
// random operations, each of a few instructions. It can be read for x86 or for no target. It always ends, has no
// undefined behaviour, and shows most of its values in volatile stores to @sink.
func Generate(seed uint64, size int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(size)))}
	g.shape(1 + g.IntN(max(1, size/4)))
	for i, b := range g.blocks {
		if g.at = b; i == 0 {
			g.prologue()
		} else {
			g.declarePhis()
		}
		for range g.IntN(2*max(1, size)/len(g.blocks) + 1) {
			g.operation()
		}
		g.terminate(i)
	}
	for _, b := range g.blocks[1:] {
		g.fillPhis(b)
	}
	var body strings.Builder
	for i, b := range g.blocks {
		g.at = b
		for _, v := range b.values {
			if !v.silent && (!v.used && !g.oneIn(10) || g.oneIn(10)) {
				g.line(fmt.Sprintf("G_STORE %s, %%0 :: (volatile store (s%d), align 1)", v.name, v.width))
			}
		}
		fmt.Fprintf(&body, "  bb.%d:\n", i)
		if len(b.succs) > 0 {
			fmt.Fprintf(&body, "    successors: %%bb.%s\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(b.succs), "[]"), " ", ", %bb."))
		}
		body.WriteString(b.head.String() + b.body.String() + b.end + "\n")
	}
	if g.tables != "" {
		g.tables = "jumpTable:\n  kind: block-address\n  entries:\n" + g.tables
	}
	return fmt.Sprintf("---\nname: f\ntracksRegLiveness: true\nstack:\n  - { id: 0, size: %d, alignment: 16 }\n%sbody: |\n%s...\n", objectSize, g.tables, &body)
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func choose[T comparable](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// shape makes the blocks. Each can be reached from an earlier one, and its first successor is a later one. A backward
// edge may go anywhere but to the entry, so loops nest, overlap and have several ways in.
func (g *generator) shape(n int) {
	for range n {
		g.blocks = append(g.blocks, &block{dominator: -1})
	}
	link := func(from, to int) {
		if b := g.blocks[from]; !slices.Contains(b.succs, to) {
			b.succs, g.blocks[to].preds = append(b.succs, to), append(g.blocks[to].preds, from)
		}
	}
	forward := func(i int) int { return min(n-1, i+1+g.IntN(4)) }
	for i := range n - 1 {
		if len(g.blocks[i+1].preds) == 0 {
			link(i, i+1)
		} else {
			link(i, forward(i))
		}
		switch k := g.IntN(12); {
		case k < 3 && i > 0:
			link(i, max(1, i-g.IntN(5)))
		case k < 8:
			link(i, forward(i))
		case k < 9:
			link(i, forward(i))
			link(i, forward(i))
		}
	}
	for changed := true; changed; {
		changed = false
		for _, b := range g.blocks[1:] {
			common := b.preds[0]
			for _, p := range b.preds {
				if p != 0 && g.blocks[p].dominator < 0 {
					continue
				}
				for p != common {
					p, common = g.blocks[max(p, common)].dominator, min(p, common)
				}
			}
			changed, b.dominator = changed || b.dominator != common, common
		}
	}
}

func (g *generator) prologue() {
	b := g.at
	b.head.WriteString("    liveins: $rdi, $rsi, $rdx, $rcx\n")
	g.pointer("G_GLOBAL_VALUE @sink") // this is %0
	for _, register := range []string{"$rdi", "$rsi", "$rdx", "$rcx"} {
		g.add(64, "COPY "+register).silent = true
	}
	g.bases = []string{g.pointer("G_GLOBAL_VALUE @data"), g.pointer("G_FRAME_INDEX %stack.0")}
	g.line(fmt.Sprintf("G_MEMCPY %s, %s, %s, 0 :: (store (s8)), (load (s8))", g.bases[1], g.bases[0], g.constant(64, objectSize).name))
	b.budget = g.constant(32, uint64(2+g.IntN(8)))
}

func (g *generator) declarePhis() {
	b := g.at
	if b.budget = g.blocks[b.preds[0]].left; len(b.preds) > 1 {
		b.budget = g.fresh(32)
	}
	for range g.IntN(2 * len(b.preds)) {
		v := g.fresh(g.width())
		b.phis, b.values = append(b.phis, v), append(b.values, v)
	}
}

func (g *generator) fillPhis(b *block) {
	phi := func(v *value, incoming func(*block) *value) {
		var parts []string
		for _, p := range b.preds {
			g.at = g.blocks[p]
			parts = append(parts, fmt.Sprintf("%s, %%bb.%d", incoming(g.at).name, p))
		}
		fmt.Fprintf(&b.head, "    %s:_(s%d) = G_PHI %s\n", v.name, v.width, strings.Join(parts, ", "))
	}
	if len(b.preds) > 1 {
		phi(b.budget, func(p *block) *value { return p.left })
	}
	for _, v := range b.phis {
		same, n := g.oneIn(3), edge(g.Rand, v.width) // what constant propagation looks for
		phi(v, func(p *block) *value {
			for p != b && p.dominator >= 0 {
				p = g.blocks[p.dominator]
			}
			switch {
			case p == b && g.oneIn(3):
				return v
			case same && !g.oneIn(8):
				return g.constant(v.width, n)
			}
			return g.safe(v.width)
		})
	}
}

func (g *generator) terminate(i int) {
	b := g.at
	b.left = b.budget
	switch len(b.succs) {
	case 0:
		b.end = fmt.Sprintf("    $rax = COPY %s\n    RET 0, implicit $rax\n", g.safe(64).name)
		return
	case 3:
		id := strings.Count(g.tables, "\n")
		g.tables += fmt.Sprintf("    - { id: %d, blocks: [ '%%bb.%d', '%%bb.%d', '%%bb.%d', '%%bb.%d' ] }\n", id, b.succs[0], b.succs[1], b.succs[2], choose(g, b.succs...))
		index := g.add(64, "G_AND", g.safe(64), g.constant(64, 3))
		index.used = true
		b.end = fmt.Sprintf("    G_BRJT %s, %%jump-table.%d, %s\n", g.pointer(fmt.Sprintf("G_JUMP_TABLE %%jump-table.%d", id)), id, index.name)
		return
	case 2:
		cond := g.condition(g.safe)
		if b.succs[1] <= i {
			b.left = g.add(32, "G_SUB", b.budget, g.constant(32, 1))
			cond = g.add(1, "G_AND", cond, g.add(1, "G_ICMP intpred(sgt),", b.left, g.constant(32, 0)))
		}
		cond.used = true
		b.end = fmt.Sprintf("    G_BRCOND %s, %%bb.%d\n", cond.name, b.succs[1])
	}
	if b.succs[0] != i+1 || !g.oneIn(3) {
		b.end += fmt.Sprintf("    G_BR %%bb.%d\n", b.succs[0])
	}
}
