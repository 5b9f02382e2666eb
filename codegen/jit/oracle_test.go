//go:build linux && amd64

package jit_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var (
	seeds    = flag.Uint64("seeds", 150, "how many random functions to compare with the interpreter")
	programs = flag.Int("csmith", 3, "how many of csmith's programs to compare with gcc's code")
)

// caller gives a prototype to a function that takes its arguments from registers.
func caller(callee string) *mir.Function {
	word := mir.Passed{Type: mir.S64}
	p := mir.Prototype{Arguments: []mir.Passed{word, word, word, word}, Results: []mir.Passed{word}}
	b := mir.NewBuilder(machine, "caller")
	b.Return(b.Call(callee, p, b.Arguments(p)...)...)
	return must(b.Finish())
}

func TestRandomFunctions(t *testing.T) {
	compilers := []*jit.Compiler{newCompiler(t, jit.Options{}), newCompiler(t, jit.Options{CPU: "x86-64"}), newCompiler(t, jit.Options{Unchecked: true})}
	compared := uint64(0)
	for seed := range *seeds {
		text, r := mirtest.Generate(seed, 60), rand.New(rand.NewPCG(seed, 0))
		oracle := must(mirtest.Load(text, machine))
		m := &mir.Module{Globals: []mir.Global{{}}}
		for name, g := range oracle.Globals {
			m.Globals = append(m.Globals, mir.Global{Name: name, Defined: true, Align: 16, Size: int64(len(g.Bytes))})
		}
		random, slots := readMIR(t, text), map[string]mir.Operand{}
		for i, o := range random.Operands {
			if o.Kind != mir.KindFrame {
				continue
			}
			name := random.Strings[o.Index]
			if slots[name].Imm == 0 {
				slots[name] = random.NewStackObject(oracle.Functions["f"].Slots[name].Size, 16)
			}
			random.Operands[i] = slots[name]
		}
		p, err := compilers[seed%3].Compile(m, random, caller("f"))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		f := function[func(a, b, c, d uint64) (uint64, error)](t, p, "caller")
		for range mirtest.Runs {
			args := mirtest.Arguments(r, oracle.Functions["f"].Function)
			want := must(oracle.Run("f", args))
			if want.Chose || want.MadeNaN {
				continue
			}
			for name, g := range oracle.Globals {
				copy(must(p.Variable(name)), g.Bytes)
			}
			got, err := f(args["$rdi"].Lanes[0].Lo, args["$rsi"].Lanes[0].Lo, args["$rdx"].Lanes[0].Lo, args["$rcx"].Lanes[0].Lo)
			if result := want.Registers["$rax"].Lanes[0]; err != nil || !result.Poison && got != result.Lo {
				t.Fatalf("seed %d: %v gives %#x, %v; want %#x", seed, args, got, err, result.Lo)
			}
			for name := range oracle.Globals {
				left := must(p.Variable(name))
				for i, b := range must(want.Memory.Read(want.Memory.Address(name), len(left))) {
					if !b.Poison && byte(b.Lo) != left[i] {
						t.Fatalf("seed %d: %v leaves %#x at %s+%d; want %#x", seed, args, left[i], name, i, b.Lo)
					}
				}
			}
			compared++
		}
	}
	if compared < *seeds {
		t.Errorf("only %d runs were compared", compared)
	}
}

func TestArgumentsInRegistersOutliveVisit(t *testing.T) {
	b := mir.NewBuilder(machine, "f")
	sum := b.Constant(mir.S64, 0)
	for _, register := range []string{"rdi", "rsi", "rdx", "rcx"} {
		x := b.Argument(mir.S64, register)
		for range 20 { // long enough to pay as it starts
			sum = b.Binary(mir.GAdd, sum, x)
		}
	}
	b.Target("RET", mir.Imm(0), b.Result(sum, "rax"))
	m, functions := readIR(t, `
declare i64 @f(i64, i64, i64, i64)
define i64 @many(i64 %n) {
entry: br label %l
l:
  %i = phi i64 [0, %entry], [%j, %l]
  %s = phi i64 [0, %entry], [%t, %l]
  %r = call i64 @f(i64 1, i64 2, i64 3, i64 4)
  %t = add i64 %s, %r
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %e
e: ret i64 %t
}`)
	expect(t, compile(t, newCompiler(t, jit.Options{}), m, functions[0], must(b.Finish())), "many", 1e6, 200e6, nil)
}

func TestSharedCases(t *testing.T) {
	needsC := regexp.MustCompile(`(?m)^declare .* @(mmap|sigaction)\(`)
	o := jit.Options{Imports: imports{
		"abort":  jit.NewImport(func() error { return errors.New("abort") }),
		"memcmp": jit.NewImport(func(a, b *byte, n int) int32 { return int32(bytes.Compare(unsafe.Slice(a, n), unsafe.Slice(b, n))) }),
	}}
	for _, path := range llvmtest.Shared(t, "cases/*.ll") {
		if ir := llvmtest.Read(t, path); !needsC.MatchString(ir) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				if got, err := function[func() (int32, error)](t, load(t, o, ir), "main")(); got != 0 || err != nil {
					t.Errorf("check %d failed: %v", got, err)
				}
			})
		}
	}
}

// A program's only output is its checksum, which this header hands to a function instead.
const csmithHeader = `#include <stdio.h>
#include <string.h>
void report(unsigned);
static unsigned first(const char *format, ...) {
	__builtin_va_list list;
	__builtin_va_start(list, format);
	return __builtin_va_arg(list, unsigned);
}
#define printf(...) report(first(__VA_ARGS__, 0))
#define strcmp(a, b) 1
`

func TestCsmith(t *testing.T) {
	llvmtest.NeedCsmith(t)
	llvmtest.Need(t, "gcc")
	header, compared := llvmtest.Write(t, "report.h", csmithHeader), 0
	for seed := 1; seed <= *programs; seed++ {
		source := llvmtest.Csmith(t, seed, "--max-funcs", "4")
		want, err := llvmtest.Try(t, time.Second, llvmtest.Link(t, "-w", llvmtest.CsmithInclude, source))
		if err != nil {
			continue // some never end
		}
		var got strings.Builder
		p := load(t, jit.Options{Imports: imports{"report": jit.NewImport(func(sum uint32) { fmt.Fprintf(&got, "checksum = %X\n", sum) })}},
			llvmtest.Read(t, llvmtest.Host.ClangCsmith(t, source, seed%2 == 0, "-w", "-include", header)))
		_, err = function[func(context.Context, int32, **byte) (int32, error)](t, p, "main")(t.Context(), 1, nil)
		if compared++; got.String() != want || err != nil {
			t.Errorf("seed %d gives %q, %v; want %q", seed, got.String(), err, want)
		}
	}
	if compared == 0 {
		t.Error("no program was compared")
	}
}
