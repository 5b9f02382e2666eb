package llvmir

import (
	"encoding/binary"
	"math/bits"
)

// The functions here take the text that is left, and return what is left after the piece that they expect. If that is
// not there they return "", on which all of them fail in turn, so a line needs only one test, at its end.

// ones has a 1 in each byte.
const ones = 0x0101010101010101

// after passes a phrase. It compiles to a comparison or two if that is a constant of at most 8 bytes.
func after(s, phrase string) string {
	if len(s) >= len(phrase) && s[:len(phrase)] == phrase {
		return s[len(phrase):]
	}
	return ""
}

// afterWord passes a word that is a whole token.
func afterWord(s, word string) string {
	if s = after(s, word); s == "" || classes[s[0]]&nameChar != 0 {
		return ""
	}
	return s
}

// shortNumber passes at most 7 digits that are a whole token and have no zero in front. It takes them all at once, since a
// processor cannot guess how many there are.
func shortNumber(s string) (uint32, string) {
	if len(s) < 8 {
		return 0, ""
	}
	w := binary.LittleEndian.Uint64([]byte(s[:8])) ^ '0'*ones
	n := uint(bits.TrailingZeros64((w+(0x80-10)*ones|w)&(0x80*ones))) / 8
	if n-1 >= 7 || classes[s[n]]&nameChar != 0 || uint8(w) == 0 && n > 1 {
		return 0, ""
	}
	w <<= -(8 * n) % 64
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return uint32(w * (10000<<32 + 1) >> 32), s[n:]
}

// lexicon gives each of a few words a value other than 0. It is a hash table in which no two collide.
type lexicon struct {
	multiplier uint64
	entries    [1 << lexiconBits]lexeme
}

const lexiconBits = 7

type lexeme struct {
	word  uint64 // its first 8 bytes
	value uint32
}

func newLexicon[T ~uint8 | ~uint16 | ~uint32](words []string, value func(i int, word string) T) *lexicon {
	l := new(lexicon)
	for placed := 0; placed < len(words); {
		*l = lexicon{multiplier: l.multiplier + 0x9e3779b97f4a7c15}
		for placed = 0; placed < len(words); placed++ {
			var padded [8]byte
			copy(padded[:], words[placed])
			word := binary.LittleEndian.Uint64(padded[:])
			if l.place(word).word != 0 {
				break
			}
			*l.place(word) = lexeme{word, uint32(value(placed, words[placed]))}
		}
	}
	return l
}

func (l *lexicon) place(word uint64) *lexeme { return &l.entries[word*l.multiplier>>(64-lexiconBits)] }

// find passes one of the words, or the first 8 bytes of a longer one. Any byte below '0' ends a word, so the caller must
// check what follows.
func (l *lexicon) find(s string) (uint32, string) {
	if len(s) < 8 {
		return 0, ""
	}
	w := binary.LittleEndian.Uint64([]byte(s[:8]))
	ends := (w - '0'*ones) &^ w & (0x80 * ones)
	w &= ends&-ends>>7 - 1
	if e := l.place(w); e.word == w && w != 0 {
		return e.value, s[bits.TrailingZeros64(ends)/8:]
	}
	return 0, ""
}
