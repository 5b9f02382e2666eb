package main

import (
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/targets/x86"
)

var builtinTargets = map[string]*globalisel.Target{"x86": x86.Target}
