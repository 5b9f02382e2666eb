package main

import (
	"maps"
	"slices"
	"sync"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets/riscv64"
	riscv64backend "github.com/tblgen/tblgen/targets/riscv64/backend"
	"github.com/tblgen/tblgen/targets/x86"
	x86backend "github.com/tblgen/tblgen/targets/x86/backend"
)

var builtinTargets = map[string]*globalisel.Target{"riscv64": riscv64.Target, "x86": x86.Target}

// backends has the Go that a description can name as its backend.
var backends = map[string]func(*mir.Machine) (codegen.Backend, error){"riscv64": riscv64backend.New, "x86": x86backend.New}

// builtinNames lists the built-in targets, and the library of combines.
var builtinNames = append(slices.Sorted(maps.Keys(builtinTargets)), "combines")

func isBuiltin(name string) bool { return slices.Contains(builtinNames, name) }

// builtinPrograms compiles a built-in description when an error is first to be explained by it, which can take seconds.
var builtinPrograms = map[string]func() (*selector.Program, error){}

func init() {
	for name := range builtinTargets {
		builtinPrograms[name] = sync.OnceValues(func() (*selector.Program, error) {
			t, err := loadBuiltin(name)
			if err != nil {
				return nil, err
			}
			return selector.Compile(t)
		})
	}
}
