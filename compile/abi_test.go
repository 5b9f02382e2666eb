package compile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var abiSeeds = flag.Uint64("abi-seeds", 1, "how many sets of random signatures to call with, for each target")

// cType is a type of C, with the ways to its scalars.
type cType struct {
	name     string
	leaves   []cLeaf
	promoted bool // it does not pass through a "..." as it is
}

// cLeaf is a scalar in a value. Its path has a "@" for that value.
type cLeaf struct {
	path, name string
	float      bool
}

// cProgram makes random functions that check their arguments, and callers that check their results.
type cProgram struct {
	*rand.Rand
	scalars, floats          []cType
	header, callers, callees strings.Builder
	names                    int
}

func newCProgram(seed uint64, x86 bool) *cProgram {
	p := &cProgram{Rand: rand.New(rand.NewPCG(seed, 6))}
	p.header.WriteString("#include <stdarg.h>\nextern volatile long zero;\nvoid wrong(int line);\n")
	for i, name := range []string{"_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "void *", "__int128"} {
		p.scalars = append(p.scalars, cType{name, []cLeaf{{"@", name, false}}, i < 5})
	}
	floats := []string{"float", "double", "float", "double", "long double"}
	for _, name := range floats {
		p.scalars = append(p.scalars, cType{name + " _Complex", []cLeaf{{"__real__ @", name, true}, {"__imag__ @", name, true}}, false})
	}
	if x86 {
		floats = append(floats, "_Float16", "__float128")
		for _, v := range []struct{ element, bytes, last string }{{"float", "8", "1"}, {"float", "16", "3"}, {"short", "16", "7"}} {
			name := "vector_" + v.element + v.bytes
			fmt.Fprintf(&p.header, "typedef %s %s __attribute__((vector_size(%s)));\n", v.element, name, v.bytes)
			p.scalars = append(p.scalars, cType{name, []cLeaf{{"@[0]", v.element, v.element == "float"}, {"@[" + v.last + "]", v.element, v.element == "float"}}, false})
		}
	}
	for _, name := range floats {
		// clang's va_arg looks for a __float128 on the stack alone.
		p.floats = append(p.floats, cType{name, []cLeaf{{"@", name, true}}, name != "double" && name != "long double"})
	}
	return p
}

func (p *cProgram) anyType(depth int, floatShare float64) cType {
	switch {
	case depth < 2 && p.IntN(3+2*depth) == 0:
		return p.aggregate(depth, floatShare)
	case p.Float64() < floatShare:
		return p.floats[p.IntN(len(p.floats))]
	}
	return p.scalars[p.IntN(len(p.scalars))]
}

func (p *cProgram) aggregate(depth int, floatShare float64) cType {
	p.names++
	kind, members := []string{"struct", "struct", "struct", "union"}[p.IntN(4)], ""
	t := cType{name: fmt.Sprint(kind, " t", p.names)}
	for i := range 1 + p.IntN(3) {
		m, paths := p.anyType(depth+1, floatShare), []string{fmt.Sprint("@.m", i)}
		for m.name == "__float128" || m.name == "_Float16" { // clang and gcc 12 disagree about aggregates of these
			m = p.anyType(depth+1, floatShare)
		}
		if members += fmt.Sprintf(" %s m%d", m.name, i); p.IntN(6) == 0 {
			members, paths = members+"[3]", []string{paths[0] + "[0]", paths[0] + "[2]"}
		}
		members += ";"
		for _, path := range paths {
			for _, leaf := range m.leaves {
				if leaf.path = strings.Replace(leaf.path, "@", path, 1); i == 0 || kind == "struct" {
					t.leaves = append(t.leaves, leaf)
				}
			}
		}
	}
	attribute := ""
	if p.IntN(20) == 0 {
		attribute = " __attribute__((aligned(32)))"
	}
	fmt.Fprintf(&p.header, "%s {%s }%s;\n", t.name, members, attribute)
	return t
}

// fill returns statements that give a variable random contents, and others that check for them. Integers are cut from
// wider ones that the compiler cannot know, so that a missing extension shows.
func (p *cProgram) fill(t cType, variable string) (set, check string) {
	for _, leaf := range t.leaves {
		value := fmt.Sprintf("(%s)(ZERO ^ %#xUL)", leaf.name, p.Uint64())
		switch {
		case leaf.float:
			value = fmt.Sprintf("(%s)(ZERO + %d) / 4", leaf.name, p.IntN(2000)-1000)
		case leaf.name == "__int128":
			value = fmt.Sprintf("((__int128)%#xL << 64 | (ZERO ^ %#xUL))", p.Uint64()>>1, p.Uint64())
		case leaf.name == "_Bool":
			value = fmt.Sprintf("((ZERO ^ %#xUL) & 1)", p.Uint64())
		}
		place := strings.Replace(leaf.path, "@", variable, 1)
		set += fmt.Sprintf("  %s = %s;\n", place, strings.Replace(value, "ZERO", []string{"zero", "zero", "0"}[p.IntN(3)], 1))
		check += fmt.Sprintf("  if (%s != %s) wrong(__LINE__);\n", place, strings.Replace(value, "ZERO", "0", 1))
	}
	return set, check
}

// function adds f<n>, and call<n>, which reaches it directly, through a pointer, or through a tail call.
func (p *cProgram) function(n int) {
	floatShare, count := []float64{0.05, 0.4, 0.9}[p.IntN(3)], 1+p.IntN([]int{4, 10, 22}[p.IntN(3)])
	named, variadic := count, p.IntN(3) == 0
	if variadic {
		named = 1 + p.IntN(count)
	}
	var params, args []string
	var caller, callee string
	for i := range count {
		t, name := p.anyType(0, floatShare), fmt.Sprint("a", i)
		for variadic && i >= named-1 && t.promoted {
			t = p.anyType(0, floatShare)
		}
		set, check := p.fill(t, name)
		caller, args = caller+fmt.Sprintf("  %s %s = {0};\n%s", t.name, name, set), append(args, name)
		if i < named {
			params = append(params, t.name+" "+name)
		} else {
			callee += fmt.Sprintf("  %s %s = va_arg(copy, %[1]s);\n", t.name, name)
		}
		if callee += check; variadic && i == named-1 {
			params, callee = append(params, "..."), callee+"  va_list list, copy; va_start(list, "+name+"); va_copy(copy, list);\n"
		}
	}
	result := p.anyType(0, floatShare)
	set, check := p.fill(result, "r")
	name, signature, arguments := fmt.Sprint("f", n), strings.Join(params, ", "), strings.Join(args, ", ")
	fmt.Fprintf(&p.header, "%s %s(%s);\n", result.name, name, signature)
	fmt.Fprintf(&p.callees, "%s %s(%s) {\n%s  %[1]s r = {0};\n%[5]s  return r;\n}\n", result.name, name, signature, callee, set)
	if p.IntN(3) == 0 {
		fmt.Fprintf(&p.callers, "__typeof__(%s) *volatile p%[1]s = %[1]s;\n", name)
		name = "p" + name
	}
	if !variadic && p.IntN(2) == 0 {
		fmt.Fprintf(&p.callers, "__attribute__((noinline)) %s via%s(%s) { return %[2]s(%[4]s); }\n", result.name, name, signature, arguments)
		name = "via" + name
	}
	fmt.Fprintf(&p.callers, "void call%d(void) {\n%s  %s(%s);\n  %s r = %[3]s(%[4]s);\n%[6]s}\n", n, caller, name, arguments, result.name, check)
}

// abiMain returns the C of a program that runs call0 to call<n-1>, and prints the line of each check that fails.
func abiMain(n int) string {
	text := "#include <stdio.h>\nvolatile long zero;\nint failed;\nvoid wrong(int line) { printf(\"%d \", line); failed = 1; }\nint main(void) {\n"
	for i := range n {
		text += fmt.Sprintf("  void call%d(void); call%[1]d();\n", i)
	}
	return text + "  return failed;\n}\n"
}

func TestCallsWithGcc(t *testing.T) {
	const functions = 30
	for _, target := range compiletest.Targets {
		for seed := range *abiSeeds {
			t.Run(fmt.Sprint(target.Name, "/", seed), func(t *testing.T) {
				target.Need(t)
				p := newCProgram(seed, target.Name == "x86")
				for n := range functions {
					p.function(n)
				}
				sources := []string{
					llvmtest.Write(t, "callers.c", p.header.String()+p.callers.String()),
					llvmtest.Write(t, "callees.c", p.header.String()+p.callees.String()),
				}
				main := llvmtest.Write(t, "main.c", abiMain(functions))
				for ours, source := range sources {
					ir := target.IR(t, source, []string{"-O2", "-O2", "-O0"}[seed%3])
					target.Output(t, target.Compile(t, ir, compile.Options{}), "-O1", "-w", "-Wno-psabi", sources[1-ours], main)
				}
			})
		}
	}
}
