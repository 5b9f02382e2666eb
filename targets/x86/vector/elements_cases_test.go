package vector_test

import (
	"slices"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// elementMovers returns functions for each vector that a level's registers hold. Sizes are in bytes.
func elementMovers(l vectortest.Level) (list []*mover) {
	widest := 16
	for feature, size := range map[string]int{"avx": 32, "avx512f": 64} {
		if l.Has(feature) {
			widest = max(widest, size)
		}
	}
	for lane := 1; lane <= 8; lane *= 2 {
		for size := 2 * lane; size <= widest; size *= 2 {
			for _, build := range []func(*mover, int, int){(*mover).subvectors, (*mover).pieces, (*mover).builds, (*mover).constants, (*mover).lanes} {
				m := new(mover)
				if build(m, lane, size); len(m.want) > 0 {
					list = append(list, m)
				}
			}
			for narrow := 1; narrow < lane && (size == 16 || size == 32 && l.Has("avx2") || size == 64 && l.Has("avx512bw")); narrow *= 2 {
				list = append(list, anyExtension(narrow, lane, size))
			}
		}
	}
	return list
}

func laneBanks(lane int) []string { return []string{"gpr", "vecr"}[:1+min(1, lane/4)] }

// again has the next load read from one place, so that no function reads past the input.
func (m *mover) again(at int) *mover {
	m.read = at
	return m
}

func (m *mover) subvectors(lane, size int) {
	v := m.load("vecr", lane, size)
	m.keep(m.define("_", size/2, v.bytes, "G_BITCAST %s", m.define("_", max(1, size/4), v.bytes, "G_BITCAST %s", m.define("vecr", size, v.bytes, "G_BITCAST %s", v.reg).reg).reg))
	for part := 2 * lane; part < size; part *= 2 {
		m.keep(m.extract("G_EXTRACT_SUBVECTOR", "_", v, 0, part, 0))
		m.keep(m.insert("G_INSERT_SUBVECTOR", m.undefined(lane, size), m.again(size).load("vecr", lane, part), 0, 0))
		for at := 0; at < size && (size == 16 || part >= 16); at += part {
			forms := map[string]int{"_SUBVECTOR": at / lane}
			if part >= 16 && lane == 4 {
				forms[""] = 8 * at
			}
			for suffix, index := range forms {
				m.keep(m.extract("G_EXTRACT"+suffix, "_", v, at, part, index))
				m.store(m.extract("G_EXTRACT"+suffix, "_", v, at, part, index))
				m.keep(m.insert("G_INSERT"+suffix, v, m.again(size).load("vecr", lane, part), at, index))
				m.keep(m.insert("G_INSERT"+suffix, v, m.again(size).load("_", lane, part), at, index))
			}
		}
	}
}

func (m *mover) pieces(lane, size int) {
	v := m.load("vecr", lane, size)
	for _, part := range []int{size / 2, size / 4} {
		if part > lane || part == lane && lane >= 4 && size <= 16 {
			for _, p := range m.unmerge("vecr", v, part) {
				m.keep(p)
			}
		}
		if part > lane {
			var parts []tracked
			for range size / part {
				parts = append(parts, m.load("vecr", lane, part))
			}
			m.keep(m.join("G_CONCAT_VECTORS", parts...))
		}
	}
	if half := size / 2; half > lane {
		low := m.again(0).load("vecr", lane, half)
		m.keep(m.join("G_CONCAT_VECTORS", low, m.undefined(lane, half)))
		m.keep(m.join("G_CONCAT_VECTORS", low, m.load("_", lane, half)))
	}
	if size <= 16 {
		for _, p := range m.unmerge("gpr", v, lane) {
			m.keep(p)
		}
	}
	if other := m.again(size).load("vecr", lane, size); lane == 1 {
		for value, chosen := range map[int]tracked{1: v, 2: other} {
			first, one := m.again(0).load("gpr", 1, 1), m.constant(1, value)
			is := m.define("_", 1, []int{anyByte}, "G_ICMP intpred(eq), %s, %s", first.reg, one.reg)
			m.keep(m.define("_", lane, chosen.bytes, "G_SELECT %s, %s, %s", is.reg, v.reg, other.reg))
		}
	}
}

func (m *mover) builds(lane, size int) {
	for _, bank := range append(laneBanks(lane), "_") {
		var lanes []tracked
		for m.again(0); len(lanes) < size/lane; {
			lanes = append(lanes, m.load(bank, lane, lane))
		}
		m.keep(m.join("G_BUILD_VECTOR", lanes...))
		m.keep(m.join("G_BUILD_VECTOR", slices.Repeat([]tracked{m.load(bank, lane, lane)}, size/lane)...))
	}
}

func (m *mover) constants(lane, size int) {
	for _, value := range []int{0, 255, 7} {
		m.keep(m.join("G_BUILD_VECTOR", slices.Repeat([]tracked{m.constant(lane, value)}, size/lane)...))
	}
	var lanes []tracked
	for i := range size / lane {
		if lanes = append(lanes, m.constant(lane, 200-i)); i%3 == 2 {
			lanes[i] = m.undefined(lane, lane)
		}
	}
	m.keep(m.join("G_BUILD_VECTOR", lanes...))
}

const insertLane, extractLane = "G_INSERT_VECTOR_ELT", "G_EXTRACT_VECTOR_ELT"

func (m *mover) lanes(lane, size int) {
	if size < 16 {
		return
	}
	v := m.load("vecr", lane, size)
	for _, bank := range append(laneBanks(lane), "_") {
		zeros := m.join("G_BUILD_VECTOR", slices.Repeat([]tracked{m.constant(lane, 0)}, size/lane)...)
		m.keep(m.insert(insertLane, zeros, m.again(size).load(bank, lane, lane), 0, m.number(0)))
		for at := 0; at < size && size == 32; at += max(lane, 4) {
			rows := m.unmerge("vecr", v, 16)
			rows[at/16] = m.insert(insertLane, rows[at/16], m.again(size).load(bank, lane, lane), at%16, m.number(at%16/lane))
			m.keep(m.join("G_CONCAT_VECTORS", rows...))
		}
		if size > 16 {
			continue
		}
		chain := m.undefined(lane, size)
		m.keep(m.insert(insertLane, chain, m.load(bank, lane, lane), 0, m.number(0)))
		for at := 0; at < size; at += lane {
			chain = m.insert(insertLane, chain, m.load(bank, lane, lane), at, m.number(at/lane))
		}
		m.keep(chain)
		for at := 0; at < size; at += lane {
			m.lane(bank, v, at)
		}
	}
}

func (m *mover) lane(bank string, v tracked, at int) {
	index := m.number(at / v.lane)
	m.keep(m.insert(insertLane, v, m.again(len(v.bytes)).load(bank, v.lane, v.lane), at, index))
	x := m.extract(extractLane, bank, v, at, v.lane, index)
	if bank != "_" {
		m.keep(x)
		return
	}
	m.store(x)
	for wide := 4; wide <= 8 && v.lane < 4; wide *= 2 {
		m.keep(m.define("_", wide, slices.Concat(x.bytes, make([]int, wide-v.lane)), "G_ZEXT %s", x.reg))
	}
}

func anyExtension(narrow, lane, size int) *mover {
	m := new(mover)
	v := m.load("vecr", narrow, size/lane*narrow)
	var bytes []int
	for low := range slices.Chunk(v.bytes, narrow) {
		bytes = slices.Concat(bytes, low, slices.Repeat([]int{anyByte}, lane-narrow))
	}
	m.keep(m.define("_", lane, bytes, "G_ANYEXT %s", v.reg))
	return m
}
