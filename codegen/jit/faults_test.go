//go:build linux && amd64

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen/jit"
)

func TestDivision(t *testing.T) {
	for _, bits := range []int{8, 16, 24, 32, 64, 128} {
		for _, op := range []string{"sdiv", "srem", "udiv", "urem"} {
			for _, lanes := range []int{1, 4} {
				if lanes > 1 && (bits == 24 || bits == 128) {
					continue
				}
				// The dividend is 1 << shift, so that it can be the least number of any width.
				divide := "%r = OP T %x, %y"
				if lanes > 1 {
					divide = `%xs = insertelement <4 x T> splat (T 1), T %x, i32 2
%ys = insertelement <4 x T> splat (T 1), T %y, i32 2
%rs = OP <4 x T> %xs, %ys
%r = extractelement <4 x T> %rs, i32 2`
				}
				ir := `define i8 @f(i8 %shift, i8 %by) {
%shift.1 = sext i8 %shift to i200
%s = trunc i200 %shift.1 to T
%x = shl T 1, %s
%by.1 = sext i8 %by to i200
%y = trunc i200 %by.1 to T
` + divide + "\n%r.1 = zext T %r to i200\n%r.2 = trunc i200 %r.1 to i8\nret i8 %r.2\n}"
				ir = strings.NewReplacer("OP", op, "T", fmt.Sprint("i", bits)).Replace(ir)
				f := function[func(shift, by int8) (int8, error)](t, load(t, jit.Options{}, ir), "f")
				check := func(shift, by, want int8, fault error) {
					if got, err := f(shift, by); got != want || !errors.Is(err, fault) {
						t.Errorf("%s of %d x i%d: 1<<%d by %d gives %d, %v; want %d, %v", op, lanes, bits, shift, by, got, err, want, fault)
					}
				}
				check(5, 0, 0, jit.ErrDivisionByZero)
				check(5, 5, map[string]int8{"div": 6, "rem": 2}[op[1:]], nil)
				check(5, -1, map[string]int8{"sdiv": -32, "urem": 32}[op], nil)
				if op[0] == 's' {
					check(int8(bits-1), -1, 0, jit.ErrDivisionOverflow)
				}
			}
		}
	}
}

const declarations = `
declare extern_weak i64 @weak_function()
@weak = extern_weak global i64
@word = global i64 7
define i64 @by_value(ptr byval([8 x i64]) %p) { ret i64 1 }
define void @returns() { ret void }
define i64 @large(i64 %x) {
  %a = alloca [1000000 x i8]
  store volatile i64 %x, ptr %a
  %r = call i64 @large(i64 %x)
  store volatile i64 %r, ptr %a
  ret i64 %r
}
`

func TestFaults(t *testing.T) {
	const loop = "br label %l\nl:\n"
	for _, c := range []struct {
		name, body string // it has %x, and that as the pointer %p
		x          int64
		fault      error
	}{
		{"constant zero", "%r = udiv i64 %x, 0\nret i64 %r", 1, jit.ErrDivisionByZero},
		{"constant -1", "%r = sdiv i64 %x, -1\nret i64 %r", math.MinInt64, jit.ErrDivisionOverflow},
		{"unused quotient", "%r = sdiv i64 1, %x", 0, jit.ErrDivisionByZero},
		{"load", "%r = load i64, ptr %p\nret i64 %r", 0, jit.ErrNilPointer},
		{"load near nil", "%r = load i64, ptr %p\nret i64 %r", 4088, jit.ErrNilPointer},
		{"load of null", "%r = load i64, ptr null\nret i64 %r", 0, jit.ErrNilPointer},
		{"far element", "%q = getelementptr i64, ptr %p, i64 1000000\n%r = load i64, ptr %q\nret i64 %r", 0, jit.ErrNilPointer},
		{"store", "store i64 1, ptr %p", 0, jit.ErrNilPointer},
		{"vector store", "store <4 x i32> zeroinitializer, ptr %p", 0, jit.ErrNilPointer},
		{"atomic", "%r = atomicrmw add ptr %p, i64 1 seq_cst", 0, jit.ErrNilPointer},
		{"exchange", "%r = cmpxchg ptr %p, i64 1, i64 2 seq_cst seq_cst", 0, jit.ErrNilPointer},
		{"call", "call void %p()", 0, jit.ErrNilPointer},
		{"tail call", "%r = musttail call i64 %p(i64 1)\nret i64 %r", 0, jit.ErrNilPointer},
		{"jump", "indirectbr ptr %p, [label %l]\nl:", 0, jit.ErrNilPointer},
		{"by value", "%r = call i64 @by_value(ptr byval([8 x i64]) %p)", 0, jit.ErrNilPointer},
		{"weak call", "%r = call i64 @weak_function()", 0, jit.ErrNilPointer},
		{"weak load", "%r = load volatile i64, ptr @weak", 0, jit.ErrNilPointer},
		{"memcpy to", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @word, i64 8, i1 0)", 0, jit.ErrNilPointer},
		{"memcpy from", "%n = add i64 %x, 8\ncall void @llvm.memcpy.p0.p0.i64(ptr @word, ptr %p, i64 %n, i1 0)", 0, jit.ErrNilPointer},
		{"memset", "call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4000, i1 0)", 0, jit.ErrNilPointer},
		{"empty memmove", "call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 %x, i1 0)", 0, nil},
		{"prefetch", "call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)", 0, nil},
		{"load not reached", "%c = icmp eq i64 %x, 0\nbr i1 %c, label %b, label %a\na:\nstore i8 0, ptr %p\nbr label %b\nb:", 0, nil},
		{"test on one path only", "%c = icmp eq i64 %x, 0\nbr i1 %c, label %b, label %a\na:\nstore i8 0, ptr %p\nbr label %b\nb:\nstore i8 1, ptr %p", 0, jit.ErrNilPointer},
		{"load in a loop", loop + "%r = load volatile i64, ptr %p\nbr label %l\ne:", 0, jit.ErrNilPointer},
		{"division before a load in a loop", loop + "%q = udiv i64 1, %x\n%r = load volatile i64, ptr %p\nbr label %l\ne:", 0, jit.ErrDivisionByZero},
		{"loop not entered", "%c = icmp eq i64 %x, 0\nbr i1 %c, label %e, label %l\nl:\n%r = load volatile i64, ptr %p\nbr label %l\ne:", 0, nil},
		{"list that ends", "br label %s\ns:\n%a = alloca ptr\nstore ptr %p, ptr %a\n" + loop + "%q = phi ptr [%a, %s], [%n, %l]\n%n = load ptr, ptr %q\nbr label %l\ne:", 0, jit.ErrNilPointer},
		{"trap", "call void @llvm.trap()\nunreachable\ne:", 0, jit.ErrTrap},
		{"debugtrap", "call void @llvm.debugtrap()", 0, jit.ErrTrap},
		{"unreachable", "%c = icmp eq i64 %x, 0\nbr i1 %c, label %a, label %b\na:\nunreachable\nb:", 0, jit.ErrUnreachable},
		{"noreturn", "call void @returns() noreturn\nunreachable\ne:", 0, jit.ErrUnreachable},
		{"unreachable default", `switch i64 %x, label %no [i64 0, label %a i64 1, label %b i64 2, label %c i64 3, label %d i64 4, label %e]
no: unreachable
a: store volatile i64 1, ptr @word  ret i64 1
b: call void @returns()  ret i64 20
c: ret i64 %x
d: store volatile i8 1, ptr @word  ret i64 4
e:`, 1 << 30, jit.ErrUnreachable},
		{"recursion", "%r = call i64 @f(i64 %x)\n%s = xor i64 %r, %x\nret i64 %s", 0, jit.ErrStackOverflow},
		{"recursion of large frames", "%r = call i64 @large(i64 %x)", 0, jit.ErrStackOverflow},
		{"huge frame", "%a = alloca [100000000 x i8]\nstore volatile i8 1, ptr %a", 0, jit.ErrStackOverflow},
		{"large frame", "%a = alloca [3000000 x i8]\nstore volatile i8 1, ptr %a\ncall void @returns()", 0, nil},
		{"large alloca", "%a = alloca i8, i64 %x\nstore volatile i8 1, ptr %a", 5 << 20, nil},
		{"huge alloca", "%a = alloca i8, i64 %x\nstore volatile i8 1, ptr %a", 8 << 20, jit.ErrStackOverflow},
		{"negative alloca", "%a = alloca i8, i64 %x\nstore volatile i8 1, ptr %a", -64, jit.ErrStackOverflow},
		{"allocas in a loop", loop + "%a = alloca i8, i64 %x, align 256\nstore volatile i8 1, ptr %a\nbr label %l\ne:", 100, jit.ErrStackOverflow},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.HasSuffix(c.body, "ret i64 %r") && !strings.HasSuffix(c.body, "ret i64 %s") {
				c.body += "\nret i64 0"
			}
			p := load(t, jit.Options{}, declarations+"define i64 @f(i64 %x) {\n%p = inttoptr i64 %x to ptr\n"+c.body+"\n}")
			expect(t, p, "f", c.x, 0, c.fault)
			expect(t, p, "f", c.x, 0, c.fault) // on the stack that the first call left
		})
	}
}

func TestStoreBeforeFault(t *testing.T) {
	p := load(t, jit.Options{}, declarations+`define i64 @f(i64 %x) {
  %p = inttoptr i64 %x to ptr
  br label %l
l: store i64 9, ptr @word  %r = load volatile i64, ptr %p  br label %l
}`)
	if expect(t, p, "f", 0, 0, jit.ErrNilPointer); must(p.Variable("word"))[0] != 9 {
		t.Error("the store was lost")
	}
}

func TestNilByValueFromGo(t *testing.T) {
	f := function[func(*[8]int64) (int64, error)](t, load(t, jit.Options{}, declarations), "by_value")
	if _, err := f(nil); !errors.Is(err, jit.ErrNilPointer) {
		t.Errorf("nil gives %v", err)
	}
	if got, err := f(new([8]int64)); got != 1 || err != nil {
		t.Errorf("an array gives %d, %v", got, err)
	}
}

// Each calls @started, and then never ends if %x is 0.
var endless = map[string]string{
	"one block": "br label %l\nl: br label %l",
	"nested": `br label %outer
outer: br label %inner
inner:
  %i = phi i64 [0, %outer], [%j, %inner]
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, 3
  br i1 %c, label %inner, label %next
next: br label %outer`,
	"irreducible": `%c = icmp eq i64 %x, 0
br i1 %c, label %a, label %b
a: store volatile i64 1, ptr @word  br label %b
b: store volatile i64 2, ptr @word  br label %a`,
	"a loop in an irreducible one": `%c = icmp ne i64 %x, 0
br i1 %c, label %a, label %b
a: store volatile i64 1, ptr @word  br label %b
b: store volatile i64 2, ptr @word  br i1 %c, label %b, label %a`,
	"indirect jump":     "br label %l\nl: indirectbr ptr blockaddress(@f, %l), [label %l]",
	"tail calls":        "%r = call i64 @ping(i64 %x)\nret i64 %r",
	"branching calls":   "call void @tree(i64 100)\nret i64 0",
	"calls in a loop":   "br label %l\nl: call void @leaf()  br label %l",
	"imports in a loop": "br label %l\nl: %r = frem double 1.0, 3.0  call void @started()  br label %l",
}

const endlessCallees = `
@word = global i64 0
declare void @started()
define void @leaf() { ret void }
define i64 @ping(i64 %x) { %r = musttail call i64 @pong(i64 %x)  ret i64 %r }
define i64 @pong(i64 %x) { %r = musttail call i64 @ping(i64 %x)  ret i64 %r }
define void @tree(i64 %n) {
  %m = sub i64 %n, 1
  %c = icmp eq i64 %n, 0
  br i1 %c, label %done, label %more
more: call void @tree(i64 %m)  call void @tree(i64 %m)  br label %done
done: ret void
}
`

func TestEndlessCode(t *testing.T) {
	for name, body := range endless {
		t.Run(name, func(t *testing.T) {
			started, ended := make(chan struct{}, 1), make(chan error)
			p := load(t, jit.Options{Imports: imports{"started": jit.NewImport(func() {
				select {
				case started <- struct{}{}:
				default:
				}
			})}}, endlessCallees+"define i64 @f(i64 %x) {\ncall void @started()\n"+body+"\n}")
			f := function[unary](t, p, "f")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			stop := func(ctx context.Context, how func(), want error) {
				go func() { _, err := f(ctx, 0); ended <- err }()
				<-started
				time.Sleep(time.Millisecond)
				runtime.GC() // it would wait for ever for code that never came back
				if how(); !errors.Is(<-ended, want) {
					t.Errorf("it did not end with %v", want)
				}
				select {
				case <-started:
				default:
				}
			}
			stop(ctx, cancel, context.Canceled)
			if _, err := f(ctx, 0); !errors.Is(err, context.Canceled) || len(started) > 0 {
				t.Errorf("a call that was cancelled beforehand gives %v", err)
			}
			stop(t.Context(), func() { _ = p.Close() }, jit.ErrClosed)
		})
	}
}
