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
    liveins: $rdi, $rsi
    %0:gr64 = COPY $rdi
    %1:gr64 = COPY $rsi
    %2:gr64 = MOV64rm %0, 1, $noreg, 0, $noreg :: (load (s64))
    ADD64mr %1, 1, $noreg, 0, $noreg, %2, implicit-def $eflags :: (store (s64)), (load (s64))
    RET 0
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
		if got, ok := add(d, 40, 2); got.Value != 42 || !ok {
			t.Errorf("got %d, %v", got, ok)
		}
	})
	if allocations != 0 {
		t.Errorf("a call allocates %v times", allocations)
	}
	calls := strings.Replace(selected, "    RET", "    CALL64pcrel32 @f, csr_64, implicit $rsp, implicit $ssp\n    RET", 1)
	expectMessage(t, second(compile(t, c, nil, readMIR(t, calls)).Direct("f")), "cannot be called directly")
}

// sum is what the functions below write to: each adds *p to Value, and one with an object on the stack gives its address.
type sum struct{ Value, Object int64 }

const frameless = `define void @f(ptr %p, ptr %q) {
  %x = load i64, ptr %p
  %y = load i64, ptr %q
  %s = add i64 %x, %y
  store i64 %s, ptr %q
  ret void
}`

func framed(size, align int) string {
	return fmt.Sprintf(`define void @f(ptr %%p, ptr %%q) {
  %%a = alloca [%d x i8], align %d
  %%n = load i64, ptr %%q
  store volatile i64 %%n, ptr %%a
  %%x = load i64, ptr %%p
  %%y = load volatile i64, ptr %%a
  %%s = add i64 %%x, %%y
  store i64 %%s, ptr %%q
  %%object = getelementptr i64, ptr %%q, i64 1
  store ptr %%a, ptr %%object
  ret void
}`, size, align)
}

// eachFrame has a function for each way that Direct has of calling one.
var eachFrame = []string{frameless, framed(8, 8), framed(50000, 64)}

func add(d jit.Direct, x, y int64) (s sum, ok bool) {
	s.Value = y
	ok = d.Call(unsafe.Pointer(&x), unsafe.Pointer(&s))
	return s, ok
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
	for _, c := range [][2]int{{0, 1}, {8, 8}, {600, 16}, {8, 512}, {8, 4096}, {60000, 16}} {
		ir := frameless
		if c[0] > 0 {
			ir = framed(c[0], c[1])
		}
		p := load(t, jit.Options{Unchecked: true}, ir)
		d := must(p.Direct("f"))
		for frames := range 300 {
			done := make(chan bool)
			go deep(frames, func() {
				got, ok := add(d, int64(frames), 5)
				done <- ok && int(got.Value) == frames+5 && int(got.Object)%c[1] == 0
			})
			if !<-done {
				t.Fatalf("an object of %d bytes, aligned to %d, went wrong beneath %d frames", c[0], c[1], frames)
			}
		}
		if err := p.Close(); err != nil {
			t.Fatal(err)
		}
		if d.Call(nil, nil) {
			t.Errorf("a call with an object of %d bytes ran after Close", c[0])
		}
	}
}

func TestRefusedDirects(t *testing.T) {
	for ir, want := range map[string]string{
		framed(70000, 8):                                                "more than 65536 bytes",
		"define void @f(i64 %x) { ret void }":                           "but a direct call takes",
		"define double @f() { ret double 0.0 }":                         "but a direct call takes",
		"define void @f() { call void @f()  call void @f()  ret void }": "since it has guards, calls",
		"define void @f() { musttail call void @f()  ret void }":        "since it has guards, calls",
		"define void @f(ptr %p) { %n = load i64, ptr %p  %a = alloca i8, i64 %n  store ptr %a, ptr %p  ret void }": "since it has guards, calls",
	} {
		expectMessage(t, second(load(t, jit.Options{Unchecked: true}, ir).Direct("f")), want)
	}
	expectMessage(t, second(load(t, jit.Options{}, framed(8, 8)).Direct("f")), "since it has guards")
}

func BenchmarkDirect(b *testing.B) {
	for i, name := range []string{"frameless", "small", "large"} {
		b.Run(name, func(b *testing.B) {
			d := must(load(b, jit.Options{Unchecked: true}, eachFrame[i]).Direct("f"))
			for b.Loop() {
				add(d, 1, 2)
			}
		})
	}
}
