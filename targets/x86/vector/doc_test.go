// Package vector_test runs x86's vector rules beside llc's code.
package vector_test
