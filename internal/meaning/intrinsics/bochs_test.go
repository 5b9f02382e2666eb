package intrinsics_test

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"
)

// bochsFaults are the lanes on which Bochs departs from Intel's manual.
var bochsFaults = []struct {
	name       *regexp.Regexp
	slot, size int
	is         func(lane uint64) bool
}{
	// It takes a count of 64 for 0.
	{regexp.MustCompile(`ps(rl|ra|ll)[iv]?\.q`), 1, 8, func(n uint64) bool { return n == 64 }},
	// It finds these out of range, though they truncate to 0 or to a number with its top bit set.
	{regexp.MustCompile(`cvttpd2uqq`), 0, 8, func(x uint64) bool {
		f := math.Float64frombits(x)
		return f > -1 && f <= -0.5 || f >= 0x1p63 && f < 0x1p64
	}},
	// With an odd scale, it rounds 1.5 to 1.
	{regexp.MustCompile(`rndscale\.ps`), 0, 4, func(x uint64) bool { return x<<41 == 1<<63 }},
	{regexp.MustCompile(`rndscale\.pd`), 0, 8, func(x uint64) bool { return x<<12 == 1<<63 }},
	// It rounds the tie between 0 and the least half away from 0.
	{regexp.MustCompile(`cvtps2ph`), 0, 4, func(x uint64) bool { return math.Abs(float64(math.Float32frombits(uint32(x)))) == 0x1p-25 }},
}

// bochsLacks names what Bochs gets wrong for most operands: it compares no lane with the one before it.
var bochsLacks = regexp.MustCompile(`conflict`)

// spareBochs clears the lanes of a record that Bochs would get wrong.
func spareBochs(name string, record []byte) {
	for _, fault := range bochsFaults {
		if !fault.name.MatchString(name) {
			continue
		}
		for lane := range slices.Chunk(record[fault.slot*slotSize:][:slotSize], fault.size) {
			if fault.is(binary.LittleEndian.Uint64(append(slices.Clone(lane), 0, 0, 0, 0))) {
				clear(lane)
			}
		}
	}
}
