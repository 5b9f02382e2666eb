// Package expr builds typed expression trees into generic MIR.
//
// A tree is made of immutable Nodes whose types are Go's, so that sizes and offsets are those of this process. A
// constructor never fails: a mistake is carried up the tree, and Err or Build reports it with its position.
//
// Operands are evaluated from left to right. A Node that is used twice is computed once, unless its first use was in an
// arm of Cond, And or Or that the second lies outside; Let moves it ahead of both.
//
// The code tests for its own faults and never traps. It calls nothing, but to divide 128-bit integers and to convert them
// to and from floats.
package expr

import (
	"fmt"
	"reflect"
)

// The limits of a tree. A constructor can make a few nodes, and one that must be computed again counts again.
const (
	maxDepth  = 10_000
	maxNodes  = 50_000
	maxParams = 1000
)

type op uint8

const (
	opInvalid op = iota
	opConst
	opParam
	opConvert
	opLen
	opRuneCount
	opLoad    // what the address x points to; a struct or an array is known by its address
	opAddr    // the address x, with a type
	opNonNil  // the pointer x, tested
	opOffset  // the address x, plus low
	opElement // the address of x[y], in steps of low
	opStride  // x*y + z, where z is an index below y
	opNot
	opAnd
	opOr
	opSpelled // whether the string x is one of those, each of low bytes, that make up text
	opMember  // whether bit x-y of high is set
	opEq
	opNe
	opLt
	opLe
	opGt
	opGe

	// From here on, a large literal anywhere in the tree makes an integer result 128 bits wide.
	opCond
	opLet
	opMin
	opMax
	opNeg
	opAbs
	opAdd
	opSub
	opMul
	opBitNot
	opBitAnd
	opBitOr
	opBitXor
	opShl
	opShr
	opUshr
	opDiv
	opRem
	opDivExact
	opDivFloor
	opDivNonNeg
	opRemNonNeg
)

// Node is an expression. It never changes, so trees and goroutines can share it.
type Node struct {
	op        op
	form      form
	large     bool // it holds a literal too large for 64 bits
	depth     int32
	pos       int // or noPos
	typ       reflect.Type
	x, y, z   *Node
	low, high uint64 // a constant's bits, extended by its sign; a float's are those of a float64
	text      string // a string constant, or the message of opInvalid
}

const noPos = -1

// Error is a mistake in a tree.
type Error struct {
	Pos     int // from At, of the node or else the nearest above it; or -1
	Message string
}

// Error returns the message, with its position if it has one.
func (e *Error) Error() string {
	if e.Pos == noPos {
		return e.Message
	}
	return fmt.Sprintf("at %d: %s", e.Pos, e.Message)
}

func invalid(format string, args ...any) *Node {
	return &Node{pos: noPos, text: fmt.Sprintf(format, args...)}
}

// firstInvalid returns the first operand that holds a mistake, or nil.
func firstInvalid(operands ...*Node) *Node {
	for _, n := range operands {
		if n == nil || n.op == opInvalid && n.text == "" {
			return invalid("a node is missing")
		} else if n.op == opInvalid {
			return n
		}
	}
	return nil
}

// node returns an operation on up to three operands, or the first mistake in them.
func node(o op, t reflect.Type, operands ...*Node) *Node {
	if bad := firstInvalid(operands...); bad != nil {
		return bad
	}
	n := &Node{op: o, typ: t, form: formOf(t), pos: noPos}
	var slots [3]*Node
	for i, x := range operands {
		slots[i], n.depth, n.large = x, max(n.depth, x.depth+1), n.large || x.large
	}
	if n.depth > maxDepth {
		return invalid("the expression is more than %d nodes deep", maxDepth)
	}
	n.x, n.y, n.z = slots[0], slots[1], slots[2]
	if n.widens(n.large) {
		n.typ, n.form = int128Type, int128Form
	}
	return n
}

// widens reports whether n is computed in more bits than its operands ask for, in a tree that has a large literal or not.
func (n *Node) widens(large bool) bool {
	return large && n.op >= opCond && n.form.integer() && n.form.bits < 128
}

// with sets the numbers of a node that has just been made.
func (n *Node) with(low, high uint64) *Node {
	if n.op != opInvalid {
		n.low, n.high = low, high
	}
	return n
}

// At returns a copy of n whose faults and mistakes have a position, which is any number from 0. It also serves the nodes
// below that have none. Share the copy, for it and n are computed separately.
func (n *Node) At(pos int) *Node {
	if bad := firstInvalid(n); bad != nil {
		if n = bad; n.pos != noPos {
			return n
		}
	}
	placed := *n
	placed.pos = max(pos, noPos)
	return &placed
}

// Type returns the type of n's value, or nil if it holds a mistake.
func (n *Node) Type() reflect.Type {
	if n == nil {
		return nil
	}
	return n.typ
}

// Err returns the first mistake in n as an *Error, or nil.
func (n *Node) Err() error {
	if bad := firstInvalid(n); bad != nil {
		return &Error{bad.pos, bad.text}
	}
	return nil
}

// Let computes x, with its faults, and then gives body, in which no use of x computes it again.
func Let(x, body *Node) *Node { return node(opLet, body.Type(), x, body) }
