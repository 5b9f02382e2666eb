package compile_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var (
	csmithPrograms = flag.Int("csmith", 4, "how many csmith seeds to try")
	csmithFirst    = flag.Int("csmith.first", 1, "the first csmith seed")
)

func TestCases(t *testing.T) {
	x := compiletest.X86
	x.Need(t)
	for _, path := range llvmtest.Shared(t, "cases/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			x.Output(t, x.Compile(t, path, compile.Options{}))
			x.Output(t, x.Compile(t, path, compile.Options{Form: compile.Assembly}))
		})
	}
}

// sameAsGcc holds a C program, at each level, to what gcc's build prints.
func sameAsGcc(t *testing.T, x compiletest.Target, source, want string, flags ...string) {
	t.Helper()
	for _, level := range []string{"-O0", "-O2"} {
		if got := x.Output(t, x.Compile(t, x.IR(t, source, append(flags, level)...), compile.Options{})); got != want {
			t.Errorf("at %s it prints\n%.2000s\nbut gcc's build prints\n%.2000s", level, got, want)
		}
	}
}

func TestPrograms(t *testing.T) {
	pattern, _ := filepath.Abs("testdata/programs/*.c")
	sources, _ := filepath.Glob(pattern)
	if len(sources) == 0 {
		t.Fatal("there are no programs")
	}
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		for _, source := range sources {
			t.Run(filepath.Base(source), func(t *testing.T) {
				t.Parallel()
				want := x.Output(t, "-fstack-clash-protection", source)
				sameAsGcc(t, x, source, want)
				sameAsGcc(t, x, source, want, "-fno-omit-frame-pointer", "-fPIC", "-g")
			})
		}
	})
}

func TestCsmith(t *testing.T) {
	llvmtest.NeedCsmith(t)
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		var ran atomic.Int64
		t.Cleanup(func() {
			if t.Logf("%d programs ran at each level", ran.Load()); ran.Load() == 0 {
				t.Fail()
			}
		})
		for seed := *csmithFirst; seed < *csmithFirst+*csmithPrograms; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				source := llvmtest.Csmith(t, seed)
				want, err := x.Try(t, 2*time.Second, x.Link(t, llvmtest.CsmithInclude, source))
				if err != nil {
					t.Log("left out, because gcc's build does not end within two seconds")
					return
				}
				sameAsGcc(t, x, source, want, llvmtest.CsmithInclude)
				ran.Add(1)
			})
		}
	})
}

func TestOutputDoesNotDependOnJobs(t *testing.T) {
	llvmtest.NeedCsmith(t)
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		ir := llvmtest.Read(t, x.IR(t, llvmtest.Csmith(t, 3), llvmtest.CsmithInclude, "-O0"))
		for _, form := range []compile.Form{compile.Object, compile.Assembly} {
			one, err := x.Text(ir, compile.Options{Form: form, Jobs: 1})
			for _, jobs := range []int{2, 7, 256} {
				if many, other := x.Text(ir, compile.Options{Form: form, Jobs: jobs}); err != nil || other != nil || many != one {
					t.Errorf("%d jobs give other output than one (%v, %v)", jobs, err, other)
				}
			}
		}
	})
}

func TestAddressesLeaveLoops(t *testing.T) {
	text, err := compiletest.X86.Text(`define void @f(ptr %p, i64 %n, i64 %end) {
		entry:
			br label %loop
		loop:
			%i = phi i64 [0, %entry], [%next, %loop]
			%j = sub i64 %i, %n
			%k = add i64 %j, 3
			%q = getelementptr i32, ptr %p, i64 %k
			store i32 7, ptr %q
			%next = add i64 %i, 1
			%more = icmp ne i64 %next, %end
			br i1 %more, label %loop, label %done
		done:
			ret void
		}`, compile.Options{Form: compile.Assembly})
	if !regexp.MustCompile(`:\n\tmovl\s+\$7, 12\(%\w+,%\w+,4\)\n\tinc.*\n\tcmp.*\n\tjne`).MatchString(text) {
		t.Errorf("the loop is not a store and a count: %v\n%s", err, text)
	}
}
