package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// prepareHeap readies the heap for compiling so many bytes of text, which allocates about four times as much and frees little.
// Otherwise a tenth of the time would go to page faults and to the collector. It does nothing after its first call, or if
// the user has set GOGC.
func prepareHeap(text int64) {
	heapPrepared.Do(func() {
		if os.Getenv("GOGC") != "" {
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

// putOffCollecting readies the heap for work that allocates so many bytes or somewhat more, and frees little, unless GOGC is set.
func putOffCollecting(bytes int) {
	if len(ballast) < bytes && os.Getenv("GOGC") == "" {
		ballast = make([]byte, bytes)
		useHugePages(bytes + bytes/2)
	}
}
