package hardware

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/tooling/image"
)

// A static program has its header and the driver on its first page, then the probes, then the records.
const (
	staticBase   = 0x400000
	staticDriver = 256                   // its offset
	staticArena  = 0x20000000 - pageSize // the last page that package bochs maps
)

// emulator is the host that writes a static program for Linux, and has something else run that.
type emulator struct {
	backend  codegen.Backend
	driver   string
	features mir.FeatureSet
	execute  func(ctx context.Context, path string) ([]byte, error)
}

func (h *emulator) load(functions []*mir.Function) (*program, error) {
	module, generator, assembler := moduleOf(functions), codegen.NewGenerator(h.backend), codegen.NewAssembler(h.backend.Encoder)
	pieces := make([]image.Piece, len(functions))
	for i, f := range functions {
		err := generator.Allocate(f)
		if err == nil {
			err = generator.Finish(f)
		}
		if err == nil {
			pieces[i], err = assembler.Assemble(module, f)
		}
		if err != nil {
			return nil, err
		}
	}
	laid, err := image.New(h.backend.Encoder, module, pieces)
	if err != nil {
		return nil, err
	}
	size, _ := laid.Size()
	text := make([]byte, pageSize+size)
	if err := laid.Write(text[pageSize:], staticBase+pageSize); err != nil {
		return nil, err
	}
	binary.LittleEndian.PutUint64(text[staticDriver+copy(text[staticDriver:], h.driver):], uint64(staticBase+len(text)))
	at, size := laid.Place(mir.GlobalID(len(module.Globals) - 1))
	return &program{
		entries: words(text[pageSize+at:][:size]), arena: staticArena, close: func() {},
		run: func(ctx context.Context, records []byte) ([]byte, error) { return h.run(ctx, text, records) },
	}, nil
}

func (h *emulator) run(ctx context.Context, text, records []byte) ([]byte, error) {
	format := h.backend.Encoder.Format(&h.features)
	segment := func(flags elf.ProgFlag, offset, address, inFile, inMemory int) elf.Prog64 {
		return elf.Prog64{
			Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | flags), Off: uint64(offset), Vaddr: uint64(address), Paddr: uint64(address),
			Filesz: uint64(inFile), Memsz: uint64(inMemory), Align: pageSize,
		}
	}
	segments := []elf.Prog64{
		segment(elf.PF_X, 0, staticBase, len(text), len(text)),
		segment(elf.PF_W, len(text), staticBase+len(text), len(records), len(records)),
		segment(elf.PF_W, 0, staticArena, 0, pageSize),
	}
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(format.Machine), Version: uint32(elf.EV_CURRENT), Flags: format.Flags, Entry: staticBase + staticDriver,
		Phentsize: uint16(binary.Size(segments[0])), Phnum: uint16(len(segments)),
	}
	header.Ehsize, header.Phoff = uint16(binary.Size(header)), uint64(binary.Size(header))
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	_, headerErr := binary.Encode(text, binary.LittleEndian, header)
	_, segmentsErr := binary.Encode(text[header.Phoff:], binary.LittleEndian, segments)
	dir, err := os.MkdirTemp("", "tblgen-hardware-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "probes")
	if err := errors.Join(headerErr, segmentsErr, os.WriteFile(path, append(text[:len(text):len(text)], records...), 0o700)); err != nil {
		return nil, err
	}
	return h.execute(ctx, path)
}

// executeWith returns the function that gives a program to a command.
func executeWith(command []string, limit time.Duration) func(context.Context, string) ([]byte, error) {
	return func(ctx context.Context, path string) ([]byte, error) {
		return capture(ctx, limit, func(ctx context.Context, file *os.File) (syscall.Signal, error) {
			var complaint bytes.Buffer
			cmd := exec.CommandContext(ctx, command[0], append(command[1:len(command):len(command)], path)...)
			cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Dir(path), file, &complaint, time.Second
			err := cmd.Run()
			if err == nil {
				return 0, nil
			} else if cmd.ProcessState != nil {
				if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
					return status.Signal(), nil
				}
			}
			return 0, fmt.Errorf("%s failed: %w: %.300s", command[0], err, strings.TrimSpace(complaint.String()))
		})
	}
}
