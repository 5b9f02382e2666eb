package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// link returns the code of an object with its references filled in, and where main starts.
func link(object []byte) (code []byte, entry int64, err error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, 0, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, 0, err
	}
	text := elf.SectionIndex(slices.Index(file.Sections, file.Section(".text")))
	main := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" && s.Section == text })
	if main < 0 {
		return nil, 0, errors.New("the program has no main")
	}
	if code, err = file.Sections[text].Data(); err != nil {
		return nil, 0, err
	}
	var references []elf.Rela64
	if s := file.Section(".rela.text"); s != nil {
		references = make([]elf.Rela64, s.Size/s.Entsize)
		err = binary.Read(s.Open(), binary.LittleEndian, references)
	}
	for i := 0; i < len(references) && err == nil; i++ {
		r, to := references[i], symbols[elf.R_SYM64(references[i].Info)-1]
		if to.Section != text {
			return nil, 0, fmt.Errorf("%s is no function of the program", to.Name)
		}
		binary.LittleEndian.PutUint32(code[r.Off:], uint32(to.Value+uint64(r.Addend)-r.Off))
	}
	return code, int64(symbols[main].Value), err
}
