//go:build unix

package expr_test

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tblgen/tblgen/frontend/expr"
)

type pair struct {
	S, T string
	Flag bool
}

var pairEnv = expr.Param(0, reflect.TypeFor[pair]())

// fence returns a function that copies a string to one end of a page whose neighbours cannot be read.
func fence(t *testing.T) func(s string, atEnd bool) string {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	if err := unix.Mprotect(pages[size:2*size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return func(s string, atEnd bool) string {
		at := pages[pick(atEnd, 2*size-len(s), size):]
		return unsafe.String(&at[0], copy(at, s))
	}
}

func TestStringEqualityStaysWithinItsStrings(t *testing.T) {
	s, other := expr.Field(pairEnv, "S"), expr.Field(pairEnv, "T")
	between := mustCompile(t, expr.Eq(s, other))
	left, right := fence(t), fence(t)
	for _, n := range []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 128, 129, 203} {
		constant := strings.Repeat("a\xffé\x00z\x80q", 30)[:n]
		equal, unequal := mustCompile(t, expr.Eq(s, expr.Const(constant))), mustCompile(t, expr.Ne(expr.Const(constant), s))
		inputs := []string{constant, constant + "\x00", constant[:n/2], constant[:max(n-1, 0)]}
		for i := range n {
			inputs = append(inputs, constant[:i]+"?"+constant[i+1:])
		}
		for _, input := range inputs {
			for _, atEnd := range []bool{false, true} {
				env, want := &pair{S: left(input, atEnd), T: right(constant, atEnd)}, pick[uint64](input == constant, 1, 0)
				got := [...]uint64{run(t, equal, env).Low, 1 - run(t, unequal, env).Low, run(t, between, env).Low}
				if got != [...]uint64{want, want, want} {
					t.Fatalf("%q == %q gives %v", input, constant, got)
				}
			}
		}
	}
}

func TestInStrings(t *testing.T) {
	members := strings.Split("DE,FR,,a,b,c,d,e,f,g,h,i,j,elevenbytes,elevenbyteZ,Zlevenbytez,DE", ",")
	var list []*expr.Node
	for _, m := range members {
		list = append(list, expr.Const(m))
	}
	in, flag := expr.In(expr.Field(pairEnv, "S"), list...), expr.Field(pairEnv, "Flag")
	c, place := mustCompile(t, expr.Ne(expr.And(in, flag), expr.Or(expr.Not(in), flag))), fence(t)
	for _, s := range append([]string{"DR", "k", "DEF", "elevenbytez", "Zlevenbytes"}, members...) {
		if got := run(t, c, &pair{S: place(s, true)}).Low == 0; got != slices.Contains(members, s) {
			t.Errorf("%q: got %v", s, got)
		}
	}
}

func TestRuneCount(t *testing.T) {
	c, place := mustCompile(t, expr.RuneCount(expr.Field(pairEnv, "S"))), fence(t)
	edges := []byte{0, 0x7f, 0x80, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xec, 0xed, 0xee, 0xef, 0xf0, 0xf1, 0xf3, 0xf4, 0xf5, 0xff}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		s := make([]byte, random.IntN(9))
		for i := range s {
			s[i] = edges[random.IntN(len(edges))]
		}
		if got := run(t, c, &pair{S: place(string(s), true)}).Low; int(got) != utf8.RuneCount(s) {
			t.Fatalf("%q has %d runes, not %d", s, utf8.RuneCount(s), got)
		}
	}
}

func TestStringsAsArms(t *testing.T) {
	s, flag := expr.Field(pairEnv, "S"), expr.Field(pairEnv, "Flag")
	arm := expr.Cond(flag, expr.Const("yes"), s)
	branching := expr.Cond(flag, expr.Const(""), expr.Cond(expr.Eq(s, expr.Const("yes")), expr.Const("again"), s))
	selected, branched := mustCompile(t, arm), mustCompile(t, branching)
	isYes, first := mustCompile(t, expr.Eq(arm, expr.Const("yes"))), mustCompile(t, expr.Index(arm, expr.Const(0)))
	for _, env := range []*pair{{S: "no"}, {S: "yes"}, {S: "no", Flag: true}} {
		text := func(c code) string {
			out := run(t, c, env)
			return *(*string)(unsafe.Pointer(&out))
		}
		want := pick(env.Flag, "yes", env.S)
		if text(selected) != want || (run(t, isYes, env).Low == 1) != (want == "yes") || byte(run(t, first, env).Low) != want[0] {
			t.Errorf("%+v: the arm is not %q", env, want)
		}
		if got, want := text(branched), pick(env.Flag, "", pick(env.S == "yes", "again", env.S)); got != want {
			t.Errorf("%+v: got %q, want %q", env, got, want)
		}
	}
}
