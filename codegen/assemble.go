package codegen

import (
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Piece is one function as machine code or as assembly text, with its constants and jump tables. It is not yet placed
// anywhere, shares nothing with the function that it was made from, and never changes.
type Piece struct {
	global   mir.GlobalID
	features mir.FeatureSet
	align    int64
	printed  bool

	code    []byte // or its text
	unwind  []byte // DWARF's instructions for its frame
	links   []link
	externs []string       // the names that it has for what is perhaps not in the module
	pool    []poolConstant // by index in Function.Pool
	entries []uint32       // its jump tables, end to end: each an offset in code, plus its own in its table
	tables  []byte         // or their text
	labels  []placedLabel
}

// Size returns how many bytes of code, or of text, the function has.
func (p *Piece) Size() int { return len(p.code) }

// link is a place in a piece that holds the address of something. In text, only what it leads to is known.
type link struct {
	at, relocation uint32
	kind           linkKind
	index          uint32
	addend         int64
}

type linkKind uint8

const (
	toGlobal linkKind = iota // index is a GlobalID
	toSymbol                 // likewise, but the relocation is about the symbol, not only its address
	toCallee                 // likewise, from a call
	toExtern                 // index is in Piece.externs
	toPool                   // index is in Piece.pool
	toTables                 // index is an offset in the piece's jump tables
	toSelf                   // index is an offset in its code
)

type placedLabel struct {
	global mir.GlobalID
	offset uint32
}

// Assembler turns finished functions into pieces. It reuses its arrays, so each goroutine needs its own.
type Assembler struct {
	encoder  Encoder
	format   Format
	features mir.FeatureSet // that format is for
	f        *mir.Function
	props    mir.PropTable
	module   *mir.Module
	piece    *Piece

	// Instructions are first encoded end to end, with the branches and padding left out as gaps.
	code     Code
	gaps     []gap
	starts   []codePoint // by block
	changes  []frameChange
	links    []link
	tableAt  []uint32 // by jump table, one more than its first entry in the piece
	tables   []*mir.JumpTable
	entries  int
	unwinder unwinder

	current mir.InstrID // the one being printed
	fault   error       // the first that naming its operands met
}

// codePoint is a place in Assembler.code that follows some gaps.
type codePoint struct {
	at, gaps int32
	known    bool
}

type frameChange struct {
	codePoint
	id mir.InstrID
}

// maxCode keeps every distance in a function within 32 signed bits.
const maxCode = 1 << 30

// NewAssembler returns an Assembler for the machine that e encodes.
func NewAssembler(e Encoder) *Assembler {
	a := &Assembler{encoder: e}
	a.format = e.Format(&a.features)
	return a
}

func (a *Assembler) start(m *mir.Module, f *mir.Function) error {
	if f.Global == 0 || int(f.Global) >= len(m.Globals) || m.Globals[f.Global].Kind != mir.Procedure {
		return f.Errorf(0, "the function is not a procedure of its module")
	}
	if f.Machine.PointerBits != 64 || f.Machine.BigEndian {
		return globalError(&m.Globals[f.Global], "cannot be assembled: objects are only for 64-bit little-endian machines")
	}
	if f.Features != a.features {
		a.features = f.Features
		a.format = a.encoder.Format(&a.features)
	}
	a.f, a.props, a.module, a.entries, a.fault = f, f.Machine.Props(), m, 0, nil
	a.piece = &Piece{global: f.Global, features: f.Features, align: int64(max(1, a.format.FunctionAlign))}
	a.code.Bytes, a.code.References = a.code.Bytes[:0], a.code.References[:0]
	a.gaps, a.changes, a.links, a.tables = a.gaps[:0], a.changes[:0], a.links[:0], a.tables[:0]
	a.starts = append(a.starts[:0], make([]codePoint, len(f.Blocks))...)
	a.tableAt = append(a.tableAt[:0], make([]uint32, len(f.JumpTables))...)
	a.unwinder.reset(&a.format)
	return nil
}

// Assemble encodes a function of m, in which only the machine's own instructions and CFI are left.
// The function's blocks keep their order. Its code can have up to 1 GiB.
func (a *Assembler) Assemble(m *mir.Module, f *mir.Function) (*Piece, error) {
	if err := a.start(m, f); err != nil {
		return nil, err
	}
	if err := a.encodeBlocks(); err != nil {
		return nil, err
	}
	return a.piece, a.finish()
}

func (a *Assembler) encodeBlocks() error {
	for b := a.f.Entry; b != 0; b = a.f.Blocks[b].Next {
		if err := a.encodeBlock(b); err != nil {
			return err
		}
	}
	if len(a.code.Bytes) == 0 && !slices.ContainsFunc(a.gaps, func(g gap) bool { return g.branch != 0 }) {
		// Even a function that does nothing needs an address of its own.
		a.code.Bytes = append(a.code.Bytes, make([]byte, a.piece.align)...)
		a.encoder.Pad(a.code.Bytes)
	}
	return a.relax()
}

func (a *Assembler) here() codePoint {
	return codePoint{int32(len(a.code.Bytes)), int32(len(a.gaps)), true}
}

func (a *Assembler) encodeBlock(b mir.BlockID) error {
	f := a.f
	if power := f.Blocks[b].Align; power > 0 {
		align := int32(1) << min(power, maxBlockAlign)
		a.gaps = append(a.gaps, gap{at: int32(len(a.code.Bytes)), align: align})
		a.piece.align = max(a.piece.align, int64(align))
	}
	a.starts[b] = a.here()
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		switch op := f.Instrs[id].Op; {
		case op == mir.Cfi:
			a.changes = append(a.changes, frameChange{a.here(), id})
			continue
		case op < mir.FirstTarget:
			return f.Errorf(id, "%s is not an instruction of the machine", f.OpName(op))
		case a.props.Of(op)&mir.Terminator != 0:
			if to := flow.Target(f, id); to != nil {
				a.gaps = append(a.gaps, gap{})
				g := &a.gaps[len(a.gaps)-1]
				g.at, g.branch, g.to = int32(len(a.code.Bytes)), id, mir.BlockID(to.Index)
				if err := a.grow(g, 0, 0); err != nil {
					return err
				}
				continue
			}
		}
		if err := a.encoder.Encode(&a.code, f, id); err != nil {
			return err
		}
		if len(a.code.Bytes) > maxCode {
			return f.Errorf(id, "the function has more than 1 GiB of code")
		}
		for i := range a.code.References {
			if err := a.addReference(id, &a.code.References[i]); err != nil {
				return err
			}
		}
		a.code.References = a.code.References[:0]
	}
	return nil
}

func (a *Assembler) addReference(id mir.InstrID, r *Reference) (err error) {
	l := link{kind: toSelf}
	if r.To.Kind != mir.KindNone {
		l, err = a.linkTo(id, r.To)
	}
	l.at, l.relocation, l.addend = uint32(r.At), r.Type, r.Addend
	a.links = append(a.links, l)
	return err
}

// linkTo finds what an operand of an instruction leads to, and adds that to the piece if it belongs there.
func (a *Assembler) linkTo(id mir.InstrID, o mir.Operand) (link, error) {
	f, p := a.f, a.piece
	switch o.Kind {
	case mir.KindGlobal:
		s := &f.Symbols[o.Index]
		switch {
		case s.Global == 0 && len(s.Name) > 1 && s.Name[0] == '&':
			i := slices.Index(p.externs, s.Name[1:]) // they are the target's few library functions
			if i < 0 {
				i, p.externs = len(p.externs), append(p.externs, s.Name[1:])
			}
			return link{kind: toExtern, index: uint32(i)}, nil
		case s.Global == 0 || int(s.Global) >= len(a.module.Globals):
			return link{}, f.Errorf(id, "%s is not in the module", s.Name)
		case o.Sub != 0:
			return link{kind: toSymbol, index: uint32(s.Global)}, nil
		case a.props.Of(f.Instrs[id].Op)&mir.Returns != 0, flow.Calls(f, id):
			return link{kind: toCallee, index: uint32(s.Global)}, nil
		}
		return link{kind: toGlobal, index: uint32(s.Global)}, nil
	case mir.KindPool:
		if o.Imm > 0 && o.Imm <= int64(len(f.Pool)) {
			return link{kind: toPool, index: uint32(o.Imm - 1)}, a.useConstant(id, int(o.Imm-1))
		}
	case mir.KindText:
		if t := f.JumpTable(o); t != nil {
			i, _ := slices.BinarySearchFunc(f.JumpTables, t.ID, func(t mir.JumpTable, id int) int { return t.ID - id })
			if a.tableAt[i] == 0 {
				a.tableAt[i], a.entries, a.tables = uint32(a.entries+1), a.entries+len(t.Blocks), append(a.tables, t)
			}
			return link{kind: toTables, index: 4 * (a.tableAt[i] - 1)}, nil
		}
	}
	return link{}, f.Errorf(id, "%s has %s, which has no address here", f.OpName(f.Instrs[id].Op), o.Kind)
}

// finish fills the gaps, and moves everything else past them.
func (a *Assembler) finish() error {
	f, p := a.f, a.piece
	p.code, p.links = make([]byte, a.offset(a.here())), slices.Clone(a.links)
	var from, to int32
	links := p.links
	upTo := func(end int32) {
		for ; len(links) > 0 && links[0].at < uint32(end); links = links[1:] {
			l := &links[0]
			if l.at += uint32(to - from); l.kind == toSelf {
				l.index, l.addend = uint32(int64(l.at)+l.addend), 0
			}
		}
		to, from = to+int32(copy(p.code[to:], a.code.Bytes[from:end])), end
	}
	for i := range a.gaps {
		g := &a.gaps[i]
		upTo(g.at)
		if b := p.code[to : to+g.size]; g.branch != 0 {
			a.encoder.EncodeBranch(b, f, g.branch, int64(a.offset(a.starts[g.to])-to))
		} else if len(b) > 0 {
			a.encoder.Pad(b)
		}
		to += g.size
	}
	upTo(int32(len(a.code.Bytes)))

	for _, c := range a.changes {
		if err := a.unwinder.encode(f, c.id, a.offset(c.codePoint)); err != nil {
			return err
		}
	}
	p.unwind, p.entries = slices.Clone(a.unwinder.bytes), make([]uint32, 0, a.entries)
	for _, t := range a.tables {
		for i, b := range t.Blocks {
			p.entries = append(p.entries, uint32(a.offset(a.starts[b]))+uint32(4*i))
		}
	}
	for _, l := range f.Labels { // that of a removed block comes to lie at the start
		p.labels = append(p.labels, placedLabel{l.Label, uint32(a.offset(a.starts[l.Block]))})
	}
	return a.checkTables()
}

func (a *Assembler) checkTables() error {
	for _, t := range a.tables {
		if slices.ContainsFunc(t.Blocks, func(b mir.BlockID) bool { return !a.starts[b].known }) {
			return globalError(&a.module.Globals[a.f.Global], "has a jump table that names a removed block")
		}
	}
	return nil
}
