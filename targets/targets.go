// Package targets holds the TOML sources of the built-in targets. Their generated selectors are in the
// packages below it.
package targets

import "embed"

//go:generate go run ../internal/generate/targets combines riscv64 x86

// Sources has a folder for each built-in target, with its description and its tests.
//
//go:embed */*.toml */*/*.toml */*/*/*.toml */tests/*.mir
var Sources embed.FS
