// Package reuse lets a pass keep its arrays from one function to the next.
package reuse

// Zeroed returns a slice of n zeros, in the array of s if that is large enough.
func Zeroed[T comparable](s []T, n int) []T {
	if cap(s) < n {
		return Sized(s, n)
	}
	s = s[:n]
	clear(s)
	return s
}

// Sized is like Zeroed, but leaves whatever the array held.
func Sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, max(n+n/4, 2*cap(s))) // unlike append, it neither copies nor touches what is spare
	}
	return s[:n]
}

// Emptied returns an empty slice with room for n. Growing to that by appending would touch five times the memory.
func Emptied[T any](s []T, n int) []T { return Sized(s, n)[:0] }
