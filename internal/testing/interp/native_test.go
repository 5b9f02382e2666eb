package interp_test

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var (
	seeds    = flag.Uint64("seeds", 30, "how many random functions to run natively")
	programs = flag.Int("csmith", 1, "how many csmith programs to run")
)

// load has LLVM translate IR to MIR, and takes the globals from the object file that it makes of the same IR.
func load(t *testing.T, tools llvmtest.Toolchain, ir string) (p *interp.Program, object string) {
	// A private global has no symbol.
	ir, object = llvmtest.Write(t, "in.ll", strings.ReplaceAll(ir, "= private ", "= internal ")), filepath.Join(t.TempDir(), "in.o")
	text := filepath.Join(t.TempDir(), "in.mir")
	tools.Llc(t, "-stop-after=irtranslator", ir, "-o", text)
	tools.PlainLlc(t, "-filetype=obj", "-data-sections", ir, "-o", object)
	p, err := interp.Load(llvmtest.Read(t, text), nil)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	contents := func(s *elf.Section) []byte {
		if s.Type == elf.SHT_NOBITS {
			return make([]byte, s.Size)
		}
		data, err := s.Data()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	// A relocation may name a section, with the place in it as part of the addend.
	resolve := func(target elf.Symbol, addend uint64) (string, uint64) {
		for _, s := range symbols {
			kind := elf.ST_TYPE(s.Info)
			if at := target.Value + addend - s.Value; s.Section == target.Section && at < s.Size && (kind == elf.STT_OBJECT || kind == elf.STT_FUNC) {
				return s.Name, at
			}
		}
		return target.Name, addend
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_OBJECT {
			continue
		}
		g := interp.Global{Bytes: contents(file.Sections[s.Section])[s.Value:][:s.Size], Pointers: map[int]string{}}
		for _, section := range file.Sections {
			if section.Type != elf.SHT_RELA || section.Info != uint32(s.Section) { //nolint:misspell // ELF calls it so
				continue
			}
			for r, le := contents(section), binary.LittleEndian; len(r) > 0; r = r[24:] {
				if at := le.Uint64(r) - s.Value; at < s.Size {
					name, addend := resolve(symbols[le.Uint32(r[12:])-1], le.Uint64(r[16:]))
					g.Pointers[int(at)] = name
					le.PutUint64(g.Bytes[at:], addend)
				}
			}
		}
		p.Globals[s.Name] = g
	}
	return p, object
}

// observed is a value that a random function shows.
type observed struct {
	arith.Value
	bits, seed int
	anyNaN     bool
}

// TestRandomFunctions runs each function three ways: as generated, natively, and as LLVM translates its IR.
func TestRandomFunctions(t *testing.T) {
	llvmtest.Host.Need(t)
	var want, wantNarrow []observed
	var narrowRuns []func(*interp.Program) (*interp.Result, error)
	var ir, calls, data strings.Builder
	for seed := range *seeds {
		p, err := mirtest.Load(mirtest.Generate(seed, 50), nil)
		if err != nil {
			t.Fatal(err)
		}
		f, r := p.Functions["f"].Function, rand.New(rand.NewPCG(seed, 1))
		function := translate(f, fmt.Sprint("f", seed))
		ir.WriteString(function)
		if seed == 0 {
			for _, b := range p.Globals["data"].Bytes[:32] {
				fmt.Fprintf(&data, `\%02x`, b)
			}
		}
		for i := range 8 {
			args := mirtest.Arguments(r, f)
			result, err := p.Run("f", args)
			if err != nil {
				t.Fatal(err)
			}
			if result.Chose {
				continue
			}
			start := len(want)
			for _, e := range result.Trace {
				if strings.Contains(e.What, "sink") {
					want = append(want, observed{e.Values[0].Lanes[0], e.Values[0].Type.Bits(), int(seed), result.MadeNaN})
				}
			}
			want = append(want, observed{Value: result.Registers["$rax"].Lanes[0], seed: int(seed)})
			if !strings.Contains(function, " i130 ") && !strings.Contains(function, " i256 ") { // too wide for the interpreter
				wantNarrow = append(wantNarrow, want[start:]...)
				narrowRuns = append(narrowRuns, func(p *interp.Program) (*interp.Result, error) { return p.Run(fmt.Sprint("f", seed), args) })
			}
			arg := func(name string) int64 { return int64(args[name].Lanes[0].Lo) }
			fmt.Fprintf(&calls, "  call void @reset()\n  %%r%d.%d = call i64 @f%[1]d(i64 %[3]d, i64 %d, i64 %d, i64 %d)\n  call void @note(i64 %%r%[1]d.%[2]d, i64 0)\n",
				seed, i, arg("$rdi"), arg("$rsi"), arg("$rdx"), arg("$rcx"))
		}
	}
	fmt.Fprintf(&ir, `@data = dso_local global [32 x i8] zeroinitializer, align 16
@start = dso_local global [32 x i8] c"%s"
declare void @note(i64, i64)
define void @reset() noinline {
  call void @llvm.memcpy(ptr @data, ptr @start, i64 32, i1 false)
  ret void
}
define i32 @main() {
%s  ret i32 0
}
`, &data, &calls)
	p, object := load(t, llvmtest.Host, ir.String())
	var native, translated []arith.Value
	note := llvmtest.Write(t, "note.c", `#include <stdio.h>`+"\n"+`void note(long lo, long hi) { printf("%lx %lx\n", lo, hi); }`)
	for line := range strings.Lines(llvmtest.Run(t, llvmtest.Link(t, object, note))) {
		var v arith.Value
		if _, err := fmt.Sscanf(line, "%x %x", &v.Lo, &v.Hi); err != nil {
			t.Fatal(err)
		}
		native = append(native, v)
	}
	p.Globals["data"] = p.Globals["start"]
	p.External = func(_ string, args interp.Registers, _ *interp.Memory) (interp.Registers, error) {
		lo, hi := args["$rdi"].Lanes[0], args["$rsi"].Lanes[0]
		translated = append(translated, arith.Value{Lo: lo.Lo, Hi: hi.Lo, Poison: lo.Poison || hi.Poison})
		return nil, nil
	}
	for _, run := range narrowRuns {
		result, err := run(p)
		if err != nil {
			t.Fatal(err)
		}
		translated = append(translated, result.Registers["$rax"].Lanes[0])
	}
	agree(t, "natively", native, want)
	agree(t, "from LLVM's MIR", translated, wantNarrow)
}

func agree(t *testing.T, how string, got []arith.Value, want []observed) {
	compared, reported := 0, -1
	for i, v := range want[:min(len(want), len(got))] {
		if v.Poison {
			continue
		}
		bothNaN := v.anyNaN && v.IsNaN(v.bits) && got[i].IsNaN(v.bits)
		if compared++; got[i] != v.Value && !bothNaN && v.seed != reported {
			t.Errorf("seed %d: value %d, of %d bits, is %+v, but %+v %s", v.seed, i, v.bits, v.Value, got[i], how)
			reported = v.seed
		}
	}
	if t.Logf("%d values compared %s", compared, how); len(got) != len(want) || compared <= len(want)*3/4 {
		t.Errorf("%d values %s, of which %d were compared; want %d", len(got), how, compared, len(want))
	}
}

// interpret runs the main function of a C program, whose only output is printf of one number in hexadecimal.
func interpret(p *interp.Program) (string, error) {
	var out strings.Builder
	p.Fuel = 5_000_000
	p.External = func(name string, args interp.Registers, m *interp.Memory) (interp.Registers, error) {
		format, n := args["$rdi"], append(args["$rsi"].Lanes, args["$esi"].Lanes...)
		if format.Type == 0 {
			format, n = args["$x0"], append(args["$x1"].Lanes, args["$w1"].Lanes...)
		}
		if name != "printf" || len(n) != 1 || n[0].Poison {
			return nil, fmt.Errorf("cannot call %s with %v", name, args)
		}
		for at := format.Lanes[0].Lo; ; at++ {
			c, err := m.Read(at, 1)
			if err != nil {
				return nil, err
			}
			if c[0].Lo == '%' {
				fmt.Fprintf(&out, "%X\n", n[0].Lo)
				return interp.Registers{"$eax": interp.Int(32, 1), "$w0": interp.Int(32, 1)}, nil
			}
			out.WriteByte(byte(c[0].Lo))
		}
	}
	_, err := p.Run("main", nil)
	return out.String(), err
}

func TestProgram(t *testing.T) {
	llvmtest.Host.Need(t)
	llvmtest.Need(t, "clang-22")
	source, _ := filepath.Abs("testdata/program.c")
	want := llvmtest.Run(t, llvmtest.Link(t, source))
	// Before version 8.1, AArch64 does atomic updates by intrinsics of its own.
	for triple, arch := range map[string]string{"x86_64-linux-gnu": "-march=x86-64", "aarch64-linux-gnu": "-march=armv8.1-a"} {
		for _, level := range []string{"-O0", "-O2"} {
			tools := llvmtest.Toolchain{Triple: triple}
			p, _ := load(t, tools, llvmtest.Read(t, tools.Clang(t, source, level, arch, "-ffp-contract=off", "-fno-math-errno")))
			if got, err := interpret(p); err != nil || got != want {
				t.Errorf("%s %s: %v; got\n%swant\n%s", triple, level, err, got, want)
			}
		}
	}
}

func TestCsmith(t *testing.T) {
	llvmtest.Host.Need(t)
	llvmtest.NeedCsmith(t)
	compared := 0
	for seed := 1; seed <= *programs; seed++ {
		// LLVM's x86 GlobalISel cannot pass large structures, and bit fields read bytes that were never written.
		source := llvmtest.Csmith(t, seed, "--no-argc", "--no-arg-structs",
			"--no-return-structs", "--no-unions", "--no-bitfields", "--max-funcs", "4")
		tools := llvmtest.Toolchain{Triple: llvmtest.Host.Triple}
		p, object := load(t, tools, llvmtest.Read(t, tools.Clang(t, source, []string{"-O0", "-O1", "-O2"}[seed%3], llvmtest.CsmithInclude)))
		got, err := interpret(p)
		if errors.Is(err, interp.ErrLimit) {
			continue
		}
		want, nativeErr := llvmtest.Try(t, 10*time.Second, llvmtest.Link(t, object))
		if compared++; err != nil || nativeErr != nil || got != want {
			t.Errorf("seed %d: got %q, %v; want %q, %v", seed, got, err, want, nativeErr)
		}
	}
	if t.Logf("%d of %d programs compared", compared, *programs); compared == 0 {
		t.Error("no program ended")
	}
}
