package eval

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/expr-lang/expr/vm"

	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/exprcode"
	"github.com/tblgen/tblgen/internal/native"
)

// form is how a program gives its result.
type form uint8

const (
	uncompiled form = iota
	inWord          // a bool or a number, in a register
	inMemory        // a string or 128 bits, through a pointer
	inBox           // as an any
	onCopy          // as an any, from the VM or from code that calls Go; either needs a record in the heap
)

// program is all of a Program that needs no type parameter.
type program struct {
	form  form
	value routine
	// Where the type of a boxed number depends on the record, kind gives its reflect.Kind. Then value computes it if it is an
	// integer, and float if not.
	kind, float routine

	vm    *vm.Program
	typed bool // what the VM gives is known to fit the result

	settings
	record, result reflect.Type
	file           *diag.File // nil for a tree

	mutex  sync.Mutex // keeps a loop from being compiled as the program closes
	loop   atomic.Pointer[routine]
	closed atomic.Bool
}

func (p *program) start(record, result reflect.Type, options []Option) error {
	p.record, p.result, p.settings = record, result, settingsOf(options)
	p.noJIT = p.noJIT || !native.Supported
	switch {
	case record.Kind() != reflect.Struct:
		return p.errorf(ErrInvalid, -1, "a record must be a struct, not %s", record)
	case result != anyType && !isScalar(result):
		return p.errorf(ErrResultType, -1, "a result must be a bool, a number, a string or any, not %s", result)
	}
	return nil
}

func (p *program) fromSource(source string, record, result reflect.Type, options []Option) error {
	p.file = &diag.File{Name: "expression", Text: source}
	if err := p.start(record, result, options); err != nil {
		return err
	}
	tree, err := expr.Parse(source, record)
	if err != nil {
		return p.outsideSubset(p.located(ErrUnsupported, err))
	}
	if !isScalar(tree.Type()) && result == anyType {
		return p.outsideSubset(p.errorf(ErrUnsupported, 0, "the result is a %s, but machine code gives only a bool, a number or a string", tree.Type().Kind()))
	}
	if err := p.checkFit(tree.Type()); err != nil {
		return err
	}
	p.typed = true
	if p.noJIT {
		return p.useVM(p.located(ErrUnsupported, native.ErrUnsupported))
	}
	if err := p.loadSource(tree); err != nil {
		p.free()
		if p.fallback { // as where the system forbids executable memory
			return p.useVM(p.located(ErrUnsupported, err))
		}
		return err
	}
	return nil
}

// loadSource parses again where the types call for it, since the arms of a choice are converted one by one.
func (p *program) loadSource(tree *expr.Node) (err error) {
	source := p.file.Text
	switch t := tree.Type(); {
	case !isNumber(t):
	case p.result != anyType:
		if t.Kind() != p.result.Kind() && exprcode.Word(p.result) {
			tree, err = expr.ParseAs(source, p.record, p.result)
		}
	default:
		var kind *expr.Node
		if kind, err = expr.ParseKind(source, p.record); kind != nil {
			return p.loadVarying(kind)
		}
	}
	if err != nil {
		return p.located(ErrUnsupported, err)
	}
	return p.loadValue(tree)
}

func (p *program) loadVarying(kind *expr.Node) error {
	p.form = inBox
	for as, r := range map[reflect.Kind]*routine{reflect.Int: &p.value, reflect.Float64: &p.float} {
		tree, err := expr.ParseAs(p.file.Text, p.record, numberTypes[as])
		if err != nil {
			return p.located(ErrUnsupported, err)
		}
		if err := p.load(r, tree, exprcode.Options{Name: "eval"}, false); err != nil {
			return err
		}
	}
	return p.load(&p.kind, kind, exprcode.Options{Name: "eval"}, false)
}

func (p *program) fromTree(tree *expr.Node, record, result reflect.Type, options []Option) error {
	if err := p.start(record, result, options); err != nil {
		return err
	}
	if tree == nil {
		return p.errorf(ErrInvalid, -1, "the tree is nil")
	}
	params, err := tree.Params()
	if err != nil {
		return p.located(ErrInvalid, err)
	}
	for i, t := range params {
		if t != nil && (i > 0 || t != record && t != reflect.PointerTo(record)) {
			return p.errorf(ErrInvalid, -1, "the tree takes %s as parameter %d, but is given only *%s, as parameter 0", t, i, record)
		}
	}
	if err := p.checkFit(tree.Type()); err != nil {
		return err
	}
	if p.noJIT {
		return p.errorf(ErrUnsupported, -1, "the VM cannot run a tree, and %v", native.ErrUnsupported)
	}
	return p.loadValue(tree)
}

func (p *program) loadValue(tree *expr.Node) error {
	if p.result != anyType && tree.Type() != p.result {
		tree = expr.Convert(tree, p.result)
	}
	err := p.load(&p.value, tree, exprcode.Options{Name: "eval"}, true)
	switch {
	case p.value.indirect != nil:
		p.form = onCopy
	case p.result == anyType:
		p.form = inBox
	case exprcode.Word(p.result):
		p.form = inWord
	default:
		p.form = inMemory
	}
	return err
}

func (p *program) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed.Store(true)
	p.free()
}

func (p *program) free() {
	for _, r := range [...]*routine{&p.value, &p.kind, &p.float, p.loop.Load()} {
		if r != nil && r.code != nil {
			_ = r.code.Close() // only a destructor could fail, and there is none
		}
	}
}
