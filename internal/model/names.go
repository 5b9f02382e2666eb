package model

import (
	"go/token"
	"strings"
)

// PackageName returns the name that the package of a target of the given name has by default.
func PackageName(target string) string {
	name := strings.ToLower(strings.NewReplacer("-", "", ".", "").Replace(target))
	if !token.IsIdentifier(name) || name == "main" || name == "_" {
		return "target" + name
	}
	return name
}
