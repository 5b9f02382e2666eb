package codegen

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/regalloc"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

const (
	// StackAlign is the alignment of the stack pointer at a call, in bytes.
	StackAlign = 16
	// ProbeInterval is how far the stack pointer may move without a touch of the memory there, so that it cannot pass
	// over a guard page.
	ProbeInterval = 4096

	maxFrame = 1<<31 - 1<<20 // so that every offset fits in 32 bits
)

// Frame is what a function needs of its frame. The arguments of its calls lie at the stack pointer, and its own objects
// above them: the Offset of each is from there.
type Frame struct {
	Size  int  // of both together
	Align int  // of the most aligned object
	Above int  // how much of the top of the frame its incoming arguments take
	Calls bool // the function calls, other than by a jump

	Saved   []mir.PhysReg // the registers that it writes and must preserve
	Uses    []FrameUse    // the operands that BuildFrame must replace
	Returns []mir.InstrID // the instructions that leave it, each of which needs an epilogue

	counts []int32 // by object
	order  []int
}

// FrameUse is an operand that names a stack object.
type FrameUse struct {
	Instr   mir.InstrID
	Operand int // its index in Function.Ops
}

// NeedsFramePointer reports whether the stack pointer cannot serve to find all of a function's frame, or must not.
func NeedsFramePointer(f *mir.Function) bool {
	return f.Traits&(mir.KeepsFramePointer|mir.MovesStackPointer) != 0 || f.Frame&mir.FrameAddressTaken != 0 || Realigns(f)
}

// NeedsBasePointer reports whether neither the stack pointer nor the frame pointer lies at a known distance from a
// function's objects, so that a third register must.
func NeedsBasePointer(f *mir.Function) bool {
	return f.Traits&mir.MovesStackPointer != 0 && Realigns(f)
}

// Realigns reports whether a function has an object that is more aligned than the stack.
func Realigns(f *mir.Function) bool {
	return slices.ContainsFunc(f.Stack, func(s mir.StackObject) bool {
		return s.Align > StackAlign && s.Kind != mir.Incoming && s.Kind != mir.SpillSlot
	})
}

// FreeOnEntry reports whether a prologue may write a register: it brings no argument, and need not be preserved.
func FreeOnEntry(f *mir.Function, r mir.PhysReg) bool {
	overlaps := func(other mir.PhysReg) bool { return f.Machine.Covers(r, other) }
	return !slices.ContainsFunc(f.LiveIns, overlaps) && !slices.ContainsFunc(f.Machine.Conventions[f.Convention].Preserved, overlaps)
}

// measure describes a function whose registers are allocated, and places its objects.
func (fr *Frame) measure(f *mir.Function, a *regalloc.Allocator) error {
	m, props := f.Machine, f.Machine.Props()
	fr.Size, fr.Align, fr.Above, fr.Calls = 0, 1, 0, f.Frame&mir.HasCalls != 0
	fr.Saved, fr.Uses, fr.Returns = fr.Saved[:0], fr.Uses[:0], fr.Returns[:0]
	for _, r := range m.Conventions[f.Convention].Preserved {
		if !m.Registers[r].Reserved && a.Writes(r) {
			fr.Saved = append(fr.Saved, r)
		}
	}
	fr.counts = append(fr.counts[:0], make([]int32, len(f.Stack))...)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if last := f.Blocks[b].Last; props.Of(f.Instrs[last].Op)&mir.Returns != 0 {
			fr.Returns = append(fr.Returns, last)
		}
	}
	if len(f.Stack) > 0 {
		for id := range a.Framed {
			for i, ops := 0, f.Ops(id); i < len(ops); i++ {
				if ops[i].Kind == mir.KindFrame {
					fr.Uses = append(fr.Uses, FrameUse{id, i})
					fr.counts[ops[i].Imm-1]++
				}
			}
		}
	}
	return fr.place(f)
}

// place puts the objects that are used most for their size nearest the stack pointer, where offsets are shortest.
func (fr *Frame) place(f *mir.Function) error {
	fr.order = fr.order[:0]
	realigns := Realigns(f)
	for i := range f.Stack {
		switch s := &f.Stack[i]; {
		case s.Size > maxFrame || s.Align > maxFrame/2:
			fr.Size = maxFrame + 1
		case s.Kind == mir.Incoming:
			fr.Above = max(fr.Above, -s.Offset)
		case s.Kind == mir.Outgoing:
			fr.Size, fr.Align = max(fr.Size, s.Offset+s.Size), max(fr.Align, s.Align)
		case fr.counts[i] > 0:
			if s.Kind == mir.SpillSlot { // not every register has a move of under four bytes, and none needs more than the stack's alignment
				s.Size, s.Align = max(s.Size, 4), min(s.Align, StackAlign)
			}
			fr.order, fr.Align = append(fr.order, i), max(fr.Align, s.Align)
		}
	}
	slices.SortFunc(fr.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(int64(fr.counts[b])*int64(max(8, f.Stack[a].Size)), int64(fr.counts[a])*int64(max(8, f.Stack[b].Size))), a-b)
	})
	for _, i := range fr.order {
		s := &f.Stack[i]
		s.Offset = pow2.RoundUp(fr.Size, max(s.Align, 1))
		fr.Size = s.Offset + max(s.Size, 1)
	}
	if realigns {
		fr.Align = max(fr.Align, 2*StackAlign)
	}
	if fr.Size+fr.Align > maxFrame {
		return f.Errorf(f.Blocks[f.Entry].First, "its frame would be larger than %d bytes", maxFrame)
	}
	return nil
}
