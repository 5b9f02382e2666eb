package vector_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

var (
	allIntegers = flag.Bool("integers", false, "run all the integer cases, not a cover of the rules and a sample")
	newCover    = flag.Bool("integer-cover", false, "choose anew the integer cases that fire every rule")
	integerSeed = flag.Uint64("integer-seed", 1, "the seed of that sample")
)

// intVector is a vector of integers, and writes the cases on it.
type intVector struct{ bits, lane int }

func (v intVector) lanes() int     { return v.bits / v.lane }
func (v intVector) String() string { return fmt.Sprintf("<%d x i%d>", v.lanes(), v.lane) }

func (v intVector) constant(lane func(int) int64) string {
	var lanes []string
	for i := range v.lanes() {
		lanes = append(lanes, fmt.Sprintf("i%d %d", v.lane, lane(i)<<(64-v.lane)>>(64-v.lane)))
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

// of returns a case with some lines, in which T is the type, E its lane, B its booleans, K(n) a splat, TOP a splat of the greatest
// count, ANY a constant, COUNTS some constant counts, and @name. an intrinsic of LLVM on T.
func (v intVector) of(lines ...string) vectortest.Case {
	random := rand.New(rand.NewPCG(uint64(v.bits), uint64(v.lane)))
	t := v.String()
	body := strings.NewReplacer(
		"TOP", fmt.Sprintf("splat (i%d %d)", v.lane, v.lane-1), "K(", fmt.Sprintf("splat (i%d ", v.lane),
		"ANY", v.constant(func(int) int64 { return int64(random.Uint64()) }),
		"COUNTS", v.constant(func(i int) int64 { return int64(i * (v.lane - 3) % v.lane) }),
		"POSITIVE", v.constant(func(i int) int64 { return int64(1 + i*5%(v.lane-1)) }),
		"T", t, "E", fmt.Sprint("i", v.lane), "B", fmt.Sprintf("<%d x i1>", v.lanes()),
		"N", fmt.Sprint(v.lanes()), ".(", fmt.Sprintf(".v%di%d(", v.lanes(), v.lane),
	).Replace(strings.Join(lines, "\n  "))
	c := vectortest.Case{Body: body, Result: t}
	for _, name := range []string{"%a", "%b", "%c"} {
		if strings.Contains(body, name) {
			c.Inputs = append(c.Inputs, t)
		}
	}
	c.Declares = integerDeclarations(body)
	return c
}

// integerDeclarations declares what a body calls. An operand of x86's that is an i8 or a table is an immediate.
func integerDeclarations(body string) string {
	var lines []string
	for line := range strings.SplitSeq(body, "\n") {
		_, call, ok := strings.Cut(line, "= call ")
		if !ok {
			continue
		}
		head, operands, _ := strings.Cut(call, "(")
		var types []string
		for depth, start, i := 0, 0, 0; i < len(operands); i++ {
			switch c := operands[i]; {
			case c == '<' || c == '(':
				depth++
			case depth == 0 && (c == ',' || c == ')'):
				operand := strings.TrimSpace(operands[start:i])
				t, _, _ := strings.Cut(operand, " ")
				if t[0] == '<' {
					t = operand[:strings.IndexByte(operand, '>')+1]
				} else if t == "i8" || t == "i1" || strings.Contains(head, "pternlog") || strings.Contains(head, "dbpsad") {
					t += " immarg"
				}
				types, start = append(types, t), i+1
			case c == '>' || c == ')':
				depth--
			}
		}
		lines = append(lines, fmt.Sprintf("declare %s(%s) memory(none)", head, strings.Join(types, ", ")))
	}
	return strings.Join(lines, "\n")
}

func withResult(result string, c vectortest.Case) vectortest.Case {
	c.Result = result
	return c
}

func integerCases(l vectortest.Level) (cases []vectortest.Case) {
	for bits := 128; bits <= l.Widest(); bits *= 2 {
		for lane := 8; lane <= 64; lane *= 2 {
			v := intVector{bits, lane}
			cases = append(append(append(cases, v.arithmetic()...), v.shifts()...), v.compares()...)
			if lane < 64 {
				cases = append(cases, v.idioms()...)
			} else {
				cases = append(append(cases, v.halfProducts()...), v.logic()...)
			}
		}
		cases = append(cases, integerIntrinsics(l, bits)...)
	}
	if l.Name == "x86-64" || l.Name == "sandybridge" {
		cases = append(cases, quadLogic()...)
	}
	if l.Has("avx512f") && !l.Has("avx512dq") { // there llc's own code misses the overflow of products of quadwords
		return slices.DeleteFunc(cases, func(c vectortest.Case) bool {
			return strings.Contains(c.Body, "mul.with.overflow") && strings.HasSuffix(c.Result, "i64>")
		})
	}
	return cases
}

// someIntegerCases returns one case in n, of which each level has others, and those of a cover.
func someIntegerCases(l vectortest.Level, n int, cover func(vectortest.Level, vectortest.Case) bool) (cases []vectortest.Case) {
	all := integerCases(l)
	if *allIntegers {
		return all
	}
	random := rand.New(rand.NewPCG(*integerSeed, uint64(slices.Index(vectortest.Levels, l))))
	return slices.DeleteFunc(all, func(c vectortest.Case) bool { return random.IntN(n) != 0 && (cover == nil || !cover(l, c)) })
}

func TestIntegers(t *testing.T) {
	const file, command = "testdata/integer-cover.txt", "go test ./targets/x86/vector -run 'TestIntegers$' -integer-cover"
	suite := vectortest.Suite{Files: []string{"vector/integer/*", "intrinsics/integer.toml"}, Cases: integerCases}
	if *newCover {
		suite.WriteCover(t, file, command)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("if rules are idle after a change to them or to their cases, run", command)
		}
	})
	cover := vectortest.ReadCover(t, file)
	suite.Cases = func(l vectortest.Level) []vectortest.Case { return someIntegerCases(l, l.Widest()/5, cover.Has) }
	suite.Run(t)
}

func TestDistancesOfShortVectors(t *testing.T) {
	var cases []vectortest.Case
	for _, v := range []intVector{{32, 8}, {64, 8}} {
		cases = append(cases, withResult(intVector{4 * v.bits, 32}.String(), v.of("%x = zext T %a to <N x i32>", "%y = zext T %b to <N x i32>",
			"%d = sub <N x i32> %x, %y", "%r = call <N x i32> @llvm.abs.vNi32(<N x i32> %d, i1 true)")))
	}
	vectortest.Suite{Cases: func(l vectortest.Level) []vectortest.Case {
		if l.Has("sse4.1") {
			return nil
		}
		return cases
	}}.Run(t)
	if ours, llc := vectortest.Count(t, vectortest.Named("x86-64"), cases); ours[0] > 8 {
		t.Errorf("four distances take %d instructions, and llc's %d", ours[0], llc[0])
	}
}

func TestIntegersAreAsShortAsLlcs(t *testing.T) {
	for _, name := range []string{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"} {
		t.Run(name, func(t *testing.T) {
			l := vectortest.Named(name)
			ours, llc := vectortest.Count(t, l, someIntegerCases(l, l.Widest()/32, nil))
			var sum, llcSum int
			for i := range ours {
				sum, llcSum = sum+ours[i], llcSum+llc[i]
			}
			if t.Logf("%d instructions against llc's %d", sum, llcSum); sum*100 > llcSum*115 {
				t.Error("that is more than 1.15 times as many")
			}
		})
	}
}
