package eval

import (
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/exprcode"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

// compilers are by whether they write a perf map. Their code is unchecked, since it tests for its own faults.
var compilers = map[bool]func() (*jit.Compiler, error){false: lazyCompiler(false), true: lazyCompiler(true)}

func lazyCompiler(perfMap bool) func() (*jit.Compiler, error) {
	return sync.OnceValues(func() (*jit.Compiler, error) {
		b, err := backend.New(x86.Target.Machine())
		if err != nil {
			return nil, err
		}
		return jit.NewCompiler(x86.Target, b, jit.Options{Combines: combines.Target, Unchecked: true, PerfMap: perfMap})
	})
}

type indirectCall = func(record, frame unsafe.Pointer) error

// routine is a tree as a function of package exprcode.
type routine struct {
	direct   jit.Direct
	indirect indirectCall // in place of that, if the code calls Go
	code     *jit.Program
	tree     *expr.Node
	sites    []exprcode.Site
}

func (p *program) load(r *routine, tree *expr.Node, o exprcode.Options, mayCall bool) error {
	if o.TrackOverflow = p.trackOverflow; p.perfMap && p.file != nil {
		o.Name += ": " + diag.Printable(strings.Join(strings.Fields(p.file.Text), " "))
	}
	f, sites, err := exprcode.Build(x86.Target.Machine(), tree, o)
	if err != nil {
		return p.located(ErrInvalid, err)
	}
	compiler, err := compilers[p.perfMap]()
	if err != nil {
		return p.located(ErrUnsupported, err)
	}
	code, err := compiler.Compile(nil, f)
	if err != nil {
		return p.located(ErrUnsupported, err)
	}
	if r.direct, err = code.Direct(o.Name); err != nil && mayCall {
		r.indirect, err = jit.Func[indirectCall](code, o.Name)
	}
	if err != nil {
		_ = code.Close()
		return p.located(ErrUnsupported, err)
	}
	r.code, r.tree, r.sites = code, tree, sites
	return nil
}

// call also gives the value of a call that faults, which for a loop is how far it came.
func (p *program) call(r *routine, record, results unsafe.Pointer, count int) (uint64, error) {
	frame := exprcode.Frame{Count: int64(count), Results: results}
	open := r.direct.Call(record, unsafe.Pointer(&frame))
	runtime.KeepAlive(r.tree)
	return frame.Value, p.failure(r, open, &frame.Outcome)
}

// runInto needs a result that lies on the stack, where a pointer can be stored with no write barrier.
func (p *program) runInto(record, result unsafe.Pointer) error {
	_, err := p.call(&p.value, record, result, 0)
	return err
}

// wide has room for any result that is no word.
type wide struct {
	text   string
	number [2]uint64
}

func (w *wide) place(t reflect.Type) unsafe.Pointer {
	if t.Kind() == reflect.String {
		return unsafe.Pointer(&w.text)
	}
	return unsafe.Pointer(&w.number)
}

// box returns the result of type t that a function left in its value or in w.
func (w *wide) box(t reflect.Type, value uint64) any {
	switch t {
	case reflect.TypeFor[bool]():
		return value != 0
	case reflect.TypeFor[int]():
		return int(value)
	case reflect.TypeFor[float64]():
		return math.Float64frombits(value)
	case reflect.TypeFor[string]():
		return w.text
	}
	copied := new(*w)
	if exprcode.Word(t) {
		copied.number[0] = value
	}
	return reflect.NewAt(t, copied.place(t)).Elem().Interface()
}

func (p *program) runBoxed(record unsafe.Pointer) (any, error) {
	r, t := &p.value, p.value.tree.Type()
	if p.kind.code != nil {
		kind, err := p.call(&p.kind, record, nil, 0)
		if err != nil {
			return nil, err
		}
		if t = numberTypes[kind]; isFloat(t) {
			r = &p.float
		}
	}
	var w wide
	value, err := p.call(r, record, w.place(t), 0)
	switch {
	case err != nil:
		return nil, err
	case r == &p.float && t.Kind() == reflect.Float32:
		return float32(math.Float64frombits(value)), nil
	}
	return w.box(t, value), nil
}

// runCopy takes a record that lies in the heap.
func (p *program) runCopy(record unsafe.Pointer) (any, error) {
	if p.vm != nil {
		return p.runVM(reflect.NewAt(p.record, record).Elem().Interface())
	}
	// A string that the code stores here without a write barrier is also held by the record or the tree.
	w, t := new(wide), p.value.tree.Type()
	frame := &exprcode.Frame{Results: w.place(t)}
	err := p.value.indirect(record, unsafe.Pointer(frame))
	switch {
	case p.closed.Load():
		return nil, closed()
	case err != nil:
		return nil, p.located(nil, err)
	case frame.Site != 0:
		return nil, p.failure(&p.value, true, &frame.Outcome)
	}
	result := w.box(t, frame.Value)
	runtime.KeepAlive(record)
	runtime.KeepAlive(p)
	return result, nil
}
