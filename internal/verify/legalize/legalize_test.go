package legalize

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// record is a record for one width of an opcode, a fault to put into what it makes, and what is to be found.
type record struct {
	opcode, width, remedy string
	spoil                 func(f *mir.Function, in *mir.Instr, id mir.InstrID) // it sees each new instruction
	verdict               smt.Verdict
	reason                string // a part of it, or of what differs
}

func swap(from, to mir.Opcode) func(*mir.Function, *mir.Instr, mir.InstrID) {
	return func(_ *mir.Function, in *mir.Instr, _ mir.InstrID) {
		if in.Op == from {
			in.Op = to
		}
	}
}

func inAccess(change func(*mir.Mem)) func(*mir.Function, *mir.Instr, mir.InstrID) {
	return func(f *mir.Function, in *mir.Instr, _ mir.InstrID) {
		if in.NumMems > 0 {
			change(&f.Mems[in.Mem])
		}
	}
}

func constant(from, to int64) func(*mir.Function, *mir.Instr, mir.InstrID) {
	return func(f *mir.Function, in *mir.Instr, id mir.InstrID) {
		if in.Op == mir.GConstant && f.Ops(id)[1].Imm == from {
			f.Ops(id)[1].Imm = to
		}
	}
}

const (
	widen, narrow, expand = "widen = 'x'\nto = 64", "narrow = 'x'", "expand = true"
	proved, tested, bad   = smt.Proved, smt.Tested, smt.Wrong
)

var records = []record{
	{"smin", "24", widen, nil, proved, ""},
	{"smin", "24", widen, swap(mir.GSext, mir.GZext), bad, "%"},
	{"umax", "24", widen, swap(mir.GZext, mir.GAnyext), bad, "%"},
	{"add", "128", narrow, nil, proved, ""},
	{"add", "128", narrow, swap(mir.GUaddo, mir.GSaddo), bad, "%"},
	{"xor", "24", widen, func(_ *mir.Function, in *mir.Instr, _ mir.InstrID) { in.Flags = mir.FlagNamed("nuw") }, bad, "%"},
	{"brcond", "1", widen, swap(mir.GZext, mir.GAnyext), bad, "undefined"},

	{"store", "24", narrow, nil, proved, ""},
	{"store", "24", narrow, constant(16, 8), bad, "byte 2 of memory"},
	{"store", "24", narrow, constant(2, 4), bad, "which the instruction does not"},
	{"store", "24", narrow, inAccess(func(m *mir.Mem) { m.Flags &^= mir.MemVolatile }), bad, "not volatile"},
	{"load", "24", narrow, inAccess(func(m *mir.Mem) { m.Align = 4 }), bad, "aligned to 4"},
	{"load", "24", narrow, swap(mir.GZextload, mir.GSextload), bad, "%"},
	{"memmove", "", expand, nil, tested, "constant"},
	{"memset", "", expand, constant(0x0101010101010101, 0x0101010101010100), bad, "byte 0 of memory"},

	{"atomicrmw_nand", "16", expand, nil, proved, ""},
	{"atomicrmw_nand", "16", expand, constant(0xffff, 0x1ffff), bad, "of memory"},
	{"atomicrmw_nand", "64", expand, inAccess(func(m *mir.Mem) { m.Ordering = min(m.Ordering, mir.Acquire) }), bad, "only acquire"},
	{"atomicrmw_nand", "32", expand, func(f *mir.Function, in *mir.Instr, id mir.InstrID) {
		if in.Op == mir.GIcmp {
			f.Ops(id)[1] = mir.IntULE.Operand()
		}
	}, bad, ""},
	{"udiv", "32", expand, nil, tested, "constant"},
	{"udiv", "32", expand, swap(mir.GZext, mir.GSext), bad, "%"},
	{"udiv", "128", narrow, nil, tested, "loop"},
	{"urem", "128", narrow, swap(mir.GSub, mir.GAdd), bad, "%"},

	{"sdiv", "128", "call = '__divti3'", nil, proved, ""},
	{"srem", "128", "call = '__umodti3'", nil, bad, "%"},
	{"mul", "128", "call = '__muldi3'", nil, bad, "it calls __muldi3 as (i128, i128) i128, but that is (i64, i64) i64"},
	{"sub", "128", "call = 'subtract'", nil, smt.Unchecked, "what subtract computes is not known"},
	{"fsin", "32", "call = 'cosf'", nil, bad, "cosf computes G_FCOS"},
	{"fsin", "64", "call = 'sinf'", nil, bad, "(f64) f64, but that is (f32) f32"},
	{"fsin", "128", "call = 'sinl'", nil, smt.Unchecked, "long double"},
	{"fmodf", "64", "call = 'modf'", nil, proved, ""},
	{"fcmp", "1", "call = '__cmpsf2'", nil, bad, "but that is (f32, f32) i32"},
	{"atomicrmw_sub", "128", "call = '__atomic_fetch_sub_16'", nil, proved, ""},
	{"atomicrmw_or", "128", "call = '__atomic_fetch_xor_16'", nil, bad, "of memory"},
	{"atomicrmw_sub", "128", "call = '__atomic_fetch_sub_16'", constant(5, 4), bad, "only acq_rel"},
	{"memcpy", "", "call = 'memmove'", nil, proved, ""},
	{"memcpy_inline", "", "call = 'memset'", nil, bad, "it calls memset"},
}

func TestRecords(t *testing.T) {
	llvmtest.Need(t, "z3")
	text, written := "extends = 'riscv64'\n", []string{}
	for _, r := range records {
		one := "[[legalize]]\nalways = true\nmatch = '" + r.opcode + "'\n" + r.remedy + "\n"
		if r.width != "" {
			one += "where = 'bits(x) == " + r.width + "'\n"
		}
		text, written = text+one, append(written, one)
	}
	description, err := td.LoadFS(fstest.MapFS{"t/target.toml": {Data: []byte(text)}}, "t", targets.Sources)
	if err != nil {
		t.Fatal(err)
	}
	program, err := selector.Compile(description)
	if err != nil {
		t.Fatal(err)
	}
	solver, err := smt.New(t.Context(), "z3")
	if err != nil {
		t.Fatal(err)
	}
	table, prover := tooling.Of(program).Compiled().Table, solver.NewProver()
	defer prover.Close()
	checker := NewChecker(table)
	for i, r := range records {
		var worst Result
		op := table.Machine.Opcode("G_" + strings.ToUpper(r.opcode))
		cases := checker.Cases(t.Context(), uint32(slices.Index(written, written[i])), []mir.Opcode{op})
		for _, c := range cases {
			for id := len(c.before.Instrs); id < len(c.after.Instrs) && r.spoil != nil; id++ {
				r.spoil(c.after, &c.after.Instrs[id], mir.InstrID(id))
			}
			if got, err := c.Decide(t.Context(), prover); err != nil {
				t.Fatal(err)
			} else if got.Verdict > worst.Verdict {
				worst = got
			}
			if worst.Verdict == smt.Wrong {
				break
			}
		}
		if worst.Verdict == smt.Wrong && worst.Refinement != nil {
			worst.Reason = worst.Refinement.About[worst.Claim].What
		}
		if len(cases) == 0 || worst.Verdict != r.verdict || !strings.Contains(worst.Reason, r.reason) {
			t.Errorf("record %d: of %d cases the worst is %d (%s), not %d (%s)\n%s", i, len(cases), worst.Verdict, worst.Reason, r.verdict, r.reason, written[i])
		}
	}
}
