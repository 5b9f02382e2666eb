package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/cmd/tblgen/internal/filetest"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
)

// testRun is one run of tblgen test.
type testRun struct {
	update, showCoverage bool

	cmd      *cobra.Command
	program  *selector.Program
	coverage tooling.Coverage
	builtin  bool // the files are those in targets.Sources
}

func testCommand() *cobra.Command {
	var r testRun
	cmd := &cobra.Command{
		Use:   "test TARGET [FILE.mir...]",
		Short: "Run a target's own tests",
		Long: `Select each .mir file under the target's folder "tests", or each file that is named, and compare the result
with what follows "# expect" at the end of that file. Flags after "# expect" are those of select: --cpu, --features,
--regbank and --stop-after. "# expect error" wants selection to fail. A file can have several expectations.`,
		Example:           "  tblgen test ./mytarget\n  tblgen test ./mytarget --update mytarget/tests/add.mir",
		Args:              takes(1, many),
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			r.cmd = cmd
			return r.run(args[0], args[1:])
		}),
	}
	cmd.Flags().BoolVar(&r.update, "update", false, "write what each test gives into its file, as what it expects")
	cmd.Flags().BoolVar(&r.showCoverage, "coverage", false, "list the target's own rules that no test fires, and fail if there is one")
	return cmd
}

// find returns the tests of a target, which lie beside its first file.
func (r *testRun) find(target string) ([]string, error) {
	var fsys fs.FS = targets.Sources
	dir, root := path.Join(target, "tests"), ""
	if r.builtin = builtinTargets[target] != nil; r.builtin && r.update {
		return nil, usagef("the tests of a built-in target cannot be updated; give its folder")
	} else if !r.builtin {
		if info, err := os.Stat(target); err == nil && !info.IsDir() {
			target = filepath.Dir(target)
		}
		fsys, dir, root = os.DirFS(target), "tests", target
	}
	var files []string
	err := fs.WalkDir(fsys, dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && path.Ext(name) == ".mir" && d.Name()[0] != '.' {
			files = append(files, path.Join(filepath.ToSlash(root), name))
		}
		return err
	})
	if len(files) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("there is no test: put .mir files in %s, and run tblgen test --update", filepath.Join(root, dir))
	}
	return files, cannot("read", err)
}

func (r *testRun) run(target string, files []string) (err error) {
	if r.program, err = compileTarget(r.cmd, target); err == nil && len(files) == 0 {
		files, err = r.find(target)
	}
	if err != nil {
		return err
	}
	r.coverage = tooling.Of(r.program).NewCoverage()
	failed := 0
	for _, name := range files {
		if err := r.file(name); err != nil {
			printError(r.cmd, err)
			failed++
		}
	}
	report := reportOf(r.coverage)
	inherited := func(c tooling.Count) bool { return c.Inherited }
	report.Rules, report.Alternatives = slices.DeleteFunc(report.Rules, inherited), slices.DeleteFunc(report.Alternatives, inherited)
	text := report.text(false)
	if !r.showCoverage {
		text = text[strings.LastIndexByte(text[:len(text)-1], '\n')+1:]
	}
	err = writeOutput(r.cmd, "", text, fmt.Sprintf("%d of %s passed\n", len(files)-failed, diag.Count(len(files), "test")))
	if err == nil && (failed > 0 || r.showCoverage && slices.ContainsFunc(report.Rules, func(c tooling.Count) bool { return c.Fired == 0 })) {
		return errQuiet
	}
	return err
}

func (r *testRun) read(name string) (string, error) {
	if r.builtin {
		text, err := targets.Sources.ReadFile(name)
		return string(text), err
	}
	text, _, err := readInput(r.cmd, name)
	return text, err
}

func (r *testRun) file(name string) error {
	text, err := r.read(name)
	if err != nil {
		return err
	}
	t, err := filetest.Parse(inputName(name), text)
	if err != nil {
		return err
	}
	file, err := mirtext.Parse(inputName(name), t.Input)
	if err != nil {
		return err
	}
	var differences []error
	for i := range t.Cases {
		c := &t.Cases[i]
		if err := r.try(c, file); err != nil {
			return err
		}
		switch {
		case c.Passes():
		case c.Want == nil:
			differences = append(differences, diag.Errorf(c.Pos, "this test expects nothing yet; run tblgen test --update, and read what it writes"))
		default:
			d := diag.Errorf(c.Pos, "the result differs; if it is right, run tblgen test --update").Note("- is expected, and + is the result:")
			changes := diff.Diff("", []byte(strings.Join(c.Want, "\n")+"\n"), "", []byte(strings.Join(c.Got, "\n")+"\n"))
			for _, line := range strings.Split(strings.TrimSuffix(string(changes), "\n"), "\n")[3:] {
				d.Note(" " + line)
			}
			differences = append(differences, d)
		}
	}
	if !r.update || len(differences) == 0 {
		return errors.Join(differences...)
	}
	if err := writeOutput(r.cmd, name, t.Updated()); err != nil {
		return err
	}
	return writeOutput(r.cmd, "", "updated ", name, "\n")
}

// options returns what the flags of a case say.
func (r *testRun) options(c *filetest.Case) (o selection, err error) {
	cmd := &cobra.Command{Use: "expect"}
	addCPUFlags(cmd.Flags(), &o.CPU, &o.Features)
	o.addBankFlag(cmd)
	o.addStopFlag(cmd)
	o.target = r.program.Target().Machine().Name
	if err = cmd.ParseFlags(c.Args); err != nil {
		err = explainFlag(cmd, err)
	} else if cmd.Flags().NArg() > 0 {
		err = errors.New(`after "# expect" can come "error", and --cpu, --features, --regbank and --stop-after regbank`)
	} else {
		err = o.check(r.program.Target().Machine())
	}
	if err != nil {
		return o, diag.Errorf(c.Pos, "%v", err)
	}
	return o, nil
}

// try runs a case. Its error is one that updating the test would not mend.
func (r *testRun) try(c *filetest.Case, file *mirtext.File) error {
	o, err := r.options(c)
	if err != nil {
		return err
	}
	selectable := false
	for n := range file.Len() { // a fault in the test's own MIR is never what it expects
		skip, err := o.Read(new(mirtext.Editor), file, n, r.program.Target().Machine(), new(mir.Function))
		if selectable = selectable || !skip; err != nil {
			return err
		}
	}
	if !selectable {
		return diag.Errorf(c.Pos, "this test has no function, but for those marked failedISel or selected")
	}
	if !c.Fails {
		o.Explain = nearestRules(o.Options, file, func() (*selector.Program, error) { return r.program, nil })
	}
	pieces, err := o.Serial(r.program.Target(), r.coverage.NewSelector(), file)
	switch {
	case c.Fails && err == nil:
		return diag.Errorf(c.Pos, "this expects an error, but every function is selected")
	case c.Fails:
		for _, e := range diag.Flatten(err) {
			c.Got = append(c.Got, e.Message)
		}
		return nil
	case err != nil:
		return err
	}
	c.Got = pipeline.Bodies(pieces[1:]...)
	return nil
}
