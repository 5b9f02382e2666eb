package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// The limits on the JSON of a record. Go keeps each type that is made for ever, with a name that spells out all within it.
const (
	maxRecordSize  = 1 << 20
	maxRecordDepth = 32
)

// datum is a JSON value. Its kind is Invalid for null, Struct for an object and Slice for an array.
type datum struct {
	kind     reflect.Kind
	scalar   reflect.Value
	members  map[string]*datum
	elements []*datum
}

// recordOf returns a struct with a field for each key of a JSON object.
func recordOf(file *diag.File) (record reflect.Value, err error) {
	if len(file.Text) > maxRecordSize {
		return record, diag.Errorf(file.At(0), "the record is larger than %d MiB", maxRecordSize>>20)
	}
	// A decoder that gives tokens misplaces faults of syntax, so they are sought first.
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text+" "), new(json.RawMessage))); ok {
		return record, diag.Errorf(file.At(int(bad.Offset)-1), "%v", bad)
	}
	r := recordReader{file, json.NewDecoder(strings.NewReader(file.Text))}
	r.UseNumber()
	if fault := diag.Catch(func() {
		at, d := r.next(), r.read(1)
		if d.kind != reflect.Struct {
			diag.Fail(at, `the record must be a JSON object, such as {"x": 1}`)
		}
		record = d.as(commonType(d))
	}); fault != nil {
		return record, fault
	}
	return record, nil
}

type recordReader struct {
	file *diag.File
	*json.Decoder
}

// next returns where the next token starts.
func (r recordReader) next() diag.Pos {
	return r.file.At(len(r.file.Text) - len(strings.TrimLeft(r.file.Text[r.InputOffset():], " \t\r\n,:")))
}

func (r recordReader) token() (diag.Pos, json.Token) {
	at := r.next()
	token, err := r.Token()
	if err != nil {
		diag.Fail(at, "%v", err)
	}
	return at, token
}

func (r recordReader) read(depth int) *datum {
	at, token := r.token()
	v := reflect.ValueOf(token)
	switch token := token.(type) {
	case json.Number:
		v = numberOf(at, token)
	case json.Delim:
		if depth > maxRecordDepth {
			diag.Fail(at, "the record is nested more than %d deep", maxRecordDepth)
		}
		d := &datum{kind: reflect.Slice}
		if token == '{' {
			d = &datum{kind: reflect.Struct, members: map[string]*datum{}}
		}
		for r.More() {
			r.readInto(d, depth+1)
		}
		r.token()
		return d
	}
	return &datum{kind: v.Kind(), scalar: v}
}

func (r recordReader) readInto(d *datum, depth int) {
	if d.kind == reflect.Slice {
		d.elements = append(d.elements, r.read(depth))
		return
	}
	at, token := r.token()
	key, _ := token.(string)
	if d.members[key] != nil {
		diag.Fail(at, "the key %q is given twice", key)
	}
	d.members[key] = r.read(depth)
}

func numberOf(at diag.Pos, n json.Number) reflect.Value {
	if !strings.ContainsAny(n.String(), ".eE") {
		i, err := strconv.Atoi(n.String())
		if err != nil {
			diag.Fail(at, "this integer does not fit in an int; add .0 to make it a float")
		}
		return reflect.ValueOf(i)
	}
	f, err := n.Float64()
	if err != nil {
		diag.Fail(at, "this number is too large for a float64")
	}
	return reflect.ValueOf(f)
}

var mixedType = reflect.TypeFor[any]()

// commonType returns a type that holds each of some values.
func commonType(all ...*datum) reflect.Type {
	present := slices.DeleteFunc(slices.Clone(all), func(d *datum) bool { return d.kind == reflect.Invalid })
	if len(present) < len(all) {
		t := commonType(present...)
		if t == mixedType {
			return t
		}
		return reflect.PointerTo(t)
	}
	only := func(kinds ...reflect.Kind) bool {
		return !slices.ContainsFunc(all, func(d *datum) bool { return !slices.Contains(kinds, d.kind) })
	}
	switch {
	case only(reflect.Int):
		return reflect.TypeFor[int]()
	case only(reflect.Int, reflect.Float64):
		return reflect.TypeFor[float64]()
	case only(reflect.Bool), only(reflect.String):
		return all[0].scalar.Type()
	case only(reflect.Slice):
		var elements []*datum
		for _, d := range all {
			elements = append(elements, d.elements...)
		}
		return reflect.SliceOf(commonType(elements...))
	case only(reflect.Struct):
		return commonStruct(all)
	}
	return mixedType
}

// commonStruct gives objects one type only if they have the same keys, or its size could be the square of the text's.
func commonStruct(objects []*datum) reflect.Type {
	members := map[string][]*datum{}
	for _, d := range objects {
		for key, member := range d.members {
			members[key] = append(members[key], member)
		}
	}
	var fields []reflect.StructField
	for i, key := range slices.Sorted(maps.Keys(members)) {
		if len(members[key]) < len(objects) {
			return mixedType
		}
		// A key need not be a name that Go exports, so the tag carries it.
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprintf("Key_%d", i), Type: commonType(members[key]...), Tag: reflect.StructTag("expr:" + strconv.Quote(key)),
		})
	}
	return reflect.StructOf(fields)
}

// as returns d as a value of a type that commonType gave for it.
func (d *datum) as(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if d.kind == reflect.Invalid {
		return v
	}
	switch t.Kind() {
	case reflect.Interface:
		v.Set(d.as(commonType(d)))
	case reflect.Pointer:
		v.Set(d.as(t.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, len(d.elements), len(d.elements)))
		for i, element := range d.elements {
			v.Index(i).Set(element.as(t.Elem()))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			value.Set(d.members[field.Tag.Get("expr")].as(field.Type))
		}
	default:
		v.Set(d.scalar.Convert(t))
	}
	return v
}
