package backend_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

// rewritten returns a sampler of x86 with just one instruction, which has the operands of another.
func rewritten(like, asm, encoding string) *sampler {
	m := x86.Target.Machine()
	d := *m.Desc(m.Opcode(like))
	d.Asm, d.Encoding = asm, encoding
	return newSampler(&mir.Machine{Registers: m.Registers, Classes: m.Classes, Relocs: m.Relocs, Instrs: []mir.InstrDesc{d}})
}

func TestFaultsInTheNotation(t *testing.T) {
	for _, c := range []struct{ like, asm, encoding, why string }{ // ^ marks where the fault lies
		{"ADD32rr", "add", "^/r($b, $a)", "no opcode"},
		{"ADD32rr", "add", "01 /r($b, $a) | ^01 /0($a)", "leaves out $b"},
		{"ADD32rr", "add", "01 /r($b, $a) |^", "no opcode"},
		{"ADD32rr", "add", "^REX.w 01 /r($b, $a)", `"REX.W"`},
		{"ADD32rr", "add", "01 ^REX.W /r($b, $a)", "before the opcode"},
		{"ADD32rr", "add", "01 ^/r($b)", "two operands"},
		{"ADD32rr", "add", "01 /r($b, ^$c)", "no operand $c"},
		{"ADD32rr", "add", "01 ^/r(b, $a)", `"$name"`},
		{"ADD32rr", "add", "01 ^/r($b, $a", "never closed"},
		{"ADD32rr", "add", "01 /r($b, $a) ^/0($a)", "twice"},
		{"ADD32rr", "add", "01 /r($b, $a) ^02", "before its operands"},
		{"ADD32rr", "add", "^01+x /r($b, $a)", "not +x"},
		{"ADD32rr", "add", "81 /0($a) ^ib($b)", "not an immediate"},
		{"ADD32ri", "add", "01 ^/r($b, $a)", "not a register"},
		{"ADD32ri", "add", "D1 /0($a) ^$b=one", "not an integer"},
		{"ADD32ri", "add", "81 /0($a) ^cd($b)", "beside ModRM"},
		{"ADD32ri", "add", "81 ib($b) ^/0($a)", "cannot follow"},
		{"SHL32rCL", "shl", "D3 /4($a) ^ib($n)", "fixed register"},
		{"VADDSSrr", "add", "^F3 0F 58 /r($dst, $b) v($a)", "must be tied"},
		{"VADDSSrr", "add", "^VEX.128 F3 58 /r($dst, $b) v($a)", "then 0F"},
		{"VADDSSrr", "add", "^VEX.512 F3 0F 58 /r($dst, $b) v($a)", "only EVEX"},
		{"VADDSSrr", "add", "^VEX.NDS F3 0F 58 /r($dst, $b) v($a)", "no field"},
		{"VADDSSrm", "add", "EVEX.LIG ^disp8*3 F3 0F 58 /r($dst, $b) v($a)", "power of two"},
		{"VMOVDQU32Zrrkz", "mov", "VEX.256 0F 6F /r($dst, $a) ^kz($k)", "follows EVEX"},
		{"VMOVDQU32Zrrkz", "mov", "EVEX.512 0F 6F /r($dst, $k) ^k($a)", "is a k register"},
		{"VADDSSrr", "add", "VEX.128 ^sae 0F 58 /r($dst, $b) v($a)", "only EVEX"},
		{"VADDSSrm", "add", "^EVEX.128 sae 0F 58 /r($dst, $b) v($a)", "beside an address"},
		{"VADDSSrr", "add", "^0F 58 /r($dst, $b) is4($a)", "needs VEX"},
		{"ADD32rr", "add ^$b:cond, $a", "01 /r($b, $a)", "cannot have :cond"},
		{"SETCCr", "set ^$flags", "0F 90+cc($cc) /0($dst)", "no way to write"},
		{"ADD32rr", "^add", "", `needs an "encoding"`},
		{"ADD32rr", "", "^01 /r($b, $a)", `needs an "asm"`},
	} {
		want := asmtext.Fault{Key: "encoding", Offset: strings.Index(c.encoding, "^")}
		if want.Offset < 0 {
			want = asmtext.Fault{Key: "asm", Offset: strings.Index(c.asm, "^")}
		}
		s := rewritten(c.like, strings.Replace(c.asm, "^", "", 1), strings.Replace(c.encoding, "^", "", 1))
		var got *asmtext.Fault
		if !errors.As(s.Check(s.opcode(0)), &got) || got.Key != want.Key || got.Offset != want.Offset || !strings.Contains(got.Message, c.why) {
			t.Errorf("%q, %q: got %#v, not %q", c.asm, c.encoding, got, c.why)
		}
	}
}

// TestNotationThatNoInstructionUses covers the manual's dotted fields, and more of EVEX.
func TestNotationThatNoInstructionUses(t *testing.T) {
	llvmtest.Need(t, "llvm-mc-22")
	for _, c := range [][3]string{
		{"VADDSDrm", "vfmadd231sd $b, $a, $dst", "VEX.LIG.66.0F38.W1 B9 /r($dst, $b) v($a)"},
		{"VADDSDrm", "vscalefsd $b, $a, $dst", "EVEX.LIG.66.0F38.W1 disp8*8 2D /r($dst, $b) v($a)"},
		{"VMOVAPSYrm", "vpabsq $p, $dst", "EVEX.256.66.0F38.W1 1F /r($dst, $p)"},
		{"VMOVAPSZrr", "vpaddq $a, $dst, $dst", "EVEX.512.66.0F.W1 D4 /r($dst, $a) v($dst)"},
		{"MOV32ri", "rorx $$5, $dst, $dst", "VEX.LZ.F2.0F3A.W0 F0 /r($dst, $dst) ib($i) $i=5"},
	} {
		s := rewritten(c[0], c[1], c[2])
		ids := s.sample(s.opcode(0), false)
		if c[0] == "MOV32ri" {
			ids = []mir.InstrID{s.add(s.opcode(0), s.reg("r9d"), mir.Imm(5))}
		}
		list, text := s.encode(t, ids)
		code, _ := assemble(t, text, llvmMC...)
		for i, e := range list {
			if want := code[i*slot:][:slot]; !bytes.Equal(e.bytes, want) {
				t.Fatalf("%s\n got % x\nwant % x", e.text, e.bytes, want)
			}
		}
	}
}

// TestScrambledNotation mixes the words of all encodings. What Check then lets through must not panic.
func TestScrambledNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	all := x86.Target.Machine().Instrs
	passed, refused := 0, 0
	for range 3000 {
		d := all[random.IntN(len(all))]
		words, others := strings.Split(d.Encoding, " "), strings.Split(all[random.IntN(len(all))].Encoding, " ")
		other := others[random.IntN(len(others))]
		words[random.IntN(len(words))] = other[:len(other)-random.IntN(len(other)+1)/3]
		s := rewritten(d.Name, d.Asm, strings.Join(words, " "))
		if s.Check(s.opcode(0)) != nil {
			refused++
			continue
		}
		passed++
		for n, id := range s.sample(s.opcode(0), false) {
			var c codegen.Code
			if err := s.Encode(&c, &s.Function, id); err == nil && n%16 == 0 {
				if _, err := s.Print(nil, &s.Function, id, s.name); err != nil {
					t.Fatalf("%q encodes, but does not print: %v", words, err)
				}
			}
		}
	}
	if passed < 100 || refused < 100 {
		t.Errorf("%d passed and %d were refused", passed, refused)
	}
}
