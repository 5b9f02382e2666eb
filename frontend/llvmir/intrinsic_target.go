package llvmir

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// architectures are the words that follow "llvm." in the names of a target's own intrinsics.
var architectures = strings.Fields("aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore")

// overloadSuffix matches the types that end an overloaded name, which MIR leaves out. A lone ".f32" can be part of a name.
var overloadSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\.([ip]|v[0-9]+[ifp])[0-9]+)+$`) })

// targetIntrinsic returns what a declaration stands for if it has an architecture's prefix, or else nil. Only a target's
// rules know what it does, so it has no signature but the declaration.
func targetIntrinsic(fn *function) *intrinsic {
	name := strings.TrimPrefix(fn.name, reserved)
	if prefix, _, _ := strings.Cut(name, "."); !slices.Contains(architectures, prefix) {
		return nil
	}
	in := &intrinsic{name: overloadSuffix().ReplaceAllString(name, ""), op: mir.GIntrinsicWSideEffects}
	if fn.noMemory {
		in.op = mir.GIntrinsic
	}
	return in
}

// callTargetIntrinsic passes a call on to the rules, with its immarg parameters as immediates.
func (b *body) callTargetIntrinsic(s *site) operand {
	fn := s.callee.fn
	if s.result != fn.result || !slices.EqualFunc(s.args, fn.params, func(a argument, p parameter) bool { return a.t == p.t }) {
		b.failf(b.pos(), "the arguments or the result of this call do not fit %s", shorten(s.callee.text))
	}
	params := make([]byte, len(s.args))
	for i, a := range s.args {
		if a.t.low == 0 {
			b.unsupported(a.at, "an argument of type "+a.t.String()+" to a target's intrinsic")
		}
		if !fn.params[i].immediate {
			continue
		}
		if _, known := b.constantOf(a.r); !known || a.t.kind != intKind {
			b.failf(a.at, "this argument of %s must be a constant integer", shorten(s.callee.text))
		}
		params[i] = '-'
	}
	s.params = string(params)
	return b.operation(s)
}
