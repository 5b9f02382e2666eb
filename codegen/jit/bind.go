package jit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// binding is a copy of a module in which every function has a place, and every symbol is resolved: to a global of the
// module, or to the stub of an import.
type binding struct {
	compiler *Compiler
	module   mir.Module
	names    map[string]mir.GlobalID
	imports  []Import
	imported []mir.GlobalID // the stub of each
}

func bind(c *Compiler, m *mir.Module, functions []*mir.Function) (*binding, error) {
	b := &binding{compiler: c, names: map[string]mir.GlobalID{}}
	if b.module.Globals = make([]mir.Global, 1, 1+len(functions)); m != nil && len(m.Globals) > 0 {
		b.module.Globals = slices.Clone(m.Globals)
	}
	given := mir.GlobalID(len(b.module.Globals))
	for id := mir.GlobalID(1); id < given; id++ {
		g := &b.module.Globals[id]
		if g.Section, g.Group = "", ""; g.Linkage == mir.Common {
			g.Linkage = mir.External
		}
		if g.Name != "" && (b.names[g.Name] == 0 || g.Defined) {
			b.names[g.Name] = id
		}
	}
	for _, f := range functions {
		if err := b.define(f, given); err != nil {
			return nil, err
		}
	}
	for id := range given {
		for _, x := range b.module.Globals[id].Fixups {
			if x.To != 0 && x.To < given {
				b.resolve(x.To)
			}
		}
	}
	for _, f := range functions {
		if err := b.bindSymbols(f, given); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// named returns the global that has a name, which it declares if there is none.
func (b *binding) named(name string) mir.GlobalID {
	if b.names[name] == 0 {
		b.names[name] = mir.GlobalID(len(b.module.Globals))
		b.module.Globals = append(b.module.Globals, mir.Global{Name: name, Kind: mir.Procedure})
	}
	return b.names[name]
}

func (b *binding) define(f *mir.Function, given mir.GlobalID) error {
	switch {
	case f.Global >= given:
		return f.Errorf(0, "it is not a procedure of this module; a function can be compiled only once")
	case f.Global == 0:
		f.Global = b.named(f.Name)
		g := &b.module.Globals[f.Global]
		if g.Defined && f.Global >= given {
			return f.Errorf(0, "it is defined twice")
		}
		g.Defined = true
	}
	return nil
}

// resolve returns the global that stands for one, which it makes the stub of an import if nothing else defines it.
func (b *binding) resolve(id mir.GlobalID) mir.GlobalID {
	g := &b.module.Globals[id]
	if g.Defined || g.Kind != mir.Procedure && g.Kind != mir.Variable {
		return id
	}
	if same := b.names[g.Name]; same != 0 && same != id {
		return b.resolve(same)
	}
	i, ok := b.compiler.options.Imports[g.Name]
	if !ok {
		i, ok = library()[g.Name]
	}
	if ok && g.Kind == mir.Procedure {
		g.Defined, b.imports, b.imported = true, append(b.imports, i), append(b.imported, id)
	}
	return id
}

func (b *binding) bindSymbols(f *mir.Function, given mir.GlobalID) error {
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if s.Global >= given {
			return f.Errorf(0, "%s is not in the module", s.Name)
		} else if s.Global == 0 {
			s.Global = b.named(strings.TrimPrefix(strings.TrimPrefix(s.Name, "&"), "@"))
		}
		// All that is there is near. What is not must be weak, and reads as nil from the table of addresses.
		s.Global, s.Flags = b.resolve(s.Global), s.Flags&mir.ThreadLocal
		if g := &b.module.Globals[s.Global]; g.Defined || g.Linkage != mir.Weak {
			s.Flags |= mir.DSOLocal
		}
	}
	for id := range mir.InstrID(len(f.Instrs)) {
		if in := &f.Instrs[id]; in.Op == mir.GCall && in.Block != 0 && in.NumOps >= uint32(in.NumDefs)+2 {
			if err := b.bindCall(f, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *binding) bindCall(f *mir.Function, id mir.InstrID) error {
	at := int(f.Instrs[id].NumDefs) + 1
	callee := f.Ops(id)[at]
	if callee.Kind != mir.KindGlobal {
		return nil
	}
	s := &f.Symbols[callee.Index]
	if s.Flags&mir.DSOLocal == 0 { // through a pointer, the call is guarded against nil
		c := cursor.Before(f, id)
		r := c.Value(mir.GGlobalValue, pointer, callee)
		f.Ops(id)[at] = r.Use()
		f.Regs[r].Uses++
	}
	if i := slices.Index(b.imported, s.Global); i >= 0 {
		if want, got := b.imports[i].prototype, prototypeOfCall(f, id); !callable(want, got) {
			return f.Errorf(id, "this calls %s as %s, but the import is %s", s.Name, describe(got), describe(want))
		} else if slices.ContainsFunc(got.Arguments, isByValue) {
			return f.Errorf(id, "this passes what a pointer points to by value, which the import %s cannot take", s.Name)
		}
	}
	return nil
}

// addLibraryCalls resolves the functions that lowering f brought in.
func (b *binding) addLibraryCalls(f *mir.Function) error {
	for _, s := range f.Symbols {
		name, ok := strings.CutPrefix(s.Name, "&")
		if !ok || s.Global != 0 {
			continue
		}
		i := slices.Index(b.imported, b.resolve(b.named(name)))
		if own, ok := library()[name]; ok && i >= 0 && !callable(b.imports[i].prototype, own.prototype) {
			return f.Errorf(0, "it needs C's %s, which is %s, but the import is %s", name, describe(own.prototype), describe(b.imports[i].prototype))
		}
	}
	return nil
}

func prototypeOfCall(f *mir.Function, id mir.InstrID) mir.Prototype {
	ops, results := f.Ops(id), int(f.Instrs[id].NumDefs)
	args := f.Args[f.Calls[ops[results].Imm].First:]
	return mir.Prototype{Results: passedIn(f, ops[:results], args), Arguments: passedIn(f, ops[results+2:], args[results:])}
}

func passedIn(f *mir.Function, regs []mir.Operand, args []mir.Arg) []mir.Passed {
	list := make([]mir.Passed, len(regs))
	for i := range regs {
		list[i] = mir.Passed{Type: f.Regs[regs[i].Reg()].Type, Flags: args[i].Flags}
	}
	return list
}

func isByValue(v mir.Passed) bool { return v.Flags&mir.ByValue != 0 }

// callable reports whether a call passes what a callee takes, and takes its results or none.
func callable(callee, call mir.Prototype) bool {
	return alike(callee.Arguments, call.Arguments) && (len(call.Results) == 0 || alike(callee.Results, call.Results))
}

func alike(a, b []mir.Passed) bool {
	return slices.EqualFunc(a, b, func(x, y mir.Passed) bool { return x.Type == y.Type && (x.Flags^y.Flags)&mir.FloatArg == 0 })
}

func describe(p mir.Prototype) string {
	list := func(values []mir.Passed) string {
		words := make([]string, len(values))
		for i, v := range values {
			if words[i] = v.Type.String(); v.Flags&mir.FloatArg != 0 {
				words[i] = "float " + words[i]
			}
		}
		return strings.Join(words, ", ")
	}
	return fmt.Sprintf("(%s) -> (%s)", list(p.Arguments), list(p.Results))
}
