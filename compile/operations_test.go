package compile_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var chosenOperations = flag.String("operations", "", "compare all the operations whose names match this, and not a sample")

// TestOperations runs each operation of LLVM IR at many types on edge values, beside plain llc's build of it.
func TestOperations(t *testing.T) {
	for i, c := range []struct {
		compiletest.Target
		cpu, llcCPU string
		needs       []string
	}{
		{compiletest.X86, "x86-64", "x86-64", nil},
		{compiletest.X86, "x86-64-v3", "x86-64", []string{"avx2", "bmi2", "abm"}},
		{compiletest.RISCV64, "sifive-u54", "sifive-u54", nil},
		{compiletest.RISCV64, "sifive-p550", "sifive-u54", nil},
	} {
		t.Run(c.cpu, func(t *testing.T) {
			c.Need(t)
			llvmtest.NeedCPU(t, c.needs...)
			const share = 8
			r, chosen := rand.New(rand.NewPCG(6, uint64(i))), regexp.MustCompile(*chosenOperations)
			list := slices.DeleteFunc(allOperations(c.Emulator == ""), func(op operation) bool {
				return *chosenOperations == "" && r.IntN(share) != 0 || !chosen.MatchString(op.name)
			})
			ours := c.Compile(t, llvmtest.Write(t, "ours.ll", list.module(c.Triple, "ours")), compile.Options{CPU: c.cpu})
			theirs := llvmtest.Write(t, "theirs.ll", list.module(c.Triple, "theirs"))
			c.PlainLlc(t, "-mcpu="+c.llcCPU, "-filetype=obj", theirs, "-o", theirs+".o")
			header := llvmtest.Write(t, "operations.h", list.header())
			program := c.Link(t, "-I"+filepath.Dir(header), llvmtest.Write(t, "driver.c", llvmtest.Read(t, "testdata/operations.c")), ours, theirs+".o", "-latomic")
			if out, err := c.Try(t, 5*time.Minute, program); err != nil || out != "done\n" {
				t.Errorf("of %d operations: %v\n%s", len(list), err, out)
			}
		})
	}
}

// module returns the IR of the operations. That for llc also says where each is defined.
func (list operations) module(triple, whose string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "target triple = %q\ndeclare void @round_by(i32)\n", triple)
	for n, op := range list {
		if whose == "theirs" && op.reference != "" {
			op.body = op.reference
		}
		var loads string
		for i, t := range op.operands {
			loads += fmt.Sprintf("  %%%c = load %s, ptr %%p%[1]c\n", 'a'+i, t.name)
		}
		fmt.Fprintf(&b, "; %s\ndefine void @%s%d(ptr %%pa, ptr %%pb, ptr %%pc, ptr %%first, ptr %%second) {\nentry:\n%s  %s\n  store %s %%r, ptr %%first\n  ret void\n}\n",
			op.name, whose, n, loads, op.body, op.result.name)
		if whose == "theirs" && op.defined != "" {
			fmt.Fprintf(&b, "define i32 @defined%d(ptr %%pa, ptr %%pb, ptr %%pc) {\n%s  %s\n  %%r = zext i1 %%ok to i32\n  ret i32 %%r\n}\n", n, loads, op.defined)
		}
	}
	declared := map[string]bool{}
	for _, m := range regexp.MustCompile(`call (.*) (@llvm[\w.]+)(\(.*\))`).FindAllStringSubmatch(b.String(), -1) {
		if !declared[m[2]] {
			declared[m[2]] = true
			fmt.Fprintf(&b, "declare %s %s%s\n", m[1], m[2], regexp.MustCompile(` [^ ,)]+([,)])`).ReplaceAllString(m[3], "$1"))
		}
	}
	return b.String()
}

// header returns the table of operations and their operands, for testdata/operations.c.
func (list operations) header() string {
	var b, rows strings.Builder
	b.WriteString("static int always(const value *a, const value *b, const value *c) { return 1; }\nstatic const value none[1];\n")
	pools := map[scalar]string{}
	for n, op := range list {
		operands := []string{"{none, 1}", "{none, 1}", "{none, 1}"}
		for i, t := range op.operands {
			if pools[t] == "" {
				values := t.edges()
				fmt.Fprintf(&b, "static const value %s[] = {\n", t.suffix)
				for _, v := range values {
					bytes := v.Bytes()
					slices.Reverse(bytes)
					fmt.Fprintf(&b, "  {{%s}},\n", strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", append(bytes, 0)), "[]"), " ", ","))
				}
				b.WriteString("};\n")
				pools[t] = fmt.Sprintf("{%s, %d}", t.suffix, len(values))
			}
			operands[i] = pools[t]
		}
		defined := "always"
		if fmt.Fprintf(&b, "function ours%d, theirs%[1]d;\n", n); op.defined != "" {
			defined = fmt.Sprint("defined", n)
			fmt.Fprintf(&b, "int %s(const value *, const value *, const value *);\n", defined)
		}
		fmt.Fprintf(&rows, "  {%q, ours%d, theirs%[2]d, %s, {%s}, %d, %d},\n", op.name, n, defined, strings.Join(operands, ", "), op.result.bits, op.result.exponent)
	}
	return b.String() + "static const struct operation operations[] = {\n" + rows.String() + "};\n"
}

// edges returns the bits of the values at which operations on a type are likely to go wrong.
func (t scalar) edges() []*big.Int {
	r := rand.New(rand.NewPCG(1, uint64(t.bits)))
	random := func(bits int) *big.Int {
		v := new(big.Int)
		for range 4 {
			v.Lsh(v, 64).Or(v, new(big.Int).SetUint64(r.Uint64()))
		}
		return v.Mod(v, power(bits))
	}
	plus := func(v *big.Int, n int64) *big.Int { return new(big.Int).Add(v, big.NewInt(n)) }
	var list []*big.Int
	if t.exponent == 0 {
		for _, n := range []int{0, 1, 2, 3, 5, -1, -2, -7, 31, 32, 63, 64, 65, 100, 128, 193, t.bits - 1, t.bits} {
			list = append(list, big.NewInt(int64(n)))
		}
		for _, n := range []int{t.bits / 2, t.bits - 1, min(32, t.bits), min(63, t.bits), min(64, t.bits)} {
			list = append(list, plus(power(n), -1), power(n), plus(power(n), 1))
		}
		for _, digits := range []int{11, 24, 53, 64, 113} { // a tie in a float of so many, and just above it
			tie := new(big.Int).Add(power(t.bits-1), power(max(0, t.bits-1-digits)))
			list = append(list, tie, plus(tie, 1))
		}
		list = append(list, random(t.bits), random(t.bits), random(t.bits), random(t.bits/2), new(big.Int).Neg(random(t.bits/2)))
		for _, v := range list {
			v.Mod(v, power(t.bits))
		}
	} else {
		digits, bias := t.bits-1-t.exponent, 1<<(t.exponent-1)-1
		if t.bits == 80 {
			digits-- // the leading one is stored
		}
		add := func(exponent int, fraction *big.Int) {
			v := new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(t.bits-1-t.exponent))
			if v.Or(v, fraction); t.bits == 80 && exponent != 0 {
				v.SetBit(v, digits, 1)
			}
			list = append(list, v, new(big.Int).SetBit(v, t.bits-1, 1))
		}
		zero, half, full := new(big.Int), power(digits-1), plus(power(digits), -1)
		add(0, zero)
		add(0, big.NewInt(1))
		add(2*bias, full)
		add(2*bias+1, zero)
		add(2*bias+1, half)
		add(bias, half)
		add(bias+1, power(digits-2))
		add(bias, power(max(0, digits-11))) // a tie in a half
		add(bias, plus(power(max(1, digits-11)), 1))
		for _, e := range []int{-25, -24, -15, -1, 0, 6, 7, 15, 23, 31, 32, 63, 64, 127, 128, 200, 255} {
			if e > -bias && e <= bias {
				add(bias+e, zero)
				add(bias+e, []*big.Int{full, random(digits)}[r.IntN(2)])
			}
		}
	}
	slices.SortFunc(list, (*big.Int).Cmp)
	return slices.CompactFunc(list, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
}
