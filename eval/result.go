package eval

import (
	"reflect"

	"github.com/tblgen/tblgen/frontend/expr"
)

var (
	anyType     = reflect.TypeFor[any]()
	int128Type  = reflect.TypeFor[expr.Int128]()
	uint128Type = reflect.TypeFor[expr.Uint128]()
	numberTypes = func() (byKind [reflect.Float64 + 1]reflect.Type) {
		for _, zero := range []any{0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0), float32(0), 0.0} {
			byKind[reflect.TypeOf(zero).Kind()] = reflect.TypeOf(zero)
		}
		return byKind
	}()
)

func isSigned(t reflect.Type) bool {
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 || t == int128Type
}

func isUnsigned(t reflect.Type) bool {
	return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uintptr || t == uint128Type
}

func isFloat(t reflect.Type) bool  { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }
func isNumber(t reflect.Type) bool { return isSigned(t) || isUnsigned(t) || isFloat(t) }

func isScalar(t reflect.Type) bool {
	return isNumber(t) || t.Kind() == reflect.Bool || t.Kind() == reflect.String
}

// fits reports whether a result of type to can take every value of type from.
func fits(from, to reflect.Type) bool {
	switch {
	case !isScalar(from):
		return false
	case to == anyType:
		return true
	case !isNumber(from) || !isNumber(to):
		return from.Kind() == to.Kind()
	case to.Kind() == reflect.Float64:
		return true
	case to.Kind() == reflect.Float32:
		return from.Kind() == reflect.Float32 || from.Size() <= 2
	case isFloat(from):
		return false
	case isSigned(from) == isSigned(to):
		return from.Size() <= to.Size()
	}
	return isSigned(to) && from.Size() < to.Size()
}

func (p *program) checkFit(t reflect.Type) error {
	if fits(t, p.result) {
		return nil
	}
	return p.misfit(t.String())
}

func (p *program) misfit(what string) error {
	at := 0
	if p.file == nil {
		at = -1
	}
	return p.errorf(ErrResultType, at, "the expression gives %s, which does not fit a result of type %s", what, p.result)
}

// mayFit is fits for an expression outside the subset. There expr's checker knows little more than the sort of a value, so the
// rest is left to holds.
func mayFit(from, to reflect.Type) bool {
	if from == nil || to == anyType || from.Kind() == reflect.Interface || from.Kind() == reflect.Pointer {
		return true
	}
	return from.Kind() == to.Kind() || isNumber(from) && isNumber(to) && (isFloat(to) || !isFloat(from))
}

// holds reports whether a result of some type can take one value.
func holds(to reflect.Type, v reflect.Value) bool {
	switch {
	case !v.IsValid() || !v.CanConvert(to):
		return false
	case fits(v.Type(), to):
		return true
	case !isNumber(v.Type()) || !isNumber(to) || v.CanFloat() && !isFloat(to):
		return false
	}
	negative := func(v reflect.Value) bool { return v.Convert(numberTypes[reflect.Float64]).Float() < 0 }
	converted := v.Convert(to)
	return converted.Convert(v.Type()).Equal(v) && negative(converted) == negative(v)
}
