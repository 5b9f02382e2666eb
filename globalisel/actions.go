package globalisel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/pow2"
)

// emitter is the state of following a plan, which adds instructions before the root.
type emitter struct {
	root    mir.InstrID
	rule    uint32
	generic mir.InstrID // the last generic instruction that the rule left to be selected, or 0
	loop    mir.BlockID // the block to which the rule branches back, or 0
	cells   []mir.Operand
	mem     uint32 // the accesses of the next instruction, in Function.Mems
	numMems uint32
	results []result
	pooled  map[poolKey]mir.Operand // to an index in Function.Pool
}

type poolKey struct {
	text       string
	value      int64
	bits, high uint16
}

// apply replaces an instruction by what the rule at an Accept emits.
func (s *Selector) apply(id mir.InstrID, accept uint32) {
	f, p := s.f, s.planFor(accept)
	p.fired++
	f.Frame |= p.frame
	s.root, s.rule, s.generic = id, p.rule, 0
	if len(s.live) > 0 {
		s.save(&s.table.Rules[p.rule])
	}
	before := f.Instrs[id].Prev
	steps := s.steps[p.first:p.end]
	for i := range steps {
		switch st := &steps[i]; st.op {
		case bytecode.Emit:
			// Usually the root can become the last instruction, which spares linking one and unlinking the other.
			root := &f.Instrs[id]
			if i < len(steps)-1 || root.NumDefs != uint16(p.results) || p.results > 1 || s.generic != 0 || s.loop != 0 {
				s.emit(st, false)
				continue
			}
			first, end := root.First+uint32(root.NumDefs), root.First+root.NumOps
			if next := s.emit(st, true); len(s.saved) > 0 {
				s.restore(next)
			}
			s.release(id, f.Operands[first:end])
			return
		case becomePhi:
			s.becomePhi()
			return
		default:
			s.act(st)
		}
	}
	last := f.Instrs[id].Prev
	s.restore(id)
	// Walk back over what was emitted if some of it is generic, or may compute a result that is unused.
	if in := &f.Instrs[id]; (in.NumDefs > 1 || s.generic != 0) && s.loop == 0 {
		s.cursor = in.Prev
	}
	if s.loop != 0 {
		s.makeLoop(before, last)
	}
	s.erase(id)
}

// act takes a step that computes an operand.
func (s *Selector) act(st *step) {
	f, m, cells := s.f, &s.match, s.cells[st.cells.first:st.cells.end]
	switch m.Frame = st.frame; st.op {
	case loadCell:
		if p := &s.patches[st.patches.first]; p.from == fromImage {
			cells[0] = s.images[st.word]
		} else if cells[0] = *s.operandOf(p); cells[0].Kind == mir.KindConst {
			cells[0] = mir.Imm(cells[0].Imm)
		}
		cells[0].Flags &= mir.Undef
	case loadMask:
		cells[0] = mir.Operand{Kind: mir.KindText, Index: f.AddString(s.mach.Desc(mir.Opcode(st.b)).Preserves)}
	case narrowCell:
		if s.constrain(&cells[0], st.class); st.b != 0 {
			s.insert(s.root, s.root, mir.Copy, mir.PhysReg(st.b).Operand(mir.Def), cells[0])
		}
	case bytecode.PushValue:
		cells[0] = mir.Imm(s.table.Values[st.word](m))
	case bytecode.PushMapped:
		cells[0] = mir.Imm(s.table.Maps[st.word][m.Operand(st.b).Imm])
	case bytecode.PushOtherwise:
		if s.otherwise == 0 { // control would run off the end, so either way is right
			s.otherwise = f.Instrs[s.root].Block
		}
		cells[0] = s.otherwise.Operand()
	case bytecode.PushAgain:
		if s.loop == 0 {
			s.loop = f.NewBlock(f.Instrs[s.root].Block)
		}
		cells[0] = s.loop.Operand()
	case bytecode.PushSymbol:
		f.Symbols = append(f.Symbols, mir.Symbol{Name: s.table.Names[st.word]})
		cells[0] = mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(f.Symbols) - 1)}
	case bytecode.PushSlot:
		cells[0] = f.NewStackObject(int(st.b), pow2.Ceil(int(st.b)))
	case bytecode.AddOffset:
		cells[0].Imm += cells[1].Imm
	case bytecode.SetReloc:
		cells[0].Sub = st.b
	case bytecode.ToPool:
		cells[0] = s.pool(cells[0], st.b)
	case bytecode.Constrain:
		s.constrain(&cells[0], mir.ClassID(st.b))
		cells[0].Sub = uint16(st.word)
	case bytecode.Memory:
		s.addAccessOf(st.frame + st.a)
	case bytecode.Access:
		s.addAccess(f.AddMem(s.ownAccess(mir.MemFlags(st.a), uint32(st.b), cells)))
	case bytecode.Constant:
		s.becomeConstant(cells[0].Imm)
	default:
		s.actOnVectors(st, cells)
	}
}

// addAccessOf adds the access of the instruction in a slot, if there is one.
func (s *Selector) addAccessOf(slot uint8) {
	if id := s.match.Slots[slot].Instr; id != 0 {
		s.addAccess(s.f.Instrs[id].Mem)
	}
}

// addAccess adds an access to those of the next instruction, which must lie side by side.
func (s *Selector) addAccess(mem uint32) {
	f := s.f
	switch {
	case s.numMems == 0:
		s.mem = mem
	case s.mem+s.numMems != mem:
		first := uint32(len(f.Mems))
		f.Mems = append(append(f.Mems, f.Mems[s.mem:][:s.numMems]...), f.Mems[mem])
		s.mem = first
	}
	s.numMems++
}

// ownAccess describes an access to the stack slot, pool entry or GOT entry that comes last among some operands.
// A rule may reach into the middle of a slot, so nothing is said of where in it, or of alignment.
func (s *Selector) ownAccess(flags mir.MemFlags, bits uint32, operands []mir.Operand) mir.Mem {
	m := mir.Mem{Flags: flags, Bits: bits, Align: 1}
	for i := len(operands) - 1; i >= 0; i-- {
		switch o := &operands[i]; {
		case o.Kind == mir.KindFrame:
			return m
		case o.Kind == mir.KindPool || s.pointsIntoPool(o.Reg()):
			m.Flags, m.Place, m.Align = flags|mir.MemInvariant, s.f.AddString("constant-pool"), uint32(pow2.Ceil(int(bits/8)))
			return m
		case o.Kind == mir.KindGlobal && s.mach.Relocs[o.Sub].GOT:
			m.Flags, m.Place, m.Align = flags|mir.MemInvariant, s.f.AddString("got"), bits/8
			return m
		}
	}
	return m
}

// pointsIntoPool reports whether selection has made a register from a pool entry, as it must where an
// access cannot name the entry itself.
func (s *Selector) pointsIntoPool(r mir.Reg) bool {
	def := s.f.Regs[r].Def
	return r != 0 && def >= s.original && s.props.Of(s.f.Instrs[def].Op)&mir.MayLoad == 0 &&
		slices.ContainsFunc(s.f.Ops(def), func(o mir.Operand) bool { return o.Kind == mir.KindPool })
}

// pool returns the constant-pool entry for a constant of the given width.
func (s *Selector) pool(o mir.Operand, width uint16) mir.Operand {
	f := s.f
	key := poolKey{value: mir.SignExtend(o.Imm, int(width)), bits: width, high: o.Sub}
	if o.Kind != mir.KindImm { // one value can be spelt in several ways, unless it is too wide for Imm and Sub
		if key.text = f.Strings[o.Index]; width <= 80 {
			key.text = key.text[:strings.IndexAny(key.text, " \t")]
		}
	}
	entry, ok := s.pooled[key]
	if !ok {
		text := "i" + strconv.Itoa(int(width)) + " " + strconv.FormatInt(key.value, 10)
		if o.Kind != mir.KindImm {
			text = f.Strings[o.Index]
		}
		if s.pooled == nil {
			s.pooled = map[poolKey]mir.Operand{}
		}
		entry = f.AddPoolEntry(mir.PoolEntry{Align: pow2.Ceil(int(width / 8)), Value: text, Bits: int(width), Low: uint64(o.Imm), High: uint64(o.Sub)})
		s.pooled[key] = entry
	}
	return entry
}

// becomePhi turns a G_PHI into a PHI, which has the same operands.
func (s *Selector) becomePhi() {
	in, ops := &s.f.Instrs[s.root], s.f.Ops(s.root)
	in.Op, in.Flags, ops[0] = mir.Phi, 0, ops[0].Reg().Def()
	for i := 1; i < len(ops); i++ {
		ops[i].Flags &= mir.Undef
	}
}

// becomeConstant replaces the root by a G_CONSTANT, and leaves the walk about to select that.
func (s *Selector) becomeConstant(v int64) {
	f := s.f
	r := f.Ops(s.root)[0].Reg()
	s.generic = s.insert(s.root, s.root, mir.GConstant, r.Def(), mir.Const(f.Regs[r].Type.Bits(), v))
}
