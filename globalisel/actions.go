package globalisel

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// emitter is the state of running a rule's actions. They work on a stack of operands, and add
// instructions before the root.
type emitter struct {
	root    mir.InstrID
	rule    *table.Rule
	generic mir.InstrID // the last generic instruction that the rule left to be selected, or 0
	loop    mir.BlockID // the block to which the rule branches back, or 0
	stack   []mir.Operand
	temps   [bytecode.MaxTemps]mir.Operand
	mem     uint32 // the accesses of the next instruction, in Function.Mems
	numMems uint32
	plans   []*plan // by opcode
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
	f := s.f
	index := s.code[accept+2]
	rule := &s.table.Rules[index]
	s.fired[index]++
	f.Frame |= rule.Frame
	s.root, s.rule, s.generic = id, rule, 0
	if len(s.live) > 0 {
		s.save(rule)
	}
	before := f.Instrs[id].Prev
	s.act(accept+3, 0, 0)
	last := f.Instrs[id].Prev
	if len(s.saved) > 0 {
		s.restore()
	}
	// Walk back over what was emitted if some of it is generic, or may compute a result that is unused.
	if in := &f.Instrs[id]; (in.NumDefs > 1 || s.generic != 0) && s.loop == 0 {
		s.cursor = in.Prev
	}
	if s.loop != 0 {
		s.makeLoop(before, last)
	}
	s.erase(id)
}

// act runs actions, with the slots from frame on and the temporaries from temps on.
func (s *Selector) act(pc uint32, frame, temps uint8) {
	code, m, f := s.code, &s.match, s.f
	for {
		w := code[pc]
		a, b := uint8(w>>8), table.Ref(w>>16)
		pc++
		switch bytecode.Op(w) {
		case bytecode.PushOperand:
			from := &f.Operands[m.Slots[frame+uint8(b>>8)].Base+uint32(uint8(b))]
			if from.Kind == mir.KindConst {
				s.push(mir.KindImm, 0, from.Imm)
			} else if s.stack = append(s.stack, *from); from.Flags&^mir.Undef != 0 {
				s.stack[len(s.stack)-1].Flags &= mir.Undef
			}
		case bytecode.PushImm:
			s.push(mir.KindImm, 0, wide(code, pc))
			pc += 2
		case bytecode.PushPhys:
			s.push(mir.KindPhys, uint32(b), 0)
		case bytecode.PushValue:
			m.Frame = frame
			s.push(mir.KindImm, 0, s.table.Values[code[pc]](m))
			pc++
		case bytecode.PushMapped:
			m.Frame = frame
			s.push(mir.KindImm, 0, s.table.Maps[code[pc]][m.Operand(b).Imm])
			pc++
		case bytecode.PushTemp:
			s.stack = append(s.stack, s.temps[temps+a])
		case bytecode.Expand:
			s.act(m.Slots[frame+a].Accept+3, frame+a, temps+uint8(b))
		case bytecode.Memory:
			if id := m.Slots[frame+a].Instr; id != 0 {
				s.addAccess(f.Instrs[id].Mem)
			}
		case bytecode.Emit:
			s.emit(mir.Opcode(b), code[pc], code[pc+1:][:a], temps)
			if pc += 1 + uint32(a); bytecode.Op(code[pc]) == bytecode.Done {
				return
			}
		case bytecode.Done:
			return
		default:
			m.Frame = frame
			pc = s.rareAction(pc-1, temps)
		}
	}
}

// push and add build an operand where it will stay. Built elsewhere and copied, it would stall the
// processor, which cannot forward narrow stores to a wide load.
func (s *Selector) push(kind mir.Kind, index uint32, imm int64) {
	s.stack = append(s.stack, mir.Operand{})
	o := &s.stack[len(s.stack)-1]
	o.Kind, o.Index, o.Imm = kind, index, imm
}

func add(f *mir.Function, kind mir.Kind, flags mir.OperandFlags, index uint32) {
	f.Operands = append(f.Operands, mir.Operand{})
	o := &f.Operands[len(f.Operands)-1]
	o.Kind, o.Flags, o.Index = kind, flags, index
}

// rareAction runs one of the less common actions, and returns the address that follows.
func (s *Selector) rareAction(pc uint32, temps uint8) uint32 {
	f, w := s.f, s.code[pc]
	a, b := uint8(w>>8), table.Ref(w>>16)
	top := len(s.stack) - 1
	switch bytecode.Op(w) {
	case bytecode.PushRest:
		for _, o := range s.rest(b) {
			o.Flags &= mir.Undef
			s.stack = append(s.stack, o)
		}
	case bytecode.PushSubReg:
		s.stack = append(s.stack, mir.Operand{Kind: mir.KindSubReg, Sub: b})
	case bytecode.PushOtherwise:
		if s.otherwise == 0 { // control would run off the end, so either way is right
			s.otherwise = f.Instrs[s.root].Block
		}
		s.stack = append(s.stack, s.otherwise.Operand())
	case bytecode.PushAgain:
		if s.loop == 0 {
			s.loop = f.NewBlock(f.Instrs[s.root].Block)
		}
		s.stack = append(s.stack, s.loop.Operand())
	case bytecode.PushSymbol:
		f.Symbols = append(f.Symbols, mir.Symbol{Name: s.table.Names[s.code[pc+1]]})
		s.stack = append(s.stack, mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(f.Symbols) - 1)})
		return pc + 2
	case bytecode.PushSlot:
		s.stack = append(s.stack, f.NewStackObject(int(b), alignmentFor(int(b))))
	case bytecode.SetTemp:
		s.temps[temps+a], s.stack = s.stack[top], s.stack[:top]
	case bytecode.AddOffset:
		s.stack[top-1].Imm += s.stack[top].Imm
		s.stack = s.stack[:top]
	case bytecode.SetReloc:
		s.stack[top].Sub = b
	case bytecode.ToPool:
		s.stack[top] = s.pool(s.stack[top], b)
	case bytecode.Constrain:
		s.constrain(&s.stack[top], mir.ClassID(b))
		s.stack[top].Sub = uint16(s.code[pc+1])
		return pc + 2
	case bytecode.Access:
		s.addAccess(f.AddMem(s.ownAccess(mir.MemFlags(a), uint32(b))))
	case bytecode.Constant:
		s.becomeConstant(s.stack[top].Imm)
		s.stack = s.stack[:top]
	default:
		return s.vectorAction(pc, temps)
	}
	return pc + 1
}

// alignmentFor returns the natural alignment of an object of the given size in bytes.
func alignmentFor(size int) int { return 1 << bits.Len(uint(max(1, size)-1)) }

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

// ownAccess describes an access to the stack slot, pool entry or GOT entry nearest the top of the stack.
// A rule may reach into the middle of a slot, so nothing is said of where in it, or of alignment.
func (s *Selector) ownAccess(flags mir.MemFlags, bits uint32) mir.Mem {
	m := mir.Mem{Flags: flags, Bits: bits, Align: 1}
	for i := len(s.stack) - 1; i >= 0; i-- {
		switch o := &s.stack[i]; {
		case o.Kind == mir.KindFrame:
			return m
		case o.Kind == mir.KindPool || s.pointsIntoPool(o.Reg()):
			m.Flags, m.Place, m.Align = flags|mir.MemInvariant, s.f.AddString("constant-pool"), uint32(alignmentFor(int(bits/8)))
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
		entry = f.AddPoolEntry(mir.PoolEntry{Align: alignmentFor(int(width / 8)), Value: text, Bits: int(width), Low: uint64(o.Imm), High: uint64(o.Sub)})
		s.pooled[key] = entry
	}
	return entry
}

// becomeConstant replaces the root by a G_CONSTANT, and leaves the walk about to select that.
func (s *Selector) becomeConstant(v int64) {
	f := s.f
	r := f.Ops(s.root)[0].Reg()
	s.generic = s.insert(s.root, s.root, mir.GConstant, r.Def(), mir.Const(f.Regs[r].Type.Bits(), v))
}
