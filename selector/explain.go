package selector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// explainer selects functions, and says why each instruction became what it did. It belongs to one goroutine.
type explainer struct {
	showAll bool
	watcher
}

// watcher is the part of an Explainer that the runtime calls.
type watcher struct {
	*compiler
	selector     *globalisel.Selector
	rules        map[mir.Opcode][]*candidate
	file         *mirtext.File
	f            *mir.Function
	all          bool
	onlyFailures bool
	entries      map[uint32]*entry // by position
}

// entry is what is said of one instruction of the input.
type entry struct {
	banks, rules, fate, code []string
	instrs                   []mir.InstrID // the instructions that the bank lines speak of
	nearest                  []string      // if no rule selects it
}

// NewExplainer returns an explainer that maps banks in the given mode.
func (p tools) NewExplainer(mode globalisel.Mode) tooling.Explainer {
	x := &explainer{watcher: watcher{compiler: p.compiler, selector: globalisel.NewSelector(p.Target()), rules: map[mir.Opcode][]*candidate{}}}
	for _, v := range p.compiler.candidates {
		for _, op := range v.steps[0].keys {
			x.rules[mir.Opcode(op)] = append(x.rules[mir.Opcode(op)], v)
		}
	}
	x.selector.Mode = mode
	trace.Observe(x.selector, observer{&x.watcher})
	return x
}

func (x *explainer) ShowAll(all bool) { x.showAll = all }

// observer keeps the methods of trace.Observer out of Explainer's.
type observer struct{ *watcher }

func (w *watcher) entry(id mir.InstrID) *entry {
	at := w.f.Instrs[id].Pos
	if w.entries[at] == nil {
		w.entries[at] = new(entry)
	}
	return w.entries[at]
}

func (w *watcher) line(id mir.InstrID) int {
	line, _ := w.file.Line(int(w.f.Instrs[id].Pos))
	return line
}

// run selects f. If no rule selects an instruction, the error has the nearest.
func (w *watcher) run(file *mirtext.File, f *mir.Function) error {
	w.file, w.f, w.entries = file, f, map[uint32]*entry{}
	err := w.selector.MapBanks(f)
	if err == nil {
		for _, r := range f.Remarks {
			if e := w.entry(r.Instr); slices.Contains(e.instrs, r.Instr) {
				e.banks[slices.Index(e.instrs, r.Instr)] += "; " + r.Text
			}
		}
		err = w.selector.Select(f)
	}
	if fault, ok := errors.AsType[*mir.Error](err); ok && w.entries[uint32(fault.Pos)] != nil {
		fault.Notes = append(fault.Notes, w.entries[uint32(fault.Pos)].nearest...)
	}
	return err
}

// Select selects a function that was read from a file. If no rule selects an instruction, its *mir.Error
// shows the nearest rules and why each failed.
func (x *explainer) Select(file *mirtext.File, f *mir.Function) error {
	x.onlyFailures = true
	return x.run(file, f)
}

// Explain is Select that also returns the explanation. It has that even if there is an error.
func (x *explainer) Explain(file *mirtext.File, f *mir.Function) (string, error) {
	x.onlyFailures, x.all = false, x.showAll
	var positions []uint32
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if op := f.Instrs[id].Op; op == mir.Copy || x.m.Props().Of(op)&mir.IsGeneric != 0 {
				positions = append(positions, f.Instrs[id].Pos)
			}
		}
	}
	err := x.run(file, f)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if e := x.entry(id); x.m.Props().Of(f.Instrs[id].Op)&mir.IsGeneric == 0 {
				e.code = append(e.code, string(mirtext.AppendInstr(nil, f, id)))
			}
		}
	}
	text := "function " + diag.Printable(f.Name) + "\n"
	var b strings.Builder
	for _, at := range positions {
		line, source := file.Line(int(at))
		fmt.Fprintf(&b, "\n  line %d: %s\n", line, diag.Printable(source))
		e := cmp.Or(x.entries[at], new(entry))
		if len(e.rules)+len(e.fate)+len(e.code) == 0 && f.Selected {
			e.fate = []string{field("removed", "nothing uses it, or it copies a value unchanged")}
		}
		for i := range e.code {
			e.code[i] = field([]string{"code", ""}[min(i, 1)], e.code[i])
		}
		for _, s := range slices.Concat(e.banks, e.fate, e.rules, e.code) {
			b.WriteString("    " + diag.Printable(s) + "\n")
		}
	}
	return text + b.String(), err
}

func field(name, text string) string { return fmt.Sprintf("%-8s %s", name, text) }

// Mapping describes the mapping that is taken, and the others.
func (o observer) Mapping(id mir.InstrID, choices []trace.Choice) {
	if o.onlyFailures {
		return
	}
	e := o.entry(id)
	add := func(name, text string) { e.banks, e.instrs = append(e.banks, field(name, text)), append(e.instrs, id) }
	taken := slices.IndexFunc(choices, func(c trace.Choice) bool { return c.Taken })
	if taken >= 0 {
		add("banks", o.describeChoice(id, choices[taken]))
	} else if slices.ContainsFunc(o.f.Ops(id), func(op mir.Operand) bool { return op.Kind == mir.KindReg }) {
		add("banks", "no rule offers a mapping for it alone, so its operands stay where they are")
	}
	for i, c := range choices {
		if text := o.describeChoice(id, c); i != taken && !slices.Contains(e.banks, field("banks", text)) && !slices.Contains(e.banks, field("or", text)) {
			add("or", text)
		}
	}
}

func (w *watcher) describeChoice(id mir.InstrID, c trace.Choice) string {
	var places []string
	names := map[string][]string{}
	for i, o := range w.f.Ops(id) {
		if o.Kind != mir.KindReg {
			continue
		}
		reg := &w.f.Regs[o.Index]
		place := fmt.Sprintf("in %s, mask size %d", cmp.Or(w.m.Banks[cmp.Or(c.Banks[min(i, len(c.Banks)-1)], reg.Bank)].Name, "any bank"), reg.Type.Bits())
		if names[place] == nil {
			places = append(places, place)
		}
		if name := w.f.RegName(o.Reg()); !slices.Contains(names[place], name) {
			names[place] = append(names[place], name)
		}
	}
	for i, place := range places {
		places[i] = strings.Join(names[place], ", ") + " " + place
	}
	cost := fmt.Sprint("cost ", c.Cost)
	if c.Repairs != 0 {
		cost += fmt.Sprintf(", and %d for repair copies", c.Repairs)
	}
	if c.Saves != 0 {
		cost += fmt.Sprintf(", less %d for the copies that it spares its users", c.Saves)
	}
	return strings.Join(append(places, cost), "; ")
}
