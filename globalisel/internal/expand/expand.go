// Package expand replaces generic instructions by the sequences and loops that no pattern can describe.
package expand
