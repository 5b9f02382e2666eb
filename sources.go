// Package tblgen is the root of a toolkit for describing a compiler back end in TOML, and generating its
// instruction selector. The command is in cmd/tblgen. Programs that select instructions use package
// globalisel with a generated package, such as targets/x86; packages td and selector load and compile a
// description at run time.
package tblgen

import (
	"embed"

	"github.com/tblgen/tblgen/internal/site/shipped"
)

//go:embed README.md go.mod go.sum docs examples/sum.mir examples/sum.ll examples/toy32
//go:embed td/*.go td/prelude.toml td/lowerings selector/*.go selector/internal targets/targets.go
//go:embed globalisel/*.go globalisel/*/*.go globalisel/internal/*/*.go globalisel/mir/opcodes.txt
//go:embed internal/atomicfile internal/diag internal/jobs internal/model internal/pipeline internal/predicates/*.go internal/site/playground
//go:embed internal/arith internal/bankfit internal/bytecode internal/cursor internal/reuse internal/shuffle internal/specimen internal/spelling internal/textform internal/tomlin internal/tooling internal/typed internal/wildcard
var sources embed.FS

func init() { shipped.Sources = sources }
