package selector

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bankfit"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
)

// Summary counts what the target has, on one line.
func (p tools) Summary() string {
	return fmt.Sprintf("%s: %d instructions, %d rules, %d combines", p.table.Machine.Name, len(p.source.Instrs), len(p.rules), len(p.source.Combines))
}

// recordWriter writes records as a heading and indented fields.
type recordWriter struct {
	bytes.Buffer
	m *mir.Machine
}

func (w *recordWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Buffer, format, args...) }

func (w *recordWriter) field(name string, values ...string) {
	if text := strings.Join(values, ", "); text != "" {
		w.printf("  %-9s %s\n", name, strings.Join(strings.Fields(text), " "))
	}
}

func (w *recordWriter) record(kind string, r model.Record) {
	w.printf("%s %s  # %s\n", kind, r.Name, strings.TrimSpace(r.Pos.Short()+" "+r.Instance))
	w.field("doc", r.Doc)
}

func texts[T fmt.Stringer](list []T) []string {
	var out []string
	for _, item := range list {
		out = append(out, item.String())
	}
	return out
}

func (w *recordWriter) registers(list []mir.PhysReg) []string {
	var names []string
	for _, r := range list {
		names = append(names, w.m.Registers[r].Name)
	}
	return names
}

// Records returns the target's records, with templates expanded.
func (p tools) Records() []byte {
	t := p.source
	w := &recordWriter{m: t.Machine}
	w.printf("# %s\n", p.Summary())
	w.machine()
	for _, name := range slices.Sorted(maps.Keys(t.Immediates)) {
		w.record("immediate", t.Immediates[name].Record)
		if w.field("size", fmt.Sprint(t.Immediates[name].Bits)); t.Immediates[name].Where != nil {
			w.field("where", t.Immediates[name].Where.Text().Value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Enums)) {
		w.record("enum", t.Enums[name].Record)
		for _, v := range t.Enums[name].Values {
			w.field(v.Name, fmt.Sprint(v.Value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Operands)) {
		w.printf("operands %s\n", name)
		w.field("types", texts(t.Operands[name])...)
	}
	for _, in := range t.Instrs {
		w.instr(in)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Fragments)) {
		w.rules("fragment", t.Fragments[name])
	}
	w.rules("rule", p.rules)
	w.rules("combine", t.Combines)
	for _, z := range t.Legalizations {
		w.rules("legalize", []*model.Rule{&z.Rule})
		w.field("type", z.Var.Value)
		w.field("call", z.Function)
		if z.Bits != 0 {
			w.field("to", fmt.Sprint(z.Bits))
		}
		if z.Always {
			w.field("always", "true")
		}
	}
	return w.Bytes()
}

func (w *recordWriter) machine() {
	m := w.m
	for _, f := range m.Features {
		w.printf("feature %s\n", f.Name)
		w.field("implies", m.Describe(mir.Requirement{All: f.Implies}))
	}
	for _, c := range m.CPUs {
		w.printf("cpu %s\n", c.Name)
		w.field("features", m.Describe(mir.Requirement{All: c.Features}))
	}
	for _, r := range m.Registers[1:] {
		w.printf("register %s, %d bits\n", r.Name, r.Bits)
		for _, s := range r.Subs {
			w.field(m.SubRegs[s.Index].Name, m.Registers[s.Reg].Name)
		}
	}
	for _, c := range m.Classes[1:] {
		w.printf("class %s, %d bits, in bank %s\n", c.Name, c.Bits, m.Banks[c.Bank].Name)
		w.field("registers", w.registers(c.Registers)...)
		w.field("requires", m.Describe(c.Requires))
	}
	for i, b := range m.Banks[1:] {
		w.printf("bank %s, %d bits\n", b.Name, bankfit.Bits(m, mir.BankID(i+1), nil))
	}
	for _, line := range m.Generic {
		w.printf("opcode %s\n", line)
	}
}

func (w *recordWriter) instr(in *model.Instr) {
	w.record("instruction", in.Record)
	w.field("outs", texts(in.Outs)...)
	w.field("ins", texts(in.Ins)...)
	for _, tie := range in.Tied {
		w.field("tied", tie.Out.Value+" = "+tie.In.Value)
	}
	w.field("defs", w.registers(in.Defs)...)
	w.field("uses", w.registers(in.Uses)...)
	w.field("requires", w.m.Describe(in.Requires))
	w.lets(in.Lets)
	for _, m := range in.Does {
		w.field("does", strings.TrimPrefix(m.Name.Value+" = "+m.Is.String(), " = "))
	}
	for _, m := range in.Sets {
		w.field("sets", m.Name.Value+" = "+m.Is.String())
	}
}

func (w *recordWriter) lets(lets map[string]*predicates.Source) {
	for _, name := range slices.Sorted(maps.Keys(lets)) {
		w.field("let", name+" = "+lets[name].Text().Value)
	}
}

func (w *recordWriter) rules(kind string, list []*model.Rule) {
	for _, r := range list {
		w.record(kind, r.Record)
		w.field("requires", w.m.Describe(r.Requires))
		if r.Match != nil {
			w.field("match", r.Match.String())
		}
		for _, src := range r.Where {
			w.field("where", src.Text().Value)
		}
		w.lets(r.Lets)
		w.field("inexact", r.Inexact.Names()...)
		w.field("emit", texts(r.Emit)...)
		if r.Cost >= 0 {
			w.field("cost", strconv.Itoa(r.Cost))
		}
		if r.AddedComplexity != 0 {
			w.field("added_complexity", strconv.Itoa(r.AddedComplexity))
		}
		if r.Rank != 0 {
			w.field("rank", strconv.Itoa(r.Rank))
		}
		for _, other := range r.Beats {
			w.field("beats", other.Value)
		}
		if r.Lanewise {
			w.field("lanewise", "true")
		}
	}
}
