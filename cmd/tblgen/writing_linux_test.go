package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// With these, the command can write no file beyond a size. A write fails there, as on a full disk, or else the kernel
// ends the process in the middle of it, with no chance to clean up. So no test has to time a signal.
const sizeLimitVariable, dieVariable = "TBLGEN_TEST_SIZE_LIMIT", "TBLGEN_TEST_DIE_AT_LIMIT"

func init() {
	limit, err := strconv.ParseUint(os.Getenv(sizeLimitVariable), 10, 64)
	if err != nil {
		return
	}
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
		panic(err)
	}
	if os.Getenv(dieVariable) == "true" {
		var byDefault [8]uint64 // a sigaction; package signal cannot take away the runtime's handler
		const maskBytes = 8
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGXFSZ), uintptr(unsafe.Pointer(&byDefault)), 0, maskBytes, 0, 0)
		if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil || errno != 0 {
			panic("cannot make the size limit deadly")
		}
	}
}

// filesIn returns the text of each file under a folder, and apart from those the names of the temporary ones.
func filesIn(t *testing.T, dir string) (files map[string]string, litter []string) {
	t.Helper()
	files = map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && atomicfile.IsTemporary(e.Name()) {
			litter = append(litter, name)
		} else if err == nil && !e.IsDir() {
			files[name] = llvmtest.Read(t, filepath.Join(dir, name))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files, litter
}

// TestCutShortWhileWriting stops each command at the last byte of the largest file that it would change, when the smaller ones have fitted.
func TestCutShortWhileWriting(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	const includes = "/usr/include/llvm-22"
	inputs := map[string]string{
		"out":       "the old output\n",
		"small.td":  "def Small { int Size = 1; }\n",
		"more.td":   "include \"Toy.td\"\ndef : Pat<(or GPR:$x, GPR:$x), (ADDri GPR:$x, 0)>;\n",
		"more.toml": "extends = '" + examples + "/toy32'\n[[rule]]\nname = 'twice'\nmatch = '(shl $x, 1)'\nemit = '(ADD $x, $x)'\n",
		"test.mir":  llvmtest.Read(t, examples+"/toy32/wide.mir") + "\n# expect\n#   stale\n",
	}
	for _, c := range []struct {
		before, command string
		sweeps          bool // it removes what a killed run left
	}{
		{before: "gen @/toy32 -o pkg", command: "gen more.toml -o pkg"},
		{command: "select --target @/toy32 @/toy32/wide.mir -o out"},
		{command: "opt @/sum.mir -o out"},
		{command: "compile --target riscv64 @/sum.ll -o out"},
		{command: "records small.td -o out"},
		{command: "records --dump-json small.td -o out"},
		{command: "schema -o out"},
		{command: "dump @/toy32 -o out"},
		{command: "explain --target @/toy32 @/toy32/wide.mir -o out"},
		{command: "test @/toy32 test.mir --update"},
		{command: "init new"},
		{before: "docs @/toy32 --wasm=false -o site", command: "docs more.toml --wasm=false -o site", sweeps: true},
		{before: "import -I " + includes + " @/tablegen/Toy.td -o toy", command: "import -I " + includes + " -I @/tablegen more.td -o toy", sweeps: true},
	} {
		t.Run(strings.Fields(c.command)[0], func(t *testing.T) {
			t.Parallel()
			if strings.Contains(c.command, includes) {
				llvmtest.NeedFile(t, includes+"/llvm/Target/Target.td")
			}
			run := func(dir, command string, env ...string) (string, *os.ProcessState) {
				args := strings.Fields(command)
				for i := range args {
					args[i] = strings.Replace(args[i], "@", examples, 1)
				}
				cmd := exec.CommandContext(t.Context(), "tblgen", args...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
				out, err := cmd.CombinedOutput()
				if cmd.ProcessState == nil || err != nil && env == nil {
					t.Fatalf("%s: %v\n%s", command, err, out)
				}
				return string(out), cmd.ProcessState
			}
			dir, undisturbed := t.TempDir(), t.TempDir()
			for name, text := range inputs {
				putFile(t, filepath.Join(dir, name), text)
			}
			if c.before != "" {
				run(dir, c.before)
			}
			if err := os.CopyFS(undisturbed, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			run(undisturbed, c.command)
			old, _ := filesIn(t, dir)
			fresh, _ := filesIn(t, undisturbed)
			largest := 0
			for name, text := range fresh {
				if text != old[name] {
					largest = max(largest, len(text))
				}
			}
			limit := sizeLimitVariable + "=" + strconv.Itoa(largest-1)
			expect := func(when string, want map[string]string, tidy bool) {
				got, litter := filesIn(t, dir)
				if tidy && litter != nil {
					t.Errorf("%s, it leaves %s", when, litter)
				}
				same := func(name string) bool { return got[name] == want[name] }
				if !maps.Equal(got, want) {
					t.Errorf("%s, there are %d files for %d, and these are wrong: %s", when, len(got), len(want), slices.DeleteFunc(slices.Sorted(maps.Keys(got)), same))
				}
			}

			out, state := run(dir, c.command, limit)
			if state.ExitCode() != 1 || !strings.Contains(out, "cannot write ") || !strings.Contains(out, "file too large") || !strings.Contains(out, "is left as it was") {
				t.Errorf("on a full disk, it ends with %s and\n%s", state, out)
			}
			expect("on a full disk", old, true)

			if out, state = run(dir, c.command, limit, dieVariable+"=true"); state.Sys().(syscall.WaitStatus).Signal() != syscall.SIGXFSZ {
				t.Errorf("it was to be killed, but ends with %s and\n%s", state, out)
			}
			expect("when killed", old, false)

			run(dir, c.command)
			expect("when run again", fresh, c.sweeps)
		})
	}
}
