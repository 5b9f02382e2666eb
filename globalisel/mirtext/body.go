package mirtext

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/textform"
)

// body is the state of reading a function's blocks.
type body struct {
	block    mir.BlockID
	declared bool // the current block lists its successors
	inferred []mir.BlockID
}

func (e *Editor) readBody(field *field) {
	f, text := e.f, e.src.Text[:field.end]
	e.text, e.at = text[:lineEnd(text, field.value)], field.value
	if !e.eat('|') {
		e.expected(`"|" and then the blocks`)
	}
	// Reserving room keeps one huge function from being copied as it grows.
	lines := strings.Count(text[field.value:], "\n")
	room := min(lines, (field.end-field.value)/16)
	f.Instrs, f.Operands, f.Regs = slices.Grow(f.Instrs, room*7/4), slices.Grow(f.Operands, room*6), slices.Grow(f.Regs, room)
	accesses := strings.Count(text[field.value:], "::")
	f.Mems, f.Strings = slices.Grow(f.Mems, min(accesses, room)), slices.Grow(f.Strings, min(accesses, room))
	var b body
	for at := len(e.text) + 1; at < len(text); at = len(e.text) + 1 {
		e.text, e.at = text[:lineEnd(text, at)], at
		switch c := e.peek(); {
		case c == 0 || c == '#':
			continue
		case c == 'b' && e.eatText("bb."):
			e.label(&b)
		case b.block == 0:
			e.expected(`a block label such as "bb.0:"`)
		case c == 's' && e.eatText("successors:"):
			e.successors(&b)
		case c == 'l' && e.eatText("liveins:"):
			e.liveIns(&b)
		default:
			e.instruction(b.block)
		}
		if e.peek() != 0 {
			e.expected("the end of the line")
		}
	}
	e.endBlock(&b)
	for id, at := range e.blockRefs {
		if at >= 0 {
			e.failf(at, "bb.%d is never defined", f.Blocks[id].Number)
		}
	}
	e.readJumpTables()
	for _, id := range b.inferred {
		if !e.returns(id) {
			f.InferSuccessors(id)
		}
	}
	last := f.Instrs[f.Blocks[b.block].Last].Op
	if !e.closed && e.end == len(e.src.Text) && f.Machine.Props().Of(last)&mir.Terminator == 0 && (last < mir.FirstUnknown || len(f.Machine.Instrs) > 0) {
		e.failf(e.end-1, `the file ends with no return and no "..."; is it cut short?`)
	}
}

// returns reports whether a block that lists no successors leaves the function by an instruction that a machine
// without a target cannot know. llc lists all successors; in other text, only the instruction's name can tell.
func (e *Editor) returns(b mir.BlockID) bool {
	f := e.f
	last := f.Blocks[b].Last
	for f.Machine.Props().Of(f.Instrs[last].Op)&mir.IsDebug != 0 {
		last = f.Instrs[last].Prev
	}
	op := f.Instrs[last].Op
	if op < mir.FirstUnknown || len(f.Machine.Instrs) > 0 {
		return false
	}
	for id := last; id != 0; id = f.Instrs[id].Prev {
		if f.Machine.Props().Of(f.Instrs[id].Op)&mir.IsPhi == 0 && slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return o.Kind == mir.KindBlock }) {
			return false
		}
	}
	return e.inFull() || slices.ContainsFunc(returnPrefixes, func(p string) bool { return strings.HasPrefix(f.OpName(op), p) })
}

// returnPrefixes start the names of returns and tail calls on x86, AArch64 and RISC-V.
var returnPrefixes = []string{"RET", "TCRETURN", "PseudoRET", "PseudoTAIL"}

func (e *Editor) endBlock(b *body) {
	if b.block != 0 && !b.declared {
		b.inferred = append(b.inferred, b.block)
	}
}

// blockRef reads a block's number and name, after "bb.".
func (e *Editor) blockRef() mir.BlockID {
	at := e.at
	n := e.number(maxNumber)
	e.name()
	id := e.blocks.get(n)
	if id == 0 {
		id = uint32(len(e.f.Blocks))
		e.f.Blocks = append(e.f.Blocks, mir.Block{Number: uint32(n)})
		e.blockRefs, textform.Of(e.f).NextBlock = append(e.blockRefs, at), max(textform.Of(e.f).NextBlock, n+1)
		e.blocks.set(n, id)
	}
	return mir.BlockID(id)
}

func (e *Editor) label(b *body) {
	f, start := e.f, e.at-len("bb.")
	e.endBlock(b)
	id := e.blockRef()
	if e.blockRefs[id] < 0 {
		e.failf(start, "bb.%d is defined twice", f.Blocks[id].Number)
	}
	e.blockRefs[id] = -1
	if e.eat('(') {
		for e.raw(); e.eat(','); {
			e.raw()
		}
		e.expect(')')
	}
	e.expect(':')
	if b.block == 0 {
		f.Entry = id
	} else {
		f.Blocks[b.block].Next = id
	}
	b.block, b.declared = id, false
	blk := &f.Blocks[id]
	blk.Succ, blk.LiveIn = uint32(len(f.Succs)), uint32(len(f.LiveIns))
	textform.Of(f).EditHeader(uint32(id)).Label = e.text[start:e.at]
}

// keepList keeps the current line, which lists successors or live-ins after its key, in text.
func (e *Editor) keepList(b *body, key string, text *string) {
	if e.f.Blocks[b.block].First != 0 {
		e.failf(e.at-1, "this list must come before the block's instructions")
	}
	line := strings.TrimRight(e.text[e.at-len(key):], " \t")
	if *text == "" {
		*text = line
	} else if *text += "\n    " + line; len(*text) > 1<<16 {
		e.failf(e.at-1, "put this block's list on one line")
	}
}

func (e *Editor) successors(b *body) {
	f := e.f
	e.keepList(b, "successors:", &textform.Of(f).EditHeader(uint32(b.block)).Successors)
	b.declared = true
	for more := e.peek() != 0; more; more = e.eat(',') {
		if !e.eatText("%bb.") {
			e.expected("a block")
		}
		f.Succs = append(f.Succs, e.blockRef())
		f.Blocks[b.block].NumSuccs++
		if e.eat('(') {
			e.run(isWord)
			e.expect(')')
		}
	}
}

func (e *Editor) liveIns(b *body) {
	f := e.f
	e.keepList(b, "liveins:", &textform.Of(f).EditHeader(uint32(b.block)).LiveIns)
	for more := e.peek() != 0; more; more = e.eat(',') {
		e.expect('$')
		if r, ok := f.Machine.Register(e.run(isWord)); ok && r != 0 {
			f.LiveIns = append(f.LiveIns, r)
			f.Blocks[b.block].NumLiveIns++
		}
		if e.eat(':') {
			e.run(isWord)
		}
	}
}

// trailers are the words that start what follows an instruction's operands.
var trailers = []string{
	"debug-location", "debug-instr-number", "pre-instr-symbol", "post-instr-symbol", "heap-alloc-marker",
	"pcsections", "mmra", "cfi-type", "deactivation-symbol",
}

func (e *Editor) instruction(block mir.BlockID) {
	f := e.f
	in := mir.Instr{First: uint32(len(f.Operands)), Pos: uint32(e.at)}
	if c := e.peek(); c == '%' || c == '$' || e.atRegisterFlag() {
		for more := true; more; more = e.eat(',') {
			if in.NumDefs == 1<<16-1 {
				e.failf(e.at, "an instruction can have at most %d results", in.NumDefs)
			}
			f.Operands = append(f.Operands, e.register(mir.Def))
			in.NumDefs++
		}
		e.expect('=')
	}
	e.opcode(&in)
	debug := f.Machine.Props().Of(in.Op)&mir.IsDebug != 0
	for more := e.peek() != 0 && e.peek() != ':'; more; more = e.eat(',') {
		if c := e.peek(); c >= 'a' && slices.Contains(trailers, e.text[e.at:span(e.text, e.at, isWord)]) {
			start := e.at
			for e.raw(); e.eat(','); {
				e.raw()
			}
			in.Trailer = f.AddString(strings.TrimRight(e.text[start:e.at], " \t"))
			break
		}
		o := e.operand()
		if debug && o.Kind == mir.KindReg {
			o.Flags |= mir.Debug
		}
		f.Operands = append(f.Operands, o)
	}
	if e.eatText("::") {
		in.Mem = uint32(len(f.Mems))
		for more := true; more; more = e.eat(',') {
			f.Mems = append(f.Mems, e.access())
			in.NumMems++
		}
	}
	f.Insert(&in, block, 0)
}

// opcode reads an instruction's flags and opcode.
func (e *Editor) opcode(in *mir.Instr) {
	f := e.f
	for {
		word := e.run(isWord)
		at := e.at - len(word)
		if word == "" || charClass[word[0]]&isDigit != 0 {
			e.at = at
			e.expected("an instruction")
		}
		if word[0] >= 'a' {
			if i := slices.Index(spelling.Flags, word); i >= 0 {
				in.Flags |= 1 << i
				continue
			}
		}
		if in.Op = f.Machine.Opcode(word); in.Op != 0 {
			return
		}
		switch {
		case word == "BUNDLE":
			e.failf(at, "instruction bundles are not supported")
		case word == strings.ToLower(word):
			e.failf(at, "unknown instruction flag %q%s", word, diag.Suggest(word, slices.Values(spelling.Flags)))
		case strings.HasPrefix(word, "G_") && len(f.Machine.Banks) > 1:
			e.failf(at, "in function %s: unknown generic opcode %s%s", f.Name, word, diag.Suggest(word, f.Machine.OpNames()))
		}
		if in.Op = e.unknown[word]; in.Op == 0 {
			if len(textform.Of(f).Opcodes) == 1<<16-int(mir.FirstUnknown) {
				e.failf(at, "a function can name at most %d opcodes that the target does not declare", len(textform.Of(f).Opcodes))
			}
			if e.unknown == nil {
				e.unknown = map[string]mir.Opcode{}
			}
			in.Op = mir.FirstUnknown + mir.Opcode(len(textform.Of(f).Opcodes))
			e.unknown[word], textform.Of(f).Opcodes = in.Op, append(textform.Of(f).Opcodes, word)
		}
		return
	}
}
