package mirtext_test

import (
	"regexp"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

// reprint reads and verifies each function, and writes it back.
func reprint(m *mir.Machine, text string) (string, error) {
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		return "", err
	}
	var e mirtext.Editor
	var f mir.Function
	var v mir.Verifier
	out := []byte(file.Head())
	for i := range file.Len() {
		if _, err := e.Open(file, i); err != nil {
			return "", err
		}
		if err := e.Read(m, &f); err != nil {
			return "", err
		}
		if err := v.Verify(&f); err != nil {
			return "", file.Locate(err)
		}
		out = e.Append(out, &f)
	}
	return string(out), nil
}

// FuzzRoundTrip wants MIR refused with a position, or else printed as text that reads back and prints the same.
func FuzzRoundTrip(f *testing.F) {
	f.Add(foreign)
	f.Add("---\nname: f\nregisters:\n  - { id: 0, class: g r }\nbody: |\n  bb.0:\n    %0(p0) = G\n...\n")
	f.Add(llvmtest.Read(f, "../../examples/sum.mir"))
	f.Add(`--- |
  @g = dso_local global i32 0
  define void @f() #0 { ret void }
  attributes #0 = { "target-features"="+avx" }
...
---
name: f
registers:
  - { id: 0, class: gpr }
stack:
  - { id: 0, size: 4, alignment: 4 }
constants:
  - { id: 0, value: 'float 1.0', alignment: 4 }
body: |
  bb.0.entry (align 16):
    %0(p0) = G_GLOBAL_VALUE @g + 4
    %1:_(p0) = G_FRAME_INDEX %stack.0
    %2:_(s64) = G_FCONSTANT double 0x3FF0000000000000
    %w:_(s128) = G_CONSTANT i128 -18446744073709551617
    %3:_(<2 x s64>) = G_BUILD_VECTOR %2(s64), %2
    %4:_(<2 x s64>) = G_SHUFFLE_VECTOR %3, %3, shufflemask(1, undef)
    %5:_(s1) = nnan G_FCMP floatpred(oeq), %2(s64), %2
    %6:_(s64) = G_ATOMIC_CMPXCHG %1(p0), %2, %2 :: (volatile load store syncscope("x") seq_cst acquire (s64) on @g, align 8)
    %7:_(s64) = G_INTRINSIC intrinsic(@llvm.x), %6(s64), 1
    %8:gr64 = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @g, $noreg :: (load (s64) from got)
    CALL64pcrel32 &memcpy, csr_64, implicit $rsp, debug-location !1
    RET 0
...
`)
	located := regexp.MustCompile(`^in\.mir:\d+:\d+: `)
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range []*mir.Machine{noTarget, x86.Target.Machine()} {
			once, err := reprint(m, text)
			if err != nil && !located.MatchString(err.Error()) {
				t.Fatalf("this has no position: %v", err)
			} else if err != nil {
				continue
			}
			if twice, err := reprint(m, once); err != nil || twice != once {
				t.Fatalf("it is printed as\n%s\nand then as\n%s\n%v", once, twice, err)
			}
		}
	})
}
