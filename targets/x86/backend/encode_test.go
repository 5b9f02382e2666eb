package backend_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

// sampler makes instances of a machine's instructions, all in one function.
type sampler struct {
	mir.Function
	codegen.Encoder
	random *rand.Rand
	table  mir.Operand
	common [][]mir.Operand // the addresses that most instructions are given
}

func newSampler(m *mir.Machine) *sampler {
	s := &sampler{Encoder: backend.NewEncoder(m), random: rand.New(rand.NewPCG(1, 2))}
	s.Reset(m, "samples")
	s.NewBlock(0)
	s.Symbols = []mir.Symbol{{Name: "@near", Flags: mir.DSOLocal}, {Name: "@far"}, {Name: "@mine", Flags: mir.ThreadLocal}}
	s.table = s.NewJumpTable(s.Entry)
	s.common = s.addresses(false)
	return s
}

func (s *sampler) opcode(i int) mir.Opcode { return s.Machine.Opcode(s.Machine.Instrs[i].Name) }

func (s *sampler) add(op mir.Opcode, operands ...mir.Operand) mir.InstrID {
	in := mir.Instr{Op: op, First: uint32(len(s.Operands))}
	s.Operands = append(s.Operands, operands...)
	return s.Insert(&in, s.Entry, 0)
}

func (s *sampler) reg(name string) mir.Operand {
	r, _ := s.Machine.Register(name)
	return r.Operand(0)
}

func (s *sampler) global(symbol int, flag string, offset int64) mir.Operand {
	reloc := slices.IndexFunc(s.Machine.Relocs, func(r mir.Reloc) bool { return r.Name == flag })
	return mir.Operand{Kind: mir.KindGlobal, Index: uint32(symbol), Sub: uint16(reloc), Imm: offset}
}

func (s *sampler) name(b []byte, o mir.Operand) []byte {
	if o.Kind == mir.KindGlobal {
		return append(b, s.Symbols[o.Index].Name[1:]...)
	}
	return append(b, map[mir.Kind]string{mir.KindBlock: "there", mir.KindPool: "pool", mir.KindText: "table"}[o.Kind]...)
}

func (s *sampler) members(class mir.ClassID) (list [][]mir.Operand) {
	for _, r := range s.Machine.Classes[class].Registers {
		if s.Machine.Registers[r].Name != "rip" {
			list = append(list, []mir.Operand{r.Operand(0)})
		}
	}
	return list
}

var edges = []int64{
	0, 1, -1, 2, 16, 64, 127, 128, -128, -129, 255, 256, 127 * 64, 128 * 64, -128 * 64, -129 * 64, 32767, -32768, 32768, 65535, 65536,
	math.MaxInt32, math.MinInt32, 1 << 31, math.MaxUint32 - 127, math.MaxUint32, 1 << 32, math.MaxInt64, math.MinInt64,
}

// addresses returns every base with every index if all is set, and otherwise each of them once.
func (s *sampler) addresses(all bool) (list [][]mir.Operand) {
	none, rip, one := s.reg("noreg"), s.reg("rip"), mir.Imm(1)
	bases := append(slices.Concat(s.members(s.Machine.Class("gr64"))...), none)
	indexes := append(slices.Concat(s.members(s.Machine.Class("gr64_nosp"))...), none)
	for i, base := range bases {
		for j, index := range indexes {
			for _, d := range edges {
				if d == int64(int32(d)) && (all || d == 0 && (i == j || index == none) || i == 3 && index == none) {
					scale, segment := mir.Imm(1<<s.random.IntN(4)), s.reg([]string{"fs", "gs", "noreg"}[min(2, s.random.IntN(12))])
					list = append(list, []mir.Operand{base, scale, index, mir.Imm(d), segment})
				}
			}
		}
	}
	for _, d := range []mir.Operand{mir.Imm(-8), s.global(0, "", 0), s.global(0, "", -20), s.global(1, "x86-gotpcrel", 0), {Kind: mir.KindPool, Imm: 1}, s.table} {
		list = append(list, []mir.Operand{rip, one, none, d, none})
	}
	return append(list,
		[]mir.Operand{none, mir.Imm(8), indexes[9], mir.Imm(3), none},
		[]mir.Operand{bases[2], one, none, s.global(2, "x86-tpoff", 12), none},
		[]mir.Operand{none, one, none, s.global(2, "x86-tpoff", 0), s.reg("fs")})
}

// choices returns what each operand of an instruction that is not tied or fixed can be.
func (s *sampler) choices(d *mir.InstrDesc, allAddresses bool) (choices [][][]mir.Operand) {
	descs := slices.Concat(d.Outs, d.Ins)
	for i := 0; i < len(descs); i++ {
		var list [][]mir.Operand
		switch od := descs[i]; {
		case od.Fixed != 0:
			continue
		case i+4 < len(descs) && descs[i+4].Name == od.Name:
			if list, i = slices.Clip(s.common), i+4; allAddresses {
				list = s.addresses(true)
			}
			switch d.Name {
			case "LEA64_32r": // GNU as takes its displacement for unsigned, and so refuses a thread-local's offset
				list = list[:len(list)-2]
			case "ADD64rm", "MOV64rm":
				list = append(list, []mir.Operand{s.reg("rip"), mir.Imm(1), s.reg("noreg"), s.global(2, "x86-gottpoff", 0), s.reg("noreg")})
			}
		case od.Class != 0:
			list = s.members(od.Class)
		case strings.Contains(d.Encoding, "cd($"+od.Name+")"):
			list = [][]mir.Operand{{s.global(0, "", 0)}, {s.global(1, "", 0)}}
		case strings.Contains(d.Encoding, "+cc($"+od.Name+")"):
			for cc := range int64(16) {
				list = append(list, []mir.Operand{mir.Imm(cc)})
			}
		default:
			for _, v := range edges {
				if fitsImmediate(d, od, v) {
					list = append(list, []mir.Operand{mir.Imm(v)})
				}
			}
		}
		choices = append(choices, list)
	}
	return choices
}

func fitsImmediate(d *mir.InstrDesc, od mir.OperandDesc, v int64) bool {
	switch {
	case od.Bits != 64 && od.Bits != 0:
		return v == mir.SignExtend(v, int(od.Bits)) || uint64(v)>>od.Bits == 0
	case strings.Contains(d.Encoding, "ud("):
		return v == int64(uint32(v))
	}
	return v == int64(int32(v)) || strings.Contains(d.Encoding, "io(")
}

// tie gives each tied operand its result's register.
func tie(d *mir.InstrDesc, ops []mir.Operand) {
	place := func(n int) int { // among those that are not fixed
		return len(slices.DeleteFunc(slices.Concat(d.Outs, d.Ins)[:n], func(od mir.OperandDesc) bool { return od.Fixed != 0 }))
	}
	for i, out := range d.Outs {
		if out.Tied != 0 {
			ops[place(len(d.Outs)+int(out.Tied)-1)] = ops[place(i)]
		}
	}
}

// sample adds instances of an instruction. Each operand takes each of its values, beside the first value of the others,
// which for a register is the accumulator, and beside random ones.
func (s *sampler) sample(op mir.Opcode, allAddresses bool) (ids []mir.InstrID) {
	d := s.Machine.Desc(op)
	choices := s.choices(d, allAddresses)
	for i, list := range choices {
		for _, value := range list {
			for round := range 2 {
				var ops []mir.Operand
				for j, other := range choices {
					if j == i {
						ops = append(ops, value...)
					} else {
						ops = append(ops, other[round*s.random.IntN(len(other))]...)
					}
				}
				tie(d, ops)
				ids = append(ids, s.add(op, ops...))
			}
		}
	}
	if choices == nil {
		ids = append(ids, s.add(op))
	}
	return ids
}

// spot adds a few instances of an instruction with random operands. The first has a displacement that shows how EVEX scales it.
func (s *sampler) spot(op mir.Opcode) (ids []mir.InstrID) {
	d := s.Machine.Desc(op)
	choices := s.choices(d, false)
	for round := range 4 {
		var ops []mir.Operand
		for _, list := range choices {
			ops = append(ops, list[s.random.IntN(len(list))]...)
			if len(list[0]) > 1 && round == 0 {
				copy(ops[len(ops)-len(list[0]):], []mir.Operand{s.reg("rbx"), mir.Imm(1), s.reg("noreg"), mir.Imm(64), s.reg("noreg")})
			}
		}
		tie(d, ops)
		ids = append(ids, s.add(op, ops...))
	}
	return ids
}

var vectorOpcode = regexp.MustCompile(`\b(REX\.W|[0-9A-F]{2})\b ?`)

// everything samples each instruction that has an encoding and is no branch. Of the thousands on vectors, those that differ
// only in their opcodes are sampled in full just once.
func (s *sampler) everything() (ids []mir.InstrID) {
	seen := map[string]bool{}
	for i, d := range s.Machine.Instrs {
		if d.Encoding == "" || strings.Contains(d.Encoding, "cb(") {
			continue
		}
		allAddresses := slices.Contains([]string{"MOV64rm", "VMOVUPSYmr", "VMOVUPSZrm"}, d.Name)
		shape := vectorOpcode.ReplaceAllString(d.Encoding, "")
		onVectors := slices.ContainsFunc(slices.Concat(d.Outs, d.Ins), func(od mir.OperandDesc) bool { return s.Machine.Classes[od.Class].Bits >= 128 })
		if onVectors && seen[shape] && !allAddresses {
			ids = append(ids, s.spot(s.opcode(i))...)
		} else {
			ids = append(ids, s.sample(s.opcode(i), allAddresses)...)
		}
		seen[shape] = seen[shape] || onVectors
	}
	return ids
}

const slot = 16 // bytes for each instruction, so that one fault does not move the rest

// assemble returns the code that an assembler makes of text, and its relocations by slot.
func assemble(t *testing.T, text string, command ...string) ([]byte, map[int]string) {
	t.Helper()
	path := llvmtest.Write(t, "in.s", text)
	llvmtest.Run(t, command[0], append(command[1:], path, "-o", path+".o")...)
	file, err := elf.NewFile(strings.NewReader(llvmtest.Read(t, path+".o")))
	if err != nil {
		t.Fatal(err)
	}
	code, _ := file.Section(".text").Data()
	symbols, _ := file.Symbols()
	relocations := map[int]string{}
	if section := file.Section(".rela.text"); section != nil {
		entries := make([]elf.Rela64, section.Size/section.Entsize)
		if err := binary.Read(section.Open(), binary.LittleEndian, entries); err != nil {
			t.Fatal(err)
		}
		for _, r := range entries {
			relocations[int(r.Off/slot)] += fmt.Sprint(r.Off%slot, " ", elf.R_X86_64(elf.R_TYPE64(r.Info)), " ", symbols[elf.R_SYM64(r.Info)-1].Name, " ", r.Addend)
		}
	}
	return code, relocations
}

var llvmMC = []string{"llvm-mc-22", "-triple=x86_64-linux-gnu", "-filetype=obj", "--no-warn"}

// encoded is an instance, as text and as we encode it.
type encoded struct {
	op               mir.Opcode
	text, relocation string
	bytes            []byte
}

var (
	highByte  = regexp.MustCompile(`\$[abcd]h\b`)
	besideREX = regexp.MustCompile(`\$(r\d+[bwd]?|[sd]il|[sb]pl)\b|MOVSX64`)
)

func (s *sampler) encode(t *testing.T, ids []mir.InstrID) (list []encoded, text string) {
	t.Helper()
	var all []byte
	for _, id := range ids {
		var c codegen.Code
		if err := s.Encode(&c, &s.Function, id); err != nil {
			if !highByte.MatchString(err.Error()) || !besideREX.MatchString(err.Error()) {
				t.Fatal(err)
			}
			continue
		}
		line, err := s.Print(nil, &s.Function, id, s.name)
		if err != nil {
			t.Fatal(err)
		}
		e := encoded{op: s.Instrs[id].Op, text: string(line), bytes: append(c.Bytes, make([]byte, slot-len(c.Bytes))...)}
		for _, r := range c.References {
			e.relocation += fmt.Sprint(r.At, " ", elf.R_X86_64(r.Type), " ", string(s.name(nil, r.To)), " ", r.Addend)
		}
		list, all = append(list, e), append(append(all, line...), "\n.balign 16, 0\n"...)
	}
	return list, string(all)
}

func TestEncodingsAgainstAssemblers(t *testing.T) {
	llvmtest.Need(t, "llvm-mc-22", "as")
	s := newSampler(x86.Target.Machine())
	list, text := s.encode(t, s.everything())
	t.Log(len(list), "instances")
	code, relocations := assemble(t, text, llvmMC...)
	gnuCode, gnuRelocations := assemble(t, text, "as", "--no-warn")
	reported := map[mir.Opcode]bool{}
	for i, e := range list {
		want, gnu := code[i*slot:][:slot], gnuCode[i*slot:][:slot]
		// Only llvm-mc swaps operands that commute to save a byte of VEX, and lets the linker rewrite a LEA of the GOT.
		if want[0] == 0xC5 && gnu[0] == 0xC4 && !strings.Contains(e.text, "mov") || strings.HasPrefix(e.text, "lea") && strings.Contains(e.text, "GOT") {
			want, relocations[i] = gnu, gnuRelocations[i]
		}
		if (!bytes.Equal(e.bytes, want) || e.relocation != relocations[i]) && !reported[e.op] {
			t.Errorf("%s: %s\n    got % x %s\nllvm-mc % x %s", s.OpName(e.op), e.text, e.bytes, e.relocation, want, relocations[i])
			reported[e.op] = true
		}
		// GNU as does not turn a move round to save that byte.
		if !bytes.Equal(e.bytes, gnu) && (e.bytes[0] != 0xC5 || gnu[0] != 0xC4) && !reported[e.op] {
			t.Errorf("%s: %s\n   got % x\nGNU as % x", s.OpName(e.op), e.text, e.bytes, gnu)
			reported[e.op] = true
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	s := newSampler(x86.Target.Machine())
	var c codegen.Code
	ids := slices.DeleteFunc(s.everything(), func(id mir.InstrID) bool { return s.Encode(&c, &s.Function, id) != nil })
	for i := range 1024 { // side by side, as in a function
		id := ids[i+s.random.IntN(len(ids)-i)]
		ids[i] = s.add(s.Instrs[id].Op, s.Ops(id)...)
	}
	for i := 0; b.Loop(); i++ {
		if i%1024 == 0 {
			c.Bytes, c.References = c.Bytes[:0], c.References[:0]
		}
		_ = s.Encode(&c, &s.Function, ids[i%1024])
	}
}
