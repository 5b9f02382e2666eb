package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
)

type (
	rank   int16
	ratio  float32
	label  string
	toggle bool

	// Promoted is embedded through a pointer, and hidden by value.
	Promoted struct{ Far int32 }
	hidden   struct {
		Near uint16
		I    string // the field of rich hides it
	}

	branch struct {
		N    int8
		X    float64
		S    string
		On   bool
		Row  [3]uint8
		Next *branch
	}

	// rich has a field of every sort that source can read.
	rich struct {
		I, J   int
		I8     int8
		I16    int16
		I32    int32
		I64    int64
		U      uint
		U8     uint8
		U16    uint16
		U32    uint32
		U64    uint64
		F, G   float64
		F32    float32
		B, C   bool
		S, T   string
		Tagged int   `expr:"tag"`
		Spaced *int8 `expr:"two words"`

		Rank, Rank2   rank
		Ratio, Ratio2 ratio
		Label, Label2 label
		Toggle        toggle

		PI, PJ *int
		PU8    *uint8
		PF     *float64
		PB     *bool
		PS     *string
		PRank  *rank
		PRow   *[2]int
		PList  *[]int16
		Table  map[string]int

		hidden
		*Promoted
		In   branch
		Link *branch

		Ints     []int
		Floats   []float32
		Words    []string
		Flags    [2]bool
		Grid     [2][3]int16
		Jagged   [][]uint64
		Branches []branch
		Links    []*branch
		Ptrs     []*int
	}
)

var (
	edgeInts = []int64{0, 1, -1, 2, -2, 3, 7, 63, 64, 127, -128, 255, 32767, -32768, math.MaxInt32, math.MinInt32, math.MaxUint32,
		1 << 53, 1<<53 + 1, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, -2.5, 0.1, 255, 1 << 53, 0x1p63, -0x1p63, 0x1p64, math.NaN(), math.Inf(1), math.Inf(-1),
		math.MaxFloat64, math.SmallestNonzeroFloat64, math.MaxFloat32}
	edgeStrings = []string{"", "a", "b", "ab", "héllo", "日本語", "😀", "12345678", "a longer string, past 16", "a longer string, past 17",
		"\xff", "a\xc3", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xc0\x80é", "\x00"}
)

func oneOf[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

// fillWithEdges gives v random values, most of them extreme, nil or empty.
func fillWithEdges(r *rand.Rand, v reflect.Value, depth int) {
	n := oneOf(r, oneOf(r, edgeInts...), oneOf(r, edgeInts...), int64(r.IntN(7)-3), int64(r.IntN(4)), int64(r.Uint64()))
	switch k := v.Kind(); {
	case v.CanInt():
		v.SetInt(n)
	case v.CanUint():
		v.SetUint(uint64(n))
	case v.CanFloat():
		v.SetFloat(oneOf(r, oneOf(r, edgeFloats...), oneOf(r, edgeFloats...), float64(n), r.NormFloat64()*100))
	case k == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case k == reflect.String:
		v.SetString(strings.Clone(oneOf(r, edgeStrings...)))
	case k == reflect.Struct:
		for i := range v.NumField() {
			fillWithEdges(r, v.Field(i), depth)
		}
	case k != reflect.Array && (r.IntN(5) == 0 || depth == 3): // it stays nil
	case k == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case k == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillWithEdges(r, v.Elem(), depth+1)
	default:
		if k == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), oneOf(r, 0, 1, 3, 4, 4), 5))
		}
		for i := range v.Len() {
			fillWithEdges(r, v.Index(i), depth)
		}
	}
}

// sourceGrammar gives the forms of each sort of expression: first those that end it, then those that nest. A letter
// after @ stands for an expression: i an integer, n any number, b a boolean, s a string, x an index, k an integer
// constant, c any constant, r a branch, and v anything at all.
var sourceGrammar = map[byte][2][]string{
	'i': {forms("I; J; I; J; I8; I16; I32; I64; U; U8; U16; U32; U64; tag; Near; Far; PI; PU8; In.N; @k; @k; @k; @k; @k; len(Ints); len(Grid); int(Rank); len(PList)"),
		forms(`(@i + @i); (@i - @i); (@i * @i); (@i % @i); (@i % @k); -(@i); +(@i); abs(@i); min(@i, @i); max(@i, @i); max(@i, @i, @i); min(@i); (@b ? @i : @i);
			bitand(@i, @i); bitor(@i, @i); bitxor(@i, @i); bitnand(@i, @i); bitnot(@i); bitshl(@i, @x); bitshr(@i, @x); bitushr(@i, @x); bitshl(@i, @k); bitshr(@i, @k);
			divExact(@i, @x); divFloor(@i, @i); divFloor(@i, @k); divNonNeg(@i, @i); remNonNeg(@i, @i); divNonNeg(@i, @k); remNonNeg(@i, @k); divExact(@i * 6, @k);
			int(@n); int(Ratio); int(PRank); len(@s); len(Jagged[@x]); len(Grid[@x]); len(PRow); Ints[@x]; Grid[@x][@x]; Jagged[@x][@x]; PRow[@x]; PList[@x]; Ptrs[@x];
			@r.N; @r.Row[@x]; (PI ?? @i); (Ptrs[@x] ?? @i); (@b ? PI : PJ); (let @l = @i, (@l * @i - @l)); (let @l = @r, @l.N + @i); (let @l = Jagged[@x], len(@l));
			(if @b { @i } else if @b { @i } else { @i })`)},
	'n': {forms("F; G; F; G; F32; PF; In.X; 0.0; -0.0; 0.5; 2.0; -2.5; 1e308; 9007199254740992.0; 9223372036854775808.0; @i; @i; @i; @i; @i; @i"),
		forms(`@i; @i; @i; (@n + @n); (@n - @n); (@n * @n); (@n / @n); (@n * @n + @n); -(@n); abs(@n); min(@n, @n); max(@n, @n); max(@n, 0); min(@n, @n, @n); (@b ? @n : @n);
			float(@n); Floats[@x]; @r.X; (PF ?? @n); (PU8 ?? @n); (let @l = @n, (@b ? @l : @n) + @l); (@n | abs())`)},
	'b': {forms(`B; C; B; C; true; false; In.On; (I < J); (F < G); (Rank == Rank2); (Ratio != Ratio2); (Label == Label2); (Toggle == Toggle); (PRank == Rank); !PB;
			(PI == nil); (nil != Link); (Ints == nil); (PList == nil); (Table != nil); (PI == PJ); (PI != PF); (PB == B); (Promoted != nil)`),
		forms(`(@n < @n); (@n <= @n); (@n > @n); (@n >= @n); (@n == @n); (@n != @n); (@i < @i); (@i >= @i); (@i == @i); (@i > @k); (@n < @n <= @n); (@i > @i >= @n > @i);
			(@b && @b); (@b || @b); (@b and @b); (@b or @b); (@b && @b || @b); !@b; (not @b); (@b == @b); (@b != @b); (@b ? @b : @b); (@b ?: @b); (PB && @b); (PB ?? @b);
			(@s == @s); (@s != @s); (@s in [@c, @c]); (@s in ["a", "", "héllo"]); (@n in [@c, @c, @c]); (@i not in [@k, @k, @k, @k, @k, @k]); (@i in [0, 1, 2, 3, 7, 63]); (@v in []);
			(@v in [nil, @c]); (@n in -2..3); (@i not in 0..255); (@n in @k..@k); (@n in 9223372036854775800..9223372036854775807); (@n in 9007199254740993..9007199254740995);
			(@v == nil); (@r != nil); (Link != nil && Link.N > @i); Flags[@x]; @r.On; (@v == @v)`)},
	's': {forms(`S; T; S; T; PS; In.S; string(Label); ""; "a"; 'ab'; "héllo"; "12345678"; "a longer string, past 16"`), forms("Words[@x]; @r.S; (@b ? @s : @s); (PS ?? @s)")},
	'x': {forms("0; 1; 0; 1; 2; -1; -2; 3; -4; (I % 3); (U8 % 4); (I8 % 2); J; U8; PI"), forms("0; 1; -1; (@i % 3); bitand(@i, 1); @i")},
	'k': {forms("0; 1; 2; 3; -1; -2; 4; 7; 8; 10; -7; 63; 64; 65; 127; -128; 255; 256; 1000; 0x7fffffff; 4294967296; 9007199254740993; 9223372036854775807; (-9223372036854775807 - 1)")},
	'c': {forms(`@k; @k; @k; 0.5; 2.0; -0.0; (0 / 0); (1 / 0); "a"; ""; true`)},
	'r': {forms("In; Link; Link; In.Next; Link.Next"), forms("Branches[@x]; Links[@x]; @r.Next; (@b ? Link : In.Next)")},
	'v': {forms("@i; @n; @b; @s; @i; @n; @b; @s; Rank; Ratio; Label; Toggle; PRank; PB; Ints; Link; nil"), forms("@i; @n; @b; @s")},
}

func forms(list string) []string {
	all := strings.Split(list, ";")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// randomSource returns an expression of a sort. Now and then an operand is of any sort, to try what must be refused.
func randomSource(r *rand.Rand, sort byte, depth int) string {
	if r.IntN(400) == 0 {
		sort = 'v'
	}
	choices := sourceGrammar[sort][0]
	if nesting := sourceGrammar[sort][1]; nesting != nil && depth > 0 {
		choices = nesting
	}
	form := oneOf(r, choices...)
	if strings.HasPrefix(form, "(let") {
		form = strings.ReplaceAll(strings.Replace(form, ",", ";", 1), "@l", fmt.Sprint("v", depth))
	}
	var b strings.Builder
	for i := 0; i < len(form); i++ {
		if form[i] != '@' {
			b.WriteByte(form[i])
			continue
		}
		i++
		b.WriteString(randomSource(r, form[i], depth-1-r.IntN(3)/2))
	}
	return b.String()
}
