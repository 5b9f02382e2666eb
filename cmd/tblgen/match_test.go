package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// access is one row of the truth table.
type access struct {
	op                 string
	bits, align, space int
	volatile           bool
	ordering, failure  string
}

var orderings = []string{"notatomic", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

func (a access) isLoad() bool  { return strings.HasSuffix(a.op, "LOAD") }
func (a access) indexed() bool { return strings.Contains(a.op, "INDEXED") }

// merged is the ordering that conditions see.
func (a access) merged() string {
	if a.ordering == "release" && a.failure == "acquire" {
		return "acq_rel"
	}
	return orderings[max(slices.Index(orderings, a.ordering), slices.Index(orderings, a.failure))]
}

func (a access) text(n int) string {
	if a.op == "FENCE" {
		return fmt.Sprintf("G_FENCE %d, 1", 1+slices.Index(orderings, a.ordering))
	}
	p := fmt.Sprintf("%%p%d", a.space)
	kind, operands := "load store", map[string]string{
		"LOAD": "%r = G_OP P", "SEXTLOAD": "%r = G_OP P", "ZEXTLOAD": "%r = G_OP P", "STORE": "G_OP %v, P",
		"INDEXED_LOAD": "%r, %u = G_OP P, %v, 1", "INDEXED_STORE": "%u = G_OP %v, P, %v, 0",
		"ATOMICRMW_ADD": "%r = G_OP P, %v", "ATOMIC_CMPXCHG": "%r = G_OP P, %v, %v",
	}[a.op]
	if a.isLoad() {
		kind = "load"
	} else if strings.HasSuffix(a.op, "STORE") {
		kind = "store"
	}
	if a.volatile {
		kind = "volatile " + kind
	}
	if a.bits == 8 {
		kind = "non-temporal " + kind
	}
	operands = strings.NewReplacer("%r", fmt.Sprintf("%%r%d:_(s32)", n), "%u", fmt.Sprintf("%%u%d:_(p%d)", n, a.space), "G_OP", "G_"+a.op, "P", p).Replace(operands)
	return fmt.Sprintf("%s :: (%s %s %s (s%d), align %d, addrspace %d)", operands, kind, strings.TrimPrefix(a.ordering, "notatomic"), a.failure, a.bits, a.align, a.space)
}

func allAccesses() (all []access) {
	for _, op := range []string{"LOAD", "SEXTLOAD", "ZEXTLOAD", "STORE", "INDEXED_LOAD", "INDEXED_STORE", "ATOMICRMW_ADD", "ATOMIC_CMPXCHG"} {
		for _, ordering := range orderings {
			for i := range 24 {
				a := access{op, 8 << (i % 3), 1 << (i / 3 % 2 * 3), i / 6 % 2 * 5, i >= 12, ordering, ""}
				switch {
				case op == "ATOMIC_CMPXCHG" && ordering != "notatomic":
					for _, a.failure = range []string{"monotonic", "acquire", "seq_cst"} {
						all = append(all, a)
					}
				case a.bits < 32 || !strings.HasSuffix(op, "EXTLOAD"):
					all = append(all, a)
				}
			}
		}
	}
	for _, ordering := range orderings[3:] {
		all = append(all, access{op: "FENCE", ordering: ordering})
	}
	return all
}

// TestMatchTruthTable asks every memory and atomic predicate, and its negation, of every kind of access.
func TestMatchTruthTable(t *testing.T) {
	const head = "---\nname: f\nbody: |\n  bb.0:\n    %p0:_(p0) = COPY $a\n    %p5:_(p5) = COPY $b\n    %v:_(s32) = COPY $c\n"
	all, text := allAccesses(), head
	for n, a := range all {
		text += "    " + a.text(n) + "\n"
	}
	type truth = func(access) bool
	check := func(pattern, where string, want truth) {
		t.Helper()
		status, out, errs := tblgen(text+"...\n", "match", "--where", where, pattern, "-")
		var got, expected []string
		for _, m := range regexp.MustCompile(`(?m)^<stdin>:(\d+): f: `).FindAllStringSubmatch(out, -1) {
			got = append(got, m[1])
		}
		for n, a := range all {
			if want(a) {
				expected = append(expected, fmt.Sprint(n+1+strings.Count(head, "\n")))
			}
		}
		if !slices.Equal(got, expected) || errs != "" || (status == 0) != (len(expected) > 0) {
			t.Errorf("%s where %s: status %d and %d matches, not %d\n%s", pattern, where, status, len(got), len(expected), errs)
		}
	}
	among := func(names ...string) truth { return func(a access) bool { return slices.Contains(names, a.merged()) } }
	is := func(op string) truth { return func(a access) bool { return a.op == op } }
	ordered := map[string]truth{
		"isAtomic(root)":                           among(orderings[1:]...),
		"isAcquireOrStronger(root)":                among("acquire", "acq_rel", "seq_cst"),
		"isReleaseOrStronger(root)":                among("release", "acq_rel", "seq_cst"),
		"isWeakerThanAcquire(root)":                among("notatomic", "unordered", "monotonic"),
		"isWeakerThanRelease(root)":                among("notatomic", "unordered", "monotonic"),
		`ordering(root) in ["acquire", "release"]`: among("acquire", "release"),
	}
	for _, o := range orderings {
		ordered[`ordering(root) == "`+o+`"`] = among(o)
	}
	memory := map[string]truth{
		"memBits(root) == 16":       func(a access) bool { return a.bits == 16 },
		"align(root) >= 4":          func(a access) bool { return a.align == 8 },
		"addrSpace(root) in [4, 5]": func(a access) bool { return a.space == 5 },
		"isVolatile(root)":          func(a access) bool { return a.volatile },
		"isNonTemporal(root)":       func(a access) bool { return a.bits == 8 },
		"isUnindexed(root)":         func(a access) bool { return !a.indexed() },
	}
	full := func(a access) bool { return a.bits == 32 }
	loads := map[string]truth{
		"isNonExtLoad(root)": full, "isSignExtLoad(root)": is("SEXTLOAD"), "isZeroExtLoad(root)": is("ZEXTLOAD"),
		"isAnyExtLoad(root)": func(a access) bool { return !full(a) && !strings.HasSuffix(a.op, "EXTLOAD") },
	}
	stores := map[string]truth{"isNonTruncStore(root)": full, "isTruncStore(root)": func(a access) bool { return !full(a) }}
	ld := func(a access) bool { return a.isLoad() && !a.indexed() }
	for _, row := range []struct {
		pattern string
		takes   truth
		asks    []map[string]truth
	}{
		{"(ld $p)", ld, []map[string]truth{ordered, memory, loads}},
		{"(st $v, $p)", is("STORE"), []map[string]truth{ordered, memory, stores}},
		{"(indexed_load $p, $n, $pre)", is("INDEXED_LOAD"), []map[string]truth{memory, loads}},
		{"(indexed_store $v, $p, $n, $pre)", is("INDEXED_STORE"), []map[string]truth{memory, stores}},
		{"(atomicrmw_add $p, $v)", is("ATOMICRMW_ADD"), []map[string]truth{ordered, memory}},
		{"(atomic_cmpxchg $p, $a, $b)", is("ATOMIC_CMPXCHG"), []map[string]truth{ordered, memory}},
		{"(fence $o, $s)", is("FENCE"), []map[string]truth{ordered}},
	} {
		for _, asks := range row.asks {
			for where, holds := range asks {
				check(row.pattern, where, func(a access) bool { return row.takes(a) && holds(a) })
				check(row.pattern, "!("+where+")", func(a access) bool { return row.takes(a) && !holds(a) })
			}
		}
	}
	plain, atomic := among("notatomic"), ordered["isAtomic(root)"]
	for pattern, parts := range map[string][]truth{
		"(load $p)": {ld, plain, full}, "(extload $p)": {ld, plain, loads["isAnyExtLoad(root)"]},
		"(sextload $p)": {plain, is("SEXTLOAD")}, "(zextloadi16 $p)": {plain, is("ZEXTLOAD"), memory["memBits(root) == 16"]},
		"(store $v, $p)": {is("STORE"), plain, full}, "(truncstore $v, $p)": {is("STORE"), plain, stores["isTruncStore(root)"]},
		"(atomic_load $p)": {ld, atomic}, "(atomic_store $v, $p)": {is("STORE"), atomic},
	} {
		check(pattern, "", func(a access) bool { return !slices.ContainsFunc(parts, func(f truth) bool { return !f(a) }) })
	}
}
