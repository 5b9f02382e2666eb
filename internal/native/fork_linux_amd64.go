package native

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

//go:noescape
func fork(entry uintptr, stack unsafe.Pointer, output uintptr) int

// Guard makes some whole pages of what Map gave fault when they are touched.
func Guard(memory []byte) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(memory, unix.PROT_NONE))
}

// Apart runs code in a copy of this process, which the code must end, and which has a file as its standard output. No Go runs
// there, so a fault ends only the copy. The signal that ended it is returned, or 0; once ctx is done, that is SIGKILL.
func Apart(ctx context.Context, entry uintptr, output *os.File) (syscall.Signal, error) {
	stack := make([]byte, LargeFrame)
	syscall.ForkLock.Lock()
	pid := fork(entry, unsafe.Pointer(&stack[len(stack)-1]), output.Fd())
	syscall.ForkLock.Unlock()
	runtime.KeepAlive(output)
	if pid < 0 {
		return 0, fmt.Errorf("cannot start a process: %w", os.NewSyscallError("fork", syscall.Errno(-pid)))
	}

	// The child is reaped only once nothing can kill it any more, since its id may then be another's.
	var killing sync.WaitGroup
	ended := make(chan struct{})
	killing.Go(func() {
		select {
		case <-ctx.Done():
			_ = unix.Kill(pid, unix.SIGKILL) // it may have ended already
		case <-ended:
		}
	})
	_ = uninterrupted(func() error { return unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) }) // wait4 fails too
	close(ended)
	killing.Wait()

	var status unix.WaitStatus
	err := uninterrupted(func() error {
		_, err := unix.Wait4(pid, &status, 0, nil)
		return err
	})
	if err != nil || !status.Signaled() {
		return 0, os.NewSyscallError("wait4", err)
	}
	return status.Signal(), nil
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); err != unix.EINTR { //nolint:errorlint // a system call gives a bare number
			return err
		}
	}
}
