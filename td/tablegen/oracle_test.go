package tablegen_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

const headers = "/usr/include/llvm-22"

var (
	oracle  = flag.String("llvm-tblgen", "llvm-tblgen-22", "the `program` to compare with")
	llvmDir = flag.String("llvm", "", "LLVM's llvm `folder`, whose targets are then compared")
	seed    = flag.Uint64("seed", 1, "the first seed of the random tests")
	rounds  = flag.Int("rounds", 150, "how many random or damaged programs to try")
	reduce  = flag.Bool("reduce", false, "shrink each random or damaged program that is treated differently")
	all     = flag.Bool("all", false, "compare all of LLVM's tests that include its headers, and the JSON of large files too")
	update  = flag.Bool("update", false, "rewrite the expected output in testdata from what llvm-tblgen prints")
)

// A trial is one input for both implementations.
type trial struct {
	path     string // "" to read text
	text     string
	options  tablegen.Options
	textOnly bool // the JSON is not compared
	limit    time.Duration
}

// errNoVerdict is for input on which llvm-tblgen crashes or does not end.
var errNoVerdict = errors.New("llvm-tblgen gives no verdict")

// rejection is what llvm-tblgen printed when it refused a file.
type rejection string

func (r rejection) Error() string { return string(r) }

var firstError = regexp.MustCompile(`(?m)^(?:(.*:\d+):\d+: )?error: .*`)

// llvm returns what a back end of llvm-tblgen prints, and its warnings and dumps.
func (c trial) llvm(tb testing.TB, backEnd string) (out []byte, notes string, err error) {
	tb.Helper()
	args := []string{backEnd, cmp.Or(c.path, "-")}
	for _, dir := range c.options.IncludeDirs {
		args = append(args, "-I", dir)
	}
	for _, macro := range c.options.Defines {
		args = append(args, "-D", macro)
	}
	ctx, cancel := context.WithTimeout(tb.Context(), cmp.Or(c.limit, 5*time.Minute))
	defer cancel()
	cmd := exec.CommandContext(ctx, *oracle, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(c.text), append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	var errs strings.Builder
	cmd.Stderr = &errs
	out, err = cmd.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return out, errs.String(), nil
	case !exited && ctx.Err() == nil:
		tb.Fatal(err)
	case exited && exit.ExitCode() == 1, firstError.MatchString(errs.String()):
		return nil, "", rejection(errs.String())
	}
	return nil, "", errNoVerdict
}

func (c trial) load() (*tablegen.Records, error) {
	if c.path == "" {
		return tablegen.Parse("<stdin>", c.text, c.options)
	}
	return tablegen.Load(c.path, c.options)
}

// A mismatch is a way in which we differ from llvm-tblgen. The zero mismatch is none.
type mismatch struct{ kind, detail string }

// compare returns how we differ, and llvm-tblgen's verdict.
func (c trial) compare(tb testing.TB) (mismatch, error) {
	tb.Helper()
	var notes strings.Builder
	c.options.Notes = &notes
	records, err := c.load()
	want, wantNotes, verdict := c.llvm(tb, "-print-records")
	switch {
	case errors.Is(verdict, errNoVerdict):
		return mismatch{}, verdict
	case verdict != nil:
		return compareErrors(err, verdict), verdict
	case err != nil:
		return mismatch{"only we reject it", err.Error()}, nil
	}
	if d := difference(records.WriteText, want); d != "" {
		return mismatch{"the text differs", d}, nil
	}
	if got, want := gistOfNotes(notes.String()), gistOfNotes(wantNotes); !slices.Equal(got, want) {
		return mismatch{"the notes differ", fmt.Sprintf(" got %q\nwant %q", got, want)}, nil
	}
	if c.textOnly || len(want) > 1<<20 && !*all {
		return mismatch{}, nil
	}
	if want, _, verdict = c.llvm(tb, "-dump-json"); verdict != nil {
		return mismatch{}, errNoVerdict
	}
	if d := difference(records.WriteJSON, want); d != "" {
		return mismatch{"the JSON differs", d}, nil
	}
	return mismatch{}, nil
}

var note = regexp.MustCompile(`(?m)^(.*:\d+):\d+: (warning|note: .*)(: a !cond of type)?`)

// gistOfNotes returns the line of each warning, and the line and text of each dump.
func gistOfNotes(notes string) (gist []string) {
	for _, m := range note.FindAllStringSubmatch(notes, -1) {
		if m[3] == "" { // llvm-tblgen loses the value of a !cond in silence
			gist = append(gist, m[1]+": "+m[2])
		}
	}
	return gist
}

func compareErrors(ours, theirs error) mismatch {
	first := firstError.FindStringSubmatch(theirs.Error())
	if ours == nil {
		return mismatch{"only llvm-tblgen rejects it", fmt.Sprintf("%.300s", firstError.FindString(theirs.Error()))}
	}
	if first == nil || first[1] == "" { // it names no line
		return mismatch{}
	}
	if at := diag.Flatten(ours)[0].Pos; at.File == nil || at.FileLine() != first[1] {
		return mismatch{"the line of the error differs", fmt.Sprintf("%s\nwe say %v", first[0], ours)}
	}
	return mismatch{}
}

// difference shows the first place at which some output is not as wanted, or returns "".
func difference(write func(io.Writer) error, want []byte) string {
	buffer := bytes.NewBuffer(make([]byte, 0, len(want)))
	if err := write(buffer); err != nil {
		return err.Error()
	}
	got, i := buffer.Bytes(), 0
	if bytes.Equal(got, want) {
		return ""
	}
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	around := func(b []byte) []byte { return b[max(0, i-100):min(len(b), i+100)] }
	return fmt.Sprintf("at byte %d\n got %q\nwant %q", i, around(got), around(want))
}

// check fails unless we treat a file as llvm-tblgen does, and returns its verdict.
func (c trial) check(t *testing.T) error {
	t.Helper()
	m, verdict := c.compare(t)
	if m.kind != "" {
		t.Errorf("%s %v: %s\n%s", c.path, c.options.Defines, m.kind, m.detail)
	}
	return verdict
}

func tdFiles(tb testing.TB, dir string) (paths []string) {
	tb.Helper()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".td" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no .td files in %s: %v", dir, err)
	}
	return paths
}

func needHeaders(tb testing.TB) {
	tb.Helper()
	llvmtest.Need(tb, *oracle)
	llvmtest.NeedFile(tb, headers+"/llvm/Target/Target.td")
}

// llvmTests returns the folder of LLVM's own tests, and the options with which they are read.
func llvmTests(tb testing.TB) (string, tablegen.Options) {
	tb.Helper()
	needHeaders(tb)
	dir := llvmtest.Shared(tb, "llvm-tests/tablegen")[0]
	return dir, tablegen.Options{IncludeDirs: []string{dir, dir + "/Common", dir + "/GlobalISelCombinerEmitter/Inputs", headers}}
}

var testedMacro = regexp.MustCompile(`(?m)^\s*#ifn?def\s+([A-Za-z_]\w*)`)

// macrosOf returns the macros that a text asks about.
func macrosOf(text string) (macros []string) {
	for _, m := range testedMacro.FindAllStringSubmatch(text, -1) {
		macros = append(macros, m[1])
	}
	slices.Sort(macros)
	return slices.Compact(macros)
}

// TestSharedFiles reads LLVM's tests as they are, and with each macro that they ask about.
func TestSharedFiles(t *testing.T) {
	dir, options := llvmTests(t)
	for i, path := range tdFiles(t, dir) {
		text := llvmtest.Read(t, path)
		// With the headers a file takes a second. The seed picks a share of those.
		if !*all && strings.Contains(text, `include "llvm/`) && (uint64(i)+*seed)%12 != 0 {
			continue
		}
		t.Run(strings.TrimPrefix(path, dir+"/"), func(t *testing.T) {
			t.Parallel()
			c := trial{path: path, options: options}
			_ = c.check(t)
			for _, macro := range macrosOf(text) {
				c.options.Defines = []string{macro}
				_ = c.check(t)
			}
		})
	}
}

func TestHeaders(t *testing.T) {
	needHeaders(t)
	for _, path := range tdFiles(t, headers) {
		t.Run(strings.TrimPrefix(path, headers+"/"), func(t *testing.T) {
			t.Parallel()
			_ = trial{path: path, options: tablegen.Options{IncludeDirs: []string{headers}}}.check(t)
		})
	}
}

// TestTargets reads every file of -llvm that includes Target.td. With -all, llvm-tblgen needs gigabytes for their JSON.
func TestTargets(t *testing.T) {
	if *llvmDir == "" {
		t.Skip("this test needs -llvm DIR")
	}
	llvmtest.Need(t, *oracle)
	for _, path := range tdFiles(t, filepath.Join(*llvmDir, "lib", "Target")) {
		if !strings.Contains(llvmtest.Read(t, path), `include "llvm/Target/Target.td"`) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			c := trial{path: path, options: tablegen.Options{IncludeDirs: []string{filepath.Join(*llvmDir, "include"), filepath.Dir(path)}}}
			if verdict := c.check(t); verdict != nil {
				t.Logf("llvm-tblgen does not accept it: %.200s", verdict)
			}
		})
	}
}
