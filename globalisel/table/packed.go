package table

// A word is packed as letters of five bits each, the lowest first. Those from more on have another after them.
const (
	last = '#'
	more = '^'
)

// Pack returns code as text that needs no escapes in Go. The Go compiler is far slower over a list of numbers.
func Pack(code []uint32) string {
	var text []byte
	for _, w := range code {
		for ; w >= 32; w >>= 5 {
			text = append(text, more+byte(w%32))
		}
		text = append(text, last+byte(w))
	}
	return string(text)
}

// Unpack returns the code that was packed, piece by piece, into some text.
func Unpack(pieces []string) []uint32 {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	code := make([]uint32, 0, size/2)
	for _, piece := range pieces {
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
