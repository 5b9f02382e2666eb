package regcheck

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// location is a whole register or, below 0, a spill slot.
type location int32

// everywhere stands for all locations: a phi is there on a path that gives it an undefined value.
const everywhere location = 0

// fact says that a location holds the low bits of a symbol.
type fact struct {
	at location
	reading
}

// state is what is sure at some point.
type state []fact

func (s state) holds(at location, r reading) bool {
	return r.symbol == anything || slices.ContainsFunc(s, func(x fact) bool {
		return x.symbol == r.symbol && (x.at == at || x.at == everywhere) && x.bits >= r.bits
	})
}

func (s state) without(at location) state {
	return slices.DeleteFunc(s, func(x fact) bool { return x.at == at })
}

// copied returns the state after a move of some bits, which destroys the rest of its target.
func (s state) copied(to, from location, bits int) state {
	s = s.without(to)
	for _, x := range s {
		if x.at == from {
			s = append(s, fact{to, reading{x.symbol, min(x.bits, bits)}})
		}
	}
	return s
}

// meet returns what is sure in both of two states.
func meet(s, t state) state {
	type key struct {
		at     location
		symbol symbol
	}
	index := func(s state) map[key]int {
		bits := make(map[key]int, len(s))
		for _, x := range s {
			bits[key{x.at, x.symbol}] = x.bits
		}
		return bits
	}
	inS, inT := index(s), index(t)
	var both state
	for _, x := range s {
		if bits := max(inT[key{x.at, x.symbol}], inT[key{everywhere, x.symbol}]); bits > 0 {
			both = append(both, fact{x.at, reading{x.symbol, min(x.bits, bits)}})
		}
	}
	for _, x := range t {
		if inS[key{everywhere, x.symbol}] > 0 && inS[key{x.at, x.symbol}] == 0 {
			both = append(both, x)
		}
	}
	return both
}

// After returns an error unless f, which was given to Before, now has physical registers and does what it did.
func (c *Checker) After(f *mir.Function) error {
	if err := c.checkShape(); err != nil {
		return err
	}
	entries, reached, stale := make([]state, len(f.Blocks)), make([]bool, len(f.Blocks)), make([]bool, len(f.Blocks))
	for r, whole := range c.whole {
		if r != 0 && int(whole) == r {
			entries[f.Entry] = append(entries[f.Entry], fact{location(r), reading{symbol(r), allBits}})
		}
	}
	reached[f.Entry], stale[f.Entry] = true, true
	// Facts are only ever lost, so a fault that shows on the way to the fixed point is there at the end too.
	for again := true; again; {
		again = false
		for _, b := range c.order.Blocks[:c.order.Reachable] {
			if !stale[b] {
				continue
			}
			stale[b] = false
			exit, err := c.run(entries[b], b)
			if err != nil {
				return err
			}
			for _, to := range f.Successors(b) {
				next := exit
				if c.isNew(to) { // it may serve several edges, so it is followed for each
					if next, err = c.run(exit, to); err != nil {
						return err
					}
					to = f.Successors(to)[0]
				}
				if next = c.cross(next, b, to); reached[to] {
					next = meet(entries[to], next)
				}
				if !reached[to] || !slices.Equal(next, entries[to]) {
					entries[to], reached[to], stale[to], again = next, true, true, true
				}
			}
		}
	}
	return nil
}

func (c *Checker) run(entry state, b mir.BlockID) (s state, err error) {
	s = slices.Clone(entry)
	for id := c.f.Blocks[b].First; id != 0 && err == nil; id = c.f.Instrs[id].Next {
		s, err = c.step(s, id)
	}
	return s, err
}

// cross returns the state after the phis of an edge have taken their values, all at once.
func (c *Checker) cross(s state, from, to mir.BlockID) state {
	phis := c.blocks[to].phis
	if len(phis) == 0 {
		return s
	}
	first, last := phis[0].symbol, phis[len(phis)-1].symbol
	next := slices.DeleteFunc(slices.Clone(s), func(x fact) bool { return first <= x.symbol && x.symbol <= last })
	for _, p := range phis {
		arg := p.args[from]
		if arg.symbol == anything {
			next = append(next, fact{everywhere, reading{p.symbol, allBits}})
		}
		for _, x := range s {
			if x.symbol == arg.symbol && x.bits >= arg.bits {
				next = append(next, fact{x.at, reading{p.symbol, allBits}})
			}
		}
	}
	return next
}

// locate returns the location that an operand names, and how many bits it has there.
func (c *Checker) locate(o mir.Operand) (location, int) {
	if o.Kind == mir.KindFrame {
		return location(-o.Imm), 8 * c.f.Stack[o.Imm-1].Size
	}
	return location(c.whole[o.Index]), c.m.Registers[o.Index].Bits
}

func (c *Checker) step(s state, id mir.InstrID) (state, error) {
	f := c.f
	ops, in := f.Ops(id), c.instrs[id]
	switch {
	case in != nil:
		if i := c.misread(s, in, ops); i >= 0 {
			return nil, c.errorf(id, "operand %d may not hold %s", i, c.nameOf(in.operands[i]))
		}
	case f.Instrs[id].NumDefs == 0 && f.Instrs[id].Op != mir.Spill:
		return s, nil // a jump
	case c.isMove(id):
		to, room := c.locate(ops[0])
		from, bits := c.locate(ops[1])
		return s.copied(to, from, min(room, bits)), nil
	}
	for i, o := range ops {
		if o.Flags&mir.Killed != 0 && in != nil && in.operands[i].Kind == mir.KindReg {
			s = s.without(location(c.whole[o.Index]))
		}
		if o.Kind == mir.KindClobbers {
			kept := c.m.Conventions[o.Index].Preserved
			s = slices.DeleteFunc(s, func(x fact) bool {
				return x.at > 0 && !c.reserved(mir.PhysReg(x.at)) && !slices.Contains(kept, mir.PhysReg(x.at))
			})
		}
	}
	for i, o := range ops {
		if o.Kind != mir.KindPhys || o.Flags&mir.Def == 0 {
			continue
		}
		at, _ := c.locate(o)
		if s = s.without(at); i == 0 && o.Flags&mir.Dead != 0 && (in == nil || in.operands[0].Kind == mir.KindReg) {
			continue
		}
		if in != nil {
			made := in.readings[i]
			s = append(slices.DeleteFunc(s, func(x fact) bool { return x.symbol == made.symbol }), fact{at, made})
		} else if i == 0 {
			s = append(s, fact{at, reading{c.constant(id, false), allBits}})
		}
	}
	return s, nil
}

// misread returns the index of an operand that does not hold what it must, or -1.
func (c *Checker) misread(s state, in *instr, ops []mir.Operand) int {
	has := func(i, j int) bool {
		at, bits := c.locate(ops[i])
		return s.holds(at, in.readings[j]) && (ops[i].Kind != mir.KindFrame || bits >= c.bitsOf(in.operands[i]))
	}
	n := int(c.f.Instrs[in.id].NumDefs)
	swapped := c.m.Props().Of(in.op)&mir.Commutative != 0 && n+1 < len(ops) &&
		in.operands[n].Kind == mir.KindReg && in.operands[n+1].Kind == mir.KindReg && has(n, n+1) && has(n+1, n)
	for i, o := range in.operands {
		if isRegister(o) && o.Flags&mir.Def == 0 && (!swapped || i != n && i != n+1) && !has(i, i) {
			return i
		}
	}
	return -1
}
