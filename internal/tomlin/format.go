package tomlin

import "github.com/tblgen/tblgen/internal/diag"

// CheckFormat fails if a file names a format that is not from 1 to newest. Call it before reading any other key,
// since those of a newer format would be taken for mistakes.
func CheckFormat(root *Value, newest int) {
	format := root.Get("format")
	if format == nil {
		return
	}
	switch n := format.Int(0, 1<<30, 0); {
	case n > newest:
		diag.Fail(format.Pos, "this file has format %d, and this tblgen reads up to format %d; install a newer tblgen", n, newest)
	case n < 1:
		diag.Fail(format.Pos, "formats start at 1; write format = %d", newest)
	}
}
