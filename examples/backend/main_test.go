package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// crowded calls through a pointer, passes arguments on the stack, and keeps more values across a call than there are registers to preserve them.
const crowded = `
define i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %a1 = mul i64 %a, 10
  %b0 = add i64 %a1, %b
  %b1 = mul i64 %b0, 10
  %c0 = add i64 %b1, %c
  %c1 = mul i64 %c0, 10
  %d0 = add i64 %c1, %d
  %d1 = mul i64 %d0, 10
  %e0 = add i64 %d1, %e
  ret i64 %e0
}

define i64 @apply(ptr %f) {
  %result = call i64 %f(i64 1, i64 2, i64 3, i64 4, i64 5)
  ret i64 %result
}

define i64 @both(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %up = call i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  %down = call i64 @digits(i64 %e, i64 %d, i64 %c, i64 %b, i64 %a)
  %high = mul i64 %up, 100000
  %all = add i64 %high, %down
  ret i64 %all
}

define i64 @main() {
  %result = call i64 @apply(ptr @both)
  ret i64 %result
}`

// squares fills an array of a type that the machine lacks, and reads one element.
const squares = `
define i64 @main() {
entry:
  %array = alloca [10 x i16]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr i16, ptr %array, i64 %i
  %square = mul i64 %i, %i
  %short = trunc i64 %square to i16
  %negative = sub i16 0, %short
  store i16 %negative, ptr %place
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, 10
  br i1 %more, label %loop, label %done
done:
  %seventh = getelementptr i16, ptr %array, i64 7
  %element = load i16, ptr %seventh
  %result = sext i16 %element to i64
  ret i64 %result
}`

func TestPrograms(t *testing.T) {
	fibonacci, err := os.ReadFile("fibonacci.ll")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		string(fibonacci): "6765\n",
		crowded:           "1234554321\n",
		squares:           "-49\n",

		"declare i64 @f()\ndefine i64 @main() {\n  %x = call i64 @f()\n  ret i64 %x\n}":        "f is no function of the program",
		"define i64 @main() {\n  %x = load i64, ptr inttoptr (i64 -8 to ptr)\n  ret i64 %x\n}": "outside memory",
		"define i64 @f() {\n  ret i64 0\n}":                                                    "has no main",
	} {
		var out strings.Builder
		if err := run(&out, "test.ll", text); out.String() != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngives %q and %v, want %q", text, &out, err, want)
		}
	}
}

func TestAssembly(t *testing.T) {
	var out strings.Builder
	if err := build(&out, "test.ll", crowded, compile.Assembly); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\tli r0, 1\n", "\tlea sp, sp+-", "\tcall digits\n", "\tret\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestDescriptionHasNoWarning(t *testing.T) {
	description, _ := td.LoadFS(folder, ".")
	program, err := selector.Check(description)
	if err != nil {
		t.Fatal(err)
	}
	if warnings := program.Warnings(); warnings != "" {
		t.Error(warnings)
	}
}
