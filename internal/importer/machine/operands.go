package machine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

// shape is a type of operand that is several in MIR, as an address is.
type shape struct {
	name  string
	parts []Part
}

// partName is a way in which constraints can name a part.
type partName struct {
	text    string
	operand *Operand
	part    int
	result  bool
}

// readOperands reads an instruction's outs and ins and, if it has constraints, returns the names that those can use.
func (r *reader) readOperands(in *Instruction, constrained bool) (spellings []partName) {
	names := make([]string, 0, 16)
	unique := func(name string) string {
		if !isName(name) || name == "_" {
			name = "op" + strconv.Itoa(len(names))
		}
		for slices.Contains(names, name) {
			name += "_"
		}
		names = append(names, name)
		return name
	}
	for side, key := range []string{"OutOperandList", "InOperandList"} {
		operands, into := dag(in.Record, key), []*[]*Operand{&in.Outs, &in.Ins}[side]
		if operands.Len() > maxResults*4 {
			diag.Fail(diag.OfRecord(in.Record), "the %s of %s has over %d operands", key, in.Name, maxResults*4)
		}
		for i := range operands.Len() {
			// In (memory $base, $offset):$address, the parts have names of their own.
			arg, name := operands.At(i), operands.ArgName(i)
			def := cmp.Or(arg.Def(), arg.Operator().Def())
			if def == nil {
				diag.Fail(diag.OfRecord(in.Record), "the %s of %s has %s, which is no type of operand", key, in.Name, excerpt(arg))
			} else if def.Name() == "variable_ops" {
				in.Variadic = true
				continue
			}
			o := new(*r.kind(def, in))
			o.Name, o.Parts = unique(name), slices.Clone(o.Parts)
			spell := func(text string, part int) {
				if constrained {
					spellings = append(spellings, partName{text, o, part, side == 0})
				}
			}
			spell(name, 0)
			for j := range o.Parts {
				p, own := &o.Parts[j], arg.ArgName(j)
				if p.Name != "" {
					spell(name+"."+p.Name, j)
				}
				if own != "" {
					spell(own, j)
				}
				if len(o.Parts) == 1 {
					p.Name, p.Block = o.Name, p.Block && in.Terminator
				} else {
					p.Name = unique(cmp.Or(own, o.Name+"_"+cmp.Or(p.Name, strconv.Itoa(j))))
				}
				if side == 0 && p.Class == nil {
					in.LeftOut = "its result $" + o.Name + " is a " + def.Name() + ", which is not in a class that is imported"
				}
			}
			if side == 0 {
				o.shape = nil
			}
			if r.missing[def] {
				in.LeftOut = r.otherMode()
			}
			*into = append(*into, o)
		}
	}
	return spellings
}

// kind returns an operand of some type, but for its names.
func (r *reader) kind(def *tablegen.Record, user *Instruction) *Operand {
	if o := r.kinds[def]; o != nil {
		return o
	}
	if !slices.ContainsFunc(operandClasses, def.IsA) && def.Name() != "unknown" {
		diag.Fail(diag.OfRecord(user.Record), "%s has an operand of %s, which is no register class and no Operand", user.Name, def.Name())
	}
	o := new(Operand)
	if def.IsA("OperandWithDefaultOps") {
		o.Default = dag(def, "DefaultOps")
	}
	info := dag(def, "MIOperandInfo")
	for i := range info.Len() {
		part := info.At(i).Def()
		if part == nil {
			diag.Fail(diag.OfRecord(def), "the MIOperandInfo of %s has %s, which is no type of operand", def.Name(), excerpt(info.At(i)))
		}
		o.Parts = append(o.Parts, r.part(part, def))
		o.Parts[i].Name, o.Parts[i].Block = info.ArgName(i), false
	}
	if info.Len() == 0 { // it is then as many as its defaults are
		o.Parts = slices.Repeat([]Part{r.part(def, def)}, max(1, o.Default.Len()))
	}
	if len(o.Parts) > 1 {
		name := def.Name()
		if !isName(name) {
			name = "operand"
		}
		// A pattern of the same name becomes a fragment.
		for r.names[name] || name == def.Name() && (def.IsA("ComplexPattern") || def.IsA("SDPatternOperator")) {
			name += "_parts"
		}
		o.shape, r.names[name] = &shape{name, o.Parts}, true
		r.shapes = append(r.shapes, o.shape)
	}
	r.kinds[def] = o
	return o
}

var operandClasses = []string{"Operand", "RegisterClass", "RegisterOperand", "RegClassByHwMode", "PointerLikeRegClass", "unknown_class"}

func (r *reader) part(def, whole *tablegen.Record) Part {
	p := Part{Record: def, Class: r.classes[def]}
	if p.Class == nil && cmp.Or(def.Field("RegClass").Def(), def).IsA("RegClassByHwMode") || p.Class != nil && len(p.Class.Types) == 0 {
		r.missing[whole] = true
	}
	if p.Class != nil && p.Class.LeftOut != "" {
		p.Class = nil
	}
	if t := r.types[def.Field("Type").Def()]; t != nil && p.Class == nil {
		p.Block = t.Name == "OtherVT"
	}
	return p
}

// word returns the type of a part as the target format has it.
func (p Part) word() string {
	switch {
	case p.Class != nil:
		return p.Class.Name
	case p.Block:
		return "block"
	}
	return "imm"
}
