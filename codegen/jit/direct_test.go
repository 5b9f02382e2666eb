//go:build linux && amd64

package jit_test

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
)

const selected = `---
name: f
legalized: true
regBankSelected: true
selected: true
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $rdi, $rdx
    %0:gr64 = COPY $rdi
    %1:gr64 = COPY $rdx
    %2:gr64 = ADD64rm %1, %0, 1, $noreg, 0, $noreg, implicit-def $eflags :: (load (s64))
    $rax = COPY %2
    RET 0, implicit $rax
...
`

func TestSelectedFunction(t *testing.T) {
	_, err := newCompiler(t, jit.Options{}).Compile(nil, readMIR(t, selected))
	expectMessage(t, err, "set Options.Unchecked")
	c := newCompiler(t, jit.Options{Unchecked: true})
	p := compile(t, c, nil, readMIR(t, selected))
	expectMessage(t, second(jit.Func[unary](p, "f")), "no prototype")
	d := must(p.Direct("f"))
	allocations := testing.AllocsPerRun(10, func() {
		x := 40
		if got, _, ok := d.Call(unsafe.Pointer(&x), nil, 2); got != 42 || !ok {
			t.Errorf("got %d, %v", got, ok)
		}
	})
	if allocations != 0 {
		t.Errorf("a call allocates %v times", allocations)
	}
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	if _, _, ok := d.Call(nil, nil, 0); ok {
		t.Error("a call ran after Close")
	}
	calls := strings.Replace(selected, "    $rax = COPY", "    CALL64pcrel32 @f, csr_64, implicit $rsp, implicit $ssp\n    $rax = COPY", 1)
	expectMessage(t, second(compile(t, c, nil, readMIR(t, calls)).Direct("f")), "cannot be called directly")
}

// framed gives *%p + %n, and the address of its own object.
func framed(size, align int) string {
	return fmt.Sprintf(`define {i64, i64} @f(ptr %%p, ptr %%q, i64 %%n) {
  %%a = alloca [%d x i8], align %d
  store volatile i64 %%n, ptr %%a
  %%x = load i64, ptr %%p
  %%y = load volatile i64, ptr %%a
  %%s = add i64 %%x, %%y
  %%at = ptrtoint ptr %%a to i64
  %%r = insertvalue {i64, i64} undef, i64 %%s, 0
  %%t = insertvalue {i64, i64} %%r, i64 %%at, 1
  ret {i64, i64} %%t
}`, size, align)
}

// deep calls f beneath some frames, so that the goroutine's stack grows, and ends at all distances from it.
func deep(frames int, f func()) {
	if frames == 0 {
		f()
		return
	}
	deep(frames-1, f)
}

func TestDirectFrames(t *testing.T) {
	for _, c := range [][2]int{{8, 8}, {600, 16}, {8, 512}, {8, 4096}, {60000, 16}} {
		d := must(load(t, jit.Options{Unchecked: true}, framed(c[0], c[1])).Direct("f"))
		for frames := range 300 {
			done := make(chan bool)
			go deep(frames, func() {
				x := frames
				got, at, ok := d.Call(unsafe.Pointer(&x), nil, 5)
				done <- ok && int(got) == frames+5 && int(at)%c[1] == 0
			})
			if !<-done {
				t.Fatalf("an object of %d bytes, aligned to %d, went wrong beneath %d frames", c[0], c[1], frames)
			}
		}
	}
}

func TestRefusedDirects(t *testing.T) {
	for ir, want := range map[string]string{
		framed(70000, 8):                                                "more than 65536 bytes",
		"define void @f(i64 %x) { ret void }":                           "but a direct call is",
		"define double @f() { ret double 0.0 }":                         "but a direct call is",
		"define void @f() { call void @f()  call void @f()  ret void }": "since it has guards, calls",
		"define void @f() { musttail call void @f()  ret void }":        "since it has guards, calls",
		"define void @f(ptr %p, ptr %q, i64 %n) { %a = alloca i8, i64 %n  store ptr %a, ptr %p  ret void }": "since it has guards, calls",
	} {
		expectMessage(t, second(load(t, jit.Options{Unchecked: true}, ir).Direct("f")), want)
	}
	expectMessage(t, second(load(t, jit.Options{}, framed(8, 8)).Direct("f")), "since it has guards")
}

func BenchmarkDirect(b *testing.B) {
	d, x := must(load(b, jit.Options{Unchecked: true}, framed(8, 8)).Direct("f")), 0
	for b.Loop() {
		d.Call(unsafe.Pointer(&x), nil, 1)
	}
}
