// Package textform holds what a mir.Function keeps only so that it can be written as it was read. Nothing here changes
// what the function computes, so it is hidden from other modules, and is free to change with LLVM's text.
package textform

import "strings"

// Notes are a function's part of its text.
type Notes struct {
	// The next free numbers of registers, blocks, stack objects and entries of the constant pool.
	NextReg, NextBlock, NextStack, NextPool int

	Opcodes []string // the names of those from mir.FirstUnknown on
	Foreign []string // the names of classes, banks and sub-register indices that the machine does not know

	headers []Header // by block, as far as any has one
}

// ForeignSub plus an index in Notes.Foreign stands for a sub-register index that the machine does not know.
const ForeignSub = 1 << 15

// Header has the lines that open a block as they were read, or "" for those that are to be made from the block.
type Header struct{ Label, Successors, LiveIns string }

// Header returns that of a block.
func (n *Notes) Header(block uint32) Header {
	if int(block) < len(n.headers) {
		return n.headers[block]
	}
	return Header{}
}

// EditHeader returns that of a block, to be changed before the next call.
func (n *Notes) EditHeader(block uint32) *Header {
	for int(block) >= len(n.headers) {
		n.headers = append(n.headers, Header{})
	}
	return &n.headers[block]
}

// ForgetSuccessors drops a line that no longer holds.
func (n *Notes) ForgetSuccessors(block uint32) {
	if int(block) < len(n.headers) {
		n.headers[block].Successors = ""
	}
}

// MoveSuccessors gives one block's line to another, which takes over its successors.
func (n *Notes) MoveSuccessors(from, to uint32) {
	n.ForgetSuccessors(to)
	if line := n.Header(from).Successors; line != "" {
		n.ForgetSuccessors(from)
		n.EditHeader(to).Successors = line
	}
}

// KeepSuccessors drops from a block's line the successors for whose place keep is false. The others keep their probabilities.
func (n *Notes) KeepSuccessors(block uint32, keep func(i int) bool) {
	line := n.Header(block).Successors
	if line == "" {
		return
	}
	var kept []string
	for i, entry := range strings.Split(line, "%bb.")[1:] {
		if end := strings.IndexAny(entry, ",;\n"); end >= 0 {
			entry = entry[:end]
		}
		if keep(i) {
			kept = append(kept, " %bb."+entry)
		}
	}
	n.headers[block].Successors = "successors:" + strings.Join(kept, ",")
}

// Sealed gives the type that embeds it notes that only Of can reach.
type Sealed struct{ notes Notes }

func (s *Sealed) open() *Notes { return &s.notes }

// Of returns the notes of a *mir.Function.
func Of(f interface{ open() *Notes }) *Notes { return f.open() }

// In is Of for package mir. It adds less to the cost by which the compiler decides to inline its caller.
func In(s *Sealed) *Notes { return &s.notes }

// Emptied returns no notes, in the arrays of s.
func Emptied(s *Sealed) Sealed {
	return Sealed{Notes{Opcodes: s.notes.Opcodes[:0], Foreign: s.notes.Foreign[:0], headers: s.notes.headers[:0]}}
}
