package llvmir

import (
	"github.com/tblgen/tblgen/frontend/llvmir/internal/switches"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/reuse"
)

// Translator makes generic MIR of the functions of a File. The zero Translator is ready to use. It reuses its
// arrays, and belongs to one goroutine.
type Translator struct {
	CPU      string // if set, it takes the place of each function's CPU and features
	Features string // such as "+bmi,-avx"; they are applied last

	body body
}

// Translate resets f, and makes it the n'th function that the file defines. After an error, f is of no use.
func (t *Translator) Translate(file *File, n int, f *mir.Function) error {
	fn, m := file.defined[n], file.machine
	f.Reset(m, file.Module.Globals[fn.id].Name)
	f.Global, f.Traits, f.Features = fn.id, fn.traits, fn.featureSet
	var err error
	if t.CPU != "" {
		f.Features, err = m.CPU(t.CPU)
	}
	if err == nil {
		err = m.Apply(&f.Features, t.Features)
	}
	if err != nil {
		return err
	}
	t.body.reset(file, fn, f)
	if err := diag.Catch(t.body.read); err != nil {
		return err
	}
	return nil
}

// body is the state of a Translator. A block of the IR is known by the block of MIR with which it starts.
type body struct {
	parser
	ownTypes typeTable
	fn       *function
	f        *mir.Function
	out      cursor.Cursor
	block    mir.BlockID // of the IR, whose instructions are being read
	pastPhis bool        // of that block

	names     names
	locals    []local
	uses      []use // those that their definitions may not dominate
	parts     []mir.Reg
	stack     []mir.Reg
	leaves    []leaf
	constants constantTable
	scratch   mir.Reg // a stack object that takes the accesses which a mask turns off

	blocks    []blockInfo // by BlockID
	edges     []edge
	phis      []phi
	incoming  []incoming
	epoch     uint32
	switches  []pendingSwitch
	cases     []switches.Case
	returns   []pendingReturn
	mustTail  []mir.InstrID
	arguments []argument
	site      site // of the call at hand
	succs     []mir.BlockID
	orphans   []mir.InstrID

	lowerer   switches.Lowerer
	dominance mir.Dominance
}

// bytesOfLocal is about how much text there is for each, which saves growing the list by steps.
const bytesOfLocal = 48

func (b *body) reset(file *File, fn *function, f *mir.Function) {
	if b.file != file {
		b.ownTypes = typeTable{byKey: map[string]*typ{}, lastID: file.types.lastID}
		b.parser = file.parser(&b.ownTypes)
	}
	b.fn, b.f, b.out, b.block, b.scratch, b.depth, b.epoch = fn, f, cursor.Cursor{F: f, Pos: uint32(fn.at)}, 0, 0, 0, 0
	b.names.reset(fn.end - fn.start + len(fn.params))
	b.constants.reset(fn.end - fn.start)
	b.locals = reuse.Sized(b.locals, (fn.end-fn.start)/bytesOfLocal)
	b.locals, b.parts = append(b.locals[:0], local{}), append(b.parts[:0], 0)
	b.blocks, b.edges = append(b.blocks[:0], blockInfo{}), append(b.edges[:0], edge{})
	b.uses, b.stack, b.fields, b.phis, b.incoming = b.uses[:0], b.stack[:0], b.fields[:0], b.phis[:0], b.incoming[:0]
	b.switches, b.cases, b.returns, b.mustTail = b.switches[:0], b.cases[:0], b.returns[:0], b.mustTail[:0]
}

func (b *body) read() {
	fn, f := b.fn, b.f
	if at := fn.refusedAt; at != 0 {
		b.unsupported(at, "the attribute "+b.spelling(at)+" of "+shorten(fn.text))
	}
	f.Entry = b.newBlock()
	b.block, b.out.Block, b.blocks[f.Entry].owner = f.Entry, f.Entry, f.Entry
	b.parameters()
	b.moveTo(fn.start)
	entry := b.blockName()
	b.locals[entry] = local{t: b.label, r: mir.Reg(f.Entry), block: f.Entry}
	b.markLabels()
	for b.instructions(); b.at < fn.end; b.instructions() {
		b.startBlock()
	}
	if b.at != fn.end {
		b.failf(fn.end, "this brace ends the function inside an instruction")
	}
	b.finish()
}

// parameters makes the G_ARGUMENTS.
func (b *body) parameters() {
	fn, f := b.fn, b.f
	if fn.result != b.void {
		b.needValue(fn.result, fn.at)
	}
	for _, part := range b.leavesOf(fn.result) {
		f.Results = append(f.Results, mir.Passed{Type: part.t.low, Flags: b.arg(part.t, &fn.returns, fn.at).Flags})
	}
	call := mir.Call{Convention: fn.convention, First: uint32(len(f.Args))}
	for _, p := range fn.params {
		b.needValue(p.t, p.at)
		x := b.fresh(p.t)
		b.push(x)
		if b.describe(p.t, &p.passing, p.at); len(b.stack) > maxArguments {
			b.failf(p.at, "a function can have at most %d arguments", maxArguments)
		}
		if b.moveTo(p.at); p.named {
			b.define(b.declareLocal(p.at+1), x, p.at)
		} else {
			b.define(b.unnamedLocal(), x, p.at)
		}
	}
	if fn.variadic {
		call.Flags, call.Named = mir.Variadic, uint32(len(b.stack))
	}
	first, n := len(f.Operands), len(b.stack)
	for _, r := range b.stack {
		f.Operands = append(f.Operands, r.Def())
	}
	f.Operands, b.stack = append(f.Operands, b.addCall(call)), b.stack[:0]
	b.constants.last = b.out.Close(mir.GArguments, n, first)
}

// instructions reads those of a block, up to its terminator.
func (b *body) instructions() {
	b.blocks[b.block].firstPhi = uint32(len(b.phis))
	for b.pastPhis = false; !b.usualLines(); {
		at, named, slot := b.at, b.ch == '%', uint32(0)
		if b.ch == '#' { // a debug record
			b.skipRecord()
			continue
		}
		if named {
			slot = b.declareLocal(at + 1)
			b.expect('=')
		}
		b.out.Pos = uint32(b.at)
		firstReg := mir.Reg(len(b.f.Regs))
		opcode := b.word()
		if opcode != "phi" {
			b.pastPhis = true
		} else if b.pastPhis {
			b.failf(at, "a phi must come before the other instructions of its block")
		}
		x := b.instruction(opcode)
		b.attachments()
		if len(b.f.Operands)+len(b.parts) > maxWritten+b.fn.end-b.fn.start {
			b.failf(at, "this function is too large with the members of its structures and arrays written out; copy those with llvm.memcpy")
		}
		if x.t != nil && x.t != b.void {
			if !named {
				slot = b.unnamedLocal()
			}
			b.nameResult(slot, x, firstReg, at)
			continue
		}
		if named {
			b.failf(at, "this instruction gives no value, so it cannot have a name")
		}
		if x.t == nil {
			return
		}
	}
}

// attachments reads the metadata at the end of an instruction, and returns the node of its !prof, or -1.
func (b *body) attachments() (profile int64) {
	for profile = -1; b.ch == '!' || b.eat(','); {
		if kind, node := b.attachment(); kind == "prof" {
			profile = node
		}
	}
	return profile
}

// more reads a comma, and reports whether something other than metadata follows it.
func (b *body) more() bool { return b.eat(',') && b.ch != '!' }

// instruction reads what follows an opcode. It returns a value, one of type void, or for a terminator, none.
func (b *body) instruction(opcode string) operand {
	switch opcode {
	case "load":
		return b.load()
	case "store":
		return b.store()
	case "getelementptr":
		return b.elementPointer(false)
	case "icmp", "fcmp":
		return b.compare(opcode == "fcmp", false)
	case "phi":
		return b.phi()
	case "call":
		return b.call(0)
	case "tail", "musttail", "notail":
		b.expectWord("call")
		return b.call(tailFlags(opcode))
	case "select":
		return b.choice(false)
	case "alloca":
		return b.alloca()
	case "fneg":
		return b.negation()
	case "freeze":
		return b.freeze()
	case "extractvalue":
		return b.extractValue()
	case "insertvalue":
		return b.insertValue()
	case "extractelement":
		return b.extractElement()
	case "insertelement":
		return b.insertElement()
	case "shufflevector":
		return b.shuffle()
	case "atomicrmw":
		return b.atomicUpdate()
	case "cmpxchg":
		return b.compareExchange()
	case "fence":
		return b.fence()
	case "va_arg":
		return b.vaArg()
	case "br":
		b.branch()
	case "ret":
		b.ret()
	case "switch":
		b.switchOn()
	case "indirectbr":
		b.indirectBranch()
	case "unreachable":
	default:
		if op := binaryOpcode(opcode); op != 0 {
			return b.binary(op, false)
		}
		if op := castOpcode(opcode); op != 0 {
			return b.cast(op, b.pos(), false)
		}
		b.noInstruction(opcode)
	}
	return operand{}
}

func (b *body) noInstruction(opcode string) {
	switch opcode {
	case "invoke", "landingpad", "resume", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret":
		b.failf(b.pos(), "%s is not supported: there are no exceptions", opcode)
	case "callbr":
		b.unsupported(b.pos(), "callbr (inline assembly that jumps)")
	}
	if b.ch == ':' || opcode == "" && b.ch == '}' {
		b.failf(b.pos(), "the block before this does not end in br, ret, switch, indirectbr or unreachable")
	}
	b.moveTo(b.pos())
	b.expected("an instruction")
}

// pos returns the offset of the instruction that is being read.
func (b *body) pos() int { return int(b.out.Pos) }

func (b *body) nothing() operand { return operand{t: b.void} }
