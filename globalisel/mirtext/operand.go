package mirtext

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/textform"
)

func (e *Editor) operand() mir.Operand {
	f := e.f
	c := e.peek()
	start := e.at
	switch {
	case c == '%' && e.at+1 < len(e.text) && charClass[e.text[e.at+1]]&isDigit != 0, c == '$', e.atRegisterFlag():
		return e.register(0)
	case c == '%':
		return e.percent()
	case c == '@' || c == '&':
		return e.symbol()
	case c == '-' || charClass[c]&isDigit != 0:
		if text := e.raw(); !strings.Contains(text, "/*") {
			v, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				e.failf(start, "%q is not an integer that 64 bits can hold", text)
			}
			return mir.Imm(v)
		}
		e.at = start
	case e.eatText("intpred("):
		return e.predicate(mir.KindIntPred)
	case e.eatText("floatpred("):
		return e.predicate(mir.KindFloatPred)
	case e.eatText("shufflemask("):
		return e.mask()
	case e.eatText("intrinsic(@"):
		name := e.run(isName)
		e.expect(')')
		return mir.Operand{Kind: mir.KindIntrinsic, Index: f.AddString(name)}
	case c == 'i' && e.at+1 < len(e.text) && charClass[e.text[e.at+1]]&isDigit != 0:
		return e.constant()
	}
	text := e.raw()
	if text == "" {
		e.expected("an operand")
	}
	o := mir.Operand{Kind: mir.KindText, Index: f.AddString(text)}
	if width := textform.FloatBits(text); width != 0 {
		e.float(&o, text, width, start)
	}
	return o
}

// mask reads the entries of a shuffle mask, and the bracket that ends them.
func (e *Editor) mask() mir.Operand {
	o := e.f.NewMask()
	for ; o.Imm == 0 || e.eat(','); o.Imm++ {
		if e.peek(); e.eatText("undef") || e.eatText("-1") {
			e.f.Masks = append(e.f.Masks, mir.UndefinedLane)
		} else {
			e.f.Masks = append(e.f.Masks, int32(e.number(2*mir.MaxLanes)))
		}
	}
	e.expect(')')
	return o
}

// percent reads an operand that starts with "%" and a letter.
func (e *Editor) percent() mir.Operand {
	f, start := e.f, e.at
	kind := mir.KindText
	switch {
	case e.eatText("%bb."):
		return e.blockRef().Operand()
	case e.eatText("%stack."):
		if kind = mir.KindFrame; e.number(maxNumber) >= textform.Of(f).NextStack && len(f.Machine.Banks) > 1 {
			e.failf(start, `%s is not listed under "stack:"`, e.text[start:e.at])
		}
	case e.eatText("%fixed-stack."):
		kind = mir.KindFrame
	case e.eatText("%const."):
		kind = mir.KindPool
	case e.eatText("%subreg."), e.eatText("%jump-table."), e.eatText("%ir."), e.eatText("%ir-block."):
	default:
		return e.register(0)
	}
	e.at = start
	return mir.Operand{Kind: kind, Index: f.AddString(e.raw())}
}

func (e *Editor) symbol() mir.Operand {
	f, start := e.f, e.at
	e.at++
	if e.name(); e.at == start+1 {
		e.expected("a name")
	}
	s := mir.Symbol{Name: e.text[start:e.at]}
	if globals := e.file.module.globals; s.Name[0] == '@' && globals != nil {
		name, _ := globalName(s.Name)
		g, ok := globals[name]
		if !ok {
			e.failf(start, "the embedded IR does not declare %s", s.Name)
		}
		s.Flags = g.flags | e.file.module.far
	}
	f.Symbols = append(f.Symbols, s)
	return mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(f.Symbols) - 1), Imm: e.offset()}
}

// offset reads "+ n" or "- n", if one comes next.
func (e *Editor) offset() int64 {
	if e.eat('+') {
		return e.integer()
	}
	if e.eat('-') {
		return -e.integer()
	}
	return 0
}

func (e *Editor) integer() int64 {
	text := e.run(isWord)
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		e.failf(e.at-len(text), "expected an integer that 64 bits can hold")
	}
	return v
}

func (e *Editor) predicate(kind mir.Kind) mir.Operand {
	first, names := spelling.Predicates(kind)
	word := e.run(isWord)
	i := slices.Index(names, word)
	if i < 0 {
		e.failf(e.at-len(word), "unknown predicate %q%s", word, diag.Suggest(word, slices.Values(names)))
	}
	e.expect(')')
	return (first + mir.Predicate(i)).Operand()
}

// constant reads a typed integer such as "i32 -1".
func (e *Editor) constant() mir.Operand {
	const mostDigits = 10000
	start := e.at
	e.at++
	width := e.number(mir.MaxBits)
	text := e.run(isWord)
	switch text {
	case "true":
		return mir.Const(width, 1)
	case "false":
		return mir.Const(width, 0)
	}
	if v, err := strconv.ParseInt(text, 10, 64); err == nil && (width >= 64 || v>>(width) == 0 || v == mir.SignExtend(v, width)) {
		return mir.Const(width, v)
	}
	v, ok := new(big.Int).SetString(text[:min(len(text), mostDigits)], 10)
	if !ok || len(text) > mostDigits || v.BitLen() > width || width < 64 {
		e.failf(e.at-len(text), "expected an integer that %d bits can hold", width)
	}
	if v.Sign() > 0 && v.BitLen() == width {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	if v.IsInt64() {
		return mir.Const(width, v.Int64())
	}
	return mir.Operand{Kind: mir.KindWideConst, Index: e.f.AddString(e.text[start:e.at])}
}

// float gives o the bits of a constant such as "double 1.0" or "x86_fp80 0xK3FFF8000000000000000".
func (e *Editor) float(o *mir.Operand, text string, width, at int) {
	o.Kind = mir.KindFloat
	value := strings.TrimSpace(text[strings.IndexAny(text, " \t"):])
	var raw uint64
	var err error
	switch {
	case width == 80 && len(value) == 23 && strings.HasPrefix(value, "0xK"):
		if raw, err = strconv.ParseUint(value[3:7], 16, 16); err == nil {
			o.Sub = uint16(raw)
			raw, err = strconv.ParseUint(value[7:], 16, 64)
		}
	case width == 128 && len(value) == 35 && strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[3:19], 16, 64)
	case width == 16 && len(value) == 7 && strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[3:], 16, 16)
	case width != 32 && width != 64:
		e.failf(at, "a %d-bit floating-point constant must be in LLVM's hexadecimal form", width)
	case strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[2:], 16, 64)
	default:
		var v float64
		v, err = strconv.ParseFloat(value, 64)
		raw = math.Float64bits(v)
	}
	if err != nil {
		e.failf(at, "%q is not a floating-point number", value)
	}
	if v := math.Float64frombits(raw); width == 32 && math.IsNaN(v) { // a conversion would quieten it
		raw = raw>>63<<31 | 0xff<<23 | raw>>29&(1<<23-1)
	} else if width == 32 {
		raw = uint64(math.Float32bits(float32(v)))
	}
	o.Imm = int64(raw)
}
