package cxx_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/typed"
)

var piece = regexp.MustCompile(`\w+|\S`)

func snippets(t *testing.T, path string) (list []snippet) {
	for line := range strings.Lines(llvmtest.Read(t, path)) {
		if kind, code, ok := strings.Cut(strings.TrimSpace(line), " "); ok && kind != "#" && kind != "=>" {
			list = append(list, snippet{kind, code})
		}
	}
	return list
}

// randomCode returns an integer expression over Imm that is defined wherever signed arithmetic wraps.
func randomCode(r *rand.Rand, depth int) string {
	oneOf := func(words string) string {
		list := strings.Split(words, " | ")
		return list[r.IntN(len(list))]
	}
	if depth == 0 {
		return oneOf("Imm | Imm | Imm | (int)Imm | N->getZExtValue() | 0 | 1 | 7u | 127 | 255 | -128 | 0x8000 | 0xffffffff | 4294967295 | 5ull | INT64_MIN")
	}
	form := oneOf("(X + X) | (X - X) | (X * X) | (X & X) | (X ^ X) | (X|X) | (X < X) | (X <= X) | (X == X) | (X != X) | (X > X) | (X && X) | (X||X) | (X ? X : X) | " +
		"-(X) | ~X | !X | (X >> 3) | (X << 5) | (X >> (X & 31)) | (X / 8) | (X % 10) | (X / 3u) | (X % 16ul) | (X >= 100) | (X < 128u) | (X & 255) | " +
		"(int8_t)X | (uint8_t)X | (short)X | (uint16_t)X | (int)X | (unsigned)X | (uint64_t)X | (bool)X | isInt<8>(X) | isUInt<8>(X) | isShiftedInt<4, 2>(X) | " +
		"isPowerOf2_32(X) | isMask_64(X) | isShiftedMask_64(X) | Log2_32(X) | popcount((unsigned)X) | countr_zero((uint64_t)X) | SignExtend64<12>(X)")
	return regexp.MustCompile("X").ReplaceAllStringFunc(form, func(string) string { return randomCode(r, r.IntN(depth)) })
}

// edges returns the values of some width that lie at and beside the powers of two and the constants of the cases.
func edges(bits int) []int64 {
	var values []int64
	for _, centre := range []int64{5, 10, 15, 20, 24, 39, 65, 90, 100, 200, 504, 1000, 1007, 0x7000, 70000, 0x0ff0, 0x12345678_9abcdef0} {
		values = append(values, centre, -centre)
	}
	for _, n := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 21, 31, 32, 33, 62, 63} {
		values = append(values, 1<<n, -1<<n)
	}
	var all []int64
	for _, v := range values {
		for step := range int64(3) {
			all = append(all, (v+step-1)<<(64-bits)>>(64-bits))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func evaluate(t *testing.T, source *predicates.Source, c *typed.Expr, isNumber bool) int64 {
	env := &predicates.Env{Vars: map[string]predicates.Var{"c": {Value: c}}}
	check := env.Condition
	if isNumber {
		check = env.Integer
	}
	e, err := check(source)
	if err != nil {
		t.Fatal(err)
	}
	return e.Closure()(new(table.Match))
}

// TestAgainstCompiler compares each translation with what the C++ gives when it is compiled with LLVM's own headers.
func TestAgainstCompiler(t *testing.T) {
	llvmtest.Need(t, "g++")
	llvmtest.NeedFile(t, "/usr/include/llvm-22/llvm/ADT/APInt.h")
	cases, _, _ := strings.Cut(llvmtest.Read(t, "testdata/integers.txt"), "# What is refused")
	all := snippets(t, llvmtest.Write(t, "cases.txt", cases))
	written, random := len(all), rand.New(rand.NewPCG(*seed, 0))
	for range *rounds {
		all = append(all, snippet{"make", "int64_t Imm = N->getSExtValue(); return getI64Imm(" + randomCode(random, 5) + ", SDLoc(N));"})
	}
	widths := []int{8, 32, 64}
	var defs, program, calls strings.Builder
	for i, s := range all {
		defs.WriteString(s.def(fmt.Sprint("C", i)))
		start := map[string]string{"imm": "int64_t Imm = N->getSExtValue();", "apint": "const APInt &Imm = N->getAPIntValue();"}[s.kind]
		result := map[bool]string{true: "int64_t", false: "bool"}[s.kind == "make"]
		fmt.Fprintf(&program, "[](Constant *N) -> int64_t { %s return [&]() -> %s { %s }(); },\n", start, result, s.code)
	}
	for _, bits := range widths {
		values := strings.Trim(strings.ReplaceAll(fmt.Sprintf("%#x", toUnsigned(edges(bits))), " ", "ull, "), "[]")
		fmt.Fprintf(&calls, "for (auto C : Cases) for (uint64_t V : {%sull}) show(%d, V, C);\n", values, bits)
	}
	source := llvmtest.Write(t, "oracle.cpp", llvmtest.Read(t, "testdata/oracle.cpp")+"int64_t (*Cases[])(Constant *) = {\n"+program.String()+"};\nint main() {\n"+calls.String()+"}\n")
	oracle := filepath.Join(filepath.Dir(source), "oracle")
	llvmtest.Run(t, "g++", "-std=c++17", "-w", "-fwrapv", "-fsigned-char", "-I/usr/include/llvm-22", "-I/usr/include/llvm-c-22", source, "-L/usr/lib/llvm-22/lib", "-lLLVM", "-o", oracle)
	answers := strings.Fields(llvmtest.Run(t, oracle))

	tr, records, _ := translator(t, defs.String(), accessors)
	compared, refused := 0, 0
	for _, bits := range widths {
		values := edges(bits)
		for i, s := range all {
			wanted := answers[:len(values)]
			answers = answers[len(values):]
			text, err := s.translate(tr, records.Def(fmt.Sprint("C", i)), cxx.Subject{Name: "c", Bits: bits})
			if err != nil {
				if refused++; i < written || !strings.Contains(err.Error(), "longer than") {
					t.Errorf("%s at %d bits: %v", s.code, bits, err)
				}
				continue
			}
			parsed, fault := predicates.Parse(diag.NewText("translation", text))
			if fault != nil {
				t.Fatal(fault)
			}
			for k, v := range values {
				// A constant in a register has a width of its own, and an immediate operand has none.
				for _, c := range []*typed.Expr{typed.Int(v).Wrap(bits), typed.Int(v)} {
					if got := strconv.FormatInt(evaluate(t, parsed, c, s.kind == "make"), 10); got != wanted[k] {
						t.Fatalf("%s\nbecomes %s\nwhich for the i%d %d gives %s, not %s", s.code, text, bits, v, got, wanted[k])
					}
					compared++
				}
			}
		}
	}
	if t.Logf("%d cases, %d values compared, %d translations too long", len(all), compared, refused); refused > *rounds/4 {
		t.Errorf("%d translations are too long", refused)
	}
}

func toUnsigned(values []int64) (list []uint64) {
	for _, v := range values {
		list = append(list, uint64(v))
	}
	return list
}
