package machine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/td/tablegen"
)

// reader builds a Target. It stops at the first fault, with diag.Fail.
type reader struct {
	*Target
	records *tablegen.Records
	mapping *mapping.Mapping

	instrs []*tablegen.Record // of the target's own instructions

	sets     map[*tablegen.Record][]*Register
	work     int                  // the members of all the sets so far
	spelled  map[string]*Register // by MIR's name
	upward   []*Register          // each after its parts
	gathered set                  // the same

	classNames map[string]bool // in LLVM's spelling and in MIR's
	pointer    *Class          // or nil
	general    *Class          // the everyday class of integers, or nil

	kinds   map[*tablegen.Record]*Operand // what operands of one type have in common
	missing map[*tablegen.Record]bool     // the types of operand that the hardware mode lacks
}

// New reads the target that the records describe. The mapping, which can be nil, has what TableGen does not say.
func New(records *tablegen.Records, m *mapping.Mapping) (*Target, error) {
	r := &reader{Target: &Target{names: map[string]bool{}}, records: records, mapping: cmp.Or(m, new(mapping.Mapping))}
	if err := diag.Catch(r.read); err != nil {
		return nil, err
	}
	return r.Target, nil
}

func (r *reader) read() {
	r.readTarget()
	r.chooseMode()
	r.readTypes()
	r.readFeatures()
	r.readCPUs()
	r.readRegisters()
	r.readClasses()
	r.countUses()
	r.choosePointer()
	r.measureRegisters()
	r.settleClasses()
	r.readBanks()
	r.synthesizeClasses()
	r.resolvePointerClasses()
	r.reserveRegisters()
	r.readInstructions()
}

// bigEndian has the targets of LLVM whose only or usual byte order is that. TableGen does not say.
var bigEndian = []string{"lanai", "m68k", "sparc", "systemz"}

func (r *reader) readTarget() {
	switch targets := r.defs("Target"); len(targets) {
	case 0:
		diag.Fail(diag.Pos{}, "there is no def of class Target, so this is no LLVM target; give the file that has one, such as lib/Target/NAME/NAME.td")
	case 1:
		r.Record = targets[0]
	default:
		diag.Fail(diag.OfRecord(targets[1]), "%s is a second def of class Target, after %s at %s; a file can describe only one",
			targets[1].Name(), targets[0].Name(), diag.OfRecord(targets[0]).FileLine())
	}
	if r.Name = strings.ToLower(r.Record.Name()); !isName(r.Name) {
		r.Name = "imported"
	}
	r.BigEndian = *cmp.Or(r.mapping.BigEndian, new(slices.Contains(bigEndian, r.Name)))
	r.equivalents = map[*tablegen.Record]bool{}
	for _, def := range r.records.DerivedFrom("GINodeEquiv") {
		op := def.Field("I").Def()
		r.equivalents[op] = flag(op, "isPreISelOpcode")
	}
	for _, def := range r.defs("Instruction") {
		if text(def, "Namespace") != "TargetOpcode" && !def.IsA("TargetSpecializedStandardPseudoInstruction") {
			r.instrs = append(r.instrs, def)
		}
	}
}

// defs returns the defs of a class in the order of the source.
func (r *reader) defs(class string) []*tablegen.Record {
	return slices.SortedFunc(slices.Values(r.records.DerivedFrom(class)), func(a, b *tablegen.Record) int { return a.ID() - b.ID() })
}

// field returns a field, which can be missing or unset but is otherwise of the given kind.
func field(def *tablegen.Record, name string, kind tablegen.Kind, what string) tablegen.Value {
	v := def.Field(name)
	k := v.Kind()
	if k == tablegen.Bit || k == tablegen.Bits {
		k = tablegen.Int
	}
	if k != kind && isSet(v) {
		diag.Fail(diag.OfRecord(def), "the field %s of %s must be %s, not %s", name, def.Name(), what, excerpt(v))
	}
	return v
}

func excerpt(v tablegen.Value) string { return diag.Printable(diag.Shorten(v.String(), 60)) }

// isSet counts as unset what never resolves, such as NAME in a class that is used as a value.
func isSet(v tablegen.Value) bool {
	k := v.Kind()
	return k != tablegen.None && k != tablegen.Unset && k != tablegen.Unresolved
}

// need fails unless a def has a value for each of some fields.
func need(def *tablegen.Record, what string, fields ...string) {
	for _, name := range fields {
		if !isSet(def.Field(name)) {
			diag.Fail(diag.OfRecord(def), "the %s %s needs a value for its field %s", what, def.Name(), name)
		}
	}
}

func text(def *tablegen.Record, name string) string {
	return field(def, name, tablegen.String, "a string").Text()
}

// number keeps sums and products of sizes far from overflow.
func number(def *tablegen.Record, name string) int {
	const limit = 1 << 30
	return int(max(-limit, min(limit, field(def, name, tablegen.Int, "an integer").Int())))
}

func flag(def *tablegen.Record, name string) bool {
	return field(def, name, tablegen.Int, "a bit").Int() != 0
}

func dag(def *tablegen.Record, name string) tablegen.Value {
	return field(def, name, tablegen.Dag, "a dag")
}

// list returns a field that is a list of defs of some class, or of any if that is "".
func list(def *tablegen.Record, name, class string) []*tablegen.Record {
	v := field(def, name, tablegen.List, "a list")
	var defs []*tablegen.Record
	for i := range v.Len() {
		item := v.At(i).Def()
		if item == nil || class != "" && !item.IsA(class) {
			diag.Fail(diag.OfRecord(def), "the field %s of %s has %s, which is no %s", name, def.Name(), excerpt(v.At(i)), cmp.Or(class, "def"))
		}
		defs = append(defs, item)
	}
	return defs
}

// isName reports whether patterns and MIR can spell a name.
func isName(name string) bool { return name != "" && name[0] > '9' && madeOf(name, "") }

// madeOf reports whether a name has only letters, digits, underscores and the extra characters.
func madeOf(name, extra string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '_' && !strings.ContainsRune(extra, c)
	})
}

const unspeakable = "MIR cannot spell its name"

// lookUp returns the entry of a table of the mapping under LLVM's name for something, or else under MIR's.
func lookUp[V any](table *mapping.Table[V], spelling, name string) (V, bool) {
	if v, ok := table.Get(spelling); ok {
		return v, true
	}
	return table.Get(name)
}

// checkKeys warns of the entries of a table of the mapping that fit none of some names.
func checkKeys[V any](r *reader, table *mapping.Table[V], what string, names map[string]bool) {
	for _, e := range table.Entries {
		found := names[e.Key.Value]
		if wildcard.In(e.Key.Value) {
			found = slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return wildcard.Match(e.Key.Value, name) })
		}
		if !found {
			r.warnUnknown(e.Key, what, names)
		}
	}
}

func (r *reader) warnUnknown(name diag.Text, what string, names map[string]bool) {
	if !r.mapping.Optional {
		r.warnings = append(r.warnings, diag.Warningf("unused", name.Pos, "the target has no %s %q%s", what, name.Value, diag.Suggest(name.Value, maps.Keys(names))))
	}
}

// Warnings returns the entries of the mapping that name a register, class or instruction that the target lacks.
func (t *Target) Warnings() []*diag.Error { return t.warnings }

// Omissions returns all that is left out.
func (t *Target) Omissions() []Omission {
	all := slices.Clone(t.omissions)
	add := func(def *tablegen.Record, kind, name, reason string) {
		if reason != "" {
			all = append(all, Omission{def, kind, name, reason})
		}
	}
	for _, f := range t.Features {
		add(f.Record, "feature", f.Name, f.LeftOut)
	}
	for _, s := range t.SubRegs {
		add(s.Record, "sub-register index", s.Name, s.LeftOut)
	}
	for _, reg := range t.Registers {
		add(reg.Record, "register", reg.spelling, reg.LeftOut)
	}
	for _, c := range t.Classes {
		if c.Record != nil {
			add(c.Record, "class", c.Record.Name(), c.LeftOut)
		}
	}
	for _, in := range t.Instructions {
		if !t.equivalents[in.Record] {
			add(in.Record, "instruction", in.Name, in.LeftOut)
		}
	}
	return all
}
