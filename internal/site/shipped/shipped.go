// Package shipped hands the site the files that the command carries. Only the module's root package can embed
// them, so import that too.
package shipped

import "embed"

// Sources holds the manual, the docs site's assets, and the Go sources from which the site's playground is built.
var Sources embed.FS
