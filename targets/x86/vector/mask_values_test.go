package vector_test

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/vectortest"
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
			fmt.Sprintf("%%bit = trunc i64 %%d to i1; %%m = insertelement K %%x, i1 %%bit, i64 %d", n/3+1),
		}
		for _, index := range []string{"0", fmt.Sprint(n - 1), "%i"} {
			bodies = append(bodies, fmt.Sprintf("%%i = and i64 %%d, %d; %%bit = extractelement K %%x, i64 %s; %%r = zext i1 %%bit to i64", n-1, index))
		}
		for i, test := range []string{"xor 0", "xor -1", "or 0", "or -1", "and 0"} {
			op, number, _ := strings.Cut(test, " ")
			bodies = append(bodies, fmt.Sprintf("%%n = %s K %%x, %%y; %%bits = bitcast K %%n to N; %%is = icmp %s N %%bits, %s; %%r = select i1 %%is, i64 %%c, i64 %%d",
				op, []string{"eq", "ne"}[(i+n/16)%2], number))
		}
		if n >= 8 && n < 32 {
			bodies = append(bodies, "%n = xor K %x, %y; %bits = bitcast K %n to N; %w = zext N %bits to i32; %p = mul i32 %w, %w; %r = zext i32 %p to i64")
		}
		for _, body := range bodies {
			cases = append(cases, maskCase(l, n, n, body))
		}
	}
	return cases
}

func maskPartCases(l vectortest.Level) (cases []vectortest.Case) {
	for _, whole := range maskSizes {
		for _, n := range maskSizes {
			if n >= whole {
				break
			}
			part := fmt.Sprintf("<%d x i1>", n)
			extract := fmt.Sprintf("%s @llvm.vector.extract.v%di1.v%di1", part, n, whole)
			insert := fmt.Sprintf("K @llvm.vector.insert.v%di1.v%di1", whole, n)
			add := func(result int, body string) {
				c := maskCase(l, whole, result, body)
				c.Declares = maskShape{lanes: whole}.fill("declare " + extract + "(K, i64 immarg)\ndeclare " + insert + "(K, " + part + ", i64 immarg)")
				cases = append(cases, c)
			}
			add(n, "%m = call "+extract+"(K %x, i64 0)")
			add(n, fmt.Sprintf("%%m = call %s(K %%x, i64 %d)", extract, whole-n))
			add(whole, maskOf("p", "d", n)+fmt.Sprintf("; %%m = call %s(K %%x, %s %%p, i64 %d)", insert, part, whole/2))
			add(n, maskOf("p", "d", n)+"; %w = call "+insert+"(K poison, "+part+" %p, i64 0); %v = xor K %w, %x; %m = call "+extract+"(K %v, i64 0)")
		}
	}
	return cases
}
