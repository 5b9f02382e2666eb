package compile_test

import (
	"debug/elf"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func objectInput(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "object", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// inBothForms runs a test on each target, for objects and for assembly text.
func inBothForms(t *testing.T, test func(*testing.T, compiletest.Target, compile.Options)) {
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		t.Run("object", func(t *testing.T) { test(t, x, compile.Options{}) })
		t.Run("assembly", func(t *testing.T) { test(t, x, compile.Options{Form: compile.Assembly}) })
	})
}

// linkersFor returns gcc's flag for each linker that is there.
func linkersFor(x compiletest.Target) []string {
	flags := []string{"-fuse-ld=bfd"}
	for _, name := range []string{"gold", "lld"} {
		if _, err := exec.LookPath(strings.TrimSuffix(x.Gcc, "gcc") + "ld." + name); err == nil {
			flags = append(flags, "-fuse-ld="+name)
		}
	}
	return flags
}

func TestGlobalsOfEveryKind(t *testing.T) {
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		driver := llvmtest.Write(t, "driver.o", "")
		llvmtest.Run(t, x.Gcc, "-c", objectInput(t, "globals.c"), "-o", driver)
		inputs := []string{driver, x.Compile(t, objectInput(t, "globals.ll"), o), x.Compile(t, objectInput(t, "once.ll"), o)}
		ways := append(linkersFor(x), "-Wl,--gc-sections")
		if x.Emulator == "" {
			ways = append(ways, "-no-pie", "-static", "-static-pie")
		}
		for _, way := range ways {
			if got := x.Output(t, append(inputs, way, "-Wl,--fatal-warnings,-z,text")...); got != "123451\n" {
				t.Errorf("with %s, the program printed\n%s", way, got)
			}
		}
	})
}

// describeSymbols returns what an object says of each symbol that has a name of the user's.
func describeSymbols(t *testing.T, path string) map[string]string {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(llvmtest.Read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, s := range symbols {
		kind, place := elf.ST_TYPE(s.Info), s.Section.String()
		if s.Name == "" || kind == elf.STT_SECTION || s.Name == "_GLOBAL_OFFSET_TABLE_" ||
			kind != elf.STT_FILE && elf.ST_BIND(s.Info) == elf.STB_LOCAL && (kind == elf.STT_NOTYPE || strings.HasPrefix(s.Name, ".L")) {
			continue
		}
		if s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE {
			section := file.Sections[s.Section]
			place = fmt.Sprint(strings.TrimSuffix(section.Name, "."+s.Name), " ", section.Type, " ", section.Flags)
		}
		if kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC {
			s.Size = 0
		}
		all[s.Name] = fmt.Sprint(kind, " ", elf.ST_BIND(s.Info), " ", elf.ST_VISIBILITY(s.Other), " ", s.Size, " ", place)
	}
	return all
}

func TestSymbolsAreAsLlcMakesThem(t *testing.T) {
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		ir := objectInput(t, "globals.ll")
		got, want := describeSymbols(t, x.Compile(t, ir, o)), describeSymbols(t, x.Reference(t, ir))
		// llc finds thread-locals by a call, and gives an alias the size of all that it lies in.
		delete(want, "__tls_get_addr")
		for _, alias := range []string{"second", "secondAgain"} {
			want[alias] = strings.Replace(want[alias], " 12 ", " 4 ", 1)
		}
		names := maps.Clone(got)
		maps.Copy(names, want)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if got[name] != want[name] {
				t.Errorf("%s is\n%s, not\n%s", name, got[name], want[name])
			}
		}
	})
}

func TestSharedObjects(t *testing.T) {
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		user, run := x.Compile(t, x.IR(t, objectInput(t, "user.c"), "-O1", "-fPIE"), o), []string(nil)
		if x.Emulator != "" {
			libc := strings.TrimSpace(llvmtest.Run(t, x.Gcc, "-print-file-name=libc.so.6"))
			run = []string{x.Emulator, "-L", filepath.Dir(filepath.Dir(libc))}
		}
		for _, interposition := range []string{"-fsemantic-interposition", "-fno-semantic-interposition"} {
			object := x.Compile(t, x.IR(t, objectInput(t, "library.c"), "-O1", "-fPIC", interposition), o)
			for _, linker := range linkersFor(x) {
				library, program := llvmtest.Write(t, "library.so", ""), llvmtest.Write(t, "program", "")
				llvmtest.Run(t, x.Gcc, linker, "-shared", "-Wl,--fatal-warnings,-z,text", object, "-o", library)
				llvmtest.Run(t, x.Gcc, linker, user, library, "-o", program)
				command := append(slices.Clone(run), program)
				if got := llvmtest.Run(t, command[0], command[1:]...); got != "11127 12 12 3 text\n" {
					t.Errorf("with %s and %s, the program printed %s", interposition, linker, got)
				}
			}
		}
	})
}

func quoteForIR(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		fmt.Fprintf(&b, `\%02X`, c)
	}
	return `"` + b.String() + `"`
}

// Two objects define and use a function, a variable, a section and a group of each name.
func TestAnyBytesInNames(t *testing.T) {
	names := []string{"a0", "sp", "x1", "f1", "rax", "%rax", "$1", "1", "1f", "-1", "*a", ".a", `"`, `\`, `\n`, "a/*b", " a", "a ", "a;.error", "é"}
	for _, c := range []byte("\x02\t\r \"#$%&'()+,-./:;<=>?[\\]^`{|}~\x7f\xff") {
		names = append(names, "a"+string([]byte{c})+"b")
	}
	var defines, uses, body strings.Builder
	for i, name := range names {
		f, v, local, section := quoteForIR(name), quoteForIR(name+"v"), quoteForIR(name+"l"), quoteForIR("s"+name)
		fmt.Fprintf(&defines, "$%s = comdat any\n@%s = dso_local global i32 %d, section %s, comdat($%[1]s)\n@%[5]s = internal global ptr @%[2]s\n", f, v, i, section, local)
		fmt.Fprintf(&defines, "define dso_local i32 @%s() {\n  %%p = load volatile ptr, ptr @%s\n  %%n = load i32, ptr %%p\n  ret i32 %%n\n}\n", f, local)
		fmt.Fprintf(&uses, "declare i32 @%s()\n@%s = external %s global i32\n", f, v, []string{"", "hidden"}[i%2])
		fmt.Fprintf(&body, "  %%a%d = call i32 @%s()\n  %%b%[1]d = load i32, ptr @%[3]s\n  call void @expect(i32 %[1]d, i32 %%a%[1]d, i32 %%b%[1]d, ptr @%[2]s)\n", i, f, v)
	}
	fmt.Fprintf(&uses, "declare void @expect(i32, i32, i32, ptr)\ndefine i32 @main() {\n%s  ret i32 0\n}\n", &body)
	driver := llvmtest.Write(t, "driver.c", "#include <stdio.h>\nvoid expect(int n, int a, int b, int f(void)) { putchar(n == a && n == b && n == f() ? '.' : 'X'); }")
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		objects := []string{x.Compile(t, llvmtest.Write(t, "defines.ll", defines.String()), o), x.Compile(t, llvmtest.Write(t, "uses.ll", uses.String()), o)}
		if got := x.Output(t, append(objects, driver)...); got != strings.Repeat(".", len(names)) {
			t.Errorf("the program printed %s", got)
		}
		defined, used := describeSymbols(t, objects[0]), describeSymbols(t, objects[1])
		for _, name := range names {
			if !strings.Contains(defined[name+"v"], " s"+name+" ") || !strings.Contains(used[name], "STB_GLOBAL") {
				t.Errorf("%q is %q, and its variable %q", name, used[name], defined[name+"v"])
			}
		}
	})
}

func TestNamesThatAssemblyCannotHold(t *testing.T) {
	for _, global := range []string{`@"a\0Ab" = global i8 1`, `@.LF1 = global i8 1`, `@"." = global i8 1`, `@.text = global i8 1`, `@a = global i8 1, section "a"`} {
		if _, err := compiletest.X86.Text("\n"+global+"\n", compile.Options{}); err != nil {
			t.Error(err)
		}
		out, err := compiletest.X86.Text("\n"+global+"\n", compile.Options{Form: compile.Assembly})
		if err == nil || out != "" || !strings.HasPrefix(err.Error(), "in.ll:2:1: ") || !strings.Contains(err.Error(), "cannot be written as assembly") {
			t.Errorf("for %s, got %v", global, err)
		}
	}
}

var unwindFlags = [][]string{{"-O2"}, {"-O2", "-fno-omit-frame-pointer"}, {"-O0"}}

func TestUnwindingFromEveryInstruction(t *testing.T) {
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		driver := llvmtest.Write(t, "driver.o", "")
		llvmtest.Run(t, x.Gcc, "-c", "-fasynchronous-unwind-tables", objectInput(t, "unwind.c"), "-o", driver)
		for _, flags := range unwindFlags {
			x.Output(t, driver, x.Compile(t, x.IR(t, objectInput(t, "frames.c"), flags...), o))
		}
	})
}

func TestGdbUnwindsFromEveryInstruction(t *testing.T) {
	x := compiletest.X86
	llvmtest.Need(t, "gdb")
	program := x.Link(t, objectInput(t, "unwind.c"), x.Compile(t, x.IR(t, objectInput(t, "frames.c"), "-O2"), compile.Options{}))
	script := llvmtest.Write(t, "script", "break *frames\nrun debugged\nwhile $pc != &returned\nbt\nstepi\nend\n")
	out, err := llvmtest.Try(t, time.Minute, "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", script, program)
	if strings.Contains(out, "ptrace: Operation not permitted") {
		t.Skip("gdb may not trace a program here")
	}
	traces := strings.Split(out, "\n#0 ")[1:]
	if err != nil || len(traces) < 200 {
		t.Fatalf("%d backtraces; %v", len(traces), err)
	}
	whole := regexp.MustCompile(` in frames \(\)\n#\d+ +0x\w+ in (call|returned) \(\)\n`)
	for _, trace := range traces {
		if !whole.MatchString(trace) || strings.Contains(trace, "??") {
			t.Fatalf("gdb printed\n#0 %s", trace)
		}
	}
}

// Loops of growing length, each with a branch over its body, pass the reach of every short form.
func TestLongBranches(t *testing.T) {
	var c strings.Builder
	c.WriteString("volatile int cell;\nint main(void) {\n  long want = 0;\n")
	for _, n := range []int{1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 20, 24, 30, 40, 60, 100, 200, 300, 400, 500, 700, 1100} {
		fmt.Fprintf(&c, "  for (volatile int i = 0; i < 4; i++) if (i & 1) { %s}\n  if (cell != (want += %d)) return 1;\n", strings.Repeat("cell += 3; ", n), 6*n)
	}
	source := llvmtest.Write(t, "long.c", c.String()+"}\n")
	inBothForms(t, func(t *testing.T, x compiletest.Target, o compile.Options) {
		x.Output(t, x.Compile(t, x.IR(t, source, "-O0"), o))
	})
}
