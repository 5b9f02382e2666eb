package main

import (
	"encoding/binary"
	"fmt"
)

// The numbers of the instructions, as target.toml gives them.
const (
	nop = iota
	li
	add
	sub
	mul
	and
	or
	xor
	shl
	lshr
	ashr
	eq
	ne
	slt
	sle
	ult
	ule
	lea
	la
	jmp
	jset
	jclear
	call
	callr
	ret
	ld // the first of four, for 1, 2, 4 and 8 bytes
	st = ld + 4
)

// sp is the number of the stack pointer, which follows r0 to r5.
const sp = 6

const (
	memorySize = 1 << 20
	maxSteps   = 100_000_000
	maxCalls   = 100_000
)

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

var arithmetic = [...]func(a, b int64) int64{
	add:  func(a, b int64) int64 { return a + b },
	sub:  func(a, b int64) int64 { return a - b },
	mul:  func(a, b int64) int64 { return a * b },
	and:  func(a, b int64) int64 { return a & b },
	or:   func(a, b int64) int64 { return a | b },
	xor:  func(a, b int64) int64 { return a ^ b },
	shl:  func(a, b int64) int64 { return a << uint64(b) },
	lshr: func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) },
	ashr: func(a, b int64) int64 { return a >> uint64(b) },
	eq:   func(a, b int64) int64 { return bit(a == b) },
	ne:   func(a, b int64) int64 { return bit(a != b) },
	slt:  func(a, b int64) int64 { return bit(a < b) },
	sle:  func(a, b int64) int64 { return bit(a <= b) },
	ult:  func(a, b int64) int64 { return bit(uint64(a) < uint64(b)) },
	ule:  func(a, b int64) int64 { return bit(uint64(a) <= uint64(b)) },
}

// execute runs code from pc until that function returns, and gives its result.
func execute(code []byte, pc int64) (int64, error) {
	memory, r := make([]byte, memorySize), [...]int64{sp: memorySize}
	var callers []int64
	for range maxSteps {
		if pc < 0 || pc >= int64(len(code)) || pc%instrSize != 0 || len(callers) > maxCalls {
			return 0, fmt.Errorf("the program ran to %#x, in %d calls", pc, len(callers))
		}
		in := code[pc : pc+instrSize]
		first, second, third := &r[in[1]], r[in[2]], r[in[3]]
		target := pc + int64(int32(binary.LittleEndian.Uint32(in[distanceAt:])))
		immediate := int64(binary.LittleEndian.Uint64(in[immediateAt:]))
		address := second + immediate
		switch pc += instrSize; in[0] {
		case nop:
		case li:
			*first = immediate
		case la:
			*first = target
		case lea:
			*first = address
		case ld, ld + 1, ld + 2, ld + 3, st, st + 1, st + 2, st + 3:
			var word [wordSize]byte
			if size := uint64(1) << ((in[0] - ld) % 4); uint64(address) > memorySize-size {
				return 0, fmt.Errorf("the program reached outside memory, to %#x", address)
			} else if in[0] < st {
				copy(word[:size], memory[address:])
				*first = int64(binary.LittleEndian.Uint64(word[:]))
			} else {
				binary.LittleEndian.PutUint64(word[:], uint64(*first))
				copy(memory[address:], word[:size])
			}
		case jmp:
			pc = target
		case jset, jclear:
			if *first&1 == bit(in[0] == jset) {
				pc = target
			}
		case call:
			callers, pc = append(callers, pc), target
		case callr:
			callers, pc = append(callers, pc), *first
		case ret:
			if len(callers) == 0 {
				return r[0], nil
			}
			callers, pc = callers[:len(callers)-1], callers[len(callers)-1]
		default:
			*first = arithmetic[in[0]](second, third)
		}
	}
	return 0, fmt.Errorf("the program has not ended after %d steps", maxSteps)
}
