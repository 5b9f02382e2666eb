package intrinsics_test

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// A call finds each operand in a slot of a record, and leaves its result in the last. A pointer is the address of its own slot.
const (
	slotSize   = 64
	resultSlot = 5
	recordSize = (resultSlot + 1) * slotSize
)

// signature is an intrinsic with LLVM's types. A meaning does not tell floats from integers, nor give the width of an immediate.
type signature struct {
	*compiled.Intrinsic
	choices int // a bit for each of those questions
}

// types returns those of the result and then the operands, and how many choices there are.
func (s signature) types() (list []string, ways int) {
	ways = 1
	either := func(first, second string) string {
		if ways *= 2; s.choices&(ways/2) != 0 {
			return second
		}
		return first
	}
	for _, p := range append([]compiled.IntrinsicParam{{Type: s.Result}}, s.Params...) {
		bits := p.Type.Elem().Bits()
		text := fmt.Sprint("i", bits)
		switch {
		case p.Type == 0:
			text = "void"
		case p.Type.IsPointer():
			text = "ptr"
		case p.Only != nil:
			text = "i32"
		case p.Immediate:
			text = either("i32", "i8")
		case p.Type.IsVector() && bits >= 32:
			text = either(text, map[int]string{32: "float", 64: "double"}[bits])
		}
		if p.Type.IsVector() {
			text = fmt.Sprintf("<%d x %s>", p.Type.Lanes(), text)
		}
		list = append(list, text)
	}
	return list, ways
}

// askTypes tries the choices until LLVM's verifier takes each declaration.
func askTypes(t *testing.T, list []*compiled.Intrinsic) (found []signature) {
	t.Helper()
	for choices := 0; len(list) > 0; choices++ {
		var module strings.Builder
		for i, m := range list {
			s := signature{m, choices}
			if _, ways := s.types(); choices == ways {
				t.Fatalf("LLVM has other types for %s", m.Name)
			}
			module.WriteString(s.declaration() + s.function(i, nil))
		}
		out, _ := llvmtest.Try(t, time.Minute, "llvm-as-22", "-disable-output", llvmtest.Write(t, "types.ll", module.String()))
		if strings.Contains(out, "types.ll:") {
			t.Fatal(out)
		}
		refused := regexp.MustCompile(`llvm\.[\w.]+`).FindAllString(out, -1)
		list = slices.DeleteFunc(slices.Clone(list), func(m *compiled.Intrinsic) bool {
			taken := !slices.Contains(refused, m.Name)
			if taken {
				found = append(found, signature{m, choices})
			}
			return taken
		})
	}
	return found
}

func (s signature) declaration() string {
	types, _ := s.types()
	return fmt.Sprintf("declare %s @%s(%s)\n", types[0], s.Name, strings.Join(types[1:], ", "))
}

// function returns LLVM IR that calls the intrinsic with some immediates, given by operand.
func (s signature) function(id int, immediates map[int]int64) string {
	types, _ := s.types()
	body, args := "", make([]string, len(s.Params))
	for i, p := range s.Params {
		body += fmt.Sprintf("  %%p%d = getelementptr i8, ptr %%record, i64 %d\n", i, i*slotSize)
		switch args[i] = types[i+1]; {
		case p.Immediate:
			args[i] += fmt.Sprint(" ", immediates[i])
		case p.Type.IsPointer():
			args[i] += fmt.Sprintf(" %%p%d", i)
		default:
			body += fmt.Sprintf("  %%v%d = load %s, ptr %%p%[1]d, align 1\n", i, types[i+1])
			args[i] += fmt.Sprintf(" %%v%d", i)
		}
	}
	call := fmt.Sprintf("call %s @%s(%s)\n", types[0], s.Name, strings.Join(args, ", "))
	if s.Result != 0 {
		call = fmt.Sprintf("%%r = %s  %%to = getelementptr i8, ptr %%record, i64 %d\n  store %s %%r, ptr %%to, align 1\n", call, resultSlot*slotSize, types[0])
	}
	return fmt.Sprintf("define void @f%d(ptr %%record) nounwind {\n%s  %s  ret void\n}\n", id, body, call)
}

// shown returns the slot that has what the intrinsic gives or stores, and the type of that.
func (s signature) shown() (slot int, t mir.Type) {
	if s.Result != 0 {
		return resultSlot, s.Result
	}
	return 0, s.Params[len(s.Params)-1].Type
}

// trial is one function, and the records to call it on.
type trial struct {
	signature
	immediates map[int]int64
	records    []byte
}

// build returns a program that prints a line for each record of each trial.
func build(t *testing.T, cpu string, trials []trial) string {
	t.Helper()
	var module, declarations, calls strings.Builder
	var records []byte
	for i, tr := range trials {
		if i == 0 || trials[i-1].Name != tr.Name {
			module.WriteString(tr.declaration())
		}
		module.WriteString(tr.function(i, tr.immediates))
		slot, shown := tr.shown()
		fmt.Fprintf(&declarations, "void f%d(unsigned char *);\n", i)
		fmt.Fprintf(&calls, "{f%d, %d, %d, %d},\n", i, len(tr.records)/recordSize, slot*slotSize, (shown.Bits()+7)/8)
		records = append(records, tr.records...)
	}
	driver := fmt.Sprintf(`#include <stdio.h>
__asm__(".data\nrecords: .incbin \"%s\"\n.text");
extern unsigned char records[];
%s
struct { void (*call)(unsigned char *); int count, at, size; } trials[] = {%s};
int main(void) {
  unsigned char *record = records;
  for (unsigned i = 0; i < sizeof trials / sizeof *trials; i++)
    for (int n = 0; n < trials[i].count; n++, record += %d) {
      char line[129] = {0};
      trials[i].call(record);
      for (int j = 0; j < 2 * trials[i].size; j++) line[j] = "0123456789abcdef"[record[trials[i].at + j / 2] >> (j %% 2 ? 0 : 4) & 15];
      puts(line);
    }
}
`, llvmtest.Write(t, "records", string(records)), &declarations, &calls, recordSize)
	source := llvmtest.Write(t, "calls.ll", module.String())
	llvmtest.Run(t, "llc-22", "-mtriple=x86_64-linux-gnu", "-mcpu="+cpu, "-filetype=obj", source, "-o", source+".o")
	return llvmtest.Link(t, llvmtest.Write(t, "driver.c", driver), source+".o", "-static")
}

func decode(t *testing.T, line string) []byte {
	t.Helper()
	data, err := hex.DecodeString(line)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
