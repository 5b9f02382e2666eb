package codegen

import (
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// poolConstant is the bytes of a pool entry, and zeros up to its alignment. It is empty if no instruction uses it.
type poolConstant string

const maxPoolBytes = 64

func (a *Assembler) useConstant(id mir.InstrID, i int) error {
	p, entry := a.piece, &a.f.Pool[i]
	if p.pool == nil {
		p.pool = make([]poolConstant, len(a.f.Pool))
	}
	if p.pool[i] != "" {
		return nil
	}
	var b [maxPoolBytes]byte
	size := (entry.Bits + 7) / 8
	if size < 1 || max(size, entry.Align) > len(b) || !poolBytes(b[:], entry) {
		return a.f.Errorf(id, "the constant pool cannot hold %s", entry.Value)
	}
	if clear(b[size:]); entry.Bits%8 != 0 {
		b[size-1] &= 1<<(entry.Bits%8) - 1
	}
	p.pool[i] = poolConstant(b[:pow2.Ceil(max(size, entry.Align))])
	return nil
}

// poolBytes fills b with an entry's bits. Those of a wide one are only in its text.
func poolBytes(b []byte, entry *mir.PoolEntry) bool {
	kind, text, _ := strings.Cut(entry.Value, " ")
	integer, base := strings.HasPrefix(kind, "i"), 10
	switch {
	case entry.Bits <= 64, entry.Bits == 80 && !integer:
		binary.LittleEndian.PutUint64(b, entry.Low)
		binary.LittleEndian.PutUint64(b[8:], entry.High)
		return true
	case kind == "fp128" && len(text) == 35 && strings.HasPrefix(text, "0xL"): // the low half comes first
		text, base = text[19:]+text[3:19], 16
	case !integer:
		return false
	}
	v, ok := new(big.Int).SetString(text, base)
	for i := 0; ok && i < entry.Bits; i++ {
		b[i/8] |= byte(v.Bit(i)) << (i % 8)
	}
	return ok
}
