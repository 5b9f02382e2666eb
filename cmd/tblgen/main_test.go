package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var (
	update = flag.Bool("update", false, "rewrite the expected output in testdata")
	seed   = flag.Uint64("seed", 1, "the seed of the random tests")
	rounds = flag.Int("rounds", 400, "how many damaged inputs to try")
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tblgen": main}) }

// tblgen runs a command in this process.
func tblgen(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// tester is the key of a script's own test.
type tester struct{}

// TestScripts runs testdata/*.txtar. "status N args…" runs tblgen and demands that exit status, and "need" is llvmtest.Need.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			self, _ := exec.LookPath("tblgen")
			env.Values[tester{}] = env.T()
			env.Setenv("ROOT", root)
			env.Setenv("TBLGEN", self)
			return os.CopyFS(filepath.Join(env.WorkDir, "toy32"), os.DirFS(filepath.Join(root, "examples", "toy32")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need": func(ts *testscript.TestScript, _ bool, programs []string) {
				llvmtest.Need(ts.Value(tester{}).(testing.TB), programs...)
			},
			"needfile": func(ts *testscript.TestScript, _ bool, paths []string) {
				llvmtest.NeedFile(ts.Value(tester{}).(testing.TB), paths[0])
			},
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("tblgen", args[1:]...); err != nil {
					got = err.Error()
				}
				if want, _ := strconv.Atoi(args[0]); got != "exit status "+strconv.Itoa(want) {
					ts.Fatalf("%s, not %d", got, want)
				}
			},
		},
	})
}
