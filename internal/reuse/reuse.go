// Package reuse lets a pass keep its arrays from one function to the next.
package reuse

import "slices"

// Zeroed returns a slice of n zeros, in the array of s if that is large enough.
func Zeroed[T comparable](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Sized is like Zeroed, but leaves whatever the array held.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
