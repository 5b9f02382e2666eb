package codegen_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// The toy machine has FILL n, which is n bytes 'f'; MARK n, which is 'm' and four bytes of n; and JUMP, which is the
// width of a distance from its start, 1, 2 or 3, and then that distance. Padding is 'p'.
var toyMachine = &mir.Machine{PointerBits: 64, Instrs: []mir.InstrDesc{{Name: "FILL"}, {Name: "MARK"}, {Name: "JUMP", Props: mir.Terminator}}}

const (
	toyFill = mir.FirstTarget + iota
	toyMark
	toyJump
)

type toyEncoder struct {
	codegen.Encoder
	questions int
}

func (*toyEncoder) Check(mir.Opcode) error { return nil }

func (*toyEncoder) Encode(c *codegen.Code, f *mir.Function, id mir.InstrID) error {
	if n := f.Ops(id)[0].Imm; f.Instrs[id].Op == toyMark {
		c.Bytes = binary.LittleEndian.AppendUint32(append(c.Bytes, 'm'), uint32(n))
	} else {
		c.Bytes = append(c.Bytes, strings.Repeat("f", int(n))...)
	}
	return nil
}

func (e *toyEncoder) BranchSize(_ *mir.Function, _ mir.InstrID, distance int64) (size int, reach int64) {
	e.questions++
	for width := 1; width <= 3; width++ {
		if mir.SignExtend(distance, 8*width) == distance {
			return 1 + width, 1<<(8*width-1) - 1
		}
	}
	return 0, 0
}

func (*toyEncoder) EncodeBranch(b []byte, _ *mir.Function, _ mir.InstrID, distance int64) {
	b[0] = byte(len(b) - 1)
	copy(b[1:], binary.LittleEndian.AppendUint64(nil, uint64(distance)))
}

func (*toyEncoder) Pad(b []byte) { copy(b, strings.Repeat("p", len(b))) }

func (*toyEncoder) Format(*mir.FeatureSet) codegen.Format {
	return codegen.Format{Machine: elf.EM_X86_64, Absolute64: 1, Relative32: 2, FunctionAlign: 1}
}

// toyFunction returns a function whose blocks, from 1 to n, each start with their MARK.
func toyFunction(n int) *mir.Function {
	f := new(mir.Function)
	f.Reset(toyMachine, "f")
	f.Global = 1
	for b := range n {
		toyAdd(f, int(f.NewBlock(mir.BlockID(b))), toyMark, mir.Imm(int64(b+1)))
	}
	return f
}

func toyAdd(f *mir.Function, block int, op mir.Opcode, operand mir.Operand) {
	c := cursor.Cursor{F: f, Block: mir.BlockID(block), Pos: uint32(block)}
	c.Instr(op, 0, operand)
}

func toyModule() *mir.Module {
	return &mir.Module{Globals: []mir.Global{{}, {Name: "f", Kind: mir.Procedure, Defined: true}}}
}

func readObject(t *testing.T, m *mir.Module, pieces ...*codegen.Piece) *elf.File {
	t.Helper()
	var b bytes.Buffer
	if err := codegen.WriteObject(&b, new(toyEncoder), m, pieces); err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(b.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// checkJumps assembles f and reads the code back. It returns how many jumps are longer than they need be.
func checkJumps(t *testing.T, e *toyEncoder, f *mir.Function) (wasteful int) {
	t.Helper()
	p, err := codegen.NewAssembler(e).Assemble(toyModule(), f)
	if err != nil {
		t.Fatal(err)
	}
	text := readObject(t, toyModule(), p).Section(".text")
	code, err := text.Data()
	if err != nil {
		t.Fatal(err)
	}
	at := 0
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for align := 1 << f.Blocks[b].Align; at%align != 0 || int(text.Addralign) < align; at++ {
			if code[at] != 'p' {
				t.Fatalf("block %d is not aligned to %d", b, align)
			}
		}
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			switch o := f.Ops(id)[0]; f.Instrs[id].Op {
			case toyFill:
				at += int(o.Imm)
			case toyMark:
				at += 5
			default:
				var word [8]byte
				width := copy(word[:code[at]], code[at+1:])
				distance := mir.SignExtend(int64(binary.LittleEndian.Uint64(word[:])), 8*width)
				if to := code[at+int(distance):]; to[0] != 'm' || binary.LittleEndian.Uint32(to[1:]) != o.Index {
					t.Fatalf("the jump at %d misses block %d", at, o.Index)
				}
				if size, _ := new(toyEncoder).BranchSize(f, id, distance); size < 1+width {
					wasteful++
				}
				at += 1 + width
			}
		}
	}
	if at != len(code) {
		t.Fatalf("the code has %d bytes, and its instructions %d", len(code), at)
	}
	return wasteful
}

func TestJumpsReachTheirBlocks(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		n, aligned, longest := 1+r.IntN(60), seed%2 == 1, 1<<r.IntN(13)
		f := toyFunction(n)
		for b := 1; b <= n; b++ {
			if aligned && r.IntN(4) == 0 {
				f.Blocks[b].Align = uint8(r.IntN(7))
			}
			for range r.IntN(3) {
				toyAdd(f, b, toyFill, mir.Imm(int64(r.IntN(longest))))
				toyAdd(f, b, toyJump, mir.BlockID(1+r.IntN(n)).Operand())
			}
		}
		// Padding can shrink after a jump over it has grown.
		if wasteful := checkJumps(t, new(toyEncoder), f); wasteful > 0 && !aligned {
			t.Errorf("seed %d: %d jumps are longer than they need be", seed, wasteful)
		}
	}
}

// Each jump only just reaches past the next one, and the last is too short.
func TestRelaxingACascadeTakesFewPasses(t *testing.T) {
	const n = 20000
	f := toyFunction(n + 2)
	for b := 1; b <= n; b++ {
		toyAdd(f, b, toyFill, mir.Imm(118))
		toyAdd(f, b, toyJump, mir.BlockID(b+2).Operand())
	}
	toyAdd(f, n+1, toyFill, mir.Imm(200))
	e := new(toyEncoder)
	if wasteful := checkJumps(t, e, f); wasteful > 0 || e.questions > 20*n {
		t.Errorf("%d jumps are too long, after %d questions about %d", wasteful, e.questions, n)
	}
}

func TestJumpOutOfReach(t *testing.T) {
	f := toyFunction(2)
	toyAdd(f, 1, toyFill, mir.Imm(1<<23))
	toyAdd(f, 2, toyJump, f.Entry.Operand())
	_, err := codegen.NewAssembler(new(toyEncoder)).Assemble(toyModule(), f)
	if e := new(mir.Error); !errors.As(err, &e) || e.Pos != 2 || !strings.Contains(e.Message, "no form of JUMP reaches") {
		t.Errorf("got %v", err)
	}
}

func TestMoreSectionsThanSixteenBitsCount(t *testing.T) {
	const n = 33000 // each has a section of its own for its relocations
	m := &mir.Module{Globals: make([]mir.Global, 1, n+1)}
	for i := range n {
		name := "v" + strconv.Itoa(i)
		m.Globals = append(m.Globals, mir.Global{Name: name, Section: "s" + name, Defined: true, Size: 8, Fixups: []mir.Fixup{{Bytes: 8, To: 1}}})
	}
	file := readObject(t, m)
	symbols, err := file.Symbols()
	if err != nil || len(symbols) != n {
		t.Fatalf("%d symbols, %v", len(symbols), err)
	}
	wide, err := file.SectionByType(elf.SHT_SYMTAB_SHNDX).Data()
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range symbols {
		if s.Section == elf.SHN_XINDEX {
			s.Section = elf.SectionIndex(binary.LittleEndian.Uint32(wide[4*(i+1):]))
		}
		if got := file.Sections[s.Section].Name; got != "s"+s.Name {
			t.Fatalf("%s lies in %s", s.Name, got)
		}
	}
}

func TestZerosTakeNoMemory(t *testing.T) {
	m := &mir.Module{Globals: []mir.Global{
		{},
		{Name: "zeros", Defined: true, Size: 1 << 40},
		{Name: "constant", Defined: true, Constant: true, Size: 1 << 40},
		{Name: "tail", Defined: true, Size: 1 << 30, Data: []byte{1}, Fixups: []mir.Fixup{{Offset: 1 << 29, Bytes: 8, Addend: 1}}},
		{Name: "aligned", Defined: true, Size: 1, Align: 1 << 28, Data: []byte{1}},
	}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := errors.Join(codegen.WriteObject(io.Discard, new(toyEncoder), m, nil), codegen.WriteAssembly(io.Discard, new(toyEncoder), m, nil))
	if runtime.ReadMemStats(&after); err != nil || after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("%d bytes were allocated; %v", after.TotalAlloc-before.TotalAlloc, err)
	}
}

// Every case has its fault in its first global.
func TestFaultyGlobals(t *testing.T) {
	type g = mir.Global
	holding := func(x mir.Fixup) g { return g{Name: "a", Defined: true, Size: 8, Fixups: []mir.Fixup{x}} }
	for want, globals := range map[string][]g{
		"zero byte":                     {{Name: "a\x00b"}},
		"must be private":               {{Defined: true}},
		"has no code":                   {{Name: "a", Kind: mir.Procedure, Defined: true}},
		"alias of nothing, or":          {{Name: "a", Kind: mir.Alias, Target: 1}},
		"needs a definition of @b":      {{Name: "a", Kind: mir.Alias, Target: 2}, {Name: "b"}},
		"not a common one":              {{Name: "a", Kind: mir.Alias, Target: 2}, {Name: "b", Linkage: mir.Common, Defined: true}},
		"no other object can define":    {{Name: "b", Linkage: mir.Private}, holding(mir.Fixup{Bytes: 8, To: 1})},
		"a power of two":                {{Name: "a", Defined: true, Align: 3}},
		"the most is 64 TiB":            {{Name: "a", Defined: true, Size: 1 << 62}},
		"2 GiB of contents":             {{Name: "a", Defined: true, Size: 1 << 32, Data: []byte{1}}},
		"needs for itself":              {{Name: "a", Defined: true, Section: ".rela.text"}},
		"holds only zeros":              {{Name: "a", Defined: true, Section: ".bss.a", Size: 1, Data: []byte{1}}},
		"is thread-local":               {{Name: "a", Defined: true, Section: ".data.a", Flags: mir.ThreadLocal}},
		"address in 3 bytes":            {holding(mir.Fixup{Bytes: 3, To: 1})},
		"address in 2 bytes":            {holding(mir.Fixup{Bytes: 2, To: 1})},
		"out of place":                  {holding(mir.Fixup{Offset: 1, Bytes: 8, To: 1})},
		"a distance from @b":            {holding(mir.Fixup{Bytes: 4, To: 1, Minus: 2}), {Name: "b"}},
		"differs from thread to thread": {holding(mir.Fixup{Bytes: 8, To: 2}), {Name: "b", Flags: mir.ThreadLocal}},
	} {
		globals[0].Pos = 7
		m := &mir.Module{Globals: append([]g{{}}, globals...)}
		for _, write := range []func(io.Writer, codegen.Encoder, *mir.Module, []*codegen.Piece) error{codegen.WriteObject, codegen.WriteAssembly} {
			var out bytes.Buffer
			err := write(&out, new(toyEncoder), m, nil)
			if e := new(mir.Error); !errors.As(err, &e) || e.Pos != 7 || !strings.Contains(e.Message, want) || out.Len() > 0 {
				t.Errorf("want an error with %q and no output, but got %v and %d bytes", want, err, out.Len())
			}
		}
	}
}
