package instance

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// The types that are tried where the checks leave one open. A selection rule gets every width that a class holds instead, since
// no other reaches it. To all are added the widths that the conditions name.
var (
	openWidths  = []int{32, 8, 1, 13, 16, 64, 128}
	floatWidths = []int{32, 64, 16, 80, 128}
	laneWidths  = []int{32, 64, 16, 8}
	laneCounts  = []int{2, 3, 4, 8, 16, 32, 64} // where a condition is about them
	openVectors = []mir.Type{vectorOf(4, 32), vectorOf(2, 64), vectorOf(8, 16), vectorOf(16, 8), vectorOf(2, 32), vectorOf(4, 16), vectorOf(8, 32), vectorOf(4, 1)}
)

// pastConditions is the first width at which the 64 bits of a condition's arithmetic are not the whole of a constant. It is added
// where a condition reads a constant at its own width.
const pastConditions = 65

// lanewiseLanes is enough for a lanewise rule: its opcodes and its constants treat all lanes alike.
const lanewiseLanes = 2

func vectorOf(lanes, bits int) mir.Type { return mir.Vector(lanes, mir.Scalar(bits)) }

// class is the registers that signatures give one type.
type class struct {
	same    *class
	values  []*value
	checks  checks
	pointer bool
	float   bool
	named   []int // the numbers in the conditions on its type
	types   []mir.Type
	typ     mir.Type // the one in hand
	last    []*node  // the instructions that have all their types once it has one

	role  role
	asked bool // something has asked for its width
	read  bool // emit has read one of its registers
}

func (c *class) find() *class {
	for c.same != nil {
		c = c.same
	}
	return c
}

func (v *value) typ() mir.Type { return v.class.typ }

// classify finds the classes, and the types that each can have.
func (sh *shape) classify() {
	var values []*value
	for _, n := range sh.nodes {
		var vars [mir.PointerVar + 1]*class
		for i := range n.operands {
			v, p := n.operand(i), n.param(i)
			if v.kind == mir.KindReg && v.class == nil {
				v.class, values = new(class), append(values, v)
			}
			if p.Kind != mir.KindReg {
				continue
			}
			c := v.class.find()
			if first := vars[p.Var]; first != nil && first.find() != c {
				c.same = first.find()
			}
			vars[p.Var] = c
		}
	}
	for _, v := range values {
		if v.class = v.class.find(); len(v.class.values) == 0 {
			sh.classes = append(sh.classes, v.class)
		}
		v.class.values, v.class.checks = append(v.class.values, v), append(v.class.checks, v.checks...)
	}
	sh.readConditions()
	sh.assignRoles()
	for _, n := range sh.nodes {
		last := -1
		for i := range n.operands {
			if c, p := n.operand(i).class, n.param(i); c != nil {
				last, c.pointer = max(last, slices.Index(sh.classes, c)), c.pointer || p.Kind == mir.KindReg && p.Var == mir.PointerVar
				c.float = c.float || p.Kind == mir.KindReg && isFloat(n, p.Var)
			}
		}
		if last >= 0 && n.sig != nil {
			sh.classes[last].last = append(sh.classes[last].last, n)
		}
	}
	for _, c := range sh.classes {
		sh.listTypes(c)
		require(len(c.types) > 0)
	}
}

// readConditions notes what the conditions ask for that an instance must fix.
func (sh *shape) readConditions() {
	isKnown := func(f table.Fact) bool { return f >= table.FactKnownZeros && f <= table.FactSignBits }
	for _, c := range sh.checks {
		if c.Op != bytecode.Cond {
			sh.known = sh.known || isKnown(table.Fact(c.A))
			sh.countsLanes = sh.countsLanes || tests(c.Step, table.FactLanes) && c.Op == bytecode.Range && c.Low > lanewiseLanes
			continue
		}
		leaves := c.Expr.Leaves()
		onlyTypes := aboutTypes(leaves)
		if onlyTypes {
			sh.typeConditions = append(sh.typeConditions, c)
		}
		for _, l := range leaves {
			sh.countsLanes = sh.countsLanes || onlyTypes && l.Fact == table.FactLanes
			if sh.known = sh.known || isKnown(l.Fact); ofInstruction(l.Fact) {
				sh.read = append(sh.read, nodeFact{sh.node(c.frame, l.Ref), l.Fact})
			} else if onlyTypes {
				class := sh.value(c.frame, l.Ref).class
				class.name(c.Expr.Constants()...)
			} else if aboutTypes([]typed.Leaf{l}) && sh.candidate.Rule.Kind == compiled.Combine {
				if v := sh.value(c.frame, l.Ref); v.def.is(mir.GConstant) {
					v.class.name(pastConditions)
				}
			}
		}
	}
}

func aboutTypes(leaves []typed.Leaf) bool {
	return !slices.ContainsFunc(leaves, func(l typed.Leaf) bool {
		return l.Fact != table.FactBits && l.Fact != table.FactLanes && l.Fact != table.FactLaneBits
	})
}

func (c *class) name(numbers ...int64) {
	const widest = 1024
	for _, n := range numbers {
		if n > 0 && n <= widest {
			c.named = append(c.named, int(n))
		}
	}
}

// listTypes finds the types that pass a class's own checks. A value is a pointer only if it must be, and then of address space 0
// unless a check names another: no meaning tells a pointer from an integer, or asks for its space.
func (sh *shape) listTypes(c *class) {
	space, _ := c.checks.bounds(table.FactPointer)
	c.pointer = c.pointer || space >= 0
	for _, t := range sh.proposals(c) {
		if c.pointer && t.Elem().Bits() == sh.m.PointerBits {
			elem := mir.Pointer(int(max(0, space)), sh.m.PointerBits)
			if t.IsVector() {
				elem = mir.Vector(t.Lanes(), elem)
			}
			t = elem
		}
		if c.admits(t) && !slices.Contains(c.types, t) {
			c.types = append(c.types, t)
		}
	}
	c.sortTypes()
}

func (c *class) admits(t mir.Type) bool {
	for _, s := range c.checks {
		passes := func(key uint32) bool { return key&(1<<bytecode.BankShift-1) == t.Shape() }
		if (s.Op == bytecode.Shape || s.Op == bytecode.Width) && !slices.ContainsFunc(s.Keys, passes) {
			return false
		}
	}
	elem := t.Elem().Bits()
	if t.IsVector() && slices.ContainsFunc(c.values, func(v *value) bool { return v.truth }) {
		return false
	}
	return t.IsPointer() == c.pointer && (!c.float || slices.Contains(floatWidths, elem)) &&
		c.checks.pass(table.FactBits, int64(t.Bits())) && c.checks.pass(table.FactLanes, int64(t.Lanes())) &&
		c.checks.pass(table.FactLaneBits, int64(elem)) && c.checks.pass(table.FactPointer, table.PointerFact(t)) &&
		(c.checks.pass(table.FactVector, table.NotConstant) || t.IsVector() && t.Lanes() <= mostLanes && elem <= 64)
}

func (sh *shape) proposals(c *class) (list []mir.Type) {
	lanes, mostLanes := c.checks.bounds(table.FactLanes)
	cut := func(bits int) {
		if lanes == mostLanes && lanes > 0 && bits%int(lanes) == 0 {
			list = append(list, vectorOf(int(lanes), bits/int(lanes)))
		}
		for _, lane := range laneWidths {
			if bits > lane && bits%lane == 0 {
				list = append(list, vectorOf(bits/lane, lane))
			}
		}
	}
	if i := slices.IndexFunc(c.checks, func(s *compiled.Step) bool { return s.Op == bytecode.Shape || s.Op == bytecode.Width }); i >= 0 {
		for _, key := range c.checks[i].Keys {
			switch bits := mir.Scalar(int(key)).Bits(); key & mir.BooleansShape {
			case mir.BooleansShape:
				list = append(list, vectorOf(bits, 1))
			case mir.VectorShape:
				cut(bits)
			default:
				list = append(list, mir.Scalar(bits))
			}
		}
		return slices.DeleteFunc(list, func(t mir.Type) bool { return t.IsVector() && t.Lanes() == 1 && !t.IsBooleans() })
	}
	c.name(c.checks.bounds(table.FactBits))
	c.name(c.checks.bounds(table.FactLaneBits))
	kind := sh.candidate.Rule.Kind
	if kind == compiled.Selection || kind == compiled.Alternative {
		for _, k := range sh.m.Classes[1:] {
			for _, bits := range append([]int{k.Bits}, k.Narrow...) {
				if k.Masks {
					list = append(list, vectorOf(bits, 1))
				} else if list = append(list, mir.Scalar(bits)); k.Vectors {
					cut(bits)
				}
			}
		}
		return list
	}
	widths := slices.Concat(openWidths, c.named, []int{sh.m.PointerBits})
	if c.float {
		widths = floatWidths
	}
	counts := []int{lanewiseLanes}
	if sh.countsLanes {
		counts = laneCounts
	}
	for _, other := range sh.classes { // most opcodes keep the number of lanes
		if lanes, _ := other.checks.bounds(table.FactLanes); lanes > lanewiseLanes && lanes <= mir.MaxLanes && sh.candidate.Lanewise {
			counts = append(slices.Clone(counts), int(lanes))
		}
	}
	for _, bits := range widths {
		if !sh.candidate.Lanewise {
			list = append(list, mir.Scalar(bits))
		}
		for _, n := range counts {
			if sh.candidate.Lanewise || sh.countsLanes && slices.Contains(laneWidths, bits) {
				list = append(list, vectorOf(n, bits))
			}
		}
	}
	if !sh.candidate.Lanewise {
		list = append(list, openVectors...)
		for _, bits := range c.named {
			cut(bits)
		}
		for _, other := range sh.classes { // most opcodes keep the number of lanes
			for _, lane := range laneWidths {
				if lanes, _ := other.checks.bounds(table.FactLanes); lanes > 1 && lanes <= mir.MaxLanes {
					list = append(list, vectorOf(int(lanes), lane))
				}
			}
		}
	}
	return list
}
