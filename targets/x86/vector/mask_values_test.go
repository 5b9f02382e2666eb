package vector_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

var maskSizes = []int{2, 4, 8, 16, 32, 64}

// maskCase makes a case of the masks %x, %y and %z, whose registers have random bits above them, and of the integer %d.
// The body defines the i64 %r, or %m, a mask of some lanes.
func maskCase(l vectortest.Level, lanes, result int, body string) vectortest.Case {
	if strings.Contains(body, "%m = ") {
		body += "; " + maskResult(result)
	}
	body = maskOf("x", "a", lanes) + "; " + maskOf("y", "b", lanes) + "; " + maskOf("z", "c", lanes) + "; " + body
	return vectortest.Case{
		Inputs: []string{"i64", "i64", "i64", "i64"}, Body: maskShape{lanes: lanes, bits: 1}.fill(body), Result: "i64",
		Direct: max(lanes, result) <= 16 || l.Has("avx512bw"),
	}
}

func maskValueCases(l vectortest.Level) (cases []vectortest.Case) {
	for _, n := range maskSizes {
		constant := make([]string, n)
		for i := range constant {
			constant[i] = fmt.Sprint("i1 ", uint64(0x9E3779B97F4A7C15)>>i&1)
		}
		bodies := []string{
			"%m = and K %x, %y", "%m = or K %x, %y", "%m = xor K %x, %y", "%m = xor K %x, splat (i1 true)",
			"%n = xor K %x, splat (i1 true); %m = and K %n, %y", "%n = xor K %x, %y; %m = xor K %n, splat (i1 true)",
			"%m = select K %x, K %y, K %z", "%m = select K %x, K %y, K Z", "%m = select K %x, K splat (i1 true), K %y",
			"%less = icmp slt i64 %d, 0; %m = select i1 %less, K %x, K %y",
			"%m = xor K %x, <" + strings.Join(constant, ", ") + ">",
			"%bit = trunc i64 %d to i1; %one = insertelement K poison, i1 %bit, i64 0; %s = shufflevector K %one, K poison, " +
				fmt.Sprintf("<%d x i32> Z; %%m = and K %%s, %%x", n),
		}
		// Bochs gives 0 for a shift of a k register's word by 15, with which llc would set a lane or read the last.
		bit := "trunc i64 %d to i1"
		if n == 16 || !l.Has("avx512dq") {
			bit = "icmp eq i64 %d, 1234567"
		}
		bodies = append(bodies, fmt.Sprintf("%%bit = %s; %%m = insertelement K %%x, i1 %%bit, i64 %d", bit, n/3+1))
		for _, index := range []string{"0", fmt.Sprint(n/2 + n/8), "%i"} {
			bodies = append(bodies, fmt.Sprintf("%%i = and i64 %%d, %d; %%bit = extractelement K %%x, i64 %s; %%r = zext i1 %%bit to i64", n-1, index))
		}
		for i, test := range []string{"xor 0", "xor -1", "or 0", "or -1", "and 0"} {
			op, number, _ := strings.Cut(test, " ")
			bodies = append(bodies, fmt.Sprintf("%%n = %s K %%x, %%y; %%bits = bitcast K %%n to N; %%is = icmp %s N %%bits, %s; %%r = select i1 %%is, i64 %%c, i64 %%d",
				op, []string{"eq", "ne"}[(i+n/16)%2], number))
		}
		const bits = "%n = xor K %x, %y; %bits = bitcast K %n to N; "
		if n == 8 || n == 16 {
			bodies = append(bodies, bits+"%w = zext N %bits to i32; %p = mul i32 %w, %w; %r = zext i32 %p to i64")
		}
		if n == 16 || n == 32 {
			bodies = append(bodies, bits+"%p = mul N %bits, %bits; %r = zext N %p to i64")
		}
		for _, body := range bodies {
			c := maskCase(l, n, n, body)
			c.Direct = c.Direct && !strings.Contains(body, "shufflevector") && (n >= 8 || !strings.Contains(body, "%is"))
			cases = append(cases, c)
		}
	}
	return cases
}

// maskLanes returns the mask of a shuffle that takes some lanes in a row, and leaves the rest undefined.
func maskLanes(first, count, length int) string {
	entries := slices.Repeat([]string{"i32 poison"}, length)
	for i := range count {
		entries[i] = fmt.Sprint("i32 ", first+i)
	}
	return fmt.Sprintf("<%d x i32> <%s>", length, strings.Join(entries, ", "))
}

func maskPartCases(l vectortest.Level) (cases []vectortest.Case) {
	for _, whole := range maskSizes {
		for _, n := range maskSizes[:slices.Index(maskSizes, whole)] {
			for _, first := range []int{0, whole - n} {
				cases = append(cases, maskCase(l, whole, n, "%w = xor K %x, %y; %m = shufflevector K %w, K poison, "+maskLanes(first, n, n)))
			}
			cases = append(cases, maskCase(l, n, whole, fmt.Sprintf("%%n = xor K %%x, %%y; %%w = shufflevector K %%n, K poison, %s; "+
				"%%f = freeze <%d x i1> %%w; %%low = bitcast i%[2]d %d to <%[2]d x i1>; %%m = and <%[2]d x i1> %%f, %%low", maskLanes(0, n, whole), whole, 1<<n-1)))
			if whole == 2*n {
				cases = append(cases, maskCase(l, n, whole, "%n = xor K %x, %y; %m = shufflevector K %n, K %z, "+maskLanes(0, whole, whole)))
			}
		}
	}
	for i := range cases {
		cases[i].Direct = false
	}
	// Masks that are split and joined because their vectors are too wide, and padded because they are too narrow.
	for _, s := range []maskShape{{16, 64, false}, {32, 64, false}, {32, 32, false}, {64, 32, false}, {64, 16, false}, {2, 32, false}, {4, 8, false}, {3, 32, false}, {7, 16, false}} {
		for _, body := range []string{"%x = icmp ult T %a, %b; %m = xor K %x, %k", "%r = select K %k, T %a, T %b"} {
			c := s.gated(l, body)
			c.Direct = false
			cases = append(cases, c)
		}
	}
	return cases
}
