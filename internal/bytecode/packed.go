package bytecode

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// A word is packed as letters of five bits each, the lowest first. Those from more on have another after them.
const (
	last = '#'
	more = '^'
)

// Pack returns a stretch of code, after its address, as text that needs no escapes in Go. The Go compiler is far
// slower over a list of numbers. A stretch starts with a check or an Accept, and holds all the actions of its Accepts.
func Pack(at uint32, stretch []uint32) string {
	text := appendWord(make([]byte, 0, 8+4*len(stretch)), at)
	for _, w := range stretch {
		text = appendWord(text, w)
	}
	return string(text)
}

func appendWord(text []byte, w uint32) []byte {
	for ; w >= 32; w >>= 5 {
		text = append(text, more+byte(w%32))
	}
	return append(text, last+byte(w))
}

func cutWord(text string) (w uint32, rest string) {
	i := 0
	for ; text[i] >= more; i++ {
		w |= uint32(text[i]-more) << (5 * i)
	}
	return w | uint32(text[i]-last)<<(5*i), text[i+1:]
}

// Packed is code that is unpacked a stretch at a time, as it is reached: a program runs little of a large table, and
// would otherwise wait for all of it. It is safe for concurrent use.
type Packed struct {
	// Words is 0, which is a Reject, where it is still packed. The first word of a check must be read by Fetch. Once
	// that has given another, the rest of its stretch is there for plain reads.
	Words []uint32

	stretches []string
	mu        sync.Mutex
	buffer    []uint32
}

// NewPacked returns the code in some packed stretches, which are in order. The last is empty, and so gives the length.
func NewPacked(stretches []string) *Packed {
	length, _ := cutWord(stretches[len(stretches)-1])
	return &Packed{Words: make([]uint32, length), stretches: stretches}
}

// Fetch returns the first word of a check.
func Fetch(code []uint32, at uint32) uint32 { return atomic.LoadUint32(&code[at]) }

// Unpack makes sure that the operation at an address, which is not 0, is in Words.
func (p *Packed) Unpack(at uint32) {
	if Fetch(p.Words, at) != 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Words[at] != 0 {
		return
	}
	next := sort.Search(len(p.stretches), func(i int) bool {
		start, _ := cutWord(p.stretches[i])
		return start > at
	})
	start, text := cutWord(p.stretches[next-1])
	for p.buffer = p.buffer[:0]; text != ""; {
		var w uint32
		w, text = cutWord(text)
		p.buffer = append(p.buffer, w)
	}
	for i, w := range slices.Backward(p.buffer) { // so that whoever sees a word sees all after it
		atomic.StoreUint32(&p.Words[int(start)+i], w)
	}
}
