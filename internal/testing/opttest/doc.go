// Package opttest holds only tests. They take whole programs through the optimizer, LLVM's legalizer and the
// selector, and hold them to what gcc's build prints.
package opttest
