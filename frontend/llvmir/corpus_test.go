package llvmir_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var inputs = flag.String("ll", "", "a pattern of .ll files for TestCorpus and the benchmarks, in place of their own")

var machine = &mir.Machine{Name: "test", PointerBits: 64}

// translate returns the first error in a text. What is translated without one must be well formed.
func translate(tb testing.TB, name, text string, each func(*llvmir.File, *mir.Function)) error {
	tb.Helper()
	file, err := llvmir.Parse(name, text, machine)
	if err != nil {
		return err
	}
	var t llvmir.Translator
	var f mir.Function
	var v mir.Verifier
	for n := range file.Len() {
		if err := t.Translate(file, n, &f); err != nil {
			return err
		}
		err := v.Verify(&f)
		if err == nil {
			err = checkShape(&f)
		}
		if err != nil {
			tb.Fatalf("bad MIR: %v\n%s", file.Locate(err), text[:min(len(text), 5000)])
		}
		if each != nil {
			each(file, &f)
		}
	}
	return nil
}

// checkShape checks what later passes count on and the verifier does not know.
func checkShape(f *mir.Function) error {
	var order mir.Order
	order.Compute(f)
	if first := f.Blocks[f.Entry].First; order.Reachable != len(order.Blocks) || f.Instrs[first].Op != mir.GArguments {
		return f.Errorf(first, "a block is unreachable, or the arguments do not come first")
	}
	preds := make([]int, len(f.Blocks))
	for _, b := range order.Blocks {
		for _, succ := range f.Successors(b) {
			preds[succ]++
		}
	}
	uses := make([]uint32, len(f.Regs))
	for _, b := range order.Blocks {
		last := f.Blocks[b].Last
		op := f.Instrs[last].Op
		if ends := f.Machine.Props().Of(op)&mir.Terminator != 0; (ends && op != mir.GReturn) != (f.Blocks[b].NumSuccs > 0) {
			return f.Errorf(last, "the successors do not fit the terminator")
		}
		for _, succ := range f.Successors(b) {
			if (op == mir.GBrjt || op == mir.GBrindirect) && (preds[succ] != 1 || f.Instrs[f.Blocks[succ].First].Op == mir.GPhi) {
				return f.Errorf(last, "an edge from this branch would need splitting")
			}
		}
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			in, ops := &f.Instrs[id], f.Ops(id)
			if in.Op == mir.GPhi && len(ops) != 1+2*preds[b] {
				return f.Errorf(id, "this phi does not have one entry for each predecessor")
			}
			if in.Op == mir.GCall && f.Calls[ops[in.NumDefs].Imm].Flags&mir.Tail != 0 && f.Instrs[in.Next].Op != mir.GReturn {
				return f.Errorf(id, "no return follows this tail call")
			}
			for _, o := range ops[in.NumDefs:] {
				uses[o.Reg()]++
			}
		}
	}
	for r := 1; r < len(f.Regs); r++ {
		if uses[r] != f.Regs[r].Uses {
			return f.Errorf(f.Regs[r].Def, "%s has %d uses, but counts %d", f.RegName(mir.Reg(r)), uses[r], f.Regs[r].Uses)
		}
	}
	return nil
}

func corpus(tb testing.TB) []string {
	if *inputs == "" {
		return llvmtest.Shared(tb, "cases/*.ll")
	}
	paths, err := filepath.Glob(*inputs)
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no file matches %s", *inputs)
	}
	return paths
}

// TestCorpus reads what clang wrote. Of files that -ll names, some may be refused, but none called broken.
func TestCorpus(t *testing.T) {
	for _, path := range corpus(t) {
		err := translate(t, path, llvmtest.Read(t, path), nil)
		if err != nil && *inputs != "" && strings.Contains(err.Error(), "not supported") {
			t.Log(strings.SplitN(err.Error(), "\n", 2)[0])
		} else if err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	path := corpus(b)[0]
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	text := string(data)
	b.SetBytes(int64(len(text)))
	var t llvmir.Translator
	var f mir.Function
	for b.Loop() {
		file, err := llvmir.Parse(path, text, machine)
		for n := 0; err == nil && n < file.Len(); n++ {
			err = t.Translate(file, n, &f)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
