package cxx

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/td/tablegen"
)

// subtarget knows what the methods of a target's Subtarget class mean.
type subtarget struct {
	Target
	implied   map[string][]string // by feature, all that come with it but itself
	implying  map[string][]string // and all that it comes with
	flags     map[string]*term    // by field, in lower case
	levels    map[string]*level   // the same
	reached   map[string][]*level // by the name of a step, in lower case
	accessors map[string]value    // what the mapping or a default says, by exact key
	said      map[diag.Pos]value  // the mapping's predicates and accessors
	assembled map[string]*term    // accessors as the assembler's predicates give them; nil where those disagree
	fixed     map[string]bool     // the features that the hardware mode decides
}

// defaults are the options of a compiler that optimises for speed and keeps to IEEE 754.
var defaults = map[string]bool{
	"shouldOptForSize": false, "hasOptSize": false, "hasMinSize": false, "hasOptNone": false, "optForSize": false, "optForMinSize": false,
	"UnsafeFPMath": false, "NoNaNsFPMath": false, "NoInfsFPMath": false, "NoSignedZerosFPMath": false,
	"TM.Options.AllowFPOpFusion==FPOpFusion::Fast": false, "TM.getOptLevel()==CodeGenOptLevel::None": false,
}

func newSubtarget(records *tablegen.Records, target Target) *subtarget {
	t := &subtarget{
		Target: target, implied: map[string][]string{}, implying: map[string][]string{},
		flags: map[string]*term{}, levels: map[string]*level{}, reached: map[string][]*level{},
		accessors: map[string]value{}, said: map[diag.Pos]value{}, assembled: map[string]*term{}, fixed: map[string]bool{},
	}
	for key, holds := range defaults {
		t.accessors[key] = boolean{truth(holds)}
	}
	t.readFeatures(records.DerivedFrom("SubtargetFeature"))
	t.readMapping()
	t.readAssembler(records.DerivedFrom("Predicate", "AssemblerPredicate"))
	if t.readMode(records.DerivedFrom("HwMode")); len(t.fixed) > 0 {
		t.readMapping()
	}
	return t
}

func (t *subtarget) feature(name string) *term {
	if has, ok := t.fixed[name]; ok {
		return truth(has)
	}
	return feature(name)
}

func (t *subtarget) readFeatures(features []*tablegen.Record) {
	for _, f := range features {
		if name := t.FeatureName(f); name != "" {
			seen := map[*tablegen.Record]bool{f: true}
			t.implied[name] = slices.Clip(t.implied[name]) // so that every feature has an entry
			for queue := []*tablegen.Record{f}; len(queue) > 0; queue = queue[1:] {
				for _, v := range queue[0].Field("Implies").List() {
					if next := v.Def(); !seen[next] {
						seen[next], queue = true, append(queue, next)
						t.imply(name, t.FeatureName(next))
					}
				}
			}
		}
	}
	setters := map[string][]*tablegen.Record{}
	for _, f := range features {
		field := strings.ToLower(f.Field("FieldName").Text() + f.Field("Attribute").Text()) // it was renamed in LLVM 16
		setters[field] = append(setters[field], f)
	}
	for _, field := range slices.Sorted(maps.Keys(setters)) {
		t.readField(field, setters[field])
	}
}

func (t *subtarget) imply(name, other string) {
	if other != "" && other != name {
		t.implied[name], t.implying[other] = append(t.implied[name], other), append(t.implying[other], name)
	}
}

// readField works out a field of the Subtarget from the features that set it.
func (t *subtarget) readField(field string, setters []*tablegen.Record) {
	set, l := never, &level{subtarget: t}
	for _, f := range setters {
		name, is := t.FeatureName(f), f.Field("Value").Text()
		if name == "" || len(setters) > maxSetters {
			return
		}
		set, l.steps = or(set, feature(name)), append(l.steps, step{feature: name, name: is[strings.LastIndex(is, ":")+1:]})
	}
	switch {
	case !slices.ContainsFunc(l.steps, func(s step) bool { return s.name != "true" }):
		t.flags[field] = set
	case !slices.ContainsFunc(l.steps, func(s step) bool { return s.name != "false" }):
		t.flags[field] = not(set)
	case l.order():
		t.levels[field] = l
		for _, s := range l.steps {
			t.reached[strings.ToLower(s.name)] = append(t.reached[strings.ToLower(s.name)], l)
		}
	}
}

// accessor returns what a method or field of the Subtarget gives, or nil.
func (t *subtarget) accessor(name string) value {
	if text, ok := t.Mapping.Accessors.Get(name); ok && t.said[text.Pos] != nil {
		return t.said[text.Pos]
	}
	lower := strings.ToLower(name)
	got, had := strings.TrimPrefix(lower, "get"), strings.TrimPrefix(lower, "has")
	for _, field := range []string{lower, got, had} {
		if c := t.flags[field]; c != nil {
			return boolean{c.given(t.fixed)}
		}
	}
	if l := t.levels[got]; l != nil {
		return l
	}
	if levels := t.reached[had]; had != lower && len(levels) == 1 && !levels[0].numeric {
		return levels[0].compare(">=", enumerator(had))
	}
	if c := t.assembled[name]; c != nil {
		return boolean{c.given(t.fixed)}
	}
	return t.byteOrder(name)
}

func (t *subtarget) byteOrder(name string) value {
	return map[string]value{"isBigEndian": boolean{truth(t.BigEndian)}, "isLittleEndian": boolean{truth(!t.BigEndian)}}[name]
}

func (t *subtarget) readMapping() {
	m := t.Mapping
	for _, table := range []*mapping.Table[diag.Text]{&m.Predicates, &m.Accessors} {
		for _, e := range table.Entries {
			err := diag.Catch(func() {
				if n, err := strconv.ParseInt(e.Value.Value, 10, 32); err == nil && table == &m.Accessors {
					t.said[e.Value.Pos] = typeInt.of(number(n))
				} else {
					t.said[e.Value.Pos] = boolean{t.features(newParser(e.Value, true).whole())}
				}
			})
			if err == nil && table == &m.Accessors {
				t.accessors[e.Key.Value] = t.said[e.Value.Pos]
			} else if err != nil && (err.Missing == "" || !m.Optional) {
				if err.Pos.File == nil {
					err.Pos = e.Value.Pos
				}
				m.Faults().Add(err)
			}
		}
	}
}

// features translates a value of the mapping.
func (t *subtarget) features(e *expr) *term {
	_, known := t.implied[e.word]
	switch {
	case e.kind == exprUnary && e.word == "!":
		return not(t.features(e.args[0]))
	case e.kind == exprBinary && e.word == "&&":
		return and(t.features(e.args[0]), t.features(e.args[1]))
	case e.kind == exprBinary && e.word == "||":
		return or(t.features(e.args[0]), t.features(e.args[1]))
	case e.kind != exprName:
		diag.Fail(e.source.Pos, "expected true, false, or features joined by !, && and ||")
	case e.word == "true" || e.word == "false":
		return truth(e.word == "true")
	case !known:
		diag.Throw(diag.Unknown(e.source.Pos, "feature", e.word, maps.Keys(t.implied)))
	}
	return t.feature(e.word)
}

// translate gives the condition of a Predicate.
func (t *subtarget) translate(p *tablegen.Record) *term {
	if text, ok := t.Mapping.Predicates.Get(p.Name()); ok && t.said[text.Pos] != nil {
		return t.said[text.Pos].(boolean).term
	}
	code := p.Field("CondString").Text()
	if strings.TrimSpace(code) == "" {
		return always
	}
	r := t.runner(Subject{}, nil, nil)
	return r.condition(r.evaluate(newParser(diag.Text{Value: code}, false).whole()))
}

// readAssembler learns an accessor from each predicate that is nothing but that accessor, and also lists features for the assembler.
func (t *subtarget) readAssembler(predicates []*tablegen.Record) {
	learnt := map[string]*term{}
	for _, p := range predicates {
		_ = diag.Catch(func() { // the predicate is reported if a pattern has it
			c, is := t.translate(p), t.assembler(p.Field("AssemblerCondDag"), 0)
			if c.op == "!" {
				c, is = not(c), not(is)
			}
			if old, seen := learnt[c.name]; c.op == opUnknown && seen && (old == nil || old.text != is.text) {
				learnt[c.name] = nil
			} else if c.op == opUnknown {
				learnt[c.name] = is
			}
		})
	}
	t.assembled = learnt
}

// everything is the feature with which an assembler takes every instruction. No CPU has it.
const everything = "all"

func (t *subtarget) assembler(v tablegen.Value, depth int) *term {
	if name := t.FeatureName(v.Def()); name == everything {
		return never
	} else if v.Def().IsA("SubtargetFeature") && name != "" {
		return feature(name)
	}
	op := v.Operator().Def().Name()
	join := map[string]func(x, y *term) *term{"all_of": and, "any_of": or, "not": or}[op]
	if join == nil || v.Len() == 0 || depth > maxNesting {
		refuse("it is no condition on features")
	}
	c := truth(op == "all_of")
	for _, arg := range v.List() {
		c = join(c, t.assembler(arg, depth+1))
	}
	if op == "not" {
		return not(c)
	}
	return c
}

// readMode fixes the features that choose the hardware mode, since the types of every pattern rest on it.
func (t *subtarget) readMode(modes []*tablegen.Record) {
	var conditions []*term
	for _, mode := range modes {
		_ = diag.Catch(func() { // a mode that is not understood fixes nothing
			c := always
			for _, p := range mode.Field("Predicates").List() {
				c = and(c, t.translate(p.Def()))
			}
			if mode == t.Mode {
				conditions = append(conditions, c.conjuncts()...)
			} else if t.Mode == nil && c != always {
				conditions = append(conditions, not(c).conjuncts()...)
			}
		})
	}
	if known := map[string]bool{}; t.propagate(conditions, known) {
		t.fixed = known
	}
}

// propagate moves into known the features that conditions decide, and simplifies them. It reports whether they can all hold.
func (t *subtarget) propagate(conditions []*term, known map[string]bool) bool {
	for changed := true; changed; {
		changed = false
		for i := range conditions {
			conditions[i] = conditions[i].given(known)
			for _, c := range conditions[i].conjuncts() {
				has := c.op != "!"
				if !has {
					c = c.args[0]
				}
				if c.is(0) || c.op == opFeature && !t.assume(c.name, has, known) {
					return false
				}
				changed = changed || c.op == opFeature
			}
		}
	}
	return true
}

// assume adds a feature to known, with all that follows, unless that contradicts it.
func (t *subtarget) assume(name string, has bool, known map[string]bool) bool {
	names := append([]string{name}, t.implied[name]...)
	if !has {
		names = append([]string{name}, t.implying[name]...)
	}
	for _, n := range names {
		if old, ok := known[n]; ok && old != has {
			return false
		}
		known[n] = has
	}
	return true
}

// fewest returns the features from which all that are known follow.
func (t *subtarget) fewest(known map[string]bool) []string {
	var with, without []string
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if known[name] && !slices.ContainsFunc(t.implying[name], func(other string) bool { return known[other] }) {
			with = append(with, name)
		} else if !known[name] && !slices.ContainsFunc(t.implied[name], func(other string) bool { has, ok := known[other]; return ok && !has }) {
			without = append(without, "!"+name)
		}
	}
	return append(with, without...)
}
