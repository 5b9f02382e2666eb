package machine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/td/tablegen"
)

// Pieces returns the TOML of the whole machine. The first has keys of the top level, and so must begin a file.
func (t *Target) Pieces() []Piece {
	var pieces []Piece
	var w tomlout.Writer
	add := func(topic string) { pieces = append(pieces, Piece{Topic: topic, Text: w.Take()}) }
	section := func(topic string, write func(*tomlout.Writer)) {
		write(&w)
		if add(topic); pieces[len(pieces)-1].Text == "" {
			pieces = pieces[:len(pieces)-1]
		}
	}
	section("machine", t.writeTop)
	section("features", t.writeFeatures)
	section("features", t.writeCPUs)
	section("registers", t.writeSubRegs)
	for _, f := range t.families() {
		section("registers", f.write)
	}
	section("classes", t.writeBanks)
	for _, c := range t.importedClasses() {
		section("classes", c.write)
	}
	section("operands", t.writeShapes)
	for _, in := range t.Instructions {
		if in.LeftOut == "" && !in.Own {
			in.write(&w)
			pieces = append(pieces, Piece{"instructions", in.Record, w.Take()})
		}
	}
	return pieces
}

func (t *Target) writeTop(w *tomlout.Writer) {
	if t.Mode != nil {
		w.Comment("Types and sizes are those of the hardware mode " + t.Mode.Name() + ". The mapping can name another as hardware_mode.")
	}
	w.Comment("LLVM has these in C++. Unless the mapping gives them, they are guesses.")
	w.Int("pointer_size", t.PointerBits)
	if t.BigEndian {
		w.Text("endian", "big")
	} else {
		w.Text("endian", "little")
	}
	w.Text("default_cpu", t.DefaultCPU)
}

// featureNames returns the names of some features, without those that the others imply.
func featureNames(features []*Feature) []string {
	var implied []*Feature
	for _, f := range features {
		if f.LeftOut == "" {
			implied = append(implied, f.Implies...)
		}
	}
	covered := closure(implied)
	var names []string
	for _, f := range features {
		if f.LeftOut == "" && !covered[f] {
			names = append(names, f.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *Target) writeFeatures(w *tomlout.Writer) {
	if len(t.Features) > 0 {
		w.Table("features")
	}
	for _, f := range t.Features {
		if f.LeftOut == "" {
			w.Inline(f.Name, func() {
				w.Texts("implies", featureNames(f.Implies))
				w.Text("doc", f.Record.Field("Desc").Text())
			})
		}
	}
}

func (t *Target) writeCPUs(w *tomlout.Writer) {
	if len(t.CPUs) > 0 {
		w.Comment("Each has its tuning too.")
		w.Table("cpus")
	}
	for _, cpu := range t.CPUs {
		w.List(cpu.Name, featureNames(slices.Concat(cpu.Features, cpu.Tuning)))
	}
}

func (t *Target) writeSubRegs(w *tomlout.Writer) {
	started := false
	for _, s := range t.SubRegs {
		if s.LeftOut != "" {
			continue
		}
		if !started {
			w.Table("subregs")
		}
		started = true
		w.Inline(s.Name, func() {
			w.Int("offset", s.Offset)
			w.Int("size", s.Bits)
		})
	}
}

func (t *Target) writeBanks(w *tomlout.Writer) {
	for rank, b := range t.Banks {
		if rank == 0 {
			w.Comment("The first class of a bank that holds a width is the default for that width.")
		} else {
			w.Blank()
		}
		var names []string
		for _, c := range b.Classes {
			names = append(names, c.Name)
		}
		w.Table("banks", b.Name)
		w.Number("rank", rank)
		w.Texts("classes", names)
	}
}

func (c *Class) write(w *tomlout.Writer) {
	var types, narrow []string
	for _, t := range c.Types {
		types = append(types, t.Name)
	}
	for _, bits := range c.Narrow {
		narrow = append(narrow, strconv.Itoa(bits))
	}
	if c.Record != nil {
		w.Comment(c.Record.Name() + ", for " + strings.Join(types, ", "))
	} else {
		w.Comment("LLVM synthesizes this class.")
	}
	w.Table("classes", c.Name)
	w.Int("size", c.Bits)
	w.Texts("narrow", tomlout.Ranges(narrow))
	w.Flag("vectors", c.Vectors)
	w.Flag("masks", c.Masks)
	w.Flag("clears", c.Clears)
	w.Texts("requires", c.Requires)
	w.Texts("registers", registerNames(c.imported()))
}

func registerNames(registers []*Register) []string {
	var names []string
	for _, reg := range registers {
		names = append(names, reg.Name)
	}
	return tomlout.Ranges(names)
}

func (t *Target) writeShapes(w *tomlout.Writer) {
	if len(t.shapes) > 0 {
		w.Table("operands")
	}
	for _, s := range slices.SortedFunc(slices.Values(t.shapes), func(a, b *shape) int { return tablegen.CompareNames(a.name, b.name) }) {
		var parts []string
		for _, p := range s.parts {
			parts = append(parts, p.word())
		}
		w.Text(s.name, strings.Join(parts, ", "))
	}
}

func (in *Instruction) write(w *tomlout.Writer) {
	m := &in.Meaning
	w.Record("instruction")
	w.Text("name", in.Name)
	w.Texts("requires", m.Requires)
	w.Text("outs", in.operandText(in.Outs, nil))
	w.Text("ins", in.operandText(in.Ins, in.Fixed))
	var ties [][2]string
	for _, tie := range in.Tied {
		ties = append(ties, [2]string{tie.Out, tie.In})
	}
	w.Pairs("tied", ties)
	w.Texts("defs", registerNames(in.Defs))
	w.Texts("uses", registerNames(in.Uses))
	if w.Text("does", m.Does); m.Does != "" && !m.Selects {
		w.Bool("selects", false)
	}
	w.Texts("where", m.Where)
	w.Pairs("defaults", m.Defaults)
	w.Int("cost", m.Cost)
	w.Int("added_complexity", m.AddedComplexity)
	w.Int("rank", m.Rank)
	if properties := in.names(); len(properties) == 0 && m.Does == "" {
		w.List("properties", nil)
	} else {
		w.Texts("properties", properties)
	}
	if in.Call && !in.Returns {
		w.Text("frame", "hasCalls")
	}
}

func (p Properties) names() (names []string) {
	for i, has := range []bool{p.Loads, p.Stores, p.Effects, p.Terminator && !p.Returns, p.Returns, p.EarlyClobber} {
		if has {
			names = append(names, [...]string{"load", "store", "effects", "terminator", "return", "early_clobber"}[i])
		}
	}
	return names
}

func (in *Instruction) operandText(operands []*Operand, fixed []*Register) string {
	var items []string
	for _, o := range operands {
		switch word := in.Meaning.Types[o.Name]; {
		case word != "":
			items = append(items, word+":$"+o.Name)
		case o.shape != nil:
			items = append(items, o.shape.name+":$"+o.Name)
		default:
			for _, p := range o.Parts {
				items = append(items, p.word()+":$"+p.Name)
			}
		}
	}
	for _, reg := range fixed {
		items = append(items, reg.Name+":$"+in.FixedName(reg))
	}
	return strings.Join(items, ", ")
}

// FixedName returns the name of the operand for a register of Fixed: its own, unless another operand has that.
func (in *Instruction) FixedName(reg *Register) string {
	name := reg.Name
	for slices.ContainsFunc(slices.Concat(in.Outs, in.Ins), func(o *Operand) bool {
		return o.Name == name || slices.ContainsFunc(o.Parts, func(p Part) bool { return p.Name == name })
	}) {
		name += "_"
	}
	return name
}
