package native

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const noFollow = unix.O_NOFOLLOW

func mapZeros(size uintptr, flags int) (unsafe.Pointer, error) {
	p, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|flags)
	if err != nil {
		return nil, fmt.Errorf("cannot get %d bytes for machine code: %w", size, os.NewSyscallError("mmap", err))
	}
	return p, nil
}

// unmap can fail only by splitting a mapping when there are too many. The memory then stays, which harms nothing else.
func unmap(p unsafe.Pointer, size uintptr) { _ = unix.MunmapPtr(p, size) }

// spare is pages that are mapped and touched ahead. A small program would otherwise pay for a system call and a page fault.
var spare struct {
	sync.Mutex
	pages []byte
}

const pageSize, sparePages = 4096, 32

func takeSpare() ([]byte, error) {
	spare.Lock()
	defer spare.Unlock()
	if len(spare.pages) == 0 {
		p, err := mapZeros(sparePages*pageSize, unix.MAP_POPULATE)
		if err != nil {
			return nil, err
		}
		spare.pages = unsafe.Slice((*byte)(p), sparePages*pageSize)
	}
	page := spare.pages[:pageSize:pageSize]
	spare.pages = spare.pages[pageSize:]
	return page, nil
}

// Map returns whole pages of zeros, outside Go's heap.
func Map(size int) ([]byte, error) {
	if size == pageSize {
		return takeSpare()
	}
	p, err := mapZeros(uintptr(size), 0)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// Seal makes some whole pages of what Map gave executable, and no longer writable.
func Seal(memory []byte) error {
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return fmt.Errorf("cannot make memory executable: %w", os.NewSyscallError("mprotect", err))
	}
	return nil
}

// Unmap frees what Map gave.
func Unmap(memory []byte) { unmap(unsafe.Pointer(&memory[0]), uintptr(len(memory))) }

// mapStack maps twice what it needs, and keeps the part that is aligned.
func mapStack() (unsafe.Pointer, error) {
	p, err := mapZeros(2*StackSize, unix.MAP_NORESERVE|unix.MAP_STACK)
	if err != nil {
		return nil, err
	}
	before := -uintptr(p) & (StackSize - 1)
	base := unsafe.Add(p, before)
	if before > 0 {
		unmap(p, before)
	}
	unmap(unsafe.Add(base, StackSize), StackSize-before)
	_ = unix.Madvise(unsafe.Slice((*byte)(base), StackSize), unix.MADV_NOHUGEPAGE) // or the first touch could take 2 MiB
	if err := unix.Mprotect(unsafe.Slice((*byte)(base), GuardSize), unix.PROT_NONE); err != nil {
		unmap(base, StackSize)
		return nil, fmt.Errorf("cannot guard a stack: %w", os.NewSyscallError("mprotect", err))
	}
	return base, nil
}
