package main

import (
	"math"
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

func isMemoryCapped() bool {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur != math.MaxUint64 {
			return true
		}
	}
	return false
}
