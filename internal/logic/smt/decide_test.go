package smt

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

func TestDecide(t *testing.T) {
	var b term.Builder
	x, y, f, g, c := b.Var("x", 32), b.Var("y) (assert false", 32), b.Var("f", 32), b.Var("g", 32), b.Var("c", 32)
	n := func(v int64) *term.Term { return b.Int(32, v) }
	small := b.Var("small", 8)
	isPower := b.And(b.Ne(y, n(0)), b.Eq(b.And(y, b.Add(y, n(-1))), n(0)))
	same := func(p, q *term.Term) *term.Term { return b.Or(b.Eq(p, q), b.And(b.IsNaN(p), b.IsNaN(q))) }
	cases := []struct {
		name         string
		given, claim *term.Term
		with, alone  Verdict
	}{
		{"true", b.Bool(true), b.Eq(b.Add(x, y), b.Add(b.Or(x, y), b.And(x, y))), Proved, Tested},
		{"false", b.Bool(true), b.Eq(b.Add(x, y), b.Or(x, y)), Wrong, Wrong},
		{"one value of a byte", b.Bool(true), b.Ne(b.Mul(small, b.Int(8, 37)), b.Int(8, 91)), Wrong, Wrong},
		{"condition", isPower, b.Eq(b.PopCount(y), n(1)), Proved, Tested},
		{"same product", b.Eq(y, g), b.Eq(b.Mul(x, y), b.Mul(g, x)), Proved, Tested},
		{"signed zero", b.Bool(true), same(b.Binary(bv.FAdd, f, n(0)), f), Wrong, Wrong},
		{"negative zero", b.Bool(true), same(b.Binary(bv.FAdd, f, n(1<<31)), f), Proved, Tested},
		{"a choice", b.Bool(true), b.Eq(b.Xor(x, c), y), Proved, Unchecked},
		{"no choice", b.Bool(true), b.Eq(b.Or(c, n(1)), y), Wrong, Wrong},
		{"unknown functions", b.Bool(true), b.Eq(b.Apply("sin", 32, f), b.Apply("cos", 32, f)), Unchecked, Unchecked},
	}
	run := func(t *testing.T, p *Prover) {
		for _, k := range cases {
			want := map[bool]Verdict{true: k.with, false: k.alone}[p.CanProve()]
			p.Patience = time.Minute
			a, err := p.Decide(t.Context(), &Goal{Builder: &b, Given: k.given, Claims: []*term.Term{b.Bool(true), k.claim}, Choices: []*term.Term{c}})
			if k.name == "no choice" && !p.CanProve() && a.Verdict == Unchecked {
				continue
			}
			if err != nil || a.Verdict != want || want == Wrong && (a.Claim != 1 || a.Model.Eval(k.claim).Bit(0)) {
				t.Errorf("%s: got %+v, %v; want verdict %d", k.name, a, err, want)
			}
		}
	}
	t.Run("z3", func(t *testing.T) { run(t, withZ3(t)) })
	t.Run("alone", func(t *testing.T) { run(t, new(Solver).NewProver()) })
}

func TestATimeoutIsNoProof(t *testing.T) {
	var b term.Builder
	x, y, z := b.Var("x", 64), b.Var("y", 64), b.Var("z", 64)
	p := withZ3(t)
	p.Patience = 20 * time.Millisecond
	claim := b.Eq(b.Mul(x, b.Add(y, z)), b.Add(b.Mul(x, y), b.Mul(x, z)))
	claim = b.And(claim, b.Implies(b.Ne(y, b.Int(64, 0)), b.Eq(b.Add(b.Mul(b.Binary(bv.UDiv, x, y), y), b.Binary(bv.URem, x, y)), x)))
	if a, err := p.Decide(t.Context(), &Goal{Builder: &b, Given: b.Bool(true), Claims: []*term.Term{claim}}); err != nil || a.Verdict != Tested || a.Reason != TooLong {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestValues(t *testing.T) {
	var b term.Builder
	x := b.Var("x", 64)
	given := b.Ult(b.Mul(x, b.Int(64, 0x1234567)), b.Int(64, 3))
	values, complete, err := withZ3(t).Values(t.Context(), &b, given, x, 8)
	if len(values) != 3 || !complete || err != nil {
		t.Errorf("got %v, %t, %v; want all of three", values, complete, err)
	}
	if values, complete, _ = withZ3(t).Values(t.Context(), &b, b.Bool(true), x, 8); len(values) != 8 || complete {
		t.Errorf("got %v, %t; want a sample of eight", values, complete)
	}
}

func TestBrokenSolvers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	answering := func(word string) string {
		return `while read -r line; do case "$line" in *check-sat*) echo ` + word + `;; *echo*) echo end-of-answer;; esac; done`
	}
	for script, want := range map[string]string{
		"exit 3":           "stopped (exit status 3) without an answer",
		"echo boom >&2":    `stopped (exit status 0) after it printed "boom"`,
		answering("maybe"): `answered "maybe"`,
		answering("unsat"): "a wrong answer",
		answering("sat"):   `answered ""`,
	} {
		path := filepath.Join(t.TempDir(), "z3")
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		if _, err := New(t.Context(), path); !errors.Is(err, ErrSolver) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}
