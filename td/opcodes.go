package td

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// readOpcodes reads the relocations and the generic opcodes that a target declares.
func (l *loader) readOpcodes(m *mir.Machine) {
	l.atMost("relocations", model.MaxClasses)
	l.target.RelocMeanings = map[uint16]model.Meaning{}
	l.each("relocations", func(name diag.Text, v *value) {
		l.only("", v, relocationForm)
		reloc := mir.Reloc{Name: tomlin.Identifier(v.Need("a relocation", "flag").AsText(), "-."), GOT: v.Get("got").Boolean(false)}
		if does := optionalPattern(v.Get("does")); does != nil {
			l.target.RelocMeanings[uint16(len(m.Relocs))] = model.Meaning{Name: name, Is: does}
		}
		l.target.Relocs[tomlin.Identifier(name, "")] = uint16(len(m.Relocs))
		m.Relocs = append(m.Relocs, reloc)
	})
	l.atMost("opcodes", model.MaxClasses)
	builtin := new(mir.Machine)
	l.each("opcodes", func(name diag.Text, v *value) {
		l.only("", v, opcodeForm)
		var properties []string
		for _, item := range v.Get("properties").List() {
			properties = append(properties, opcodeProperties[tomlin.Choose(item.AsText(), "property", opcodeProperties)])
		}
		signature := v.Need("an opcode", "signature").AsText()
		bare, names := splitSignature(signature)
		line := fmt.Sprintf("%s | %s | %s", tomlin.Identifier(name, ""), bare, strings.Join(properties, " "))
		s, err := mir.ParseSignature(line)
		switch {
		case err != nil:
			diag.Fail(signature.Pos, "%v", err)
		case builtin.Opcode(s.Name) != 0:
			diag.Fail(name.Pos, "every target already has %s", s.Name)
		case name.Value != strings.ToLower(name.Value) || strings.HasPrefix(name.Value, "g_"):
			diag.Fail(name.Pos, "write an opcode as patterns do, in lower case without G_: %s", strings.TrimPrefix(strings.ToLower(name.Value), "g_"))
		case s.Props&mir.Commutative != 0 && (len(s.Params) < 2 || s.Params[0] != s.Params[1]):
			diag.Fail(signature.Pos, "the first two operands of a commutative opcode must have one type")
		}
		op := &model.Opcode{Record: l.entryRecord(name, v), Signature: signature.Value, Names: names}
		op.Faulty = !l.try("", func() {
			if v.Get("properties") == nil {
				v.Need("an opcode without properties", "does")
			}
			op.Does = does(v.Get("does"))
		})
		m.Generic, l.target.Opcodes = append(m.Generic, line), append(l.target.Opcodes, op)
	})
}

var signatureWord = regexp.MustCompile(`(\w+)(?::\$(\w+))?|\.\.\.|[^\s,]`)

// splitSignature returns a signature such as "x = x:$a x:$b" without its names, and those.
func splitSignature(text diag.Text) (bare string, names []diag.Text) {
	var words []string
	for _, m := range signatureWord.FindAllStringSubmatchIndex(text.Value, -1) {
		if m[2] < 0 {
			words = append(words, text.Value[m[0]:m[1]])
			continue
		}
		var name diag.Text
		if m[4] >= 0 {
			name = text.Slice(m[4], m[5])
			if slices.ContainsFunc(names, func(other diag.Text) bool { return other.Value == name.Value }) {
				diag.Fail(name.Pos, "$%s is already an operand of this opcode", name.Value)
			}
		}
		words, names = append(words, text.Value[m[2]:m[3]]), append(names, name)
	}
	return strings.Join(words, " "), names
}
