// Package td loads a target description from TOML, in the format that docs/target-format.md describes.
//
// Loading resolves includes, expands templates and parses patterns and conditions. Every record keeps its
// position, down to the column inside a string, and the result does not depend on the order of keys.
// What a pattern means is for package selector to check.
package td

import "github.com/tblgen/tblgen/internal/model"

// Format is the version of the target format.
const Format = 1

// Target is a loaded description, for package selector to compile.
type Target struct{ sealed }

// sealed is unexported so that the field is too.
type sealed = model.Sealed
