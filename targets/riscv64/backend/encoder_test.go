package backend_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/riscv64/backend"
)

var machine = riscv64.Target.Machine()

// listing is instructions as text and as code.
type listing struct {
	codegen.Encoder
	f      mir.Function
	text   []byte
	code   codegen.Code
	starts []int // of the lines, in the code
	lines  []string
}

func newListing(m *mir.Machine) *listing {
	l := &listing{Encoder: backend.NewEncoder(m)}
	l.f.Reset(m, "f")
	l.f.NewBlock(0)
	l.f.Symbols = append(l.f.Symbols, mir.Symbol{Name: "@data"}, mir.Symbol{Name: "@local"})
	return l
}

func (l *listing) instr(op mir.Opcode, operands ...mir.Operand) mir.InstrID {
	in := mir.Instr{Op: op, First: uint32(len(l.f.Operands))}
	l.f.Operands = append(l.f.Operands, operands...)
	return l.f.Insert(&in, l.f.Entry, 0)
}

func (l *listing) name(b []byte, o mir.Operand) []byte {
	if o.Kind == mir.KindGlobal {
		return append(b, l.f.Symbols[o.Index].Name[1:]...)
	}
	return append(b, "data"...)
}

func (l *listing) note(start int, line []byte) {
	l.starts, l.lines, l.text = append(l.starts, start), append(l.lines, string(line)), append(append(l.text, line...), '\n')
}

// add adds an instruction, unless it is refused, which must be so for text and for code alike.
func (l *listing) add(t *testing.T, op mir.Opcode, operands ...mir.Operand) bool {
	t.Helper()
	id, before := l.instr(op, operands...), l.code
	line, printErr := l.Print(nil, &l.f, id, l.name)
	err := l.Encode(&l.code, &l.f, id)
	if (err == nil) != (printErr == nil) {
		t.Fatalf("Encode gives %v, but Print gives %v", err, printErr)
	} else if err != nil {
		l.code = before
		return false
	}
	l.note(len(before.Bytes), line)
	return true
}

var assemblers = [][]string{{"llvm-mc-22", "-triple=riscv64", "-filetype=obj"}, {"riscv64-linux-gnu-as", "-march=rv64i", "-mabi=lp64"}}

// assemble returns the code that an assembler makes of the text, and its relocations.
func (l *listing) assemble(t *testing.T, command []string) (code []byte, relocations []string) {
	t.Helper()
	var all mir.FeatureSet
	for _, feature := range machine.Features {
		if err := machine.Apply(&all, "+"+feature.Name); err != nil {
			t.Fatal(err)
		}
	}
	path := llvmtest.Write(t, "all.s", strings.Join(l.Format(&all).Directives, "\n")+"\n"+string(l.text))
	llvmtest.Run(t, command[0], append(slices.Clone(command[1:]), path, "-o", path+".o")...)
	file, err := elf.NewFile(strings.NewReader(llvmtest.Read(t, path+".o")))
	if err != nil {
		t.Fatal(err)
	}
	code, _ = file.Section(".text").Data()
	if section := file.Section(".rela.text"); section != nil {
		symbols, _ := file.Symbols()
		entries := make([]elf.Rela64, section.Size/section.Entsize)
		if err := binary.Read(section.Open(), binary.LittleEndian, entries); err != nil {
			t.Fatal(err)
		}
		for _, r := range entries {
			s := symbols[elf.R_SYM64(r.Info)-1]
			if s.Section != elf.SHN_UNDEF {
				s.Name, r.Addend = ".", r.Addend+int64(s.Value-r.Off)
			}
			relocations = append(relocations, fmt.Sprintf("%d %v %s%+d", r.Off, elf.R_RISCV(elf.R_TYPE64(r.Info)), s.Name, r.Addend))
		}
	}
	return code, relocations
}

func (l *listing) compareCode(t *testing.T, want []byte) {
	t.Helper()
	faults := 0
	for i, start := range l.starts {
		end := len(l.code.Bytes)
		if i+1 < len(l.starts) {
			end = l.starts[i+1]
		}
		if got, want := l.code.Bytes[start:end], want[min(start, len(want)):min(end, len(want))]; !bytes.Equal(got, want) {
			if t.Errorf("%s is % x, not % x", l.lines[i], want, got); faults == 10 {
				t.FailNow()
			}
			faults++
		}
	}
	if len(want) != len(l.code.Bytes) {
		t.Errorf("the code has %d bytes, not %d", len(want), len(l.code.Bytes))
	}
}

// candidates returns what might stand in a place. The encoder refuses most of them.
func candidates(d *mir.InstrDesc, od mir.OperandDesc) (list []mir.Operand) {
	if tp, _ := machine.Register("x4"); d.Name == "PseudoAddTPRel" && od.Name == "b" {
		return []mir.Operand{tp.Operand(0)}
	}
	for _, r := range machine.Classes[od.Class].Registers {
		list = append(list, r.Operand(0))
	}
	if list != nil {
		return list
	}
	if !strings.Contains(d.Asm, "$"+od.Name) { // an exact conversion has only one rounding mode
		return []mir.Operand{mir.Imm(0)}
	}
	for n := range 33 {
		list = append(list, mir.Imm(1<<n), mir.Imm(1<<n-1), mir.Imm(-1<<n), mir.Imm(-1<<n-1), mir.Imm(int64(n)))
	}
	for reloc, r := range machine.Relocs {
		symbol, offsets := uint32(0), []int64{0, 8, -70000}
		if strings.Contains(r.Name+d.Encoding, "tprel") || strings.Contains(d.Encoding, "tls") {
			symbol, offsets = 1, offsets[:2] // GNU as leaves the rest of an offset in bits that the linker overwrites
		}
		for _, offset := range offsets {
			list = append(list, mir.Operand{Kind: mir.KindGlobal, Index: symbol, Sub: uint16(reloc), Imm: offset})
		}
	}
	return append(list, mir.Operand{Kind: mir.KindPool, Imm: 3})
}

func explicit(d *mir.InstrDesc) []mir.OperandDesc {
	return slices.DeleteFunc(slices.Concat(d.Outs, d.Ins), func(od mir.OperandDesc) bool { return od.Fixed != 0 })
}

func namesBlock(d *mir.InstrDesc) bool {
	return d.Props&mir.Terminator != 0 && strings.HasSuffix(d.Asm, "$to")
}

// TestEncodingsEqualTheAssemblers puts each register, and each edge of each range, in each place of each instruction.
func TestEncodingsEqualTheAssemblers(t *testing.T) {
	l, random := newListing(machine), rand.New(rand.NewPCG(1, 2))
	for i := range machine.Instrs {
		d, op := &machine.Instrs[i], machine.Opcode(machine.Instrs[i].Name)
		if d.Encoding == "" || namesBlock(d) {
			continue
		}
		var choices [][]mir.Operand
		for _, od := range explicit(d) {
			choices = append(choices, candidates(d, od))
		}
		operands := make([]mir.Operand, len(choices))
		shuffle := func() {
			for j, list := range choices {
				operands[j] = list[random.IntN(len(list))]
			}
		}
		found := false
		for try := 0; !found && try < 100_000; try++ {
			shuffle()
			found = l.add(t, op, operands...)
		}
		if !found {
			t.Errorf("%s takes no operands at all: %v", d.Name, l.Check(op))
		}
		for j, list := range choices {
			for _, o := range list {
				old := operands[j]
				if operands[j] = o; !l.add(t, op, operands...) {
					if operands[j] = old; o.Kind == mir.KindPhys {
						t.Errorf("%s refuses %s", d.Name, machine.Registers[o.Index].Name)
					}
				}
			}
		}
	}
	var references []string
	for _, r := range l.code.References {
		name := "."
		if r.To.Kind != mir.KindNone {
			name = string(l.name(nil, r.To))
		}
		references = append(references, fmt.Sprintf("%d %v %s%+d", r.At, elf.R_RISCV(r.Type), name, r.Addend))
	}
	t.Log(len(l.lines), "instructions, with", len(references), "relocations")
	for _, command := range assemblers {
		t.Run(command[0], func(t *testing.T) {
			code, relocations := l.assemble(t, command)
			l.compareCode(t, code)
			for i := range max(len(relocations), len(references)) {
				if i >= min(len(relocations), len(references)) || relocations[i] != references[i] {
					t.Fatalf("the relocations go on %q, not %q", relocations[i:min(i+2, len(relocations))], references[i:min(i+2, len(references))])
				}
			}
		})
	}
}

type branchPrinter interface {
	PrintBranch([]byte, *mir.Function, mir.InstrID, int, func([]byte, mir.Operand) []byte) ([]byte, error)
}

// TestBranchesEqualLLVMs tries each form of each branch at the edges of its reach. GNU as leaves some to the linker.
func TestBranchesEqualLLVMs(t *testing.T) {
	l, random := newListing(machine), rand.New(rand.NewPCG(3, 4))
	for i := range machine.Instrs {
		d := &machine.Instrs[i]
		if d.Encoding == "" || !namesBlock(d) {
			continue
		}
		for n := range 29 {
			for _, distance := range []int64{4 << n, 4<<n - 4, 4<<n + 4, -4 << n, -4<<n - 4, -4<<n + 4, 4<<n + 0x7FC, 4<<n + 0x804} {
				var operands []mir.Operand
				for _, od := range d.Ins[:len(d.Ins)-1] {
					operands = append(operands, machine.Classes[od.Class].Registers[random.IntN(32)].Operand(0))
				}
				id := l.instr(machine.Opcode(d.Name), append(operands, l.f.Entry.Operand())...)
				size, reach := l.BranchSize(&l.f, id, distance)
				if longest, _ := l.BranchSize(&l.f, id, reach&^1); longest > size {
					t.Errorf("%d bytes do not reach %d", size, reach)
				}
				start := len(l.code.Bytes)
				if want := shortest(len(d.Ins) > 1, distance); size != want {
					t.Fatalf("%s takes %d bytes to go %d, not %d", d.Name, size, distance, want)
				}
				label := ".L" + strconv.Itoa(start)
				line, err := l.Encoder.(branchPrinter).PrintBranch(nil, &l.f, id, size, func(b []byte, _ mir.Operand) []byte {
					return append(b, label...)
				})
				if err != nil {
					t.Fatal(err)
				}
				l.note(start, fmt.Appendf(nil, ".set %s, .%+d; %s", label, distance, line))
				l.code.Bytes = append(l.code.Bytes, make([]byte, size)...)
				l.EncodeBranch(l.code.Bytes[start:], &l.f, id, distance)
				if size, _ := l.BranchSize(&l.f, id, 1<<31); size != 0 {
					t.Fatalf("%s is said to reach 2 GiB", d.Name)
				}
			}
		}
	}
	code, relocations := l.assemble(t, assemblers[0])
	if l.compareCode(t, code); relocations != nil || len(l.lines) < 7*29*8 {
		t.Errorf("%d branches leave the relocations %q", len(l.lines), relocations)
	}
	l.assemble(t, assemblers[1])
}

func shortest(conditional bool, distance int64) (size int) {
	if conditional {
		if -4096 <= distance && distance < 4096 {
			return 4
		}
		size, distance = 4, distance-4
	}
	if -1<<20 <= distance && distance < 1<<20 {
		return size + 4
	}
	return size + 8
}

func TestEveryInstructionCanBeCompiled(t *testing.T) {
	const llcs = "only llc's MIR has it"
	exempt := map[string]string{"ADJCALLSTACKDOWN": llcs, "ADJCALLSTACKUP": llcs, "LIFETIME_START": llcs, "LIFETIME_END": llcs}
	e := backend.NewEncoder(machine)
	for _, d := range machine.Instrs {
		if has := d.Encoding != "" || d.Expansion != nil; has == (exempt[d.Name] != "") {
			t.Errorf("%s needs one of an encoding, an expansion and a reason for neither", d.Name)
		} else if err := e.Check(machine.Opcode(d.Name)); err != nil {
			t.Errorf("%s: %v", d.Name, err)
		}
	}
}

func TestImmediatesAreNeverCut(t *testing.T) {
	l := newListing(machine)
	r, _ := machine.Register("x5")
	for _, c := range []struct {
		name           string
		registers      int
		lowest, utmost int64
	}{
		{"ADDI", 2, -2048, 2047}, {"SLTIU", 2, -2048, 2047}, {"LD", 2, -2048, 2047}, {"SB", 2, -2048, 2047},
		{"PseudoBRIND", 1, -2048, 2047}, {"SRAI", 2, 0, 63}, {"SRAIW", 2, 0, 31}, {"LUI", 1, 0, 0xFFFFF},
	} {
		for _, v := range []int64{c.lowest - 1, c.lowest, c.utmost, c.utmost + 1, 1 << 32, -1 << 63} {
			operands := append(slices.Repeat([]mir.Operand{r.Operand(0)}, c.registers), mir.Imm(v))
			if taken := l.add(t, machine.Opcode(c.name), operands...); taken != (c.lowest <= v && v <= c.utmost) {
				t.Errorf("%s takes %d: %v", c.name, v, taken)
			}
		}
	}
	for _, operands := range [][]mir.Operand{
		nil, {r.Operand(0), l.f.NewStackObject(8, 8), mir.Imm(0)}, {r.Operand(0), mir.PhysReg(0).Operand(0), mir.Imm(0)},
		{r.Operand(0), mir.Imm(1), mir.Imm(0)}, {r.Operand(0), r.Operand(0), r.Operand(0)}, {r.Operand(0), r.Operand(0), {Kind: mir.KindGlobal}},
	} {
		if l.add(t, machine.Opcode("LD"), operands...) {
			t.Errorf("LD takes %v", operands)
		}
	}
}

func TestFaultsInTheNotation(t *testing.T) {
	const rest = " $a 000 $dst 0010011"
	for _, c := range [][3]string{
		{"op $dst, $b", "$i[11:0]" + rest, "OP has no operand $b"},
		{"op $i:sined", "$i[11:0]" + rest, `unknown modifier "sined"; did you mean`},
		{"op $a:signed", "$i[11:0]" + rest, "$a is a register, so"},
		{"op $a:base", "$i[11:0]" + rest, "$a is 1 operand; an address has two"},
		{"", "$i[11:0]" + rest, "needs an asm too"},
		{"op", "$i[10:0]" + rest, "this word has 31 bits, not 32"},
		{"op", "$i[31:0]" + rest, "this word has 52 bits, not 32"},
		{"op", "$i[11:0]" + rest + ";", "this word has 0 bits"},
		{"op", "$i[0:11]" + rest, `"0:11" is not a bit`},
		{"op", "$i[12:2|0]" + rest, "leaves out bits from the middle of $i"},
		{"op", "$i" + rest, "a register is named alone"},
		{"op", "000000000000" + rest, "it leaves out $i"},
		{"op", "0x12" + rest, `"0x12" is not binary digits`},
		{"op", "%pcrel_high($i)" + rest, "the linker has no field %pcrel_high"},
		{"op", "%pcrel_lo" + rest, "%pcrel_lo takes no operand, and completes"},
		{"op", "$dst %pcrel_hi($i) 0010111", "%pcrel_hi must start its word"},
	} {
		m := &mir.Machine{Instrs: []mir.InstrDesc{{
			Name: "OP", Outs: []mir.OperandDesc{{Name: "dst", Class: 1}}, Ins: []mir.OperandDesc{{Name: "a", Class: 1}, {Name: "i"}}, Asm: c[0], Encoding: c[1],
		}}}
		if err := backend.NewEncoder(m).Check(mir.FirstTarget); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q and %q give %v, not %q", c[0], c[1], err, c[2])
		}
	}
}
