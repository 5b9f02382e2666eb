package term

import (
	"math/bits"

	"github.com/tblgen/tblgen/internal/arith/bv"
)

// key is what tells a term from all others. It has no pointers, so the collector need not look at it.
type key struct {
	aux   uint64
	args  [3]int32 // one more than the ID of each
	width int32
	op    bv.Op
}

func keyOf(op bv.Op, width int, aux uint64, args ...*Term) key {
	k := key{op: op, width: int32(width), aux: aux}
	for i, a := range args {
		k.args[i] = int32(a.ID + 1)
	}
	return k
}

func (k *key) hash() uint64 {
	high, low := bits.Mul64(k.aux^uint64(k.width)<<40^uint64(k.args[2])<<16^0x9e3779b97f4a7c15, uint64(k.args[0])<<32^uint64(k.args[1])<<6^uint64(k.op)^0xd6e8feb86659fd93)
	return (high ^ low) * 0x9e3779b97f4a7c15 >> 32
}

// table finds a term by its key. A proof makes many small ones, and with Go's map it spent most of its time growing them.
type table struct {
	slots []int32 // one more than an index in keys, with open addressing
	keys  []key
	terms []*Term
}

func (t *table) get(k *key) *Term {
	if t.slots == nil {
		return nil
	}
	for at, mask := k.hash(), uint64(len(t.slots)-1); t.slots[at&mask] != 0; at++ {
		if i := t.slots[at&mask] - 1; t.keys[i] == *k {
			return t.terms[i]
		}
	}
	return nil
}

func (t *table) add(k *key, term *Term) {
	if len(t.keys) == cap(t.keys) {
		room := max(128, 4*len(t.keys))
		t.slots, t.keys, t.terms = make([]int32, 2*room), append(make([]key, 0, room), t.keys...), append(make([]*Term, 0, room), t.terms...)
		for i := range t.keys {
			t.place(i)
		}
	}
	t.keys, t.terms = append(t.keys, *k), append(t.terms, term)
	t.place(len(t.keys) - 1)
}

func (t *table) place(i int) {
	at, mask := t.keys[i].hash(), uint64(len(t.slots)-1)
	for t.slots[at&mask] != 0 {
		at++
	}
	t.slots[at&mask] = int32(i + 1)
}
