package x86_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/llvmtest"
	"github.com/tblgen/tblgen/internal/pipeline"
)

// threaded returns probes for testdata/threads.c, which knows each by its name.
func threaded() *suite {
	su := new(suite)
	for _, w := range widths {
		t := s(w)
		update := func(p *probe, op string, v val) val {
			return p.op("atomicrmw_"+op, t, pointer, v, ":: (load store seq_cst ("+t+"))")
		}
		for _, op := range []string{"add", "sub", "xor", "or", "and"} {
			su.add(op, w, "", func(p *probe) { update(p, op, p.arg("a", w)) })
			su.add(op+"_one", w, "", func(p *probe) { update(p, op, p.constant(w, map[bool]int64{true: -2, false: 1}[op == "and"])) })
		}
		for _, op := range []string{"add", "sub", "xchg", "and", "or", "xor", "nand", "min", "max", "umin", "umax"} {
			su.add("fetch_"+op, w, "", func(p *probe) { p.ret(update(p, op, p.arg("a", w))) })
		}
		exchange := ":: (load store seq_cst seq_cst (" + t + "))"
		su.add("cmpxchg", w, "", func(p *probe) { p.ret(p.op("atomic_cmpxchg", t, pointer, p.arg("a", w), p.arg("b", w), exchange)) })
		for _, bit := range []string{"s1", "s8"} {
			su.add("cmpxchg_"+bit, w, "", func(p *probe) {
				p.ret(p.multi("atomic_cmpxchg_with_success", []string{t, bit}, pointer, p.arg("a", w), p.arg("b", w), exchange)[1])
			})
		}
		store := func(p *probe, from int, ordering string) {
			p.multi("store", nil, p.arg("a", from), pointer, ":: (store "+ordering+" ("+t+"))")
		}
		load := func(p *probe, addr val) { p.ret(p.op("load", t, addr, ":: (load seq_cst ("+t+"))")) }
		other := func(p *probe) val { return p.op("inttoptr", "p0", p.arg("b", 64)) }
		su.add("load", w, "", func(p *probe) { load(p, pointer) })
		su.add("release", w, "", func(p *probe) { p.multi("fence", nil, 5, 1); store(p, w, "release") })
		su.add("fence_between", w, "", func(p *probe) { store(p, w, "monotonic"); p.multi("fence", nil, 7, 1); load(p, other(p)) })
		for _, from := range widths {
			if from >= w {
				su.add(fmt.Sprint("store_then_load", from), w, "", func(p *probe) { store(p, from, "seq_cst"); load(p, other(p)) })
			}
		}
	}
	return su
}

func threadedMIR() string {
	mir, _ := threaded().sources("+sse2")
	return mir
}

func TestAtomicsWithThreads(t *testing.T) {
	selected, stats := selectText(t, threadedMIR(), pipeline.Options{})
	for _, m := range regexp.MustCompile(`(?m)^rule (\S+)  # memory/atomic.toml`).FindAllSubmatch(compile(t).Records(), -1) {
		if stats.Rules[string(m[1])] == 0 {
			t.Errorf("no threaded probe fires %s", m[1])
		}
	}
	llvmtest.Need(t, "llc-22", "gcc")
	var header strings.Builder
	var table []string
	for i, name := range threaded().names {
		name, w, _ := strings.Cut(name, "/")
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
