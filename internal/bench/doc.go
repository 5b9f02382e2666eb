// Package bench holds the benchmarks that set tblgen beside LLVM. See docs/performance.md.
package bench
