package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/verify"
)

// TestInterruptingVerify stops a run while the solver works on the second of two rules.
func TestInterruptingVerify(t *testing.T) {
	llvmtest.Need(t, "z3")
	dir := t.TempDir()
	z3, _ := exec.LookPath("z3")
	// The first process answers the trial queries. The next tells its id, and never answers.
	script := fmt.Sprintf("#!/bin/sh\ncd %q\nif mkdir tried 2>/dev/null; then exec %q \"$@\"; fi\necho $$ >new; mv new pid; exec sleep 60\n", dir, z3)
	if err := os.WriteFile(filepath.Join(dir, "z3"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	rules := llvmtest.Write(t, "rules.toml", `combine = [
  { name = "easy", match = "(add $x, 0)", emit = "$x" },
  { name = "hard", match = "(add:s16 (and $x, $y), (or $x, $y))", emit = "(add $x, $y)" },
]`)
	args := []string{"verify", rules, "-j1", "--timeout", "5m", "--json", "--cache", filepath.Join(dir, "cache")}
	var out strings.Builder
	cmd := exec.CommandContext(t.Context(), "tblgen", args...)
	cmd.Env, cmd.Stdout = append(os.Environ(), "PATH="+dir+string(filepath.ListSeparator)+os.Getenv("PATH")), &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid := 0
	for start := time.Now(); pid == 0; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		if pid, _ = strconv.Atoi(strings.TrimSpace(string(text))); time.Since(start) > 30*time.Second {
			t.Fatal("the solver is never asked")
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("it ends with %v", err)
	}
	if solver, err := os.FindProcess(pid); err == nil && solver.Signal(syscall.Signal(0)) == nil {
		t.Error("the solver is still running")
		_ = solver.Kill()
	}
	var first, second verify.Report
	if err := json.Unmarshal([]byte(out.String()), &first); err != nil || !first.Interrupted || first.Targets[0].Summary.NotReached != 1 {
		t.Errorf("%v in\n%s", err, &out)
	}
	text, err := exec.CommandContext(t.Context(), "tblgen", args...).Output()
	if err != nil || json.Unmarshal(text, &second) != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if r := second.Targets[0].Rules; !r[0].Cached || r[1].Cached || second.Targets[0].Summary.Written.Proved != 2 {
		t.Errorf("the next run gives\n%s", text)
	}
}

func TestProgressFitsTheTerminal(t *testing.T) {
	p := progress{total: 200}
	p.done.Add(50)
	p.wrong.Add(1)
	if got, want := p.line(61500*time.Millisecond, 33), "[##------] 50/200  1m1s  1 wrong"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for columns := 1; columns < 100; columns++ {
		if line := p.line(time.Hour, columns); len(line) >= columns {
			t.Errorf("%q is too long for %d columns", line, columns)
		}
	}
}
