package riscv64_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/targettest"
	"github.com/tblgen/tblgen/targets/riscv64"
)

var target = targettest.Target{Package: riscv64.Target, Toolchain: llvmtest.RISCV64}

type (
	probe = targettest.Probe
	suite struct{ targettest.Suite }
)

var each = targettest.Each

func newSuite() *suite {
	su := new(suite)
	su.Convention = targettest.Convention{Arguments: [4]string{"$x10", "$x11", "$x12", "$x13"}, Result: "$x10", Return: "PseudoRET implicit $x10"}
	return su
}

// run adds a probe whose MIR is written as nested operations, as in "(add a (shl b 2))":
//
//	(op …), (op:s32 …)   a generic instruction, whose result is an s64 unless it says otherwise
//	a, b, c, p, a:32     an argument, or its low bits
//	5                    a G_CONSTANT
//	'text', [text]       an operand as MIR writes it; a memory access
//	(fprb x)             x, copied to that bank
//	(branch x)           returns 1 or 0 by way of a branch
//
// Operations run in order, and the last one's value is returned. The oracle has w bits as its width.
func (su *suite) run(w int, mir, oracle string) *probe {
	return su.Add(mir, w, oracle, func(p *probe) {
		r := reader{p, token.FindAllString(mir, -1)}
		var last string
		for len(r.tokens) > 0 {
			last = r.operand()
		}
		if last != "" {
			p.Ret(last)
		}
	})
}

// gives is run for an oracle that is an expression.
func (su *suite) gives(mir, c string) *probe { return su.run(64, mir, "r = "+c) }

var token = regexp.MustCompile(`'[^']*'|\[[^\]]*\]|[()]|[^\s()]+`)

type reader struct {
	*probe
	tokens []string
}

func (r *reader) next() string {
	t := r.tokens[0]
	r.tokens = r.tokens[1:]
	return t
}

func (r *reader) operand() string {
	t := r.next()
	if n, err := strconv.ParseInt(t, 0, 64); err == nil {
		return r.Constant(64, n)
	}
	switch t[0] {
	case '(':
		return r.operation()
	case '\'':
		return t[1 : len(t)-1]
	case '[':
		return ":: (" + t[1:len(t)-1] + ")"
	case 'p':
		return targettest.Pointer
	}
	w := 64
	_, _ = fmt.Sscanf(t[1:], ":%d", &w) // most have no width
	return r.Arg(t[:1], w)
}

func (r *reader) operation() string {
	op, typ, typed := strings.Cut(r.next(), ":")
	if !typed {
		typ = "s64"
	}
	var operands []string
	if kind := map[string]string{"icmp": "intpred", "fcmp": "floatpred"}[op]; kind != "" {
		operands = append(operands, kind+"("+r.next()+")")
	}
	for r.tokens[0] != ")" {
		operands = append(operands, r.operand())
	}
	r.next()
	switch op {
	case "fprb", "gprb":
		return r.InBank(op, operands[0])
	case "branch":
		r.Branch(operands[0], true)
	case "store", "fence", "invoke_region_start":
		r.Multi(op, nil, operands...)
	default:
		return r.Op(op, typ, operands...)
	}
	return ""
}

// with replaces {0}, {1} and so on.
func with(text string, values ...string) string {
	for i, v := range values {
		text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", i), v)
	}
	return text
}
