// Package exprcode wraps an expression tree in the function that package eval calls, and that tblgen eval shows.
//
// The function takes the address of a record and that of a Frame, and makes no call, not even to report a fault.
package exprcode

import (
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Outcome is what the code writes. It starts as zeros, and is all the Frame that one run for a Word needs.
type Outcome struct {
	Value         uint64 // a Word, in its low bytes; or how many results a loop has stored
	Site          uint64 // 0, or the place of a fault in the list of sites, from 1
	Index, Length int64  // of a fault that has them
}

// Frame is what the code shares with its caller.
type Frame struct {
	Outcome
	Count   int64          // the records of a loop
	Results unsafe.Pointer // where a loop puts its results, and any other function one that is no Word
}

// The offsets of Frame's fields in the code, whatever the platform that lists it.
const (
	valueOffset = 8 * iota
	siteOffset
	indexOffset
	lengthOffset
	countOffset
	resultsOffset
)

// Site is a place at which the code can fault.
type Site struct {
	Kind expr.FaultKind
	Pos  int
}

// Word reports whether a result of some type comes back in Outcome.Value.
func Word(t reflect.Type) bool { return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64 }

// Options say which function to build.
type Options struct {
	Name string
	// Loop makes it run over Frame.Count records, at least one, which lie Stride bytes apart.
	Loop          bool
	Stride        uintptr
	TrackOverflow bool
	StringData    func(*mir.Builder, string) mir.Reg // as in expr.Options
}

var pointer = mir.Pointer(0, 64)

type builder struct {
	*mir.Builder
	frame mir.Reg
	done  mir.Reg // in a loop, the number of the record
	sites []Site
}

// Build returns the function of a tree, whose parameter 0 is the record's address, and whose type is a bool, a number or a string.
func Build(m *mir.Machine, tree *expr.Node, o Options) (*mir.Function, []Site, error) {
	b := &builder{Builder: mir.NewBuilder(m, o.Name)}
	in := b.Arguments(mir.Prototype{Arguments: []mir.Passed{{Type: pointer}, {Type: pointer}}})
	b.frame = in[1]
	compute := func(record mir.Reg) ([]mir.Reg, error) {
		return expr.Build(b.Builder, tree, []mir.Reg{record}, expr.Options{TrackOverflow: o.TrackOverflow, OnFault: b.fault, StringData: o.StringData})
	}
	var err error
	if o.Loop {
		err = b.loop(tree.Type(), in[0], o.Stride, compute)
	} else {
		err = b.once(tree.Type(), in[0], compute)
	}
	if err != nil {
		return nil, nil, err
	}
	f, err := b.Finish()
	return f, b.sites, err
}

func (b *builder) once(t reflect.Type, record mir.Reg, compute func(mir.Reg) ([]mir.Reg, error)) error {
	result, err := compute(record)
	if err != nil {
		return err
	}
	switch {
	case !Word(t):
		b.store(t, result, b.Load(pointer, b.field(resultsOffset)))
	case t.Size() < 8:
		b.Store(b.Value(mir.GZext, mir.S64, result[0].Use()), b.field(valueOffset))
	default:
		b.Store(result[0], b.field(valueOffset))
	}
	b.Return()
	return nil
}

func (b *builder) loop(t reflect.Type, first mir.Reg, stride uintptr, compute func(mir.Reg) ([]mir.Reg, error)) error {
	results, count := b.Load(pointer, b.field(resultsOffset)), b.Load(mir.S64, b.field(countOffset))
	index, record := b.NewVariable(mir.S64), b.NewVariable(pointer)
	b.Set(index, b.word(0))
	b.Set(record, first)
	body := b.NewBlock()
	b.Jump(body)

	b.SetBlock(body)
	b.done = b.Get(index)
	at := b.Get(record)
	result, err := compute(at)
	if err != nil {
		return err
	}
	b.store(t, result, b.Binary(mir.GPtrAdd, results, b.Binary(mir.GMul, b.done, b.word(int64(t.Size())))))
	next := b.Binary(mir.GAdd, b.done, b.word(1))
	b.Set(index, next)
	b.Set(record, b.offset(at, int64(stride)))
	exit := b.NewBlock()
	b.Branch(b.Compare(mir.IntNE, next, count), body, exit)
	b.SetBlock(exit)
	b.Store(count, b.field(valueOffset))
	b.Return()
	return nil
}

func (b *builder) word(n int64) mir.Reg { return b.Constant(mir.S64, n) }

func (b *builder) field(offset int64) mir.Reg { return b.offset(b.frame, offset) }

func (b *builder) offset(address mir.Reg, n int64) mir.Reg {
	return b.Binary(mir.GPtrAdd, address, b.word(n))
}

// store lays a result out as Go does.
func (b *builder) store(t reflect.Type, result []mir.Reg, to mir.Reg) {
	switch t.Kind() {
	case reflect.Bool:
		result = []mir.Reg{b.Value(mir.GZext, mir.S8, result[0].Use())}
	case reflect.Struct: // of 128 bits, but aligned to only 64
		low, high := b.NewReg(mir.S64), b.NewReg(mir.S64)
		b.Instr(mir.GUnmergeValues, low.Def(), high.Def(), result[0].Use())
		result = []mir.Reg{low, high}
	}
	if b.Store(result[0], to); len(result) > 1 {
		b.Store(result[1], b.offset(to, 8))
	}
}

func (b *builder) fault(_ *mir.Builder, f expr.Fault) {
	b.sites = append(b.sites, Site{f.Kind, f.Pos})
	if f.Index != 0 {
		b.Store(f.Index, b.field(indexOffset))
	}
	if f.Length != 0 {
		b.Store(f.Length, b.field(lengthOffset))
	}
	if b.done != 0 {
		b.Store(b.done, b.field(valueOffset))
	}
	b.Store(b.word(int64(len(b.sites))), b.field(siteOffset))
	b.Return()
}
