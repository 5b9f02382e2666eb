package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// part is the digest of one record. It has the names of the records that it refers to, and not their contents, since those can
// refer back to it.
type part struct {
	sum   [sha256.Size]byte
	names []string
	own   bool // it is not inherited
	whole bool // its verdict depends on the other rules too
}

// digest writes values so that different meanings give different text. It goes by reflection, so that a field which is added to
// the description is part of the keys unless it is left out on purpose.
type digest struct {
	*meanings
	text  []byte
	names []string
	whole bool
	open  []uintptr // the pointers that are being followed
}

func (d *digest) part() part {
	slices.Sort(d.names)
	return part{sum: sha256.Sum256(d.text), names: slices.Compact(d.names), whole: d.whole}
}

func (d *digest) numbers(list ...uint64) {
	for _, n := range list {
		d.text = binary.AppendUvarint(d.text, n)
	}
}

func (d *digest) string(s string) {
	d.numbers(uint64(len(s)))
	d.text = append(d.text, s...)
}

// name writes a word that may be the name of a record.
func (d *digest) name(s string) {
	if d.string(s); d.records[s] != nil {
		d.names = append(d.names, s)
	}
}

// source writes an expression as it is written. Any word of it may be a named condition.
func (d *digest) source(text string) {
	d.string(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if _, named := d.program.Target.Conditions[word]; named {
			d.names = append(d.names, word)
		}
	}
}

func (d *digest) expr(e *typed.Expr) {
	if e == nil {
		d.string("")
		return
	}
	sum, ok := d.exprs[e]
	if !ok {
		sum = sha256.Sum256([]byte(e.Go()))
		d.exprs[e] = sum
	}
	d.string(string(sum[:]))
}

func (d *digest) pattern(p *model.Pattern) {
	if p == nil {
		d.numbers(math.MaxUint8)
		return
	}
	d.numbers(uint64(p.Kind), uint64(p.Int), uint64(len(p.Results)), uint64(len(p.Args)), bit(p.Repeat), bit(p.Bare))
	d.name(p.Word)
	d.string(p.Name)
	for _, list := range [...][]*model.Pattern{p.Results, p.Args} {
		for _, inner := range list {
			d.pattern(inner)
		}
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// add writes a value, but for some of its fields.
func add[T any](d *digest, value *T, without ...string) {
	if v := reflect.ValueOf(value).Elem(); v.Kind() == reflect.Struct {
		d.fields(v, without)
	} else {
		d.value(v)
	}
}

func (d *digest) fields(v reflect.Value, without []string) {
	names, ok := d.fieldNames[v.Type()]
	if !ok {
		for f := range v.Type().Fields() {
			names = append(names, f.Name)
		}
		d.fieldNames[v.Type()] = names
	}
	for i, name := range names {
		if !slices.Contains(without, name) {
			d.value(v.Field(i))
		}
	}
}

// special writes a value whose type has positions, or indices that change when other records do, and reports whether it is one.
func (d *digest) special(v reflect.Value) bool {
	switch v.Type() {
	case reflect.TypeFor[diag.Pos](), reflect.TypeFor[model.Record](), reflect.TypeFor[*model.Target](), reflect.TypeFor[*mir.Machine]():
	case reflect.TypeFor[diag.Text]():
		d.string(v.FieldByName("Value").String())
	case reflect.TypeFor[mir.Opcode]():
		d.name(d.machine.OpName(mir.Opcode(v.Uint())))
	case reflect.TypeFor[*model.Pattern]():
		d.pattern((*model.Pattern)(v.UnsafePointer()))
	case reflect.TypeFor[*typed.Expr]():
		d.expr((*typed.Expr)(v.UnsafePointer()))
	case reflect.TypeFor[*predicates.Source]():
		if d.numbers(bit(v.IsNil())); !v.IsNil() {
			d.source((*predicates.Source)(v.UnsafePointer()).Text().Value)
		}
	case reflect.TypeFor[*compiled.Fragment]():
		if d.numbers(bit(v.IsNil())); !v.IsNil() {
			d.name((*compiled.Fragment)(v.UnsafePointer()).Name)
		}
	default:
		return false
	}
	return true
}

func (d *digest) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case d.special(v), kind == reflect.Func:
	case v.CanInt():
		d.numbers(uint64(v.Int()))
	case v.CanUint():
		d.numbers(v.Uint())
	case v.CanFloat():
		d.numbers(math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		d.numbers(bit(v.Bool()))
	case kind == reflect.String:
		d.name(v.String())
	case kind == reflect.Struct:
		d.fields(v, nil)
	case kind == reflect.Slice, kind == reflect.Array:
		d.numbers(uint64(v.Len()))
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	case kind == reflect.Map:
		d.entries(v)
	case v.IsNil():
		d.numbers(0)
	case kind == reflect.Interface:
		d.string(v.Elem().Type().String())
		d.value(v.Elem())
	default:
		at := slices.Index(d.open, v.Pointer())
		if d.numbers(uint64(at + 2)); at < 0 {
			d.open = append(d.open, v.Pointer())
			d.value(v.Elem())
			d.open = d.open[:len(d.open)-1]
		}
	}
}

// entries writes a map, in an order that depends only on what it holds.
func (d *digest) entries(v reflect.Value) {
	d.numbers(uint64(v.Len()))
	before := d.text
	var entries [][]byte
	for key, value := range v.Seq2() {
		d.text = nil
		d.value(key)
		d.value(value)
		entries = append(entries, d.text)
	}
	slices.SortFunc(entries, bytes.Compare)
	d.text = append(before, bytes.Join(entries, nil)...)
}
