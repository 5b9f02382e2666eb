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

// prepareHeap readies the heap for compiling so many bytes of text, which allocates about four times as much and frees little.
// Otherwise a tenth of the time would go to page faults and to the collector. It does nothing after its first call.
func prepareHeap(text int64) {
	heapPrepared.Do(func() {
		if !mayTuneHeap() {
			return
		}
		const firstCollection, goMinimum = 128 << 20, 4 << 20
		usual := debug.SetGCPercent(100 * firstCollection / goMinimum)
		if text >= 512<<10 {
			useHugePages(int(min(32<<20+4*text, firstCollection-16<<20)))
		}
		// A cleanup runs after the next collection.
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	})
}

var heapPrepared sync.Once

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
