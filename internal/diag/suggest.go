package diag

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Suggest returns `; did you mean "x"?` for the candidate nearest to a misspelt name, or "" if none is
// near. The result does not depend on the order of the candidates.
func Suggest(name string, candidates iter.Seq[string]) string {
	const longest = 80
	if len(name) > longest {
		return ""
	}
	best, limit := "", max(1, (len(name)+1)/3)
	lower, rows := strings.ToLower(name), make([]int, 3*(2*longest+1))
	for c := range candidates {
		if c == name || c == "" || max(len(c)-len(name), len(name)-len(c)) > limit {
			continue
		}
		d := distance(lower, c, limit, rows)
		if d < len(name) && (d < limit || d == limit && (best == "" || c < best)) {
			best, limit = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b in lower case. It stops once
// they are sure to be over a limit, and works in three rows of len(b)+1.
func distance(a, b string, limit int, rows []int) int {
	n := len(b) + 1
	older, old, row := rows[:n], rows[n:2*n], rows[2*n:3*n]
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := old[j]
			if a[i] != lowerCase(b[j]) {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == lowerCase(b[j-1]) && a[i-1] == lowerCase(b[j]) {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		if slices.Min(row) > limit {
			break
		}
	}
	return row[len(b)]
}

func lowerCase(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}
