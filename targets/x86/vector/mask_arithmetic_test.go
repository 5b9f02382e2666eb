package vector_test

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// maskedOperation is some IR that defines %x, for lanes of some widths.
type maskedOperation struct {
	lanes          []int
	body, declares string
}

func maskedCall(name, operands string, lanes ...int) maskedOperation {
	types := strings.NewReplacer(" %a", "", " %b", "", " false", "").Replace(operands)
	return maskedOperation{lanes, "%x = call T @llvm." + name + ".S(" + operands + ")", "declare T @llvm." + name + ".S(" + types + ")"}
}

func maskedIntegerOperations() (list []maskedOperation) {
	all, narrow, wide, words := []int{8, 16, 32, 64}, []int{8, 16}, []int{32, 64}, []int{16, 32, 64}
	plain := func(lanes []int, bodies ...string) {
		for _, body := range bodies {
			list = append(list, maskedOperation{lanes: lanes, body: body})
		}
	}
	plain(all, "%x = add T %a, %b", "%x = sub T %a, %b")
	plain(words, "%x = mul T %a, %b", "%x = shl T %a, splat (L 3)", "%x = lshr T %a, splat (L 5)", "%x = ashr T %a, splat (L 7)")
	for _, bits := range words {
		for _, op := range []string{"shl", "lshr", "ashr"} {
			plain([]int{bits}, fmt.Sprintf("%%n = and T %%b, splat (L %d); %%x = %s T %%a, %%n", bits-1, op))
		}
	}
	plain(wide, "%x = and T %a, %b", "%x = or T %a, %b", "%x = xor T %a, %b", "%y = xor T %a, splat (L -1); %x = and T %y, %b")
	for _, name := range []string{"smin", "smax", "umin", "umax"} {
		list = append(list, maskedCall(name, "T %a, T %b", all...))
	}
	for _, name := range []string{"sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"} {
		list = append(list, maskedCall(name, "T %a, T %b", narrow...))
	}
	return append(list, maskedCall("abs", "T %a, i1 false", all...), maskedCall("ctlz", "T %a, i1 false", wide...))
}

func maskedFloatOperations() (list []maskedOperation) {
	both := []int{32, 64}
	for _, op := range []string{"fadd", "fsub", "fmul", "fdiv"} {
		list = append(list, maskedOperation{lanes: both, body: "%x = " + op + " T %a, %b"})
	}
	for _, p := range []string{"olt", "ogt"} {
		list = append(list, maskedOperation{lanes: both, body: "%y = fcmp " + p + " T %a, %b; %x = select K %y, T %a, T %b"})
	}
	return append(list, maskedCall("sqrt", "T %a", both...))
}

func maskedArithmeticCases(l vectortest.Level) (cases []vectortest.Case) {
	add := func(s maskShape, op maskedOperation, otherwise string) {
		c := s.gated(l, op.body+"; %r = select K %k, T %x, T "+otherwise)
		c.Direct, c.Declares = l.Has("avx512dq") && otherwise != "Z", s.fill(op.declares)
		cases = append(cases, c)
	}
	for float, list := range [][]maskedOperation{maskedIntegerOperations(), maskedFloatOperations()} {
		for _, op := range list {
			for _, s := range maskShapes(float == 1, op.lanes...) {
				add(s, op, "%c")
				add(s, op, "Z")
			}
		}
	}
	for _, s := range maskShapes(true, 32, 64) {
		for _, operands := range [][2]string{{"%a", "%c"}, {"%a", "%nc"}, {"%na", "%c"}, {"%na", "%nc"}} {
			op := maskedOperation{
				body:     fmt.Sprintf("%%na = fneg T %%a; %%nc = fneg T %%c; %%x = call T @llvm.fma.S(T %s, T %%b, T %s)", operands[0], operands[1]),
				declares: "declare T @llvm.fma.S(T, T, T)",
			}
			for _, otherwise := range []string{"%a", "%c", "Z"} {
				add(s, op, otherwise)
			}
		}
	}
	return cases
}

func maskNeutralCases(l vectortest.Level) (cases []vectortest.Case) {
	turn := 0
	for _, op := range []struct {
		name, neutral string
		lanes         []int
	}{
		{"add", "0", []int{8, 16, 32, 64}}, {"sub", "0", []int{8, 16, 32, 64}}, {"mul", "1", []int{16, 32, 64}},
		{"and", "-1", []int{32, 64}}, {"or", "0", []int{32, 64}}, {"xor", "0", []int{32, 64}}, {"fadd", "-0.0", []int{32, 64}}, {"fmul", "1.0", []int{32, 64}},
	} {
		float, compares := op.name[0] == 'f', []string{"icmp eq", "icmp ult", "icmp sgt", "icmp uge", "icmp sle"}
		if float {
			compares = []string{"fcmp olt", "fcmp une", "fcmp oge", "fcmp uno", "fcmp ule"}
		}
		for _, s := range maskShapes(float, op.lanes...) {
			turn++
			neutral, use := "T splat (L "+op.neutral+")", "; %r = "+op.name+" T %c, %x"
			cases = append(cases, s.gated(l, "%x = select K %k, T %b, "+neutral+use),
				s.gated(l, "%y = "+compares[turn%5]+" T %a, %b; %x = select K %y, "+neutral+", T %b"+use))
		}
	}
	return cases
}
