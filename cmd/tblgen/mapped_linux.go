package main

import (
	"os"
	"syscall"
	"unsafe"
)

// mapped returns the text of a file of a known size without copying it, or "". A copy, with the page faults of its memory, would
// take a twentieth of the time to compile, and on one core. The text stays mapped until the process ends.
func mapped(name string, size int) string {
	f, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // it was only read
	data, err := syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_POPULATE)
	if err != nil {
		return ""
	}
	return unsafe.String(unsafe.SliceData(data), len(data)) //nolint:gosec // this process cannot write to it, and no other should while it is compiled
}
