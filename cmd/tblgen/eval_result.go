package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
)

// writeResult writes a value as one line of JSON.
func writeResult(w io.Writer, v reflect.Value) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e.Encode(forJSON(v))
}

// forJSON rebuilds a value with the keys that the record gave, and with floats that stay floats.
func forJSON(v reflect.Value) any {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return nil
	case kind == reflect.Pointer, kind == reflect.Interface:
		return forJSON(v.Elem())
	case v.CanFloat():
		return jsonFloat(v.Float())
	case kind == reflect.Slice, kind == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = forJSON(v.Index(i))
		}
		return list
	case kind == reflect.Map:
		object := map[string]any{}
		for key, value := range v.Seq2() {
			object[fmt.Sprint(key)] = forJSON(value)
		}
		return object
	case kind == reflect.Struct && v.Type().Name() == "":
		object := map[string]any{}
		for field, value := range v.Fields() {
			object[field.Tag.Get("expr")] = forJSON(value)
		}
		return object
	}
	return v.Interface()
}

// jsonFloat is written with a point or an exponent, or as a string if JSON has no such number.
type jsonFloat float64

func (f jsonFloat) MarshalJSON() ([]byte, error) {
	switch x := float64(f); {
	case math.IsNaN(x):
		return []byte(`"NaN"`), nil
	case math.IsInf(x, 1):
		return []byte(`"Infinity"`), nil
	case math.IsInf(x, -1):
		return []byte(`"-Infinity"`), nil
	}
	text, err := json.Marshal(float64(f))
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}
