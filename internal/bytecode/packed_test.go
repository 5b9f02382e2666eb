package bytecode

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUnpackUndoesPack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var code []uint32
	var pieces []string
	for range 5000 {
		start := len(code)
		for range r.IntN(12) {
			code = append(code, []uint32{r.Uint32(), 1<<32 - 1, 1 << 31}[r.IntN(3)]>>r.IntN(33))
		}
		pieces = append(pieces, Pack(code[start:]))
	}
	if !slices.Equal(Unpack(pieces), code) {
		t.Error("the code changed")
	}
}
