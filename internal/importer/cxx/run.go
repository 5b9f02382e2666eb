package cxx

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// runner runs one function, down both arms of every "if" whose condition is not constant.
type runner struct {
	Subject
	target    *subtarget
	opcode    string     // of the SDNode at the root of a fragment, or ""
	variables []variable // innermost last
	steps     int
	asked     []string // the methods of the Subtarget that it has called

	result func(*runner, value) *term // converts what is returned
	choose func(c, x, y *term) *term  // between two such
}

type variable struct {
	name     string
	typ      string
	value    value // nil until it is assigned on every path
	declared bool  // by the code itself, which may then change it
}

// outcome says when a statement returns, and what.
type outcome struct{ returns, result *term }

var goesOn = outcome{returns: never}

func (t *subtarget) runner(s Subject, result func(*runner, value) *term, choose func(c, x, y *term) *term) *runner {
	return &runner{Subject: s, target: t, result: result, choose: choose}
}

func (r *runner) bind(name string, v value) {
	r.variables = append(r.variables, variable{name: name, value: v})
}

// bindNode gives the subject the names that it has had in the code that TableGen writes.
func (r *runner) bindNode() {
	for _, name := range []string{"N", "Node", "Op"} {
		r.bind(name, node{})
	}
}

func (r *runner) lookup(name string) *variable {
	for i := range slices.Backward(r.variables) {
		if r.variables[i].name == name {
			return &r.variables[i]
		}
	}
	return nil
}

func (r *runner) step() {
	if r.steps++; r.steps > maxSteps {
		refuse("it takes more than %d steps", maxSteps)
	}
}

func (r *runner) function(code string) *term {
	var body *stmt
	if err := diag.Catch(func() { body = newParser(diag.Text{Value: code}, false).function() }); err != nil {
		refuse("it is no simple C++: %s", err.Message)
	}
	o := r.run(body)
	if !o.returns.is(1) || o.result == nil {
		refuse("it can end without returning")
	}
	if names := o.result.unknowns(nil); len(names) > 0 {
		r.lacks(names...)
	}
	return o.result
}

// lacks refuses code whose result depends on what is not understood.
func (r *runner) lacks(names ...string) {
	advice := ", which [accessors] could give"
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(r.asked, name) }) {
		advice = ""
	}
	refuse("nothing is known of %s%s", diag.And(names, "or"), advice)
}

func (r *runner) run(s *stmt) outcome {
	r.step()
	switch s.kind {
	case stmtBlock:
		defer func(n int) { r.variables = r.variables[:n] }(len(r.variables))
		return r.sequence(s.body)
	case stmtGroup:
		return r.sequence(s.body)
	case stmtDeclare:
		r.declare(s)
	case stmtAssign:
		v := r.lookup(s.name)
		if v == nil || !v.declared {
			refuse("it assigns to %s", s.name)
		}
		v.value = r.assigned(*v, r.evaluate(s.value))
	case stmtDiscard:
		if call := s.value; call.kind == exprCall && call.args[0].word == "assert" {
			break
		} else if call.kind == exprCall && call.args[0].word == "llvm_unreachable" {
			return outcome{returns: always} // with any result
		}
		if u, ok := r.evaluate(s.value).(unknown); ok {
			refuse("nothing is known of what %s does", u.key)
		}
	case stmtReturn:
		return outcome{always, r.result(r, r.evaluate(s.value))}
	case stmtIf:
		return r.branch(r.condition(r.evaluate(s.value)), s.body)
	case stmtWhile:
		return r.loop(s)
	case stmtSwitch:
		return r.run(asChain(s))
	case stmtLabel, stmtBreak:
	}
	return goesOn
}

func (r *runner) declare(s *stmt) {
	v := variable{name: s.name, typ: s.typ, declared: !s.reference}
	if s.reference && s.value != nil && s.value.kind == exprName && r.changeable(s.value) {
		refuse("%s is a reference to a variable", s.name)
	}
	if s.value != nil {
		v.value = r.assigned(v, r.evaluate(s.value))
	}
	r.variables = append(r.variables, v)
}

// assigned converts a value to the type of a variable.
func (r *runner) assigned(to variable, v value) value {
	if to.typ != "auto" && to.typ != "auto*" {
		return r.convert(to.typ, v)
	}
	switch old := to.value.(type) {
	case nil:
		return v
	case integer:
		if x, ok := asInteger(v); ok {
			return old.of(x.term)
		}
	case boolean:
		return boolean{r.condition(v)}
	}
	refuse("it assigns to %s, whose type is not known", to.name)
	return nil
}

// changeable reports whether an expression names a variable of the code's own that holds a number.
func (r *runner) changeable(e *expr) bool {
	if v := r.lookup(e.word); e.kind == exprName && v != nil && v.declared {
		switch v.value.(type) {
		case node, object:
		default:
			return true
		}
	}
	return slices.ContainsFunc(e.args, r.changeable)
}

func (r *runner) sequence(body []*stmt) outcome {
	var steps []outcome
	for _, s := range body {
		if steps = append(steps, r.run(s)); steps[len(steps)-1].returns.is(1) {
			break
		}
	}
	return r.first(steps)
}

// first returns the outcome of statements that follow each other.
func (r *runner) first(steps []outcome) outcome {
	whole := goesOn
	for _, o := range slices.Backward(steps) {
		whole = outcome{or(o.returns, whole.returns), r.merged(o.returns, o, whole)}
	}
	return whole
}

// merged chooses between two results. An outcome that never returns, or is never reached, has none.
func (r *runner) merged(c *term, x, y outcome) *term {
	if x.returns.is(0) || x.result == nil {
		return y.result
	} else if y.returns.is(0) || y.result == nil {
		return x.result
	}
	return r.choose(c, x.result, y.result)
}

func (r *runner) branch(c *term, arms []*stmt) outcome {
	if c.is(1) {
		return r.sequence(arms[:1])
	} else if c.is(0) {
		return r.sequence(arms[1:])
	}
	before := slices.Clone(r.variables)
	then := r.sequence(arms[:1])
	taken := r.variables
	r.variables = before
	otherwise := r.sequence(arms[1:])
	for i := range r.variables {
		if v := &r.variables[i]; otherwise.returns.is(1) {
			*v = taken[i]
		} else if !then.returns.is(1) && v.value != taken[i].value {
			v.value = r.either(c, taken[i].value, v.value)
		}
	}
	return outcome{either(c, then.returns, otherwise.returns), r.merged(c, then, otherwise)}
}

// asChain writes a switch as "if"s, each of which runs from its label to the next break.
func asChain(s *stmt) *stmt {
	from := func(label int) *stmt {
		body := s.body[label:]
		if end := slices.IndexFunc(body, func(s *stmt) bool { return s.kind == stmtBreak }); end >= 0 {
			body = body[:end]
		}
		return &stmt{kind: stmtBlock, body: body}
	}
	chain := &stmt{kind: stmtBlock}
	if i := slices.IndexFunc(s.body, func(s *stmt) bool { return s.kind == stmtLabel && s.value == nil }); i >= 0 {
		chain = from(i)
	}
	for i, label := range slices.Backward(s.body) {
		if label.kind == stmtLabel && label.value != nil {
			source := diag.Text{Value: s.value.source.Value + " == " + label.value.source.Value}
			chain = &stmt{kind: stmtIf, value: &expr{kind: exprBinary, word: "==", args: []*expr{s.value, label.value}, source: source}, body: []*stmt{from(i), chain}}
		}
	}
	return chain
}

func (r *runner) loop(s *stmt) outcome {
	var steps []outcome
	for len(steps) == 0 || !steps[len(steps)-1].returns.is(1) {
		c := r.condition(r.evaluate(s.value))
		if c.is(0) {
			break
		} else if !c.is(1) {
			refuse("a loop runs while %s, which is not constant", brief(s.value))
		}
		steps = append(steps, r.sequence(s.body))
	}
	return r.first(steps)
}
