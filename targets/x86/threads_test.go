package x86_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
)

// threaded returns probes for testdata/threads.c, which knows each by its name.
func threaded() *suite {
	su := newSuite()
	for _, w := range widths {
		t := s(w)
		update := func(p *probe, op string, v string) string {
			return p.Op("atomicrmw_"+op, t, pointer, v, ":: (load store seq_cst ("+t+"))")
		}
		for _, op := range []string{"add", "sub", "xor", "or", "and"} {
			su.Add(op, w, "", func(p *probe) { update(p, op, p.Arg("a", w)) })
			su.Add(op+"_one", w, "", func(p *probe) { update(p, op, p.Constant(w, map[bool]int64{true: -2, false: 1}[op == "and"])) })
		}
		for _, op := range []string{"add", "sub", "xchg", "and", "or", "xor", "nand", "min", "max", "umin", "umax"} {
			su.Add("fetch_"+op, w, "", func(p *probe) { p.Ret(update(p, op, p.Arg("a", w))) })
		}
		exchange := ":: (load store seq_cst seq_cst (" + t + "))"
		su.Add("cmpxchg", w, "", func(p *probe) { p.Ret(p.Op("atomic_cmpxchg", t, pointer, p.Arg("a", w), p.Arg("b", w), exchange)) })
		for _, bit := range []string{"s1", "s8"} {
			su.Add("cmpxchg_"+bit, w, "", func(p *probe) {
				p.Ret(p.Multi("atomic_cmpxchg_with_success", []string{t, bit}, pointer, p.Arg("a", w), p.Arg("b", w), exchange)[1])
			})
		}
		store := func(p *probe, from int, ordering string) {
			p.Multi("store", nil, p.Arg("a", from), pointer, ":: (store "+ordering+" ("+t+"))")
		}
		load := func(p *probe, addr string) { p.Ret(p.Op("load", t, addr, ":: (load seq_cst ("+t+"))")) }
		other := func(p *probe) string { return p.Op("inttoptr", "p0", p.Arg("b", 64)) }
		su.Add("load", w, "", func(p *probe) { load(p, pointer) })
		su.Add("release", w, "", func(p *probe) { p.Multi("fence", nil, "5", "1"); store(p, w, "release") })
		su.Add("fence_between", w, "", func(p *probe) { store(p, w, "monotonic"); p.Multi("fence", nil, "7", "1"); load(p, other(p)) })
		for _, from := range widths {
			if from >= w {
				su.Add(fmt.Sprint("store_then_load", from), w, "", func(p *probe) { store(p, from, "seq_cst"); load(p, other(p)) })
			}
		}
	}
	return su
}

func threadedMIR() string { return threaded().MIR("+sse2") }

func TestAtomicsWithThreads(t *testing.T) {
	selected, stats := target.Select(t, threadedMIR(), pipeline.Options{})
	for _, m := range regexp.MustCompile(`(?m)^rule (\S+)  # memory/atomic.toml`).FindAllSubmatch(tooling.Of(target.Compile(t)).Records(), -1) {
		if stats.Rules[string(m[1])] == 0 {
			t.Errorf("no threaded probe fires %s", m[1])
		}
	}
	llvmtest.Need(t, "llc-22", "gcc")
	var header strings.Builder
	var table []string
	for i, p := range threaded().Probes {
		name, w, _ := strings.Cut(p.Name, "/")
		fmt.Fprintf(&header, "probe f%d;\n", i)
		table = append(table, fmt.Sprintf("{%q, %s, f%d}", name, w, i))
	}
	fmt.Fprintf(&header, "static const struct entry entries[] = {%s, {0}};\n", strings.Join(table, ",\n"))
	driver, err := filepath.Abs("testdata/threads.c")
	if err != nil {
		t.Fatal(err)
	}
	program := llvmtest.Link(t, "-O1", "-I", filepath.Dir(llvmtest.Write(t, "probes.h", header.String())), driver, llvmtest.Finish(t, selected))
	if _, err := llvmtest.Try(t, 5*time.Minute, program); err != nil {
		t.Fatal(err)
	}
}
