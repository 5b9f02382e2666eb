package hardware

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/pow2"
)

const pageSize = 4096

// host runs probes, always in another process, since a wrong description can make them do anything.
type host interface {
	// load uses some functions up. If one is at fault, the error is a *mir.Error that names it.
	load(functions []*mir.Function) (*program, error)
}

// program is some probes that are ready to run.
type program struct {
	entries []uint64 // the address of each
	arena   uint64   // that of a page, whose neighbours cannot be touched
	// run returns what the driver wrote. Its error is a *crash if that ended early.
	run   func(ctx context.Context, records []byte) ([]byte, error)
	close func()
}

// crash is how a process ended before its time.
type crash struct {
	signal syscall.Signal
	hung   bool
}

func (c *crash) Error() string {
	if c.hung {
		return "does not end"
	}
	return "crashes (" + c.signal.String() + ")"
}

// capture gives a process a file for its output, which costs it less than a pipe, and a limit to its time.
func capture(ctx context.Context, limit time.Duration, run func(context.Context, *os.File) (syscall.Signal, error)) ([]byte, error) {
	file, err := os.CreateTemp("", "tblgen-hardware-")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // it has been read by then
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	signal, err := run(limited, file)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	output, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<40))
	if err == nil && signal != 0 {
		err = &crash{signal, limited.Err() != nil}
	}
	return output, err
}

// processor is the host that loads probes with the JIT, and runs them in a copy of this process.
type processor struct {
	compiler *jit.Compiler
	driver   string
	limit    time.Duration
}

const entriesName = "the entries"

// moduleOf returns a module with some functions, and then a variable that holds their addresses.
func moduleOf(functions []*mir.Function) *mir.Module {
	m := &mir.Module{Globals: make([]mir.Global, 1, len(functions)+2)}
	entries := mir.Global{Name: entriesName, Defined: true, Align: 8, Size: int64(8 * len(functions))}
	for i, f := range functions {
		f.Global = mir.GlobalID(len(m.Globals))
		m.Globals = append(m.Globals, mir.Global{Name: f.Name, Kind: mir.Procedure, Defined: true})
		entries.Fixups = append(entries.Fixups, mir.Fixup{Offset: int64(8 * i), Bytes: 8, To: f.Global})
	}
	m.Globals = append(m.Globals, entries)
	return m
}

func words(b []byte) []uint64 {
	list := make([]uint64, len(b)/8)
	for i := range list {
		list[i] = binary.LittleEndian.Uint64(b[8*i:])
	}
	return list
}

func addressOf(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&b[0]))) }

func (h *processor) load(functions []*mir.Function) (*program, error) {
	code, err := h.compiler.Compile(moduleOf(functions), functions...)
	if err != nil {
		return nil, err
	}
	entries, err := code.Variable(entriesName)
	if err != nil {
		return nil, errors.Join(err, code.Close())
	}
	pages, err := native.Map(3 * pageSize)
	if err != nil {
		return nil, errors.Join(err, code.Close())
	}
	p := &program{entries: words(entries), arena: addressOf(pages) + pageSize, run: h.run, close: func() {
		native.Unmap(pages)
		_ = code.Close() // it has no destructors, and nothing else can fail
	}}
	if err := errors.Join(native.Guard(pages[:pageSize]), native.Guard(pages[2*pageSize:])); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (h *processor) run(ctx context.Context, records []byte) ([]byte, error) {
	memory, err := native.Map(pageSize + pow2.RoundUp(len(records), pageSize))
	if err != nil {
		return nil, err
	}
	defer native.Unmap(memory)
	binary.LittleEndian.PutUint64(memory[copy(memory, h.driver):], addressOf(memory)+pageSize)
	copy(memory[pageSize:], records)
	if err := native.Seal(memory[:pageSize]); err != nil {
		return nil, err
	}
	return capture(ctx, h.limit, func(ctx context.Context, file *os.File) (syscall.Signal, error) {
		return native.Apart(ctx, uintptr(addressOf(memory)), file)
	})
}
