package bytecode

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func TestUnpackUndoesPack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	code, starts, stretches := []uint32{0}, []uint32{}, []string{Pack(0, []uint32{0})}
	for range 5000 {
		start := uint32(len(code))
		code = append(code, Word(Accept, 0, 0))
		for range r.IntN(12) {
			code = append(code, []uint32{r.Uint32(), 1<<32 - 1, 1 << 31}[r.IntN(3)]>>r.IntN(33))
		}
		starts, stretches = append(starts, start), append(stretches, Pack(start, nil), Pack(start, code[start:]))
	}
	starts = append(starts, uint32(len(code)))
	p := NewPacked(append(stretches, Pack(uint32(len(code)), nil)))
	if p.Unpack(starts[7]); p.Words[starts[6]] != 0 || p.Words[starts[8]] != 0 {
		t.Error("more than one stretch was unpacked")
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i, start := range starts[:len(starts)-1] {
				if p.Unpack(start); !slices.Equal(p.Words[start:starts[i+1]], code[start:starts[i+1]]) {
					t.Errorf("the stretch at %d changed", start)
				}
			}
		})
	}
	readers.Wait()
}
