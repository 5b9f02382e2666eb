package llvmir

import (
	"math"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// attachment reads "!kind !n", and returns the kind and the number, which is -1 for a node that has none.
func (p *parser) attachment() (kind string, node int64) {
	end := p.span(p.at+1, nameChar)
	if p.ch != '!' || end == p.at+1 {
		p.expected("metadata")
	}
	kind = p.text[p.at+1 : end]
	if p.moveTo(end); p.ch != '!' {
		p.expected("a node of metadata")
	}
	if node, end = p.digits(p.at + 1); end > p.at+1 {
		p.moveTo(end)
		return kind, node
	}
	p.moveTo(p.span(end, nameChar))
	p.skipGroup()
	return kind, -1
}

// metadataDefinition skips a node, unless it holds branch weights or a flag of the module.
func (r *reader) metadataDefinition() {
	node, _ := r.digits(r.at + 1)
	isNumbered := classes[r.byteAt(r.at+1)]&digit != 0
	r.moveTo(r.span(r.at+1, nameChar))
	r.expect('=')
	r.eatWord("distinct")
	if r.ch != '!' {
		r.expected("a node of metadata")
	}
	at := r.at
	r.skipRecord()
	end := r.at
	if rest, ok := strings.CutPrefix(r.text[at:end], `!{!"branch_weights"`); ok && isNumbered {
		r.moveTo(end - len(rest))
		r.branchWeights(node)
	} else if strings.HasPrefix(r.text[at:end], "!{i32 ") {
		r.moveTo(at + len("!{i32 "))
		r.moduleFlag()
	}
	r.moveTo(end)
}

func (r *reader) branchWeights(node int64) {
	var weights []int64
	for r.eat(',') {
		if r.eatWord("i32") {
			weights = append(weights, r.integer(r.ints[32])&math.MaxUint32)
		} else {
			r.skipOperand()
		}
	}
	const lopsided = 9 // to one
	for i := 0; i < 2 && len(weights) == 2; i++ {
		if weights[i] > lopsided*weights[1-i] {
			r.file.likely[node] = i
		}
	}
}

func (r *reader) moduleFlag() {
	r.word()
	if !r.eat(',') || !r.eat('!') || r.ch != '"' {
		return
	}
	switch key := r.quoted(); {
	case !r.eat(','):
	case key == "PIC Level":
		r.pic = true
	case key == "PIE Level":
		r.pie = true
	case key == "target-abi" && r.eat('!'):
		r.file.abi.at = r.at
		r.file.abi.text = r.quoted()
	case key == "override-stack-alignment":
		r.unsupported(r.at, "override-stack-alignment (-mstack-alignment)")
	case key == "Code Model" && r.eatWord("i32"):
		r.far = map[string]mir.SymbolFlags{"3": mir.Far, "4": mir.Far | mir.Large}[r.word()]
	}
}
