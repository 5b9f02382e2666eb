package main

import (
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/x86"
)

var builtinTargets = map[string]*globalisel.Target{"riscv64": riscv64.Target, "x86": x86.Target}

// isBuiltin reports whether a name is that of a built-in target, or of the library of combines.
func isBuiltin(name string) bool { return builtinTargets[name] != nil || name == "combines" }
