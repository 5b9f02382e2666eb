// Package align rounds sizes and offsets to powers of two.
package align

// Up returns the least multiple of a power of two that is not below n.
func Up[T int | int64](n, to T) T { return (n + to - 1) &^ (to - 1) }
