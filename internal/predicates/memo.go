package predicates

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/internal/typed"
)

// Memo remembers what expressions compiled to, since many rules ask the same of the same operands. It knows an expression
// by its tree, which those from one Cache share. The Envs that use it must have the same Conditions and Features.
// Its zero value is ready for use, by one goroutine.
type Memo struct {
	known map[memoKey][]compilation
	reads []read // of the compilation under way
}

type memoKey struct {
	tree     ast.Node
	want     typed.Type
	lanewise bool
}

// compilation is what an expression is wherever the names that it read stand for the same.
type compilation struct {
	expr  *typed.Expr
	reads []read
}

type read struct {
	name string
	meaning
	used bool // Env.Used was told
}

type meaning struct {
	v     Var
	bound bool
	let   ast.Node
}

// mostCompilations is how many are kept of one expression, so that looking for one takes little time.
const mostCompilations = 32

func (env *Env) meaningOf(name string) (m meaning) {
	if m.v, m.bound = env.Vars[name]; env.Lets[name] != nil {
		m.let = env.Lets[name].tree
	}
	return m
}

// lookUp returns the variable of a name. The checker asks nothing of a name without calling this.
func (env *Env) lookUp(name string) (Var, bool) {
	m := env.meaningOf(name)
	if memo := env.Memo; memo != nil && !slices.ContainsFunc(memo.reads, func(r read) bool { return r.name == name }) {
		memo.reads = append(memo.reads, read{name: name, meaning: m})
	}
	return m.v, m.bound
}

func (env *Env) use(name string) {
	if env.Used != nil {
		env.Used(name)
	}
	for i := 0; env.Memo != nil && i < len(env.Memo.reads); i++ {
		if r := &env.Memo.reads[i]; r.name == name {
			r.used = true
		}
	}
}

// recall returns what an expression has compiled to where its names meant the same, or nil.
func (m *Memo) recall(key memoKey, env *Env) *typed.Expr {
	if m == nil {
		return nil
	}
	m.reads = m.reads[:0]
	for _, c := range slices.Backward(m.known[key]) {
		if slices.ContainsFunc(c.reads, func(r read) bool { return env.meaningOf(r.name) != r.meaning }) {
			continue
		}
		for _, r := range c.reads {
			if r.used {
				env.use(r.name)
			}
		}
		return c.expr
	}
	return nil
}

func (m *Memo) remember(key memoKey, e *typed.Expr) {
	if m == nil {
		return
	} else if m.known == nil {
		m.known = map[memoKey][]compilation{}
	}
	old := m.known[key]
	m.known[key] = append(old[len(old)/mostCompilations:], compilation{e, slices.Clone(m.reads)})
}
