package tablegen

import (
	"hash/maphash"
)

// store holds every value and type. Values are nodes in pages that contain no pointers, so the garbage
// collector does not look into them, and each distinct value is stored once, so that equal values have equal
// handles. Only the evaluator adds to a store.
type store struct {
	src   *sources
	pages []*[pageSize]node
	spill [][]val // the operands of nodes that have more than two

	spellings []spelling
	strings   table
	seed      maphash.Seed

	types      []typeInfo
	referents  []*Record // the defs to which values refer
	classNamed map[val]*Record
	trail      []trailStep
}

// val is the handle of a value: the index of its node, doubled, plus 1 unless the value is concrete.
// Most fields of most records are concrete, and are passed over without a look at their nodes.
type val uint32

// The first nodes are the same in every store.
const (
	none val = iota << 1
	unset
	lost // what is left of a !cond whose value has the wrong type; see foldCond
	bit0
	bit1
	int0 // and the integers after it, up to smallInts

	smallInts = 1024
)

// concrete reports whether v is made of constants alone. ? is one.
func (v val) concrete() bool { return v&1 == 0 }

const (
	pageBits  = 12
	pageSize  = 1 << pageBits
	spillBits = 15
	nodeBytes = 32
)

// node is a value.
type node struct {
	op       opcode
	flags    uint8
	depth    uint16
	typ      typeID
	arg      [2]val // the operands; or where they are in store.spill and how many; or a leaf's payload
	mentions mentions
	weight   uint32 // about how long it is in print

	// memo is what it last resolved to, in the env with this stamp.
	stamp uint32
	memo  val
}

const (
	countMask = 3 // in flags: how many operands are in arg, or spilled
	spilled   = 3

	hasUnset = 1 << 2 // one of these bits is ?
	whole    = 1 << 3 // these bits are all those of one value, in order
)

// mentions summarizes what could change a value, so that resolving it with anything else costs one test.
// Each name of a variable has one bit, which it shares with others.
type mentions uint32

const (
	restless  mentions = 1 << iota // any resolving simplifies it, even one that replaces nothing
	awaitsEnd                      // it is tried again when its def is finished
	anonName                       // the name of an anonymous record

	everything = ^mentions(0)
)

func (s *store) node(v val) *node { return &s.pages[v>>(pageBits+1)][v>>1&(pageSize-1)] }

func (s *store) operands(v val) []val { return s.operandsOf(s.node(v)) }

func (s *store) operandsOf(n *node) []val {
	if count := n.flags & countMask; count != spilled {
		return n.arg[:count:count]
	}
	start := n.arg[0] & (1<<spillBits - 1)
	end := start + n.arg[1]
	return s.spill[n.arg[0]>>spillBits][start:end:end]
}

func (s *store) is(v val, op opcode) bool { return s.node(v).op == op }

func (s *store) isString(v val) bool {
	op := s.node(v).op
	return op == opString || op == opCode
}

// typeOf returns noType for ?.
func (s *store) typeOf(v val) typeID { return s.node(v).typ }

// integer returns the number in an opInt.
func (s *store) integer(v val) int64 {
	if v < int0+2*smallInts {
		return int64(v-int0) >> 1
	}
	n := s.node(v)
	return int64(n.arg[0]) | int64(n.arg[1])<<32
}

// number returns the integer that an int, a bit or known bits stand for.
func (s *store) number(v val) (int64, bool) {
	if !v.concrete() {
		return 0, false
	}
	switch n := s.node(v); n.op {
	case opBit, opInt:
		return int64(n.arg[0]) | int64(n.arg[1])<<32, true
	case opBits:
		var sum int64
		for i, b := range s.operandsOf(n) {
			if b == bit1 {
				sum |= 1 << (i & 63) // llvm-tblgen wraps around too
			} else if b != bit0 {
				return 0, false
			}
		}
		return sum, true
	}
	return 0, false
}

// record returns the def to which an opDef refers.
func (s *store) record(v val) *Record { return s.referents[s.node(v).arg[0]] }

// dagParts is an opDag taken apart. A missing name is none.
type dagParts struct {
	operator, name val
	args, names    []val
}

func (s *store) dag(v val) dagParts {
	all := s.operands(v)
	count := len(all) - 2
	names := s.operands(all[count+1])
	return dagParts{all[count], names[0], all[:count:count], names[1:]}
}

// spelling is the text of a string, and the def that has it for a name.
type spelling struct {
	text string
	def  *Record
}

func (s *store) spelling(v val) *spelling { return &s.spellings[s.node(v).arg[0]] }

func (s *store) text(v val) string { return s.spelling(v).text }

// findString returns the opString of a text, or none if the file never made one.
func (s *store) findString(text string) val {
	v, _ := probeString(s, uint32(maphash.String(s.seed, text)), text)
	return v
}

// probeString also returns the free slot in which a missing string belongs.
func probeString[T string | []byte](s *store, hash uint32, text T) (val, uint32) {
	t := &s.strings
	for i := t.first(hash); ; i = t.after(i) {
		if slot := t.slots[i]; slot.v == none || slot.hash == hash && s.text(slot.v) == string(text) {
			return slot.v, i
		}
	}
}

// table is a set of values with open addressing. It keeps their hashes, so that neither a miss nor growth
// touches a node.
type table struct {
	slots []tableSlot
	shift uint32
	used  int
}

type tableSlot struct {
	hash uint32
	v    val
}

func newTable() table { return table{slots: make([]tableSlot, 1<<10), shift: 32 - 10} }

// first uses the top of a hash, so that growth fills the new slots from one end to the other.
func (t *table) first(hash uint32) uint32 { return hash >> (t.shift & 31) }

func (t *table) after(i uint32) uint32 { return (i + 1) & uint32(len(t.slots)-1) }

// put fills the free slot at which a search ended.
func (t *table) put(i, hash uint32, v val) {
	t.slots[i] = tableSlot{hash, v}
	if t.used++; t.used*3 > len(t.slots)*2 {
		t.grow()
	}
}

func (t *table) grow() {
	old := t.slots
	t.slots, t.shift = make([]tableSlot, 2*len(old)), t.shift-1
	for _, slot := range old {
		if slot.v != none {
			i := t.first(slot.hash)
			for t.slots[i].v != none {
				i = t.after(i)
			}
			t.slots[i] = slot
		}
	}
}
