package llvmtest

import (
	"os"
	"path/filepath"
	"strings"
)

// Target is the description of one of LLVM's own targets.
type Target struct {
	Name, Path string
	Includes   []string
}

// Targets returns those under LLVM's llvm folder, by name, or none if that is "".
func Targets(llvm string) (targets []Target) {
	if llvm == "" {
		return nil
	}
	folders, _ := filepath.Glob(filepath.Join(llvm, "lib/Target/*"))
	for _, folder := range folders {
		name := filepath.Base(folder)
		path := filepath.Join(folder, strings.Replace(name, "PowerPC", "PPC", 1)+".td")
		if _, err := os.Stat(path); err == nil {
			targets = append(targets, Target{name, path, []string{filepath.Join(llvm, "include"), folder}})
		}
	}
	return targets
}
