package typed

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Go returns e as a Go expression of type bool or int64, over a *table.Match named m. Equal text means
// equal expressions.
func (e *Expr) Go() string { return string(e.appendGo(make([]byte, 0, 1024))) }

func (e *Expr) appendGo(b []byte) []byte {
	const hex = "0123456789abcdef"
	ref := func(end string) []byte {
		return append(append(b, '0', 'x', hex[e.Ref>>12], hex[e.Ref>>8&15], hex[e.Ref>>4&15], hex[e.Ref&15]), end...)
	}
	var form string
	switch {
	case e.isFact && e.Type == TypeFloat:
		b = append(b, "m.Float("...)
		return ref(")")
	case e.isFact && e.fact == table.FactImm:
		b = append(b, "m.Operand("...)
		return ref(").Imm")
	case e.isFact:
		b = append(append(append(b, "m.Fact(table.Fact"...), e.fact.String()...), ", "...)
		return ref(")")
	case e.Op == nil && e.Type == TypeBool:
		return strconv.AppendBool(b, e.Value != 0)
	case e.Op == nil && e.Type == TypeFloat:
		return append(strconv.AppendUint(append(b, "table.FloatOf(0x"...), uint64(e.Value), 16), ')')
	case e.Op == nil:
		return append(strconv.AppendInt(append(b, "table.Opaque("...), e.Value, 10), ')')
	case e.Op == OpList:
		form = "m.List(%s" + strings.Repeat(", %s", len(e.Args)-1) + ")"
	case e.Op == OpCond:
		form = "func() " + cmp.Or(goTypes[e.Type], "int64") + " { if %s { return %s }; return %s }()"
	default:
		form = e.Op.goForm
	}
	for _, a := range e.Args {
		before, after, found := strings.Cut(form, "%s")
		if !found {
			break
		}
		b, form = a.appendGo(append(b, before...)), after
	}
	return append(b, form...)
}

var goTypes = map[Type]string{TypeBool: "bool", TypeFloat: "float64"}
