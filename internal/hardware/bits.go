package hardware

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
)

// Values lie in records with their lowest bit first, and places are counted in bits.

func putWord(b []byte, at, width int, v uint64) {
	for width > 0 {
		n := min(width, 8-at%8)
		mask := byte(1<<n-1) << (at % 8)
		b[at/8] = b[at/8]&^mask | byte(v)<<(at%8)&mask
		at, width, v = at+n, width-n, v>>n
	}
}

func word(b []byte, at, width int) (v uint64) {
	for done := 0; done < width; {
		n := min(width-done, 8-at%8)
		v |= uint64(b[at/8]>>(at%8)&(1<<n-1)) << done
		at, done = at+n, done+n
	}
	return v
}

func put(b []byte, at int, v bv.Bits) {
	if v.Width() <= 64 {
		putWord(b, at, v.Width(), v.Uint64())
		return
	}
	size := (v.Width() + 7) / 8
	for i, x := range v.Unsigned().FillBytes(make([]byte, size)) {
		low := 8 * (size - 1 - i)
		putWord(b, at+low, min(8, v.Width()-low), uint64(x))
	}
}

func get(b []byte, at, width int) bv.Bits {
	if width <= 64 {
		return bv.Int(width, int64(word(b, at, width)))
	}
	var digits []byte
	for low := 0; low < width; low += 8 {
		digits = append(digits, byte(word(b, at+low, min(8, width-low))))
	}
	slices.Reverse(digits)
	return bv.Big(width, new(big.Int).SetBytes(digits))
}

// fill sets or clears so many bits.
func fill(b []byte, at, width int, set bool) {
	var v uint64
	if set {
		v = ^v
	}
	for ; width > 0; at, width = at+64, width-64 {
		putWord(b, at, min(width, 64), v)
	}
}

func scramble(r *rand.Rand, b []byte) {
	for at := 0; at < len(b); at += 8 {
		putWord(b, 8*at, 8*min(8, len(b)-at), r.Uint64())
	}
}

// drawn has edge and random values by width. Drawing each one anew would take most of the time.
var drawn sync.Map

func valuesOf(width int) []bv.Bits {
	list, ok := drawn.Load(width)
	if !ok {
		r, values := rand.New(rand.NewPCG(uint64(width), 0)), make([]bv.Bits, 1<<13)
		for i := range values {
			values[i] = smt.Draw(r, width)
		}
		list, _ = drawn.LoadOrStore(width, values)
	}
	return list.([]bv.Bits) //nolint:forcetypeassert // nothing else is stored
}

// show writes a value in hexadecimal, lane 0 first. A digit that care, unless that is nil, has no bit of is a "?".
func show(b, care []byte, at int, t mir.Type) string {
	width, lanes := t.Elem().Bits(), make([]string, t.Lanes())
	for i := range lanes {
		text := []byte(get(b, at+i*width, width).String())
		for low := 0; care != nil && low < width; low += 4 {
			if word(care, at+i*width+low, min(4, width-low)) == 0 {
				text[len(text)-1-low/4] = '?'
			}
		}
		if lanes[i] = string(text); width == 1 {
			lanes[i] = lanes[i][len("0x"):]
		}
	}
	if !t.IsVector() {
		return lanes[0]
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}
