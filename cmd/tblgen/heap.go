package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// mayTuneHeap reports whether memory may be spent for speed. It may not if the user has tuned the collector, or has capped the
// address space, against which even untouched pages count.
func mayTuneHeap() bool { return os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" && !isMemoryCapped() }

// skipEarlyCollections lets the heap grow to 128 MiB before it is first collected. Compiling frees little,
// and unlike a ballast this costs no collection itself.
var skipEarlyCollections = sync.OnceFunc(func() {
	if !mayTuneHeap() {
		return
	}
	const first, firstByDefault = 128 << 20, 4 << 20
	usual := debug.SetGCPercent(100 * first / firstByDefault)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual) // it runs after the next collection
})

// ballast puts off garbage collection, which would otherwise take a third of the time to compile a target.
// Its pages are never touched, so it takes no memory itself.
var ballast []byte

// putOffCollecting readies the heap for work that allocates so many bytes or somewhat more, and frees little.
func putOffCollecting(bytes int) {
	if len(ballast) < bytes && mayTuneHeap() {
		ballast = make([]byte, bytes)
		useHugePages(bytes + bytes/2)
	}
}
