// Package bochs runs x86-64 programs on an emulated CPU that has AVX-512, for tests on machines that lack it.
package bochs

import (
	"context"
	"debug/elf"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

//go:embed rom.asm
var rom string

const base = 0x400000 // where the linker puts a static program

const configuration = `display_library: term
megs: 512
cpu: model=corei7_skylake_x, reset_on_triple_fault=0
romimage: file=rom
vgaromimage: file=/usr/share/bochs/VGABIOS-lgpl-latest
optramimage1: file=image, address=0x400000
plugin_ctrl: speaker=0, parallel=0, serial=0
sound: driver=dummy
port_e9_hack: enabled=1
panic: action=fatal
info: action=ignore
log: log
`

// Run runs a program that gcc linked with -static, and returns what it prints. It can print and allocate, and make no other
// system call. The error is that of a fault, or of an exit status other than 0.
func Run(tb testing.TB, limit time.Duration, program string) (string, error) {
	tb.Helper()
	llvmtest.Need(tb, "bochs", "as", "objcopy")
	dir := filepath.Dir(llvmtest.Write(tb, "rom.s", rom))
	at := func(name string) string { return filepath.Join(dir, name) }
	llvmtest.Run(tb, "as", at("rom.s"), "-o", at("rom.o"))
	llvmtest.Run(tb, "objcopy", "-O", "binary", "-j", ".text", at("rom.o"), at("rom"))
	for name, data := range map[string][]byte{"image": image(tb, program), "configuration": []byte(configuration), "commands": []byte("continue\nquit\n")} {
		if err := os.WriteFile(at(name), data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(tb.Context(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bochs", "-q", "-f", "configuration", "-rc", "commands")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TERM=dumb")
	all, _ := cmd.CombinedOutput() // it always ends in a panic of the emulated CPU
	_, out, started := strings.Cut(string(all), "\x02")
	if !started {
		tb.Fatalf("Bochs did not start the program:\n%s", all)
	}
	if end := strings.LastIndexByte(out, 1); end >= 0 && strings.HasPrefix(out[end+1:], "0") {
		return out[:end], nil
	} else if end >= 0 {
		return out[:end], fmt.Errorf("%s exits with a status other than 0", program)
	}
	return out, fmt.Errorf("%s faults under Bochs, or does not end:\n%.1000s", program, llvmtest.Read(tb, at("log")))
}

// image returns a program as it lies in memory.
func image(tb testing.TB, program string) (memory []byte) {
	tb.Helper()
	text := llvmtest.Read(tb, program)
	file, err := elf.NewFile(strings.NewReader(text))
	if err != nil || file.Type != elf.ET_EXEC {
		tb.Fatalf("%s is no static program (%v)", program, err)
	}
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD && p.Filesz > 0 {
			memory = append(append(memory, make([]byte, int(p.Vaddr)-base-len(memory))...), text[p.Off:][:p.Filesz]...)
		}
	}
	return memory
}
