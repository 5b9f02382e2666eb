package interp

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

var (
	poison = arith.Value{Poison: true}
	nsz    = mir.FlagNamed("nsz")
)

// junk returns bits that are neither zeros nor ones.
func junk(bits int) store {
	return store{bytes.Repeat([]byte{0xa6}, (bits+7)/8), make([]byte, (bits+7)/8)}
}

// scalar runs an instruction of f, whose registers are all scalars.
func (r *run) scalar(f *mir.Function, id mir.InstrID, in, out []arith.Value) error {
	instr, ops := &f.Instrs[id], f.Ops(id)
	switch arith.Eval(f, id, instr.Flags, in, out) {
	case arith.Undefined:
		return fmt.Errorf("%w: a division by zero, or an overflow", ErrUndefined)
	case arith.Unsupported:
		return ErrUnsupported
	}
	w := f.Regs[ops[0].Index].Type.Bits()
	switch op := instr.Op; {
	case out[0].Poison:
	case op == mir.GAnyext:
		s := junk(w)
		s.put(0, f.Regs[ops[1].Index].Type.Bits(), in[0])
		out[0] = s.get(0, w)
	case op == mir.GFreeze:
		r.Chose = r.Chose || in[0].Poison
	case arith.GivesFloat(op):
		// What a compiler may not fold is what machines differ on.
		open, nan := !arith.Fold(f, id, in, out), out[0].IsNaN(w)
		r.MadeNaN = r.MadeNaN || open && nan
		r.Chose = r.Chose || open && !nan || instr.Flags&nsz != 0 && out[0].Lo<<(65-w) == 0
	}
	return nil
}

// byLane runs an instruction on each lane. A scalar operand serves them all, and args stand in for empty ones.
func (fr *frame) byLane(op mir.Opcode, flags mir.Flags, out, in []Data, args []mir.Operand) error {
	f := &fr.scratch
	f.Reset(fr.f.Machine, "")
	if len(out) == 0 {
		return ErrUnsupported
	}
	lanes := len(out[0].Lanes)
	for i, d := range slices.Concat(out, in) {
		switch {
		case len(d.Lanes) != lanes && (i < len(out) || d.Type.IsVector()):
			return ErrUnsupported
		case i < len(out):
			f.Operands = append(f.Operands, f.NewReg(d.Type.Elem(), 0, 0).Def())
		case d.Type != 0:
			f.Operands = append(f.Operands, f.NewReg(d.Type.Elem(), 0, 0).Use())
		default:
			f.Operands = append(f.Operands, args[i-len(out)])
		}
	}
	id := f.Insert(&mir.Instr{Op: op, Flags: flags, NumDefs: uint16(len(out))}, f.NewBlock(0), 0)
	x, y := make([]arith.Value, len(in)), make([]arith.Value, len(out))
	for lane := range lanes {
		for i, d := range in {
			if d.Type != 0 {
				x[i] = d.Lanes[lane%len(d.Lanes)]
			}
		}
		if err := fr.scalar(f, id, x, y); err != nil {
			return err
		}
		for i, d := range out {
			d.Lanes[lane] = y[i]
		}
	}
	return nil
}

// apply runs an opcode that takes only registers.
func (fr *frame) apply(op mir.Opcode, result Data, operands ...Data) error {
	return fr.byLane(op, 0, []Data{result}, operands, nil)
}

func (fr *frame) pure(op mir.Opcode) error {
	if slices.ContainsFunc(fr.out[:len(fr.out)+len(fr.in)], func(d Data) bool { return d.Type.IsVector() }) {
		return fr.vector(op)
	}
	var inRoom, outRoom [4]arith.Value
	in, out := inRoom[:0], outRoom[:0]
	for _, d := range fr.in {
		if d.Type == 0 {
			in = append(in, arith.Value{})
		}
		in = append(in, d.Lanes...)
	}
	for range fr.out {
		out = append(out, arith.Value{})
	}
	err := fr.scalar(fr.f, fr.id, in, out)
	for i, d := range fr.out {
		d.Lanes[0] = out[i]
	}
	return err
}

func (fr *frame) vector(op mir.Opcode) error {
	if len(fr.out) == 0 {
		return ErrUnsupported
	}
	out, in := fr.out[0], fr.in
	switch op {
	case mir.GBitcast, mir.GBuildVector, mir.GConcatVectors, mir.GMergeValues, mir.GUnmergeValues:
		s := newStore((in[0].Type.Bits()*len(in) + 7) / 8)
		for i, d := range in {
			s.write(i*d.Type.Bits(), d)
		}
		for i, d := range fr.out {
			s.read(i*d.Type.Bits(), d)
		}
	case mir.GExtract, mir.GInsert, mir.GExtractSubvector, mir.GInsertSubvector:
		return fr.part(op)
	case mir.GBuildVectorTrunc, mir.GSplatVector:
		if op == mir.GBuildVectorTrunc && len(in) != len(out.Lanes) {
			return ErrUnsupported
		}
		for i := range out.Lanes {
			if err := fr.apply(mir.GTrunc, Data{out.Type.Elem(), out.Lanes[i : i+1]}, in[i%len(in)]); err != nil {
				return err
			}
		}
	case mir.GExtractVectorElt, mir.GInsertVectorElt:
		index, elem := in[len(in)-1].Lanes[0], out.Type
		if op == mir.GInsertVectorElt {
			elem = in[1].Type
		}
		switch {
		case elem != in[0].Type.Elem():
			return ErrUnsupported
		case index.Poison || index.Hi != 0 || index.Lo >= uint64(len(in[0].Lanes)):
			return fr.apply(mir.GImplicitDef, out)
		case op == mir.GExtractVectorElt:
			out.Lanes[0] = in[0].Lanes[index.Lo]
		default:
			copy(out.Lanes, in[0].Lanes)
			out.Lanes[index.Lo] = in[1].Lanes[0]
		}
	case mir.GShuffleVector:
		return fr.shuffle()
	case mir.GSignBits:
		return fr.signBits()
	case mir.GConstant, mir.GFconstant:
		return ErrUnsupported
	default:
		if plain, ok := arith.Step(op); ok {
			return fr.reduce(plain)
		}
		if (op == mir.GIcmp || op == mir.GFcmp) && out.Type.Elem() != mir.S1 {
			return fr.wideCompare(op)
		}
		if op == mir.GSelect && in[0].Type.IsVector() {
			cond, err := fr.truths(in[0])
			if err != nil {
				return err
			}
			in = []Data{cond, in[1], in[2]}
		}
		return fr.byLane(op, fr.f.Instrs[fr.id].Flags, fr.out, in, fr.args)
	}
	return nil
}

// part extracts or inserts a range of a vector.
func (fr *frame) part(op mir.Opcode) error {
	whole, part, at := fr.in[0], fr.out[0], fr.args[len(fr.args)-1].Imm
	inserts := op == mir.GInsert || op == mir.GInsertSubvector
	if inserts {
		part = fr.in[1]
	}
	if op == mir.GExtractSubvector || op == mir.GInsertSubvector {
		at *= int64(whole.Type.Elem().Bits())
	}
	if at < 0 || at > int64(whole.Type.Bits()-part.Type.Bits()) {
		return ErrUnsupported
	}
	s := newStore((whole.Type.Bits() + 7) / 8)
	if s.write(0, whole); inserts {
		s.write(int(at), part)
		at = 0
	}
	s.read(int(at), fr.out[0])
	return nil
}

func (fr *frame) shuffle() error {
	out, lanes := fr.out[0], slices.Concat(fr.in[0].Lanes, fr.in[1].Lanes)
	mask := fr.f.Mask(fr.args[2])
	if len(mask) != len(out.Lanes) || out.Type.Elem() != fr.in[0].Type.Elem() {
		return ErrUnsupported
	}
	for i, n := range mask {
		switch {
		case n == mir.UndefinedLane:
			out.Lanes[i] = poison
		case n < 0 || int(n) >= len(lanes):
			return ErrUnsupported
		default:
			out.Lanes[i] = lanes[n]
		}
	}
	return nil
}

// reduce combines the lanes of all operands, from the first to the last.
func (fr *frame) reduce(op mir.Opcode) error {
	out := fr.out[0]
	var lanes []arith.Value
	for _, d := range fr.in {
		if d.Type.Elem() != out.Type {
			return ErrUnsupported
		}
		lanes = append(lanes, d.Lanes...)
	}
	out.Lanes[0] = lanes[0]
	for i := 1; i < len(lanes); i++ {
		if err := fr.apply(op, out, out, Data{out.Type, lanes[i : i+1]}); err != nil {
			return err
		}
	}
	return nil
}
