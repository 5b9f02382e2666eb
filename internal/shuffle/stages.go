package shuffle

import "math/bits"

// stagedLanes is the length of the masks that Stage factors, by a search that is too slow for longer ones.
const stagedLanes = 8

// network is three shuffles in a row: within halves, of pairs, and within halves again.
type network struct {
	stages [3][stagedLanes]int8
	moves  uint8 // the set of those that move something: two halves, the pairs, and two halves
}

type stageSearch struct {
	want []int8
	best network
	cost int
}

// Stage makes a unary mask of eight lanes one of the three stages that give it, if any do. The first and the last stay
// within halves, and the one between moves pairs. As few halves and stages as possible move anything.
func (m *Mask) Stage(stage int) bool {
	if _, _, ok := m.cut(m.Bits, m.Bits); !ok || m.Len != stagedLanes || !m.IsUnary() || stage < 0 || stage > 2 {
		return false
	}
	const impossible = 6
	old := m.blank()
	var empty network
	for i := range empty.stages {
		copy(empty.stages[i][:], m.At[:])
	}
	s := stageSearch{want: old[:stagedLanes], cost: impossible}
	s.route(&empty, 0)
	*m = Mask{Len: stagedLanes, Inputs: stagedLanes, Bits: m.Bits}
	copy(m.At[:], s.best.stages[stage][:])
	return s.cost < impossible
}

// route tries each way through a network for the lanes from one on. Those that move it least come first.
func (s *stageSearch) route(n *network, lane int) {
	for lane < stagedLanes && s.want[lane] == Undefined {
		lane++
	}
	if lane == stagedLanes {
		s.best, s.cost = *n, bits.OnesCount8(n.moves)
		return
	}
	source := int(s.want[lane])
	for way := range 8 {
		late := lane ^ way>>1                    // where it is after the second stage
		early := (source^(way&1)<<1)&^1 | late&1 // and after the first
		next := *n
		if next.connect(0, early, source) && next.connect(1, late, early) && next.connect(1, late^1, early^1) &&
			next.connect(2, lane, late) && bits.OnesCount8(next.moves) < s.cost {
			s.route(&next, lane+1)
		}
	}
}

// connect has a stage take a lane from another, unless it is already taken from elsewhere.
func (n *network) connect(stage, to, from int) bool {
	entry := &n.stages[stage][to]
	if *entry != Undefined {
		return int(*entry) == from
	}
	if *entry = int8(from); to != from {
		n.moves |= [3][2]uint8{{1, 2}, {4, 4}, {8, 16}}[stage][to/4]
	}
	return true
}
