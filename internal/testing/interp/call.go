package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// The names with which x86, AArch64 and RISC-V make calls.
var (
	calls         = strings.Fields("CALL CALL64pcrel32 CALL64r CALLpcrel32 CALL32r BL BLR PseudoCALL PseudoCALLIndirect")
	tailCalls     = strings.Fields("TCRETURNdi TCRETURNri TCRETURNdi64 TCRETURNri64 PseudoTAIL PseudoTAILIndirect")
	returns       = strings.Fields("RET RET32 RET64 RET_ReallyLR PseudoRET")
	stackPointers = strings.Fields("$rsp $esp $sp $x2")
)

// physicalName returns the name of the physical register that an operand names, or "".
func (fr *frame) physicalName(o mir.Operand) string {
	if o.Kind == mir.KindPhys && o.Index != 0 {
		return "$" + fr.f.Machine.Registers[o.Index].Name
	}
	if o.Kind == mir.KindText {
		if _, name, ok := strings.Cut(fr.f.Strings[o.Index], "$"); ok {
			name, _, _ = strings.Cut(name, "(")
			return "$" + name
		}
	}
	return ""
}

func (fr *frame) copy() error {
	from := fr.in[0]
	if name := fr.physicalName(fr.args[0]); name != "" {
		var ok bool
		if from, ok = fr.physical[name]; !ok && slices.Contains(stackPointers, name) && fr.outgoing != 0 {
			from = Int(fr.Memory.pointerBits, fr.outgoing)
		} else if !ok {
			return fmt.Errorf("%w: %s holds no value", ErrUnsupported, name)
		}
	}
	name := fr.physicalName(fr.f.Ops(fr.id)[0])
	switch to := fr.out[0]; {
	case from.Type == 0 || name == "" && to.Type == 0:
		return ErrUnsupported
	case name != "":
		fr.physical[name] = Data{from.Type, slices.Clone(from.Lanes)}
	case to.Type == from.Type:
		copy(to.Lanes, from.Lanes)
	default:
		s := junk(max(to.Type.Bits(), from.Type.Bits()))
		s.write(0, from)
		s.read(0, to)
	}
	return nil
}

// read returns the physical registers that the instruction reads.
func (fr *frame) read() Registers {
	regs := Registers{}
	for _, o := range fr.args {
		name := fr.physicalName(o)
		if d, ok := fr.physical[name]; ok && o.Flags&mir.Def == 0 {
			regs[name] = d
		}
	}
	return regs
}

// target runs the instructions that LLVM puts into generic MIR as it lowers calls and returns.
func (fr *frame) target() error {
	name := fr.f.OpName(fr.f.Instrs[fr.id].Op)
	switch {
	case strings.HasPrefix(name, "ADJCALLSTACKDOWN"):
		size := 0
		if len(fr.args) > 0 {
			size = int(fr.args[0].Imm)
		}
		o, err := fr.Memory.allocate("the arguments", size)
		if err == nil {
			fr.outgoing = o.address
		}
		return err
	case strings.HasPrefix(name, "ADJCALLSTACKUP"):
		if fr.outgoing != 0 {
			fr.Memory.release(fr.outgoing - 1)
		}
		fr.outgoing = 0
	case name == "LIFETIME_START", name == "LIFETIME_END":
	case name == "MOV8ri" && len(fr.out) == 1 && len(fr.args) == 1 && fr.physicalName(fr.f.Ops(fr.id)[0]) == "$al":
		fr.physical["$al"] = Int(8, uint64(fr.args[0].Imm)) // x86 counts the vector arguments of a variadic call
	case slices.Contains(returns, name):
		fr.returned = fr.read()
	case slices.Contains(tailCalls, name):
		err := fr.call(fr.incoming)
		fr.returned = fr.physical
		return err
	case slices.Contains(calls, name), fr.hasOperand(mir.KindGlobal, "") && fr.hasOperand(mir.KindText, "csr_"):
		return fr.call(fr.outgoing)
	default:
		return ErrUnsupported
	}
	return nil
}

func (fr *frame) hasOperand(kind mir.Kind, prefix string) bool {
	return slices.ContainsFunc(fr.args, func(o mir.Operand) bool {
		return o.Kind == kind && (prefix == "" || strings.HasPrefix(fr.f.Strings[o.Index], prefix))
	})
}

func (fr *frame) callee() (string, error) {
	for i, o := range fr.args {
		if o.Kind == mir.KindGlobal {
			return fr.symbol(o), nil
		}
		if o.Kind == mir.KindReg {
			o, _, err := fr.Memory.find(fr.in[i].Lanes[0], 0, false)
			if err != nil || len(o.bytes) > 0 || fr.Memory.symbols[o.name] != o.address {
				return "", fmt.Errorf("%w: what is called is no function", ErrUndefined)
			}
			return o.name, nil
		}
	}
	return "", ErrUnsupported
}

// call leaves a value only in the registers that the callee returns.
func (fr *frame) call(stack uint64) error {
	name, err := fr.callee()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(fr.out, func(d Data) bool { return d.Type != 0 }) {
		return ErrUnsupported
	}
	args := fr.read()
	var results Registers
	if f, ok := fr.Functions[name]; ok {
		results, err = fr.invoke(f, args, stack)
	} else if fr.External == nil {
		err = fmt.Errorf("%w: nothing is known of %s", ErrUnsupported, name)
	} else {
		e := Event{What: "call " + name}
		for _, register := range slices.Sorted(maps.Keys(args)) {
			e.What, e.Values = e.What+" "+register, append(e.Values, args[register])
		}
		if o, _, err := fr.Memory.find(arith.Value{Lo: stack}, 1, false); err == nil && len(o.bytes) <= mir.MaxLanes {
			d := Data{mir.Vector(len(o.bytes), mir.S8), make([]arith.Value, len(o.bytes))}
			o.read(0, d)
			e.What, e.Values = e.What+" stack", append(e.Values, d)
		}
		fr.Trace = append(fr.Trace, e)
		results, err = fr.External(name, args, fr.Memory)
	}
	clear(fr.physical)
	maps.Copy(fr.physical, results)
	return err
}
