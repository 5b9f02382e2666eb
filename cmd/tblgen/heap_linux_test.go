package main

import (
	"os/exec"
	"testing"
)

// Go itself needs a few tens of MiB, and the ballast would need hundreds.
func TestSmallWorkFitsACapOnMemory(t *testing.T) {
	for _, command := range []string{"check ../../examples/toy32", "records /dev/null", "compile --target riscv64 --emit asm ../../examples/sum.ll"} {
		if out, err := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -d 200000 && GOMAXPROCS=1 tblgen "+command).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%.300s", command, err, out)
		}
	}
}
