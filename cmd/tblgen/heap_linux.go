package main

import (
	"runtime"
	"syscall"
)

// useHugePages asks that the next so many bytes of the heap come in huge pages, which most systems give only on request. Go has no
// way to ask, but it uses a freed block before it maps another. Pages that are never touched cost nothing.
func useHugePages(bytes int) {
	if syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
