package bytecode

import "math/bits"

// A word is packed as letters of five bits each, the lowest first. Those from more on have another after them.
const (
	last = '#'
	more = '^'
)

// Pack returns code as text that needs no escapes in Go. The Go compiler is far slower over a list of numbers.
func Pack(code []uint32) string {
	text := make([]byte, 0, 4*len(code))
	for _, w := range code {
		for ; w >= 32; w >>= 5 {
			text = append(text, more+byte(w%32))
		}
		text = append(text, last+byte(w))
	}
	return string(text)
}

// Unpack returns the code that was packed, piece by piece, into some text. A program waits for this before it selects
// anything, and words vary too much in length to predict, so it takes eight letters at a time and does not branch on them.
func Unpack(pieces []string) []uint32 {
	words := 0
	for _, piece := range pieces {
		for ; len(piece) >= 8; piece = piece[8:] {
			words += bits.OnesCount64(lastLetters(eightLetters(piece)))
		}
		words += len(piece)
	}
	code := make([]uint32, 0, words)
	for _, piece := range pieces {
		for len(piece) >= 8 {
			x := eightLetters(piece)
			end := bits.TrailingZeros64(lastLetters(x)|1<<63) & 56 // the first bit of the word's last letter
			x = (x + (more-last)<<end - more*eachByte) & (32<<end - 1)
			x = x&0x001f001f001f001f | x&0x1f001f001f001f00>>3
			x = x&0x000003ff000003ff | x&0x03ff000003ff0000>>6
			code, piece = append(code, uint32(x)|uint32(x>>32)<<20), piece[end/8+1:]
		}
		w, shift := uint32(0), 0
		for i := range len(piece) {
			if c := uint32(piece[i]); c >= more {
				w, shift = w|(c-more)<<(shift&31), shift+5
			} else {
				code, w, shift = append(code, w|(c-last)<<(shift&31)), 0, 0
			}
		}
	}
	return code
}

const eachByte = 0x0101010101010101

func eightLetters(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// lastLetters sets the top bit of each byte that ends a word.
func lastLetters(x uint64) uint64 { return ^(x + (0x80-more)*eachByte) & (0x80 * eachByte) }
