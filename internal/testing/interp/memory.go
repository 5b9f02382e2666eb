package interp

import (
	"bytes"
	"fmt"
	"sort"

	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/pow2"
)

// store is a row of bits, lowest first, each of which may be poison.
type store struct{ bytes, poison []byte }

// newStore returns a store that is all poison.
func newStore(size int) store { return store{make([]byte, size), bytes.Repeat([]byte{0xff}, size)} }

// step returns how many bits to move at a time, and a mask of that many.
func step(at, width int) (int, byte) {
	if (at|width)%8 == 0 {
		return 8, 0xff
	}
	return 1, 1
}

func (s store) get(at, width int) arith.Value {
	var v [2]uint64
	n, mask := step(at, width)
	for i := 0; i < width; i, at = i+n, at+n {
		if s.poison[at/8]>>(at%8)&mask != 0 {
			return arith.Value{Poison: true}
		}
		v[i/64] |= uint64(s.bytes[at/8]>>(at%8)&mask) << (i % 64)
	}
	return arith.Value{Lo: v[0], Hi: v[1]}
}

func (s store) put(at, width int, v arith.Value) {
	halves := [2]uint64{v.Lo, v.Hi}
	n, mask := step(at, width)
	for i := 0; i < width; i, at = i+n, at+n {
		place := mask << (at % 8)
		s.bytes[at/8] = s.bytes[at/8]&^place | byte(halves[i/64]>>(i%64))<<(at%8)&place
		if s.poison[at/8] &^= place; v.Poison {
			s.poison[at/8] |= place
		}
	}
}

// read fills the lanes of d from a bit on, and write is its reverse.
func (s store) read(at int, d Data) {
	w := d.Type.Elem().Bits()
	for i := range d.Lanes {
		d.Lanes[i] = s.get(at+i*w, w)
	}
}

func (s store) write(at int, d Data) {
	w := d.Type.Elem().Bits()
	for i, v := range d.Lanes {
		s.put(at+i*w, w, v)
	}
}

type object struct {
	store
	name     string
	address  uint64
	readOnly bool
}

// Memory is the globals and the stack of a run. An address is never given out twice.
type Memory struct {
	objects     []*object // by address
	symbols     map[string]uint64
	end         uint64
	size        int
	pointerBits int
}

const (
	page      = 1 << 12 // objects are aligned to this, and at least this far apart
	maxMemory = 1 << 26
)

func (m *Memory) allocate(name string, size int) (*object, error) {
	address := pow2.RoundUp(m.end, page) + page
	if size < 0 || size > maxMemory-m.size || (address+uint64(size))>>m.pointerBits != 0 {
		return nil, fmt.Errorf("%w: there is no room for the %d bytes of %s", ErrLimit, size, name)
	}
	o := &object{store: newStore(size), name: name, address: address}
	m.objects, m.end, m.size = append(m.objects, o), address+uint64(size), m.size+size
	return o, nil
}

// release frees the objects above an address.
func (m *Memory) release(above uint64) {
	for n := len(m.objects) - 1; n >= 0 && m.objects[n].address > above; n-- {
		m.objects, m.size = m.objects[:n], m.size-len(m.objects[n].bytes)
	}
}

// find returns the object that holds some bytes, and their offset in it.
func (m *Memory) find(address arith.Value, size uint64, write bool) (*object, int, error) {
	if address.Poison {
		return nil, 0, fmt.Errorf("%w: the address is poison", ErrUndefined)
	}
	i := sort.Search(len(m.objects), func(i int) bool { return m.objects[i].address > address.Lo }) - 1
	if i >= 0 {
		o := m.objects[i]
		if at, room := address.Lo-o.address, uint64(len(o.bytes)); at <= room && size <= room-at {
			if write && o.readOnly {
				return nil, 0, fmt.Errorf("%w: %s is read-only", ErrUndefined, o.name)
			}
			return o, int(at), nil
		}
	}
	return nil, 0, fmt.Errorf("%w: no object holds the %d bytes at %#x", ErrUndefined, size, address.Lo)
}

// Address returns the address of a global or a function, or 0.
func (m *Memory) Address(name string) uint64 { return m.symbols[name] }

// Read returns a value for each of some bytes.
func (m *Memory) Read(address uint64, size int) ([]arith.Value, error) {
	o, at, err := m.find(arith.Value{Lo: address}, uint64(size), false)
	if err != nil {
		return nil, err
	}
	values := make([]arith.Value, size)
	for i := range values {
		values[i] = o.get(8*(at+i), 8)
	}
	return values, nil
}

// Write stores a value of whole bytes.
func (m *Memory) Write(address uint64, d Data) error {
	o, at, err := m.find(arith.Value{Lo: address}, uint64(d.Type.Bits()+7)/8, true)
	if err == nil {
		o.write(8*at, d)
	}
	return err
}
