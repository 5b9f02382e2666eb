package sccp

import (
	"math/bits"

	"github.com/tblgen/tblgen/internal/reuse"
)

// queue is a set of positions that gives up its least first. Each level has a bit for each word of the level
// below that is not zero.
type queue struct{ levels [][]uint64 }

func (q *queue) reset(size int) {
	old := q.levels[:cap(q.levels)]
	for q.levels = q.levels[:0]; len(q.levels) == 0 || size > 1; {
		var level []uint64
		if len(q.levels) < len(old) {
			level = old[len(q.levels)]
		}
		size = (size + 63) / 64
		q.levels = append(q.levels, reuse.Zeroed(level, size))
	}
}

func (q *queue) add(at int32) {
	for _, level := range q.levels {
		word := level[at/64]
		if level[at/64] |= 1 << (at % 64); word != 0 {
			return
		}
		at /= 64
	}
}

// take removes and returns the least position, or 0 if there is none.
func (q *queue) take() int32 {
	top := len(q.levels) - 1
	if q.levels[top][0] == 0 {
		return 0
	}
	var least int32
	for i := top; i >= 0; i-- {
		least = least*64 + int32(bits.TrailingZeros64(q.levels[i][least]))
	}
	at := least
	for _, level := range q.levels {
		if level[at/64] &^= 1 << (at % 64); level[at/64] != 0 {
			break
		}
		at /= 64
	}
	return least
}
