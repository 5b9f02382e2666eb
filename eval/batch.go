package eval

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/internal/exprcode"
)

// Nothing can stop a goroutine while it is in machine code, so a batch comes back to Go after each chunk of records.
const (
	chunk       = 1024
	stringChunk = 128
)

// RunBatch sets results[i] for each records[i], and returns how many it has set. It stops at the first record that fails,
// which is then records[n]. It is an error for results to be shorter than records.
//
// The loop is machine code too, which the first call compiles. If R is any, or the program is not native, the loop is in Go.
func (p *Program[T, R]) RunBatch(records []T, results []R) (n int, err error) {
	if len(results) < len(records) {
		return 0, &Error{Offset: -1, Message: fmt.Sprintf("there are %d records, but room for only %d results", len(records), len(results))}
	}
	loop, err := p.program.compiledLoop()
	if err != nil {
		return 0, err
	}
	for n < len(records) {
		done := 0
		switch {
		case loop == nil:
			var result R
			if result, err = p.Run(&records[n]); err == nil {
				results[n], done = result, 1
			}
		case p.program.result.Kind() == reflect.String:
			// Machine code has no write barrier, so it must not store a pointer in the heap.
			var texts [stringChunk]string
			done, err = p.program.runLoop(loop, unsafe.Pointer(&records[n]), unsafe.Pointer(&texts), min(stringChunk, len(records)-n))
			copy(unsafe.Slice((*string)(unsafe.Pointer(&results[n])), done), texts[:])
		default:
			done, err = p.program.runLoop(loop, unsafe.Pointer(&records[n]), unsafe.Pointer(&results[n]), min(chunk, len(records)-n))
		}
		if n += done; err != nil {
			return n, fmt.Errorf("record %d: %w", n, err)
		}
	}
	return n, nil
}

func (p *program) runLoop(loop *routine, records, results unsafe.Pointer, count int) (int, error) {
	done, err := p.call(loop, records, results, count)
	return int(done), err
}

// compiledLoop returns nil if the loop must be in Go.
func (p *program) compiledLoop() (*routine, error) {
	switch {
	case p.closed.Load():
		return nil, closed()
	case p.form == uncompiled:
		return nil, notCompiled()
	case p.form != inWord && p.form != inMemory:
		return nil, nil
	}
	if loop := p.loop.Load(); loop != nil {
		return loop, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed.Load() {
		return nil, closed()
	}
	if p.loop.Load() == nil {
		loop := new(routine)
		if err := p.load(loop, p.value.tree, exprcode.Options{Name: "batch", Loop: true, Stride: p.record.Size()}, false); err != nil {
			return nil, err
		}
		p.loop.Store(loop)
	}
	return p.loop.Load(), nil
}
