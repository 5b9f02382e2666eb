package selector

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// The limits of one intrinsic's meaning.
const (
	maxIntrinsicLanes = 256
	maxIntrinsicWork  = 1 << 20 // lanes computed, with those of the intrinsics that it calls
)

// intrinsic turns the patterns of an [[intrinsic]] into steps. They are never matched, so they need no elaborator: each value
// has an exact type, and a name can stand for a value that many steps share.
type intrinsic struct {
	*compiler
	compiled.Intrinsic
	source *model.Intrinsic
	all    map[string]*intrinsic
	state  state
	work   int

	values  map[string]int     // by name
	numbers map[string][]int64 // the lane and the lets, for each lane
}

func (c *compiler) checkIntrinsics() {
	all := map[string]*intrinsic{}
	for _, source := range c.t.Intrinsics {
		all[source.Name] = &intrinsic{compiler: c, source: source, all: all}
	}
	c.intrinsics = compiled.Intrinsics{}
	for _, source := range c.t.Intrinsics {
		in := all[source.Name]
		c.try(model.Record{}, func() { in.check(source.Pos) })
		c.intrinsics[source.Name] = &in.Intrinsic
	}
}

func (in *intrinsic) check(from diag.Pos) {
	in.visit(&in.state, in.source.Name, from, func() bool {
		return in.tryNames(in.source.Record, func() {
			in.readMatch()
			in.readNumbers()
			in.readOrdering()
			in.readDoes()
			in.checkUpdate()
		}, func(*names) {})
	})
}

func (in *intrinsic) readMatch() {
	p := in.source.Match
	in.Name, in.Effects, in.values = in.source.Name, p.Word != "intrinsic", map[string]int{}
	if in.Result, _ = in.annotation(p); in.Result == 0 && !in.Effects {
		diag.Fail(p.Pos, "give the type of the result, as in (intrinsic:s32 …)")
	}
	for i, arg := range p.Args[1:] {
		param := compiled.IntrinsicParam{Type: mir.S64, Immediate: true}
		switch {
		case arg.Kind == model.Integer:
			param.Only = &arg.Int
		case arg.Kind != model.Named || arg.Word == "":
			diag.Fail(arg.Pos, "an operand here is an integer, or a name with its type, as in s32:$a or imm:$n")
		case arg.Word != "imm":
			param = compiled.IntrinsicParam{Type: in.exactType(arg)}
		}
		if in.Params = append(in.Params, param); arg.Name != "" && arg.Name != "_" {
			in.refuseTaken(arg.Name, arg.Pos)
			in.values[arg.Name] = i
		}
	}
}

func (in *intrinsic) refuseTaken(name string, at diag.Pos) {
	if _, taken := in.values[name]; taken || in.numbers[name] != nil {
		diag.Fail(at, "$%s is already a name in this intrinsic", name)
	}
}

func (in *intrinsic) exactType(p *model.Pattern) mir.Type {
	t := in.parseType(p.Word)
	if t == 0 {
		diag.Fail(p.Pos, "%q is not a type, such as s32, p0 or v4s32", p.Word)
	}
	return t
}

// annotation returns the type and the name that follow an operation's word, either of which can be missing.
func (in *intrinsic) annotation(p *model.Pattern) (t mir.Type, name string) {
	for _, r := range results(p, 1) {
		if name = r.Name; r.Word != "" {
			t = in.exactType(r)
		}
	}
	return t, name
}

// readNumbers works out the lets for every lane.
func (in *intrinsic) readNumbers() {
	lane, lets, lanes := in.source.Lane, in.source.Lets, 1
	env := predicates.Env{Vars: map[string]predicates.Var{}, Lets: lets, Conditions: in.t.Conditions}
	in.numbers = map[string][]int64{}
	if in.ByLane = lane.Value != ""; in.ByLane {
		if lanes = in.Result.Lanes(); !in.Result.IsVector() || lanes > maxIntrinsicLanes {
			diag.Fail(lane.Pos, "with a lane, the result must be a vector of at most %d lanes", maxIntrinsicLanes)
		}
		in.refuseTaken(lane.Value, lane.Pos)
		env.Vars[lane.Value] = predicates.Var{Kind: mir.KindImm}
		for i := range lanes {
			in.numbers[lane.Value] = append(in.numbers[lane.Value], int64(i))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lets)) {
		in.refuseTaken(name, lets[name].Pos())
		e, list := must(env.Integer(lets[name])), make([]int64, lanes)
		if e.Opaque() || slices.ContainsFunc(e.Leaves(), func(l typed.Leaf) bool { return l.Fact != table.FactImm }) {
			diag.Fail(lets[name].Pos(), "this can only be arithmetic on the number of the lane")
		}
		var m table.Match
		for i := range list {
			if list[i] = e.Eval(&m, func(typed.Leaf) int64 { return int64(i) }); m.Fault {
				diag.Fail(lets[name].Pos(), "this is undefined for lane %d", i)
			}
		}
		in.numbers[name] = list
	}
}

func (in *intrinsic) readOrdering() {
	o := in.source.Ordering
	if o.Operand != "" {
		operand, ok := in.values[o.Operand]
		if !ok || !in.Params[operand].Immediate {
			diag.Fail(o.Pos, "%s has no immediate named $%s", in.Name, o.Operand)
		}
		in.Ordering = in.add(compiled.IntrinsicStep{Op: mir.Copy, Type: mir.S64, Operands: []int{operand}})
	} else if o.Is != mir.NotAtomic {
		in.Ordering = in.add(compiled.IntrinsicStep{Type: mir.S64, Numbers: []int64{int64(o.Is)}})
	}
}

func (in *intrinsic) checkUpdate() {
	const both = mir.MayLoad | mir.MayStore
	updates := slices.ContainsFunc(in.Steps, func(s compiled.IntrinsicStep) bool { return s.Op != 0 && in.m.Signature(s.Op).Props&both == both })
	if updates != (in.Ordering != 0) {
		diag.Fail(in.source.Pos, `an intrinsic has an "ordering" if its does has an atomic update, and only then`)
	}
}

func (in *intrinsic) readDoes() {
	for i, p := range in.source.Does {
		if in.Gives = in.step(p); i < len(in.source.Does)-1 {
			in.settle(p, in.Gives, 0)
			continue
		}
		want := in.Result
		if in.ByLane {
			want = want.Elem()
		}
		if in.settle(p, in.Gives, want); in.typeOf(in.Gives) != want {
			diag.Fail(p.Pos, "this gives %s, but it must give %s", describeType(in.typeOf(in.Gives)), describeType(want))
		}
		if len(in.Steps) == 0 { // it gives an operand, which must not be taken for having no meaning
			in.Gives = in.add(compiled.IntrinsicStep{Op: mir.Copy, Type: want, Operands: []int{in.Gives}})
		}
	}
	for _, s := range in.Steps {
		work := s.Type.Lanes()
		if callee := in.callee(&s); callee != nil {
			work += callee.work
		}
		for _, o := range s.Operands {
			work += in.typeOf(o).Lanes()
		}
		if s.Varies {
			work *= in.Result.Lanes()
		}
		if in.work += work; in.work > maxIntrinsicWork {
			diag.Fail(in.source.Pos, "this meaning is too large with its lanes and the intrinsics that it calls written out")
		}
	}
}

func describeType(t mir.Type) string {
	if t == 0 {
		return "no value"
	}
	return t.String()
}

func (in *intrinsic) typeOf(value int) mir.Type {
	if value < len(in.Params) {
		return in.Params[value].Type
	}
	return in.stepOf(value).Type
}

func (in *intrinsic) stepOf(value int) *compiled.IntrinsicStep {
	return &in.Steps[value-len(in.Params)]
}

func (in *intrinsic) add(s compiled.IntrinsicStep) int {
	in.Steps = append(in.Steps, s)
	return len(in.Params) + len(in.Steps) - 1
}

// step adds the steps of a pattern, and returns its value. That has a type if the pattern alone settles one.
func (in *intrinsic) step(p *model.Pattern) int {
	switch p.Kind {
	case model.Operation:
		return in.operation(p)
	case model.Integer:
		return in.add(compiled.IntrinsicStep{Numbers: []int64{p.Int}})
	case model.Word:
		diag.Fail(p.Pos, "this operand is a value, not a word; a name is written $%s", p.Word)
	}
	var t mir.Type
	if p.Word != "" {
		t = in.exactType(p)
	}
	if list := in.numbers[p.Name]; list != nil {
		return in.add(compiled.IntrinsicStep{Type: t, Numbers: list, Varies: len(list) > 1})
	}
	value, ok := in.values[p.Name]
	if !ok {
		known := slices.AppendSeq(slices.Collect(maps.Keys(in.values)), maps.Keys(in.numbers))
		diag.Fail(p.Pos, "%s has no value named $%s%s", in.Name, p.Name, diag.Suggest(p.Name, slices.Values(known)))
	} else if t != 0 && t != in.typeOf(value) {
		diag.Fail(p.Pos, "$%s is %s, not %s", p.Name, in.typeOf(value), t)
	}
	return value
}

func (in *intrinsic) operation(p *model.Pattern) int {
	if in.fragments[p.Word] != nil && in.m.Opcode("G_"+strings.ToUpper(p.Word)) == 0 {
		diag.Fail(p.Pos, "%s is a fragment; the meaning of an intrinsic has only generic opcodes", p.Word)
	}
	s := compiled.IntrinsicStep{Op: in.opcodes(p)[0]}
	sig := in.m.Signature(s.Op)
	if checkArity(p, sig); p.Repeat || len(sig.Results) > 1 || s.Op == mir.GUnmergeValues || s.Op >= mir.FirstTarget || sig.Props&(mir.Terminator|mir.IsPhi) != 0 {
		diag.Fail(p.Pos, "the meaning of an intrinsic takes only built-in operations that have one result at most, and no branch, phi or \"...\"")
	}
	for i, arg := range p.Args {
		param, _ := sig.Param(i)
		o := in.operand(arg, param.Kind)
		s.Operands, s.Varies = append(s.Operands, o), s.Varies || o >= len(in.Params) && in.stepOf(o).Varies
	}
	t, name := in.annotation(p)
	s.Type = t
	effects := sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) != 0
	if effects && !in.Effects {
		diag.Fail(p.Pos, "%s has effects or accesses memory, so match must be an intrinsic_w_side_effects", p.Word)
	} else if effects && s.Varies {
		diag.Fail(p.Pos, "%s has effects or accesses memory, so it cannot depend on the lane", p.Word)
	}
	value := in.add(s)
	if in.infer(p, in.stepOf(value)); name != "" {
		if in.settle(p, value, 0); in.typeOf(value) == 0 {
			diag.Fail(p.Pos, "%s has no result to name", p.Word)
		} else if in.numbers[name] != nil {
			in.refuseTaken(name, p.Pos)
		}
		in.values[name] = value
	}
	return value
}

func (in *intrinsic) operand(p *model.Pattern, kind mir.Kind) int {
	switch kind {
	case mir.KindIntPred, mir.KindFloatPred:
		if p.Kind != model.Word {
			diag.Fail(p.Pos, "this operand is %s", kind)
		}
		return in.add(compiled.IntrinsicStep{Pred: predicateNamed(p, kind)})
	case mir.KindIntrinsic:
		callee := in.all[p.Word]
		if callee == nil || p.Kind != model.Word {
			diag.Throw(diag.Unknown(p.Pos, "intrinsic", p.String(), maps.Keys(in.all)))
		}
		callee.check(p.Pos)
		return in.add(compiled.IntrinsicStep{Callee: p.Word})
	case mir.KindMask:
		diag.Fail(p.Pos, `the meaning of an intrinsic has no masks; give it a "lane", and use extract_vector_elt`)
	case mir.KindNone, mir.KindReg, mir.KindImm, mir.KindConst, mir.KindFloat:
	default:
		diag.Fail(p.Pos, "the meaning of an intrinsic cannot have %s", kind)
	}
	value := in.step(p)
	if p.Kind == model.Operation && in.givesNothing(value) {
		diag.Fail(p.Pos, "%s has no result, so it cannot be an operand", p.Word)
	}
	return value
}
