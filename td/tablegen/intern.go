package tablegen

import (
	"hash/maphash"
	"slices"
	"strings"
)

// add stores a node, and returns its handle as if it were concrete.
func (e *evaluator) add(n node) val {
	if e.nodeCount%pageSize == 0 {
		e.allot(pageSize * (nodeBytes + 16)) // with their slots in a table
		e.pages = append(e.pages, new([pageSize]node))
	}
	v := val(e.nodeCount << 1)
	e.nodeCount++
	*e.node(v) = n
	return v
}

func mix(hash uint64, v val) uint64 { return (hash<<23 | hash>>41 ^ uint64(v)) * 0x9E3779B97F4A7C15 }

// leaf returns the value with a payload.
func (e *evaluator) leaf(n node) val {
	hash := uint32(mix(mix(mix(uint64(n.op), val(n.typ)), n.arg[0]), n.arg[1]) >> 32)
	i := e.nodes.first(hash)
	for ; e.nodes.slots[i].v != none; i = e.nodes.after(i) {
		if slot := e.nodes.slots[i]; slot.hash == hash {
			if old := e.node(slot.v); old.op == n.op && old.typ == n.typ && old.arg == n.arg {
				return slot.v
			}
		}
	}
	v := e.add(n)
	if n.mentions != 0 {
		v |= 1
	}
	e.nodes.put(i, hash, v)
	return v
}

// compose returns the value with some operands, without evaluating it.
func (e *evaluator) compose(op opcode, typ typeID, operands ...val) val {
	e.work(len(operands))
	sum := mix(uint64(op), val(typ))
	for _, v := range operands {
		sum = mix(sum, v)
	}
	hash := uint32(sum >> 32)
	i := e.nodes.first(hash)
	for ; e.nodes.slots[i].v != none; i = e.nodes.after(i) {
		if slot := e.nodes.slots[i]; slot.hash == hash {
			if old := e.node(slot.v); old.op == op && old.typ == typ && slices.Equal(e.operandsOf(old), operands) {
				return slot.v
			}
		}
	}
	v := e.addComposed(op, typ, operands)
	e.nodes.put(i, hash, v)
	return v
}

func (e *evaluator) addComposed(op opcode, typ typeID, operands []val) val {
	n := node{op: op, typ: typ}
	weight, pending := uint64(8), val(0)
	for _, v := range operands {
		if v == lost {
			e.failLost(e.at)
		}
		part := e.node(v)
		n.mentions |= part.mentions
		n.depth = max(n.depth, part.depth)
		weight += uint64(part.weight) + 2
		pending |= v & 1
	}
	if n.depth++; n.depth > maxValueDepth {
		e.fail("this makes a value that nests more than %d deep, which is the limit", maxValueDepth)
	}
	if weight > maxWeight {
		e.fail("this makes a value of more than %d MiB in print, which is the limit", maxWeight>>20)
	}
	n.weight = uint32(weight)

	switch op {
	case opBits:
		e.classifyBits(&n, operands)
	case opList, opDag, opNames, opCond:
	case opAnd, opOr:
		if e.shortCircuit(op, operands[0]) != none {
			n.mentions |= restless
		}
		pending = 1
	case opCast, opExists, opInstances:
		if op != opCast || e.types[typ].kind == kindRecord {
			n.mentions |= awaitsEnd
		}
		pending = 1
	default:
		pending = 1
	}

	if len(operands) < spilled {
		n.flags |= uint8(copy(n.arg[:], operands))
	} else {
		n.flags |= spilled
		n.arg = [2]val{e.spillOperands(operands), val(len(operands))}
	}
	return e.add(n) | pending
}

func (e *evaluator) classifyBits(n *node, bits []val) {
	source, inOrder := none, len(bits) > 0
	for i, b := range bits {
		if b == unset {
			n.flags |= hasUnset
		}
		part := e.node(b)
		if part.op != opBitOf {
			inOrder = false
			if !b.concrete() && !isOwnBit(part) {
				n.mentions |= restless
			}
			continue
		}
		if i == 0 {
			source = part.arg[0]
		}
		inOrder = inOrder && part.arg[0] == source && e.integer(part.arg[1]) == int64(i)
	}
	if inOrder {
		n.flags |= whole
	}
}

func (e *evaluator) spillOperands(operands []val) val {
	last := len(e.spill) - 1
	if last < 0 || len(e.spill[last])+len(operands) > 1<<spillBits {
		size := max(1<<spillBits, len(operands))
		e.allot(4 * size)
		e.spill = append(e.spill, make([]val, 0, size))
		last++
	}
	at := last<<spillBits | len(e.spill[last])
	e.spill[last] = append(e.spill[last], operands...)
	return val(at)
}

func (e *evaluator) push(v ...val) { e.stack = append(e.stack, v...) }

// collect composes a value of what was pushed since the stack had some height, and pops that.
func (e *evaluator) collect(op opcode, typ typeID, height int) val {
	e.room(uint64(len(e.stack) - height))
	v := e.compose(op, typ, e.stack[height:]...)
	e.stack = e.stack[:height]
	return v
}

func bitValue(b bool) val {
	if b {
		return bit1
	}
	return bit0
}

// intOfBool returns the int 0 or 1.
func intOfBool(b bool) val { return bitValue(b) - bit0 + int0 }

func (e *evaluator) intValue(i int64) val {
	if uint64(i) < smallInts {
		return int0 + val(i)<<1
	}
	return e.leaf(node{op: opInt, typ: intType, weight: 12, arg: [2]val{val(i), val(i >> 32)}})
}

// bitsValue returns the low bits of a number, and zeros beyond the 64th.
func (e *evaluator) bitsValue(i int64, width int) val {
	height := len(e.stack)
	for b := range width {
		e.stack = append(e.stack, bitValue(uint64(i)>>b&1 != 0))
	}
	return e.collect(opBits, e.bitsType(width), height)
}

func (e *evaluator) typeValue(t typeID) val { return e.leaf(node{op: opType, typ: t, weight: 16}) }

func (e *evaluator) dagValue(d dagParts) val {
	e.room(uint64(len(d.args)))
	height := len(e.stack)
	e.push(d.name)
	e.push(d.names...)
	names := e.compose(opNames, noType, e.stack[height:]...)
	e.stack = append(append(e.stack[:height], d.args...), d.operator, names)
	v := e.compose(opDag, dagType, e.stack[height:]...)
	e.stack = e.stack[:height]
	return v
}

// defValue returns the value that refers to a def, whose superclasses must all have been added.
func (e *evaluator) defValue(r *Record) val {
	if r.self == none {
		r.self = e.add(node{op: opDef, typ: e.typeOfRecord(r), weight: e.node(r.name).weight, arg: [2]val{val(len(e.referents))}})
		e.referents = append(e.referents, r)
	}
	return r.self
}

func (e *evaluator) newAnonymousName() val {
	e.anonymous++
	return e.add(node{op: opAnonymous, typ: stringType, weight: 16, mentions: anonName, arg: [2]val{val(e.anonymous - 1)}}) | 1
}

// stringValue returns the string of a text, which it keeps.
func (e *evaluator) stringValue(text string) val {
	e.work(len(text) >> 4)
	hash := uint32(maphash.String(e.seed, text))
	v, slot := probeString(e.store, hash, text)
	if v == none {
		v = e.addString(slot, hash, text)
	}
	return v
}

// builtString returns the string of some bytes, which it copies if they are new, and whose buffer it takes
// for the next string.
func (e *evaluator) builtString(text []byte) val {
	e.roomForText(int64(len(text)))
	e.work(len(text) >> 4)
	e.bytes = text[:0]
	hash := uint32(maphash.Bytes(e.seed, text))
	v, slot := probeString(e.store, hash, text)
	if v != none {
		return v
	}
	if e.arena.Cap()-e.arena.Len() < len(text) {
		size := max(64<<10, len(text))
		e.allot(size)
		e.arena = strings.Builder{}
		e.arena.Grow(size)
	}
	start := e.arena.Len()
	e.arena.Write(text)
	return e.addString(slot, hash, e.arena.String()[start:])
}

func (e *evaluator) addString(slot, hash uint32, text string) val {
	e.roomForText(int64(len(text)))
	e.allot(24)
	v := e.add(node{op: opString, typ: stringType, weight: uint32(len(text)) + 2, arg: [2]val{val(len(e.spellings))}})
	if len(e.spellings) == cap(e.spellings) {
		e.spellings = slices.Grow(e.spellings, len(e.spellings)) // append alone would copy them four times over
	}
	e.spellings = append(e.spellings, spelling{text: text})
	e.strings.put(slot, hash, v)
	return v
}

// codeIf returns an opString, or the same text as a code block.
func (e *evaluator) codeIf(code bool, v val) val {
	if !code {
		return v
	}
	n := e.node(v)
	return e.leaf(node{op: opCode, typ: stringType, weight: n.weight + 2, arg: [2]val{n.arg[0]}})
}

// variableKind says which bits of mentions a name may get. Keeping the kinds apart means that the many
// references to fields are never taken for template arguments or iterators, which are replaced far more often.
type variableKind uint8

const (
	fieldVariable variableKind = iota
	iteratorVariable
	argumentVariable
	implicitName
	variableKinds
)

var mentionBits = [variableKinds]struct{ first, count int }{{3, 1}, {4, 10}, {14, 12}, {26, 6}}

// variable returns the variable of a name, which is an opString.
func (e *evaluator) variable(kind variableKind, name val, t typeID) val {
	n := e.node(name)
	if n.arg[1] == 0 {
		bits := mentionBits[kind]
		n.arg[1] = 1 << (bits.first + e.variables[kind]%bits.count)
		e.variables[kind]++
	}
	return e.leaf(node{op: opVar, typ: t, weight: n.weight, mentions: mentions(n.arg[1]), arg: [2]val{name}})
}

// mentionOf returns the bit of the variables of a name, or 0 if there are none.
func (e *evaluator) mentionOf(name val) mentions { return mentions(e.node(name).arg[1]) }
