package semantics_test

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

// execute runs a function whose branches all have constant conditions, and notes its opcodes.
func execute(s *semantics.Side, f *mir.Function, globals map[string]*term.Term, seen map[mir.Opcode]bool) {
	registers := map[mir.Reg]semantics.Value{}
	for from, block := mir.BlockID(0), f.Entry; block != 0; {
		before, next := maps.Clone(registers), mir.BlockID(0)
		for id := f.Blocks[block].First; id != 0 && next == 0; id = f.Instrs[id].Next {
			switch op, ops := f.Instrs[id].Op, f.Ops(id); {
			case op >= mir.FirstUnknown:
				return
			case op == mir.GBr, op == mir.GBrcond:
				if op == mir.GBr || s.Bits(registers[ops[0].Reg()]).Is(1) {
					next = mir.BlockID(ops[len(ops)-1].Index)
				}
			case op == mir.GPhi:
				for i := 1; i < len(ops); i += 2 {
					if ops[i+1] == from.Operand() {
						registers[ops[0].Reg()] = before[ops[i].Reg()]
					}
				}
			case op == mir.GGlobalValue:
				registers[ops[0].Reg()] = s.Of(f.Regs[ops[0].Reg()].Type, globals[f.Symbols[ops[1].Index].Name[1:]])
			default:
				seen[op] = true
				for i, v := range s.Apply(s.Read(f, id, registers)) {
					if op == mir.GLoad && v.Type.Bits()%8 != 0 { // the interpreter lets anything fill the last byte, and LLVM only zeros
						v = s.Of(v.Type, s.Bits(v))
					}
					registers[ops[i].Reg()] = v
				}
			}
		}
		from, block = block, next
	}
}

// agree compares the globals that a function leaves, and returns how many bytes that was.
func agree(t *testing.T, text string, seen map[mir.Opcode]bool) (compared int) {
	t.Helper()
	p, err := mirtest.Load(text, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	want, err := p.Run("f", nil)
	if errors.Is(err, interp.ErrUnsupported) {
		t.Fatalf("%v\n%s", err, text)
	}
	w, globals := semantics.NewWorld(&mir.Machine{PointerBits: 64}), map[string]*term.Term{}
	for name, g := range p.Globals {
		globals[name] = w.Slot(name, len(g.Bytes))
		bytes := semantics.Value{Type: mir.Vector(len(g.Bytes), mir.S8)}
		for _, b := range g.Bytes {
			bytes.Lanes = append(bytes.Lanes, w.Lane(w.Big(8, big.NewInt(int64(b)))))
		}
		w.Preset(globals[name], bytes)
	}
	s := w.NewSide()
	if refused := semantics.Catch(func() { execute(s, p.Functions["f"].Function, globals, seen) }); refused != nil {
		t.Fatalf("%v\n%s", refused, text)
	} else if s.Undefined != w.Bool(err != nil) {
		t.Fatalf("the interpreter says %v, and the behaviour is undefined where %s\n%s", err, s.Undefined, text)
	} else if err != nil || want.MadeNaN {
		return 0
	}
	for name, g := range p.Globals {
		bytes, err := want.Memory.Read(want.Memory.Address(name), len(g.Bytes))
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range s.Peek(globals[name], mir.Vector(len(bytes), mir.S8)).Lanes {
			if !got.Poison.Is(map[bool]int64{true: 1}[bytes[i].Poison]) || !bytes[i].Poison && got.Bits.Op == term.Const && !got.Bits.Is(int64(bytes[i].Lo)) {
				t.Fatalf("byte %d of @%s is %+v in the interpreter, and here %s, poison where %s\n%s", i, name, bytes[i], got.Bits, got.Poison, text)
			} else if got.Bits.Op == term.Const && !got.Bits.Is(int64(g.Bytes[i])) {
				compared++
			}
		}
	}
	return compared
}

func needSeen(t *testing.T, seen map[mir.Opcode]bool, opcodes ...mir.Opcode) {
	t.Helper()
	for _, op := range opcodes {
		if !seen[op] {
			t.Errorf("no function had a %s", new(mir.Machine).OpName(op))
		}
	}
}

// The interpreter moves lanes and bytes in its own way, and is tested against native code.
func TestVectorsAgreeWithTheInterpreter(t *testing.T) {
	seen, compared := map[mir.Opcode]bool{}, 0
	for seed := range uint64(150) {
		compared += agree(t, mirtest.GenerateVectors(seed, seed%3 == 0), seen)
	}
	needSeen(t, seen, mir.GBitcast, mir.GBuildVector, mir.GSplatVector, mir.GExtractVectorElt, mir.GInsertVectorElt, mir.GShuffleVector,
		mir.GConcatVectors, mir.GExtractSubvector, mir.GInsertSubvector, mir.GVecreduceAdd, mir.GVecreduceSeqFadd, mir.GSignBits, mir.GSelect)
	if compared < 10_000 {
		t.Errorf("only %d bytes were compared", compared)
	}
}

// accesses returns a function of random accesses that overlap in @cells, and whose results go to @out.
func accesses(r *rand.Rand) string {
	var text strings.Builder
	count, shown := 0, 0
	def := func(t mir.Type, format string, args ...any) string {
		count++
		fmt.Fprintf(&text, "    %%v%d:_(%s) = %s\n", count, t, fmt.Sprintf(format, args...))
		return fmt.Sprintf("%%v%d", count)
	}
	at := func(global string, offset int) string {
		p := mir.Pointer(0, 64)
		return def(p, "G_PTR_ADD %s, %s", def(p, "G_GLOBAL_VALUE @%s", global), def(mir.S64, "G_CONSTANT i64 %d", offset))
	}
	load := func(t mir.Type, address string) string {
		return def(t, "G_LOAD %s :: (load (%s), align 1)", address, t)
	}
	show := func(t mir.Type, v string) {
		fmt.Fprintf(&text, "    G_STORE %s, %s :: (store (%s), align 1)\n", v, at("out", shown), t)
		shown += t.Bits() / 8
	}
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	for range 8 {
		t := mir.Scalar(8 << r.IntN(4))
		p, x := at("cells", r.IntN(3)*t.Bits()/8), load(t, at("in", r.IntN(200)))
		switch part := mir.Scalar([]int{1, 7, 8, 16, 24, 32}[r.IntN(6)]); r.IntN(7) {
		case 0:
			show(mir.S64, def(mir.S64, "G_%sEXTLOAD %s :: (load (%s), align 1)", pick("S", "Z"), p, mir.Scalar((part.Bits()+7)&^7)))
		case 1:
			fmt.Fprintf(&text, "    G_STORE %s, %s :: (store (%s), align 1)\n", def(part, "G_TRUNC %s", load(mir.S64, at("in", 3))), p, part)
			show(mir.S64, def(mir.S64, "G_SEXT %s", load(part, p)))
		case 2:
			fmt.Fprintf(&text, "    G_STORE %s, %s :: (store (s8))\n", x, p)
		case 3:
			if r.IntN(2) == 0 {
				x = load(t, p)
			}
			show(t, def(t, "G_ATOMIC_CMPXCHG %s, %s, %s :: (load store seq_cst seq_cst (%s))", p, x, load(t, at("in", 1)), t))
		case 4:
			v := mir.Vector(4, t)
			mask := def(v, "G_ICMP intpred(slt), %s, %s", load(v, at("in", r.IntN(99))), load(v, at("in", r.IntN(99))))
			show(v, def(v, "G_MASKED_LOAD %s, %s, %s :: (load (%s), align 1)", p, mask, load(v, at("in", 5)), v))
			fmt.Fprintf(&text, "    G_MASKED_STORE %s, %s, %s :: (store (%s), align 1)\n", load(v, at("in", 9)), p, mask, v)
		default:
			op := pick("XCHG", "ADD", "SUB", "AND", "NAND", "OR", "XOR", "MAX", "MIN", "UMAX", "UMIN", "UINC_WRAP", "UDEC_WRAP", "USUB_COND", "USUB_SAT")
			show(t, def(t, "G_ATOMICRMW_%s %s, %s :: (load store seq_cst (%s))", op, p, x, t))
		}
	}
	return "---\nname: f\nbody: |\n  bb.0:\n" + text.String() + "    RET 0\n...\n"
}

func TestAccessesAgreeWithTheInterpreter(t *testing.T) {
	seen, compared, r := map[mir.Opcode]bool{}, 0, rand.New(rand.NewPCG(1, 1))
	for range 200 {
		compared += agree(t, accesses(r), seen)
	}
	needSeen(t, seen, mir.GSextload, mir.GZextload, mir.GAtomicCmpxchg, mir.GMaskedLoad, mir.GMaskedStore, mir.GAtomicrmwNand, mir.GAtomicrmwUdecWrap)
	if compared < 5000 {
		t.Errorf("only %d bytes were compared", compared)
	}
}
