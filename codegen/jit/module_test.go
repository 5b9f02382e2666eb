//go:build linux && amd64

package jit_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
)

const module = `
@counter = global i64 40
@zeros = common global [100000 x i64] zeroinitializer, align 4096
@squares = private constant [4 x i64] [i64 0, i64 1, i64 4, i64 9]
@last = global ptr getelementptr (i64, ptr @squares, i64 3), section "own"
@functions = constant [2 x ptr] [ptr @count, ptr @note]
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @squares to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@other = alias i64, ptr @counter
@absent = extern_weak global i64
@maybe = global ptr @absent
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 200, ptr @two, ptr null}, {i32, ptr, ptr} {i32 100, ptr @one, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 100, ptr @one, ptr null}, {i32, ptr, ptr} {i32 200, ptr @two, ptr null}]
declare extern_weak i64 @note(i64)
define internal void @one() { %r = call i64 @note(i64 1)  ret void }
define internal void @two() { %r = call i64 @note(i64 2)  ret void }
define weak i64 @count(i64 %x) { %a = load i64, ptr @other  %b = add i64 %a, %x  store i64 %b, ptr @counter  ret i64 %b }
define i64 @choose(i64 %x) {
  switch i64 %x, label %no [i64 0, label %a i64 1, label %b i64 2, label %c i64 3, label %d i64 4, label %e i64 5, label %f]
no: ret i64 -1
a: %a1 = load ptr, ptr @last  %a2 = load i64, ptr %a1  ret i64 %a2
b: %b1 = load volatile ptr, ptr @functions  %b2 = call i64 %b1(i64 0)  ret i64 %b2
c: %c1 = load volatile ptr, ptr getelementptr (ptr, ptr @functions, i64 1)  %c2 = call i64 %c1(i64 7)  ret i64 %c2
d: %d1 = load volatile i32, ptr @distance  %d2 = getelementptr i8, ptr @distance, i32 %d1  %d3 = getelementptr i64, ptr %d2, i64 2
   %d4 = load i64, ptr %d3  ret i64 %d4
e: %e1 = load i64, ptr @maybe  %e2 = ptrtoint ptr @absent to i64  %e3 = or i64 %e1, %e2  ret i64 %e3
f: %f1 = ptrtoint ptr @zeros to i64  %f2 = and i64 %f1, 4095  %f3 = load i64, ptr getelementptr (i64, ptr @zeros, i64 99999)
   %f4 = or i64 %f2, %f3  ret i64 %f4
}`

func TestModule(t *testing.T) {
	var notes []int64
	o := jit.Options{Imports: imports{"note": jit.NewImport(func(x int64) int64 { notes = append(notes, x); return -x })}}
	p := load(t, o, module)
	expect(t, p, "count", 2, 42, nil)
	counter := must(p.Variable("counter"))
	if len(counter) != 8 || binary.LittleEndian.Uint64(counter) != 42 {
		t.Errorf("the counter holds %v", counter)
	}
	counter[0] = 50
	for x, want := range []int64{9, 50, -7, 4, 0, 0, -1} {
		expect(t, p, "choose", int64(x), want, nil)
	}
	for _, name := range []string{"squares", "absent", "count", "nothing", ""} {
		_, err := p.Variable(name)
		expectMessage(t, err, "has no variable")
	}
	if err := errors.Join(p.Close(), p.Close()); err != nil || !slices.Equal(notes, []int64{1, 2, 7, 2, 1}) {
		t.Errorf("Close gives %v, and the import saw %v", err, notes)
	}
	if _, err := p.Variable("counter"); !errors.Is(err, jit.ErrClosed) {
		t.Errorf("after Close, Variable gives %v", err)
	}
	if _, err := newCompiler(t, jit.Options{}).Compile(readModule(t, module)); err == nil {
		t.Error("a module compiled without its functions")
	}
	m, functions := readIR(t, module)
	if _, err := newCompiler(t, jit.Options{}).Compile(m, functions...); !errors.Is(err, jit.ErrNilPointer) {
		t.Errorf("a constructor that calls nil gives %v", err)
	}
}

func readModule(t *testing.T, ir string) *mir.Module {
	t.Helper()
	m, _ := readIR(t, ir)
	return m
}

func TestRefusedModules(t *testing.T) {
	c := newCompiler(t, jit.Options{Imports: imports{"log": jit.NewImport(func(*int64) {})}})
	for ir, want := range map[string]string{
		"declare void @g()\ndefine void @f() { call void @g()  ret void }":                                     "@g is not defined",
		"@v = external global i8\n@p = global ptr @v":                                                          "@v is not defined",
		"@v = thread_local global i8 0":                                                                        "needs a linker",
		"@v = global i8 0, align 8192":                                                                         "cannot be aligned",
		"@v = global [3000000000 x i8] zeroinitializer":                                                        "bytes",
		"@v = global i32 ptrtoint (ptr @v to i32)":                                                             "too few",
		"declare void @log(i32)\ndefine void @f() { call void @log(i32 1)  ret void }":                         "but the import is (p0) -> ()",
		"declare void @log(ptr)\ndefine void @f(ptr %p) { call void @log(ptr byval([9 x i64]) %p)  ret void }": "by value",
		"define double @f(double %x) { %r = call double @llvm.log.f64(double %x)  ret double %r }":             "it needs C's log",
		"define x86_fp80 @f(x86_fp80 %x) { %r = call x86_fp80 @llvm.sin.f80(x86_fp80 %x)  ret x86_fp80 %r }":   "sinl",
	} {
		m, functions := readIR(t, ir)
		_, err := c.Compile(m, functions...)
		expectMessage(t, err, want)
	}
}

const withoutLayout = `---
name: f
stack: [{id: 0, size: 8}]
body: |
  bb.0:
    %0:_(p0) = G_FRAME_INDEX %stack.0
    $rax = COPY %0
    RET 0, implicit $rax
...
`

func TestRefusedFunctions(t *testing.T) {
	c := newCompiler(t, jit.Options{})
	build := func(m *mir.Machine, name string) *mir.Function {
		b := mir.NewBuilder(m, name)
		b.Arguments(mir.Prototype{})
		b.Return()
		return must(b.Finish())
	}
	used, twice, other := build(machine, "f"), build(machine, "f"), build(machine, "f")
	other.Machine = new(mir.Machine)
	compile(t, c, nil, used)
	for want, functions := range map[string][]*mir.Function{
		"nil or empty": {nil}, "is nil or": {{}}, "another target": {other}, "defined twice": {build(machine, "f"), build(machine, "f")},
		"only once": {twice, twice}, "without a name": {build(machine, "")}, "compiled only": {used}, "stack object": {readMIR(t, withoutLayout)},
	} {
		_, err := c.Compile(nil, functions...)
		expectMessage(t, err, want)
	}
	unchecked := newCompiler(t, jit.Options{Unchecked: true})
	m, functions := readIR(t, loops)
	compile(t, unchecked, m, functions...)
	_, err := unchecked.Compile(m, functions...)
	expectMessage(t, err, "only once")
}

func TestRefusedTypes(t *testing.T) {
	p := load(t, jit.Options{}, "define i64 @f(i64 %x) { ret i64 %x }")
	for want, err := range map[string]error{
		"no function":          second(jit.Func[unary](p, "g")),
		"not the type":         second(jit.Func[int](p, "f")),
		"fixed number":         second(jit.Func[func(...int64) error](p, "f")),
		"must have an error":   second(jit.Func[func(int64) int64](p, "f")),
		"a string cannot":      second(jit.Func[func(string) error](p, "f")),
		"is (float s64) -> ()": second(jit.Func[func(float64) error](p, "f")),
		"is (s64) -> (s32)":    second(jit.Func[func(int64) (int32, error)](p, "f")),
		"import g: it has no":  second(jit.NewCompiler(x86.Target, back, jit.Options{Imports: imports{"g": jit.NewImport[func()](nil)}})),
		"import g: a []int":    second(jit.NewCompiler(x86.Target, back, jit.Options{Imports: imports{"g": jit.NewImport(func([]int) {})}})),
		"needs a target":       second(jit.NewCompiler(nil, back, jit.Options{})),
		"no-such":              second(jit.NewCompiler(x86.Target, back, jit.Options{CPU: "no-such"})),
	} {
		expectMessage(t, err, want)
	}
}

func second[T any](_ T, err error) error { return err }

func TestDamagedModules(t *testing.T) {
	c, r, refused := newCompiler(t, jit.Options{}), rand.New(rand.NewPCG(5, 0)), 0
	const trials = 1000
	for range trials {
		m, functions := readIR(t, module)
		m.Constructors, m.Destructors = nil, nil // damaged code must not run
		id := func() mir.GlobalID { return mir.GlobalID(r.IntN(len(m.Globals) + 2)) }
		n := func() int64 { return []int64{-1 << 63, -9, -1, 0, 1, 3, 8, 9, 1 << 20, 1 << 40, 1<<63 - 1}[r.IntN(11)] }
		for range 1 + r.IntN(2) {
			g, f := &m.Globals[r.IntN(len(m.Globals))], functions[r.IntN(len(functions))]
			damage := []func(){
				func() { g.Kind = mir.GlobalKind(r.IntN(7)) }, func() { g.Linkage = mir.Linkage(r.IntN(7)) }, func() { g.Defined = !g.Defined },
				func() { g.Size = n() }, func() { g.Align = int(n()) }, func() { g.Target = id() }, func() { g.Offset = n() },
				func() { g.Name = m.Globals[r.IntN(len(m.Globals))].Name }, func() { g.Data = make([]byte, r.IntN(99)) },
				func() { g.Fixups = append(g.Fixups, mir.Fixup{Offset: n(), Bytes: int(n()), To: id(), Minus: id()}) },
				func() { g.Fixups = []mir.Fixup{{Bytes: 8, To: id(), Minus: id()}} },
				func() { f.Global = id() }, func() { f.Symbols[r.IntN(len(f.Symbols))].Global = id() },
			}
			damage[r.IntN(len(damage))]()
		}
		p, err := c.Compile(m, functions...)
		if err != nil {
			refused++
			continue
		}
		for _, g := range m.Globals {
			if bytes, err := p.Variable(g.Name); err == nil {
				clear(bytes)
			}
		}
		if err := p.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if refused < trials/4 || refused == trials {
		t.Errorf("%d of %d were refused", refused, trials)
	}
}
