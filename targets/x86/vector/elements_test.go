package vector_test

import (
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// The operations on elements only move bytes, so the test follows each byte from the input, in which byte i is i+1. It is
// written in MIR, since IR cannot ask for most of these opcodes, or for a bank.

const anyByte = -1

// tracked is a register, and the bytes that it should hold.
type tracked struct {
	reg   string
	lane  int // in bytes
	bytes []int
}

func (v tracked) llt() string {
	if n := len(v.bytes) / v.lane; n > 1 {
		return fmt.Sprintf("<%d x s%d>", n, 8*v.lane)
	}
	return fmt.Sprintf("s%d", 8*v.lane)
}

// mover builds one function.
type mover struct {
	lines []string
	read  int
	want  []int
}

func (m *mover) define(bank string, lane int, bytes []int, format string, args ...any) tracked {
	v := tracked{fmt.Sprintf("%%v%d", len(m.lines)), lane, bytes}
	m.lines = append(m.lines, fmt.Sprintf("%s:%s(%s) = ", v.reg, bank, v.llt())+fmt.Sprintf(format, args...))
	return v
}

func (m *mover) number(n int) string {
	return m.define("_", 8, make([]int, 8), "G_CONSTANT i64 %d", n).reg
}

func (m *mover) address(base string, offset int) string {
	by := m.number(offset)
	m.lines = append(m.lines, fmt.Sprintf("%%p%d:_(p0) = G_PTR_ADD %s, %s", len(m.lines), base, by))
	return fmt.Sprintf("%%p%d", len(m.lines)-1)
}

// load reads the next bytes. With a bank it is volatile, and so stays an instruction of its own.
func (m *mover) load(bank string, lane, size int) tracked {
	v, volatile := tracked{lane: lane, bytes: make([]int, size)}, "volatile "
	for i := range v.bytes {
		v.bytes[i] = m.read + i + 1
	}
	if bank == "_" {
		volatile = ""
	}
	p := m.address("%in", m.read)
	m.read += size
	return m.define(bank, lane, v.bytes, "G_LOAD %s :: (%sload (%s), align 1)", p, volatile, v.llt())
}

func (m *mover) undefined(lane, size int) tracked {
	return m.define("_", lane, slices.Repeat([]int{anyByte}, size), "G_IMPLICIT_DEF")
}

func (m *mover) constant(lane, value int) tracked {
	number := int64(uint64(value)*0x0101010101010101) >> (64 - 8*lane)
	return m.define("_", lane, slices.Repeat([]int{value}, lane), "G_CONSTANT i%d %d", 8*lane, number)
}

func (m *mover) join(opcode string, parts ...tracked) tracked {
	var regs []string
	var bytes []int
	for _, p := range parts {
		regs, bytes = append(regs, p.reg), append(bytes, p.bytes...)
	}
	return m.define("_", parts[0].lane, bytes, "%s %s", opcode, strings.Join(regs, ", "))
}

func (m *mover) insert(opcode string, v, x tracked, at int, index any) tracked {
	return m.define("_", v.lane, slices.Concat(v.bytes[:at], x.bytes, v.bytes[at+len(x.bytes):]), "%s %s, %s, %v", opcode, v.reg, x.reg, index)
}

func (m *mover) extract(opcode, bank string, v tracked, at, size int, index any) tracked {
	return m.define(bank, v.lane, v.bytes[at:at+size], "%s %s, %v", opcode, v.reg, index)
}

func (m *mover) unmerge(bank string, v tracked, size int) (parts []tracked) {
	var results []string
	for bytes := range slices.Chunk(v.bytes, size) {
		p := tracked{fmt.Sprintf("%%v%d_%d", len(m.lines), len(parts)), v.lane, bytes}
		parts, results = append(parts, p), append(results, fmt.Sprintf("%s:%s(%s)", p.reg, bank, p.llt()))
	}
	m.lines = append(m.lines, strings.Join(results, ", ")+" = G_UNMERGE_VALUES "+v.reg)
	return parts
}

// store writes the next bytes. It can be one instruction with what makes them.
func (m *mover) store(v tracked) {
	p := m.address("%out", len(m.want))
	m.lines, m.want = append(m.lines, fmt.Sprintf("G_STORE %s, %s :: (store (%s), align 1)", v.reg, p, v.llt())), append(m.want, v.bytes...)
}

// keep is store for a value that must first be in a register.
func (m *mover) keep(v tracked) { m.store(m.define("_", v.lane, v.bytes, "G_FREEZE %s", v.reg)) }

const moverDriver = `#include <stdio.h>
#include <string.h>
typedef void function(unsigned char *, unsigned char *);
%s
static const struct { function *f; int size; } rows[] = {%s};
int main(void) {
	static unsigned char in[256], out[4096];
	static char line[2 * sizeof out];
	for (int i = 0; i < 256; i++) in[i] = i + 1;
	for (int n = 0; n < sizeof rows / sizeof *rows; n++) {
		int end = rows[n].size + 8;
		memset(out, 0xEE, end);
		rows[n].f(out, in);
		for (int i = 0; i < 2 * end; i++) line[i] = "0123456789abcdef"[out[i / 2] >> (i %% 2 ? 0 : 4) & 15];
		printf("%%.*s\n", 2 * end, line);
	}
}
`

// runMovers selects and runs some functions, and returns how often each rule fired.
func runMovers(t *testing.T, l vectortest.Level, movers []*mover) map[string]int {
	x := vectortest.Target(t)
	var ir, bodies, names, rows strings.Builder
	for n, m := range movers {
		fmt.Fprintf(&ir, "  define void @f%d(ptr, ptr) #0 { unreachable }\n", n)
		fmt.Fprintf(&bodies, "---\nname: f%d\nlegalized: true\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $rdi, $rsi\n"+
			"    %%out:_(p0) = COPY $rdi\n    %%in:_(p0) = COPY $rsi\n    %s\n    RET 0\n...\n", n, strings.Join(m.lines, "\n    "))
		fmt.Fprintf(&names, "function f%d;\n", n)
		fmt.Fprintf(&rows, "{f%d, %d}, ", n, len(m.want))
	}
	file, err := mirtext.Parse("elements.mir", fmt.Sprintf("--- |\n%s  attributes #0 = { %s }\n...\n%s", &ir, l.Attributes(), &bodies))
	if err != nil {
		t.Fatal(err)
	}
	var stats pipeline.Stats
	pieces, err := pipeline.Run(x.Package, file, pipeline.Options{Jobs: 1}, &stats)
	if err != nil || stats.Skipped > 0 {
		t.Fatalf("%d functions were skipped; %.4000v", stats.Skipped, err)
	}
	object := l.Assemble(t, strings.ReplaceAll(x.Assembly(t, strings.Join(pieces, "")), "\t.addrsig", "#"))
	lines := strings.Fields(l.Output(t, llvmtest.Write(t, "driver.c", fmt.Sprintf(moverDriver, &names, &rows)), object))
	if len(lines) != len(movers) {
		t.Fatalf("%d functions print %d lines", len(movers), len(lines))
	}
	for n, m := range movers {
		got, _ := hex.DecodeString(lines[n])
		want := append(m.want, slices.Repeat([]int{0xEE}, 8)...)
		if !slices.EqualFunc(got, want, func(g byte, w int) bool { return w == anyByte || int(g) == w }) {
			t.Errorf("%s\n got %v\nwant %v", strings.Join(m.lines, "\n"), got, want)
		}
	}
	return stats.Rules
}

func TestElementsMoveTheRightBytes(t *testing.T) {
	levels := []string{"x86-64", "sse4.1", "sandybridge", "x86-64-v3", "avx512f", "x86-64-v4"}
	var mutex sync.Mutex
	var fired []map[string]int
	t.Cleanup(func() {
		if len(fired) == len(levels) {
			checkElementRulesFired(t, fired)
		}
	})
	for _, name := range levels {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := vectortest.Named(name)
			counts := runMovers(t, l, elementMovers(l))
			mutex.Lock()
			defer mutex.Unlock()
			fired = append(fired, counts)
		})
	}
}

func checkElementRulesFired(t *testing.T, fired []map[string]int) {
	x86, err := td.LoadFS(targets.Sources, "x86")
	if err != nil {
		t.Fatal(err)
	}
	var mine, idle []string
	for _, r := range model.Of(x86).Rules {
		if path.Dir(r.Pos.File.Name) != "x86/vector/elements" {
			continue
		}
		if mine = append(mine, r.Name); !slices.ContainsFunc(fired, func(counts map[string]int) bool { return counts[r.Name] > 0 }) {
			idle = append(idle, r.Name)
		}
	}
	if len(mine) == 0 || len(idle) > 0 {
		t.Errorf("of %d rules, no case fires %v", len(mine), idle)
	}
}
