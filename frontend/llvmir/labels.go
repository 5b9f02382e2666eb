package llvmir

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// label is a block whose address is taken.
type label struct {
	id mir.GlobalID
	at int // of the block's name, in a blockaddress
}

type labelKey struct{ function, block string }

const blockAddress = "blockaddress"

// labelOperands reads what follows "blockaddress", and returns the offsets of the two names too.
func (p *parser) labelOperands() (key labelKey, functionAt, blockAt int) {
	p.expect('(')
	if functionAt = p.at; p.ch != '@' {
		p.expected("the name of a function")
	}
	key.function = p.name(p.at + 1)
	p.expect(',')
	if blockAt = p.at; p.ch != '%' {
		p.expected("the name of a block")
	}
	key.block = p.name(p.at + 1)
	p.expect(')')
	return key, functionAt, blockAt
}

// blockAddress reads what follows that word, and returns the label's global.
func (r *reader) blockAddress() mir.GlobalID {
	key, functionAt, blockAt := r.labelOperands()
	if r.file.labels[key] == 0 {
		end := r.at
		r.moveTo(functionAt)
		s := r.mention()
		id := r.addGlobal(mir.Global{Kind: mir.Label, Linkage: mir.Private, Flags: mir.DSOLocal, Defined: true, Pos: blockAt, Target: s.id})
		r.file.labels[key], s.labels = id, append(s.labels, label{id, blockAt})
		r.moveTo(end)
	}
	return r.file.labels[key]
}

// findLabels makes the globals for the addresses of blocks that a body takes, since its Translator cannot.
func (r *reader) findLabels(fn *function) {
	if !mentionsBlockAddress(r.text[fn.start:fn.end]) {
		return
	}
	for r.moveTo(fn.start); r.at < fn.end; {
		switch {
		case r.ch == '"':
			r.moveTo(r.stringEnd(r.at))
		case r.eatWord(blockAddress):
			if r.ch == '(' {
				r.blockAddress()
			}
		case r.is(nameChar) || r.ch == '%' || r.ch == '@':
			r.moveTo(r.span(r.at+1, nameChar))
		default:
			r.moveTo(r.at + 1)
		}
	}
}

// mentionsBlockAddress looks for the word by its rarest letter, which is several times as fast as strings.Contains.
func mentionsBlockAddress(text string) bool {
	const rare = len("bloc")
	for i := rare; i < len(text); i++ {
		n := strings.IndexByte(text[i:], blockAddress[rare])
		if n < 0 {
			break
		}
		if i += n; strings.HasPrefix(text[i-rare:], blockAddress) {
			return true
		}
	}
	return false
}

// finishLabels checks the labels of a symbol. MIR puts a label on the edge from an indirect branch, so only one
// such branch can lead to it, and clang makes only one in a function. Where there are more, a label becomes a
// byte of data, whose address the branches compare with.
func (r *reader) finishLabels(s *symbol) {
	if len(s.labels) == 0 {
		return
	}
	globals := r.file.Module.Globals
	if s.fn == nil || s.fn.end == 0 {
		r.failf(s.labels[0].at, "%s is not a function that this file defines, so it has no blocks", shorten(s.text))
	}
	s.fn.compares = !globals[s.id].Defined || strings.Count(r.text[s.fn.start:s.fn.end], "indirectbr") > 1
	for _, l := range s.labels {
		if g := &globals[l.id]; s.fn.compares {
			g.Kind, g.Target, g.Constant, g.Size, g.Align = mir.Variable, 0, true, 1, 1
		}
	}
}
