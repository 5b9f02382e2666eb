// Package emit runs the actions of a candidate on terms, and states what must hold for them to stand for what it matched.
//
// It follows package globalisel, action for action. What the code that is emitted there leaves open is a new variable here, so
// no claim can rely on it.
package emit

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify/instance"
)

// operand is an entry of the stack.
type operand struct {
	kind              mir.Kind
	semantics.Operand           // of whatever is no register
	reg               *register // of KindReg
	phys              mir.PhysReg
	sub               uint16             // a sub-register index, or the relocation of a global
	list              *symbolic.List     // of an immediate that stands for one
	laneBits          int                // of that list, if it is the lanes of a matched vector
	fragment          *compiled.Fragment // if it is one of the operands that stand for the Value that this was called on
}

// machine is the state of running one instance's actions.
type machine struct {
	*semantics.Side
	target *Target
	in     *instance.Instance
	frame  uint8

	stack   []operand
	temps   map[int]operand
	built   int // how many temporaries a combine has made
	matched map[mir.Reg]*register
	results map[int]*register // by the root's result
	flags   map[mir.PhysReg]semantics.Value
	free    map[semantics.Lane]bool   // see isInput
	vectors map[uint8]*register       // what the fragments at some slots have yielded
	equals  map[*term.Term]*term.Term // what some inputs are assumed to be
	faults  *term.Term                // where it holds, a computed value has none
	loop    *loop                     // or nil
}

func wide(words []uint32) int64 { return int64(words[0]) | int64(words[1])<<32 }

var length = compiled.ActionLength

// run runs actions, with the slots from frame on and the temporaries from temps on.
func (m *machine) run(code []uint32, frame uint8, temps int) {
	for ; bytecode.Op(code[0]) != bytecode.Done; code = code[length(code):] {
		m.frame = frame
		op, a, b, words := bytecode.Op(code[0]), uint8(code[0]>>8), uint16(code[0]>>16), code[1:length(code)]
		switch op {
		case bytecode.PushTemp:
			m.push(m.temps[temps+int(a)])
		case bytecode.SetTemp:
			m.temps[temps+int(a)] = m.pop(1)[0]
		case bytecode.Expand:
			m.expand(frame+a, temps+int(b))
		case bytecode.Emit:
			m.emit(mir.Opcode(b), words[0], words[1:], temps)
		case bytecode.Generic:
			m.generic(mir.Opcode(b), int(words[0]), words[1:], temps)
		case bytecode.Build:
			m.build(mir.Opcode(b), int(words[0]), mir.Flags(words[1]), words[2:])
		case bytecode.Replace:
			m.results[int(a)] = m.pop(1)[0].register()
		case bytecode.Constant:
			m.results[0] = m.constant(m.pop(1)[0], m.in.Results[0].Type)
		case bytecode.Memory, bytecode.Access: // they describe an access to later passes, and change nothing that it does
		case bytecode.Allows, bytecode.Selects: // they are checks
		default:
			if !m.pushes(op, b, words) {
				m.changes(op, a, b, words)
			}
		}
	}
}

func (m *machine) push(o operand) { m.stack = append(m.stack, o) }

// pop returns the last n operands, which stay valid until the next push.
func (m *machine) pop(n int) []operand {
	rest := len(m.stack) - n
	popped := m.stack[rest:]
	m.stack = m.stack[:rest]
	return popped
}

func (m *machine) number(kind mir.Kind, bits *term.Term) operand {
	return operand{kind: kind, Operand: semantics.Operand{Value: m.Scalar(bits)}}
}

func (o operand) bits() *term.Term {
	if len(o.Lanes) != 1 {
		semantics.Refuse("emit has %s where it needs a number or an address", o.kind)
	}
	return o.Lanes[0].Bits
}

func (o operand) register() *register {
	if o.kind != mir.KindReg {
		semantics.Refuse("emit has %s where it needs a value in a register", o.kind)
	}
	return o.reg
}

// pushes runs an action that pushes one operand of its own making, or reports false.
func (m *machine) pushes(op bytecode.Op, b uint16, words []uint32) bool {
	switch t := m.target.program.Table; op {
	case bytecode.PushOperand:
		m.push(m.operandAt(m.in.Index(m.frame, b)))
	case bytecode.PushRest:
		from := &m.in.Func.Instrs[m.in.Match.Slots[m.frame+uint8(b>>8)].Instr]
		for i := m.in.Index(m.frame, b); i < from.First+from.NumOps; i++ {
			m.push(m.operandAt(i))
		}
	case bytecode.PushImm:
		m.push(m.number(mir.KindImm, m.Int(64, wide(words))))
	case bytecode.PushValue:
		m.push(m.computed(words[0]))
	case bytecode.PushMask:
		m.push(m.mask(m.computed(words[0]).list))
	case bytecode.PushMapped:
		m.push(m.number(mir.KindImm, m.Int(64, t.Maps[words[0]][m.in.OperandAt(m.in.Index(m.frame, b)).Pred])))
	case bytecode.PushPhys:
		m.push(operand{kind: mir.KindPhys, phys: mir.PhysReg(b)})
	case bytecode.PushSubReg:
		m.push(operand{kind: mir.KindSubReg, sub: b})
	case bytecode.PushOtherwise:
		m.push(m.number(mir.KindBlock, m.Symbol("otherwise")))
	case bytecode.PushAgain:
		m.push(m.number(mir.KindBlock, m.loop.start))
	case bytecode.PushSymbol:
		m.push(m.number(mir.KindGlobal, m.Symbol(t.Names[words[0]])))
	case bytecode.PushSlot:
		m.push(m.number(mir.KindFrame, m.Slot("slot", int(b))))
	default:
		return false
	}
	return true
}

// changes runs an action that puts something else in the place of the operand on top.
func (m *machine) changes(op bytecode.Op, a uint8, b uint16, words []uint32) {
	switch o := m.pop(1)[0]; op {
	case bytecode.AddOffset:
		global := m.pop(1)[0]
		global.Value = m.Scalar(m.Add(global.bits(), m.SExt(o.bits(), global.bits().Width)))
		m.push(global)
	case bytecode.SetReloc:
		o.sub = b
		m.push(o)
	case bytecode.ToPool:
		m.push(m.number(mir.KindPool, m.Pool(m.pooled(o, int(b)))))
	case bytecode.PoolList:
		m.push(m.number(mir.KindPool, m.Pool(m.pooledList(o, int(b)))))
	case bytecode.Constrain:
		m.push(m.constrain(o, mir.ClassID(b), uint16(words[0])).use())
	case bytecode.Cast:
		m.push(m.retype(o.register(), m.typeAt(words)).use())
	case bytecode.Hold, bytecode.Literal:
		if clear(m.flags); a == 1 { // the rule that selects a constant may write them
			m.push(m.constantVector(o.list, m.typeAt(words)).use())
		} else {
			m.push(m.constant(o, m.typeAt(words)).use())
		}
	default:
		semantics.Refuse("the action %s has no meaning", op)
	}
}

func (m *machine) operandAt(index uint32) operand {
	from := &m.in.Func.Operands[index]
	switch from.Kind {
	case mir.KindReg:
		r := from.Reg()
		if m.matched[r] == nil {
			m.matched[r] = &register{value: m.in.Register(r), matched: r}
		}
		return m.matched[r].use()
	case mir.KindPhys:
		return operand{kind: mir.KindPhys, phys: mir.PhysReg(from.Index)}
	case mir.KindConst:
		return m.number(mir.KindImm, m.SExt(m.in.OperandAt(index).Lanes[0].Bits, 64))
	}
	return operand{kind: from.Kind, Operand: m.in.OperandAt(index)}
}

func (m *machine) typeOf(r table.Ref) mir.Type {
	f := m.in.Func
	return f.Regs[f.Operands[m.in.Index(m.frame, r)].Index].Type
}

// typeAt returns the type that two words of an action give.
func (m *machine) typeAt(words []uint32) mir.Type {
	switch like := words[1]; {
	case words[0] != 0:
		return mir.Type(wide(words))
	case like&bytecode.LanesOfRoot != 0:
		return mir.Vector(m.typeOf(0).Lanes(), mir.Scalar(int(like&^bytecode.LanesOfRoot)))
	default:
		return m.typeOf(table.Ref(like))
	}
}

// deliver sends a result where a word of an Emit or a Generic says.
func (m *machine) deliver(dest uint32, temps int, o operand) {
	switch index := int(uint8(dest >> 8)); bytecode.Dest(dest) {
	case bytecode.ToStack:
		m.push(o)
	case bytecode.ToTemp:
		m.temps[temps+index] = o
	case bytecode.ToRoot:
		f := m.in.Func
		m.results[index] = o.register()
		m.matched[f.Operands[m.in.Match.Slots[0].Base+uint32(index)].Reg()] = o.reg
	}
}
