package selector

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// checkOpcode checks the does of a generic opcode that the target declares, and returns its size.
func (c *compiler) checkOpcode(op *model.Opcode, states map[*model.Opcode]*opcodeState) (size int) {
	if states[op] == nil {
		states[op] = new(opcodeState)
	}
	own := states[op]
	c.visit(&own.state, op.Name, op.Pos, func() bool {
		return c.tryNames(op.Record, func() {
			for _, m := range op.Does {
				for _, n := range c.describeOpcode(op, m).nodes {
					if own.size++; n.step != nil && n.step.keys[0] >= uint32(mir.FirstTarget) {
						own.size += c.checkOpcode(c.t.Opcodes[n.step.keys[0]-uint32(mir.FirstTarget)], states)
					}
				}
				if own.size > maxOpcodeSize {
					diag.Fail(m.Is.Pos, "this meaning has more than %d operations, with those of the opcodes in it written out", maxOpcodeSize)
				}
			}
		}, func(n *names) { n.meanings(op.Does) })
	})
	return own.size
}

// opcodeState is how far the meaning of a declared opcode has been checked.
type opcodeState struct {
	state
	size int // its operations, with those of the opcodes in it
}

const maxOpcodeSize = 4096

func (c *compiler) opcodeSignature(op *model.Opcode) *mir.Signature {
	return c.m.Signature(c.m.Opcode("G_" + strings.ToUpper(op.Name)))
}

func (c *compiler) describeOpcode(op *model.Opcode, m model.Meaning) *elaborator {
	s := c.opcodeSignature(op)
	params, results := slices.Concat(s.Results, s.Params), len(s.Results)
	var spelt []string
	declared := map[string]int{}
	for i, name := range op.Names {
		if spelt = append(spelt, name.Value); i >= results && name.Value != "" {
			declared[name.Value] = 0
		}
	}
	result := 0
	if m.Name.Value != "" {
		if result = slices.Index(spelt[:results], m.Name.Value); result < 0 {
			diag.Fail(m.Name.Pos, "the signature names no result $%s%s", m.Name.Value, diag.Suggest(m.Name.Value, slices.Values(spelt[:results])))
		}
	}
	e := c.own.describe(&model.Rule{Record: op.Record, Match: m.Is}, declared, 0)
	if (e.top.width == nil) != (results == 0) {
		diag.Fail(m.Is.Pos, "either both or neither of does and the signature must have a result")
	}
	var widths [mir.PointerVar + 1]*width
	for _, v := range e.values {
		i := slices.Index(spelt, strings.TrimPrefix(v.name, "$"))
		if v == e.top {
			i = result
		}
		if i < 0 || v.width == nil || params[i].Kind != mir.KindReg {
			continue
		}
		if w := &widths[params[i].Var]; *w == nil {
			*w = v.width
		} else {
			join(*w, v.width, v.pos, (*w).root().name, v.name)
		}
	}
	e.solve()
	for _, n := range e.nodes {
		for i, property := range []string{"load", "store", "effects", "terminator"} {
			if p := mir.MayLoad << i; n.sig.Props&p != 0 && s.Props&p == 0 {
				diag.Fail(n.pos, "for this, %s needs %q among its properties", op.Name, property)
			}
		}
	}
	return e
}
