package machine

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

const defaultMode = "DefaultMode"

// chooseMode takes the mapping's hardware mode, or else the first in which types and classes are widest.
func (r *reader) chooseMode() {
	modes := r.defs("HwMode")
	if name := r.mapping.HardwareMode; name.Value != "" {
		var names []string
		for _, mode := range modes {
			names = append(names, mode.Name())
		}
		i := slices.Index(names, name.Value)
		if i < 0 {
			diag.Throw(diag.Unknown(name.Pos, "hardware mode", name.Value, slices.Values(names)).Note("the target has " + diag.Count(len(names), "mode") + ": " + diag.And(names, "and")))
		}
		if name.Value != defaultMode {
			r.Mode = modes[i]
		}
		return
	}
	choices := slices.Concat(r.defs("ValueTypeByHwMode"), r.defs("RegClassByHwMode"))
	widest := widthIn(nil, choices)
	for _, mode := range modes {
		if width := widthIn(mode, choices); width > widest {
			r.Mode, widest = mode, width
		}
	}
}

func widthIn(mode *tablegen.Record, choices []*tablegen.Record) (bits int) {
	for _, def := range choices {
		def = inMode(def, mode)
		if def.IsA("RegisterClass") {
			def = inMode(def.Field("RegTypes").At(0).Def(), mode)
		}
		bits += number(def, "Size")
	}
	return bits
}

// inMode returns what a HwModeSelect has for a mode, or nil if it has nothing. Any other def stands for itself.
func inMode(def, mode *tablegen.Record) *tablegen.Record {
	if !def.IsA("HwModeSelect") {
		return def
	}
	modes, objects := list(def, "Modes", "HwMode"), list(def, "Objects", "")
	if len(modes) != len(objects) {
		diag.Fail(diag.OfRecord(def), "%s has %s, but %s", def.Name(), diag.Count(len(modes), "hardware mode"), diag.Count(len(objects), "object"))
	}
	i := slices.Index(modes, mode)
	if i < 0 {
		i = slices.IndexFunc(modes, func(m *tablegen.Record) bool { return m.Name() == defaultMode })
	}
	if i < 0 {
		return nil
	}
	return objects[i]
}

// byMode returns the def that has a def's sizes: the one that a field gives for the target's mode, or else itself.
func (r *reader) byMode(def *tablegen.Record, name string) *tablegen.Record {
	if chosen := inMode(field(def, name, tablegen.Def, "a def").Def(), r.Mode); chosen != nil {
		return chosen
	}
	return def
}

func (r *reader) otherMode() string {
	if r.Mode == nil {
		return "it is not for the default hardware mode"
	}
	return "it is not for the hardware mode " + r.Mode.Name()
}

func (r *reader) readTypes() {
	r.types = map[*tablegen.Record]*Type{}
	defs := r.defs("ValueType")
	// A pointer type is a second def of the integer that it stands for.
	first := map[string]*Type{}
	for i, def := range defs {
		if def.IsA("HwModeSelect") || def.Anonymous() && number(def, "Size") == 0 {
			continue
		}
		need(def, "value type", "Size")
		key, value := text(def, "LLVMName"), i+1
		if isSet(def.Field("Value")) {
			value = number(def, "Value")
			key = strconv.Itoa(value)
		} else if key == "" {
			key = def.Name()
		}
		if first[key] == nil {
			first[key] = r.newType(def, value)
			r.Types = append(r.Types, first[key])
		}
		r.types[def] = first[key]
	}
	slices.SortStableFunc(r.Types, func(a, b *Type) int { return a.Value - b.Value })
	for _, def := range defs {
		if t := r.types[inMode(def, r.Mode)]; t != nil {
			r.types[def] = t
		}
	}
}

func (r *reader) newType(def *tablegen.Record, value int) *Type {
	t := &Type{
		Record: def, Name: def.Name(), Value: value, Bits: max(0, number(def, "Size")),
		Integer: flag(def, "isInteger"), Float: flag(def, "isFP"), Scalable: flag(def, "isScalable"), Overloaded: flag(def, "isOverloaded"),
	}
	if t.Elem = t; flag(def, "isVector") {
		if t.Lanes, t.Elem = number(def, "nElem"), r.types[def.Field("ElementType").Def()]; t.Elem == nil || t.Lanes < 1 {
			diag.Fail(diag.OfRecord(def), "the vector type %s needs an ElementType and a positive nElem", def.Name())
		}
	} else if def.Field("isVector").Kind() == tablegen.None {
		r.spellOut(t)
	}
	return t
}

// spellOut takes from a type's name what the records of LLVM 16 and earlier do not say.
func (r *reader) spellOut(t *Type) {
	parts := typeName.FindStringSubmatch(t.Name)
	if parts == nil {
		t.Overloaded = slices.Contains([]string{"iAny", "fAny", "vAny", "iPTRAny", "Any"}, t.Name)
		return
	}
	t.Scalable, t.Integer, t.Float = parts[1] != "", parts[4] == "i", parts[4] != "i"
	if elem := r.types[r.records.Def(parts[3])]; parts[2] != "" && elem != nil {
		t.Lanes, _ = strconv.Atoi(parts[2])
		t.Elem = elem
	}
}

var typeName = regexp.MustCompile(`^(?:(nx)?v(\d{1,5}))?((i|f|bf|ppcf)\d+)$`)

func (t *Type) isScalarInteger() bool { return t.Integer && t.Lanes == 0 }
