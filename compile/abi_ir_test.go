package compile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// irValue is a constant of LLVM IR, with what is said of it where it is passed.
type irValue struct{ kind, mark, text string }

// irProgram is cProgram for the signatures that C cannot say, and for the va_arg instruction.
type irProgram struct {
	*rand.Rand
	x86              bool
	callers, callees strings.Builder
	checks           int
}

func (p *irProgram) value(kinds []string) irValue {
	v := irValue{kind: kinds[p.IntN(len(kinds))]}
	switch v.kind {
	case "half":
		v.text = fmt.Sprintf("0xH%04X", 0x3000+p.IntN(0x2000))
	case "float", "double":
		v.text = fmt.Sprint(p.IntN(2000)-1000, ".25")
	case "x86_fp80":
		v.text = fmt.Sprintf("0xK4003%016X", p.Uint64()|1<<63)
	case "fp128":
		v.text = fmt.Sprintf("0xL%016X4003%012X", p.Uint64(), p.Uint64()>>16)
	case "i1":
		v.text, v.mark = fmt.Sprint(p.IntN(2) == 0), "zeroext"
	case "i8", "i13", "i16":
		v.text, v.mark = fmt.Sprint(p.IntN(256)-128), []string{"", "signext", "zeroext"}[p.IntN(3)]
	case "i32", "i48":
		v.text, v.mark = fmt.Sprint(int32(p.Uint32())), []string{"", "signext"}[p.IntN(2)]
	case "i64":
		v.text = fmt.Sprint(int64(p.Uint64()))
	case "i128":
		v.text = fmt.Sprintf("u0x%016X%016X", p.Uint64(), p.Uint64())
	case "i200":
		v.text = fmt.Sprintf("u0xA5%016X%016X%016X", p.Uint64(), p.Uint64(), p.Uint64())
	}
	return v
}

// check returns instructions that call @wrong unless a register holds a value.
func (p *irProgram) check(v irValue, name string) string {
	p.checks++
	compare := "fcmp une"
	if v.kind[0] == 'i' {
		compare = "icmp ne"
	} else if v.kind == "half" { // not every libgcc can compare these
		return fmt.Sprintf("  %s.bits = bitcast half %[1]s to i16\n", name) + p.check(irValue{kind: "i16", text: "u0x" + v.text[3:]}, name+".bits")
	}
	return fmt.Sprintf("  %%c%d = %s %s %s, %s\n  br i1 %%c%[1]d, label %%bad%[1]d, label %%good%[1]d\n"+
		"bad%[1]d:\n  call void @wrong(i32 %[1]d)\n  br label %%good%[1]d\ngood%[1]d:\n", p.checks, compare, v.kind, name, v.text)
}

func (p *irProgram) function(n int, variadic bool) {
	integers := strings.Fields("i1 i8 i13 i16 i32 i48 i64 i128 i200")
	kinds, unnamed := append(strings.Fields("half float float double double fp128"), integers...), strings.Fields("i32 i64 i128 double double fp128")
	if p.x86 {
		kinds, unnamed = append(kinds, "x86_fp80"), append(unnamed, "x86_fp80")
	}
	var params, types, args []string
	var body, after string
	for i := range 1 + p.IntN(20) {
		name := fmt.Sprint("%a", i)
		if p.IntN(12) == 0 { // the callee writes to its copy
			types, args = append(types, "ptr"), append(args, "ptr byval([3 x i64]) align 8 %original")
			params = append(params, "ptr byval([3 x i64]) align 8 "+name)
			body += fmt.Sprintf("  %s.p = getelementptr i64, ptr %[1]s, i64 2\n  %[1]s.v = load i64, ptr %[1]s.p\n  store volatile i64 0, ptr %[1]s.p\n", name) +
				p.check(irValue{kind: "i64", text: "77"}, name+".v")
			continue
		}
		v := p.value(kinds)
		types, params, args = append(types, v.kind), append(params, v.kind+" "+v.mark+" "+name), append(args, v.kind+" "+v.mark+" "+v.text)
		body += p.check(v, name)
	}
	if variadic {
		types, params = append(types, "..."), append(params, "...")
		body += "  %list = alloca [3 x i64]\n  call void @llvm.va_start(ptr %list)\n"
		for i := range p.IntN(20) {
			v := p.value(unnamed)
			args, body = append(args, v.kind+" "+v.text), body+fmt.Sprintf("  %%u%d = va_arg ptr %%list, %s\n", i, v.kind)+p.check(v, fmt.Sprint("%u", i))
		}
	}
	var members, results []string
	count := 1 + p.IntN(5)
	if count > 2 { // where LLVM puts more floats than two is no part of any ABI
		kinds = integers
	}
	for i := range count {
		v := p.value(kinds)
		members, results = append(members, v.kind), append(results, v.kind+" "+v.text)
		after += fmt.Sprintf("  %%r%d = extractvalue RESULT %%r, %[1]d\n", i) + p.check(v, fmt.Sprint("%r", i))
	}
	result := "{" + strings.Join(members, ", ") + "}"
	fmt.Fprintf(&p.callees, "define %s @f%d(%s) #0 {\n%s  ret %[1]s {%[5]s}\n}\n", result, n, strings.Join(params, ", "), body, strings.Join(results, ", "))
	fmt.Fprintf(&p.callers, "declare %s @f%d(%s)\ndefine void @call%[2]d() #0 {\n  %%original = alloca [3 x i64]\n  store [3 x i64] [i64 1, i64 2, i64 77], ptr %%original\n"+
		"  %%r = call %[1]s (%[4]s) @f%[2]d(%[5]s)\n%[6]s  ret void\n}\n",
		result, n, strings.Join(params, ", "), strings.Join(types, ", "), strings.Join(args, ", "), strings.ReplaceAll(after, "RESULT", result))
}

func TestCallsWithLlc(t *testing.T) {
	const functions = 30
	for _, target := range compiletest.Targets {
		for seed := range 2 * *abiSeeds {
			t.Run(fmt.Sprint(target.Name, "/", seed), func(t *testing.T) {
				target.Need(t)
				main := llvmtest.Write(t, "main.c", abiMain(functions))
				for ours := range 2 {
					p := &irProgram{Rand: rand.New(rand.NewPCG(seed, uint64(ours))), x86: target.Name == "x86"}
					for n := range functions {
						p.function(n, ours == 1 && n%3 == 0) // llc's own va_arg fails on wide values
					}
					common := "declare void @wrong(i32)\ndeclare void @llvm.va_start(ptr)\nattributes #0 = { nounwind }\n"
					files := []string{llvmtest.Write(t, "callers.ll", p.callers.String()+common), llvmtest.Write(t, "callees.ll", p.callees.String()+common)}
					target.Output(t, target.Compile(t, files[ours], compile.Options{}), target.Reference(t, files[1-ours]), main)
				}
			})
		}
	}
}
