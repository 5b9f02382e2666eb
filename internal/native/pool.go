package native

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// MaxStacks is how many can be in use at once. Each takes two of the 65,530 mappings that Linux usually allows a process, and
// Go's runtime dies if it finds none left.
const MaxStacks = 16 << 10

// ErrNoStack says that MaxStacks are in use.
var ErrNoStack = errors.New("too many calls are running at once")

// pool is no sync.Pool, since that loses count of what it drops, and under the race detector drops every fourth.
var pool struct {
	sync.Mutex
	idle     []*Stack
	unused   int // how many at the start of idle have lain there since the last collection
	mapped   int
	sweeping bool
}

// GetStack returns a stack that is not in use.
func GetStack() (*Stack, error) {
	pool.Lock()
	defer pool.Unlock()
	if n := len(pool.idle) - 1; n >= 0 {
		s := pool.idle[n]
		pool.idle, pool.unused = pool.idle[:n], min(pool.unused, n)
		return s, nil
	}
	if pool.mapped == MaxStacks {
		return nil, ErrNoStack
	}
	base, err := mapStack()
	if err != nil {
		return nil, err
	}
	if pool.mapped++; !pool.sweeping {
		sweepAfterCollection()
	}
	context := (*Context)(unsafe.Add(base, StackSize-unsafe.Sizeof(Context{})))
	return &Stack{Context: context, Bottom: uintptr(base) + GuardSize, base: base}, nil
}

// Put gives a stack back, dropping whatever ran on it.
func (s *Stack) Put() {
	s.kept = nil
	pool.Lock()
	defer pool.Unlock()
	pool.idle = append(pool.idle, s)
}

func sweepAfterCollection() {
	pool.sweeping = true
	runtime.AddCleanup(new(*byte), func(struct{}) { sweep() }, struct{}{})
}

// sweep frees the stacks that no call has needed from one collection to the next.
func sweep() {
	pool.Lock()
	defer pool.Unlock()
	for _, s := range pool.idle[:pool.unused] {
		unmap(s.base, StackSize)
	}
	pool.idle, pool.mapped = slices.Delete(pool.idle, 0, pool.unused), pool.mapped-pool.unused
	if pool.unused, pool.sweeping = len(pool.idle), false; pool.mapped > 0 {
		sweepAfterCollection()
	}
}
