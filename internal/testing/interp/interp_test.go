package interp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/interp"
)

const document = `---
name: f
stack:
  - { id: 0, name: size, size: 8 }
body: |
  bb.0:
    %p:_(p0) = G_FRAME_INDEX %stack.0.size
    %g:_(p0) = G_GLOBAL_VALUE @g
    %zero:_(s64) = G_CONSTANT i64 0
    %one:_(s64) = G_CONSTANT i64 1
    %five:_(s64) = G_CONSTANT i64 5
    %poison:_(s64) = G_IMPLICIT_DEF
    %q:_(p0) = G_PTR_ADD %p, %one
    BODY
    $rax = COPY %r
    RET 0, implicit $rax
...
---
name: escape
stack:
  - { id: 0, size: 8 }
body: |
  bb.0:
    %p:_(p0) = G_FRAME_INDEX %stack.0
    $rax = COPY %p
    RET 0, implicit $rax
...
`

// run returns the lanes of %r, and then the trace.
func run(t *testing.T, body string) (string, error) {
	t.Helper()
	p, err := interp.Load(strings.Replace(document, "BODY", strings.ReplaceAll(body, "; ", "\n    "), 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	p.Globals["g"], p.Fuel = interp.Global{Bytes: []byte{0x80, 1}, ReadOnly: true}, 10000
	result, err := p.Run("f", nil)
	if err != nil {
		return "", err
	}
	var words []string
	for _, v := range result.Registers["$rax"].Lanes {
		words = append(words, map[bool]string{false: fmt.Sprintf("%x", v.Lo), true: "poison"}[v.Poison])
	}
	for _, e := range result.Trace {
		words = append(words, e.What)
	}
	if result.Chose {
		words = append(words, "chosen")
	}
	return strings.Join(words, " "), nil
}

func TestResults(t *testing.T) {
	update := func(op, operand string) string {
		return "G_STORE %five, %p :: (store (s64)); %o:_(s64) = G_ATOMICRMW_" + op + " %p, " + operand + " :: (load store monotonic (s64)); %r:_(s64) = G_LOAD %p :: (load (s64))"
	}
	const vector = "%v:_(<3 x s64>) = G_BUILD_VECTOR %one, %poison, %five; "
	for body, want := range map[string]string{
		"G_STORE %five, %q :: (store (s8)); %r:_(<3 x s8>) = G_LOAD %p :: (load (<3 x s8>))": "poison 5 poison",
		"G_STORE %five, %q :: (store (s8)); %r:_(s16) = G_LOAD %p :: (load (s16))":           "poison",
		"%r:_(s16) = G_SEXTLOAD %g :: (volatile load (s8))":                                  "ff80 volatile G_LOAD of 8 bits at g+0",
		"%r:_(s16) = G_LOAD %g :: (load (s8))":                                               "a680",
		"%r:_(s64) = G_FREEZE %poison":                                                       "0 chosen",
		"%r:_(s64) = nsz G_FADD %zero, %zero":                                                "0 chosen",
		vector + "%r:_(<3 x s64>) = G_ADD %v, %v":                                            "2 poison a",
		vector + "%r:_(<2 x s64>) = G_SHUFFLE_VECTOR %v, %v, shufflemask(5, undef)":          "5 poison",
		vector + "%r:_(s64) = G_EXTRACT_VECTOR_ELT %v, %five":                                "poison",
		vector + "%r:_(<2 x s64>) = G_EXTRACT_SUBVECTOR %v, 1":                               "poison 5",
		"%v:_(<3 x s64>) = G_SPLAT_VECTOR %five; %r:_(s64) = G_VECREDUCE_MUL %v":             "7d",
		update("UINC_WRAP", "%five"):                                                         "0 monotonic G_ATOMICRMW_UINC_WRAP of 64 bits at %stack.0+0",
		update("UDEC_WRAP", "%five"):                                                         "4 monotonic G_ATOMICRMW_UDEC_WRAP of 64 bits at %stack.0+0",
		update("USUB_COND", "%five"):                                                         "0 monotonic G_ATOMICRMW_USUB_COND of 64 bits at %stack.0+0",
	} {
		if got, err := run(t, body); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", body, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	const result = "%r:_(s64) = COPY %one; "
	for _, c := range []struct {
		body, message string
		kind          error
	}{
		{"%r:_(s64) = G_UDIV %one, %zero", "at %r = G_UDIV %one %zero in bb.0 of f", interp.ErrUndefined},
		{"%r:_(s64) = G_LOAD %q :: (load (s64), align 1)", "no object holds", interp.ErrUndefined},
		{"%r:_(s16) = G_LOAD %q :: (load (s16))", "not aligned", interp.ErrUndefined},
		{result + "G_STORE %one, %g :: (store (s8))", "read-only", interp.ErrUndefined},
		{result + "G_MEMCPY %p, %q, %five, 0", "overlap", interp.ErrUndefined},
		{result + "G_BRCOND %poison, %bb.1; bb.1:", "condition is poison", interp.ErrUndefined},
		{result + "CALL64r %q, csr_64", "no function", interp.ErrUndefined},
		{"CALL64pcrel32 @escape, csr_64; %e:_(p0) = COPY $rax; %r:_(s8) = G_LOAD %e :: (load (s8))", "no object holds", interp.ErrUndefined},
		{result + "bb.1:; G_BR %bb.1; bb.2:", "fuel", interp.ErrLimit},
		{result + "CALL64pcrel32 @f, csr_64", "too deeply", interp.ErrLimit},
		{result + "CALL64pcrel32 @h, csr_64", "nothing is known of h", interp.ErrUnsupported},
		{"%r:_(s64) = COPY $rdi", "$rdi holds no value", interp.ErrUnsupported},
		{"%r:_(s64) = G_FSIN %one", "G_FSIN", interp.ErrUnsupported},
		{"%r:_(s64) = ADD64rr %one, %one", "ADD64rr", interp.ErrUnsupported},
		{"%r:_(s256) = G_ZEXT %one", "128 bits", interp.ErrUnsupported},
	} {
		if _, err := run(t, c.body); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %v; want %v with %q", c.body, err, c.kind, c.message)
		}
	}
}
