// Package interp runs generic MIR, so that tests can tell what a function computes without a target.
//
// It follows LLVM's rules for poison and undefined behaviour, and fails on what it cannot run. An undefined
// value, such as G_IMPLICIT_DEF or memory that was never written, counts as poison. The bits that G_ANYEXT adds
// are a fixed pattern, so that code which relies on zeros or on the sign goes wrong. Pointers are plain
// addresses: an access must lie within a live object, but nothing checks that it is the intended one.
package interp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/arith"
)

// The reasons for which a run stops early. Run wraps them, and names the instruction.
var (
	ErrUndefined   = errors.New("undefined behaviour")
	ErrUnsupported = errors.New("cannot run")
	ErrLimit       = errors.New("limit reached")
)

// Data is a value of any type.
type Data struct {
	Type  mir.Type
	Lanes []arith.Value
}

// Int returns a scalar of up to 64 bits.
func Int(bits int, v uint64) Data {
	return Data{mir.Scalar(bits), []arith.Value{{Lo: v & (1<<uint(bits) - 1)}}}
}

// Registers holds physical registers by name, such as "$edi". No two of them overlap: a register can be read only
// under the name that it was written by.
type Registers map[string]Data

// Slot is a stack object. Offset is where a fixed one lies among the arguments that are passed on the stack.
type Slot struct{ Size, Offset int }

// Function is a function, with the stack objects that its text lists.
type Function struct {
	*mir.Function
	Slots map[string]Slot // by "%stack.0" or "%fixed-stack.0"
}

// Global is the contents of a global when a run starts. An external function whose address is taken needs an empty one.
type Global struct {
	Bytes    []byte
	Pointers map[int]string // at these offsets, the address of the named symbol is added to the bytes
	ReadOnly bool
}

// Program is a set of functions, and their surroundings. Names are without their "@".
type Program struct {
	Functions map[string]Function
	Globals   map[string]Global
	// External runs a function that the program lacks. It gets the registers that the call reads.
	External func(name string, args Registers, memory *Memory) (Registers, error)
	Fuel     int // how many instructions may run; a million if 0
	Depth    int // how deep calls may nest; 200 if 0
}

// Event is a volatile or atomic access, a fence or an external call.
type Event struct {
	What   string // such as "volatile G_STORE of 32 bits at g+4"
	Values []Data
}

// Result is all that can be seen of a run.
type Result struct {
	Registers Registers // those that the return reads
	Trace     []Event
	Memory    *Memory
	// Chose says that other results are as right as this one: poison was frozen, or the sign of a zero was open.
	Chose bool
	// MadeNaN says that arithmetic made a NaN, whose sign and payload are open.
	MadeNaN bool
}

var (
	stackList = regexp.MustCompile(`(?m)^(stack|fixedStack):.*(\n[ -].*)*`)
	slotKey   = regexp.MustCompile(`\b(id|size|offset): *(-?\d+)`)
)

// Load reads the functions of a .mir file. The machine may be nil.
func Load(text string, m *mir.Machine) (*Program, error) {
	file, err := mirtext.Parse("input.mir", text)
	if err != nil {
		return nil, err
	}
	p := &Program{Functions: map[string]Function{}, Globals: map[string]Global{}}
	var e mirtext.Editor
	for i := range file.Len() {
		header, err := e.Open(file, i)
		if err != nil {
			return nil, err
		}
		if header.Failed {
			return nil, fmt.Errorf("%w %s: LLVM gave up on it", ErrUnsupported, header.Name)
		}
		f := Function{new(mir.Function), readSlots(file.Text(i))}
		if err := e.Read(cmp.Or(m, noTarget), f.Function); err != nil {
			return nil, err
		}
		p.Functions[f.Name] = f
	}
	return p, nil
}

var noTarget = &mir.Machine{PointerBits: 64}

func readSlots(document string) map[string]Slot {
	slots := map[string]Slot{}
	for _, list := range stackList.FindAllStringSubmatch(document, -1) {
		prefix := map[string]string{"stack": "%stack.", "fixedStack": "%fixed-stack."}[list[1]]
		for _, entry := range strings.Split(list[0], "- ")[1:] {
			keys := map[string]int{}
			for _, m := range slotKey.FindAllStringSubmatch(strings.ReplaceAll(entry, "local-offset", ""), -1) {
				keys[m[1]], _ = strconv.Atoi(m[2]) // too large a number is too large for a run as well
			}
			slots[prefix+strconv.Itoa(keys["id"])] = Slot{keys["size"], keys["offset"]}
		}
	}
	return slots
}

// run is the state of one run.
type run struct {
	*Program
	Result
	fuel, depth int
	scratch     mir.Function
}

// Run calls a function, which must be well formed, with fresh globals. It leaves the program as it is.
func (p *Program) Run(name string, args Registers) (*Result, error) {
	f, ok := p.Functions[name]
	if !ok {
		return nil, fmt.Errorf("%w %s: there is no such function", ErrUnsupported, name)
	}
	r := &run{Program: p, fuel: cmp.Or(p.Fuel, 1_000_000), depth: cmp.Or(p.Depth, 200)}
	r.Memory = &Memory{pointerBits: f.Machine.PointerBits, symbols: map[string]uint64{}}
	err := r.placeGlobals()
	if err == nil {
		r.Registers, err = r.invoke(f, args, 0)
	}
	if err != nil {
		return nil, err
	}
	return &r.Result, nil
}

func (r *run) placeGlobals() error {
	m := r.Memory
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.Globals)), maps.Keys(r.Functions))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		g := r.Globals[name]
		o, err := m.allocate(name, len(g.Bytes))
		if err != nil {
			return err
		}
		copy(o.bytes, g.Bytes)
		clear(o.poison)
		o.readOnly, m.symbols[name] = g.ReadOnly, o.address
	}
	for _, o := range m.objects {
		for at, name := range r.Globals[o.name].Pointers {
			address, ok := m.symbols[name]
			if !ok || at < 0 || at > len(o.bytes)-m.pointerBits/8 {
				return fmt.Errorf("%w: %s cannot point to %s at offset %d", ErrUnsupported, o.name, name, at)
			}
			o.put(8*at, m.pointerBits, arith.Value{Lo: address + o.get(8*at, m.pointerBits).Lo})
		}
	}
	return nil
}
