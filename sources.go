// Package tblgen is the root of a toolkit for describing a compiler back end in TOML, and generating its
// instruction selector. The command is in cmd/tblgen, and this package exports nothing. For a program, start here:
//
//   - To select instructions: [github.com/tblgen/tblgen/globalisel], with a generated package such as [github.com/tblgen/tblgen/targets/x86].
//   - To build MIR, or to read and write it: [github.com/tblgen/tblgen/globalisel/mir] and [github.com/tblgen/tblgen/globalisel/mirtext].
//   - To compile LLVM IR to an object file: [github.com/tblgen/tblgen/compile].
//   - To run MIR in this process: [github.com/tblgen/tblgen/codegen/jit].
//   - To compile and run an expression over a struct: [github.com/tblgen/tblgen/eval].
//   - To load a description at run time: [github.com/tblgen/tblgen/td] and [github.com/tblgen/tblgen/selector].
//   - To read TableGen's records: [github.com/tblgen/tblgen/td/tablegen].
//   - To write a back end: [github.com/tblgen/tblgen/codegen].
package tblgen

import (
	"embed"

	"github.com/tblgen/tblgen/internal/site/shipped"
)

//go:embed README.md go.mod go.sum docs examples/sum.mir examples/sum.ll examples/toy32
//go:embed td/*.go td/prelude.toml td/lowerings selector/*.go selector/internal targets/targets.go
//go:embed globalisel/*.go globalisel/*/*.go globalisel/internal/*/*.go globalisel/mir/opcodes.txt
//go:embed internal/atomicfile internal/diag internal/jobs internal/model internal/pipeline internal/predicates/*.go internal/site/playground
//go:embed internal/arith internal/bankfit internal/bytecode internal/cursor internal/pow2 internal/reuse internal/shuffle internal/specimen internal/spelling internal/textform internal/tomlin internal/tooling internal/typed internal/wildcard
var sources embed.FS

func init() { shipped.Sources = sources }
