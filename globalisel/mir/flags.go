package mir

import (
	"slices"
	"strings"
)

// Flags is a set of the flags of an instruction, such as nsw. [FlagNamed] gives each.
type Flags uint32

// Generated packages hold flags by their place in these lists, so names are added only at the end.
var (
	flagNames = strings.Fields("frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw exact " +
		"nofpexcept nomerge unpredictable noconvergent nneg disjoint nusw samesign inbounds")
	frameFlagNames = []string{"hasCalls", "adjustsStack", "isFrameAddressTaken", "isReturnAddressTaken"}
)

// FlagNamed returns the flag that LLVM's MIR writes as name, such as "nsw", "exact" or "nnan", or 0 if there is none.
func FlagNamed(name string) Flags {
	if i := slices.Index(flagNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Names returns the names of the flags, in the order in which MIR writes them.
func (flags Flags) Names() []string { return namesOfBits(uint32(flags), flagNames) }

// FrameFlags is a set of the facts about a function's frame that selection can establish.
type FrameFlags uint8

// The frame flags.
const (
	HasCalls           FrameFlags = 1 << iota // it calls, other than by a jump
	AdjustsStack                              // it makes room on the stack for a call
	FrameAddressTaken                         // it reads its frame pointer
	ReturnAddressTaken                        // it reads the address to which it returns
)

// Names returns the names of the flags, as MIR's frameInfo writes them.
func (flags FrameFlags) Names() []string { return namesOfBits(uint32(flags), frameFlagNames) }

func namesOfBits(set uint32, all []string) (names []string) {
	for i, name := range all {
		if set>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return slices.Clip(names)
}
