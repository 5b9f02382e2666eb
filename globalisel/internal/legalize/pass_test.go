package legalize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

func parse(t *testing.T, body string) *mir.Function {
	t.Helper()
	program, err := mirtest.Load(function(body), nil)
	if err != nil {
		t.Fatal(err)
	}
	return program.Functions["f"].Function
}

// work lists the opcodes of f that are likely to become machine instructions.
func work(f *mir.Function) string {
	var names []string
	each(f, func(id mir.InstrID) {
		switch op := f.Instrs[id].Op; op {
		case mir.GTrunc, mir.GAnyext, mir.GConstant, mir.GGlobalValue, mir.GPtrAdd, mir.GBr:
		default:
			if name, generic := strings.CutPrefix(f.OpName(op), "G_"); generic {
				names = append(names, strings.ToLower(name))
			}
		}
	})
	return strings.Join(names, " ")
}

func TestNoNeedlessWork(t *testing.T) {
	const store = "\nG_STORE %r, %out :: (store (s64))"
	for _, c := range []struct {
		name       string
		m          machine
		body, want string
	}{
		{"upper bits that no one sees", words, `
			%x:_(s32) = G_TRUNC %a
			%y:_(s32) = G_ADD %x, %x
			%z:_(s32) = G_MUL %y, %x
			G_STORE %z, %out :: (store (s32))`, "add mul store"},
		{"a load extends, for all its uses", words, `
			%x:_(s16) = G_LOAD %out :: (load (s16))
			%y:_(s32) = G_SEXT %x
			%z:_(s32) = G_SMAX %y, %y
			%w:_(s64) = G_SEXT %z
			%v:_(s64) = G_SEXT %x
			%r:_(s64) = G_ADD %w, %v` + store, "sextload smax add store"},
		{"an assertion is believed", words, `
			%mask:_(s64) = G_CONSTANT i64 255
			%byte:_(s64) = G_UREM %a, %mask
			%w:_(s64) = G_ASSERT_ZEXT %byte, 8
			%x:_(s8) = G_TRUNC %w
			%r:_(s64) = G_ZEXT %x` + store, "urem store"},
		{"conditions are 0 or 1", words, `
			%x:_(s1) = G_ICMP intpred(ult), %a, %b
			%y:_(s1) = G_ICMP intpred(eq), %c, %d
			%true:_(s1) = G_CONSTANT i1 true
			%not:_(s1) = G_XOR %y, %true
			%z:_(s1) = G_OR %x, %not
			%r:_(s64) = G_ZEXT %z` + store, "icmp icmp xor or store"},
		{"a counter is extended where it is added to", words, `
			%zero:_(s32) = G_CONSTANT i32 0
			%step:_(s32) = G_CONSTANT i32 500000000
			G_BR %bb.1
			bb.1:
			%i:_(s32) = G_PHI %zero, %bb.0, %next, %bb.1
			%r:_(s64) = G_SEXT %i` + store + `
			%next:_(s32) = G_ADD %i, %step
			%more:_(s1) = G_ICMP intpred(sgt), %next, %zero
			G_BRCOND %more, %bb.1
			G_BR %bb.2
			bb.2:`, "phi store add sext_inreg icmp brcond"},
		{"a widening product", bytewise, `
			%x:_(s128) = G_SEXT %a
			%y:_(s128) = G_SEXT %b
			%z:_(s128) = G_MUL %x, %y
			G_STORE %z, %out :: (store (s128), align 8)`, "mul smulh store store"},
		{"the high half of one", bytewise, `
			%x:_(s128) = G_ZEXT %a
			%y:_(s128) = G_ZEXT %b
			%z:_(s128) = G_MUL %x, %y
			%n:_(s128) = G_CONSTANT i128 64
			%h:_(s128) = G_LSHR %z, %n
			%r:_(s64) = G_TRUNC %h` + store, "umulh store"},
		{"an integer stays out of vector registers", bytewise, `
			%x:_(s128) = G_LOAD %out :: (load (s128), align 8)
			%y:_(s128) = G_ADD %x, %x
			G_STORE %y, %out :: (store (s128), align 8)`, "load load uaddo uadde store store"},
		{"a copy stays in them", bytewise, `
			%x:_(s128) = G_LOAD %out :: (load (s128), align 8)
			G_STORE %x, %out :: (store (s128), align 8)`, "load store"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var p Pass
			if check(t, &p, c.m, function(c.body)) == 0 {
				t.Error("no run was compared")
			}
			if got := work(p.f); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// exception is a machine that takes one action on one opcode.
type exception struct {
	machine
	op     mir.Opcode
	action Action
}

func (e exception) Decide(f *mir.Function, id mir.InstrID) Action {
	if f.Instrs[id].Op == e.op {
		return e.action
	}
	return e.machine.Decide(f, id)
}

func TestErrors(t *testing.T) {
	const use = "\n%low:_(s8) = G_TRUNC %r\nG_STORE %low, %out :: (store (s8))"
	for _, c := range []struct {
		rules      Rules
		body, want string
	}{
		{exception{words, mir.GMul, Action{Kind: Stuck, Reason: "it is Sunday"}}, "%r:_(s64) = G_MUL %a, %b" + use, "G_MUL of s64: it is Sunday"},
		{exception{words, mir.GMul, Action{Kind: Expand}}, "%r:_(s64) = G_MUL %a, %b" + use, "G_MUL of s64: it has no expansion"},
		{exception{words, mir.GMul, Action{Kind: Replaced}}, "%r:_(s64) = G_MUL %a, %b" + use, "G_MUL of s64: the rewrites go round"},
		{exception{words, mir.GMul, Action{Kind: Widen, Bits: 32}}, "%r:_(s64) = G_MUL %a, %b" + use, "G_MUL of s64: it has no type that s32 would widen"},
		{exception{words, mir.GMul, Action{Kind: Narrow, Var: 2, Bits: 32}}, "%r:_(s64) = G_MUL %a, %b" + use, "G_MUL of s64: there is no way to narrow"},
		{exception{words, mir.GFadd, Action{Kind: Narrow, Bits: 32}}, "%r:_(s64) = G_FADD %a, %b" + use, "G_FADD of s64: there is no way to narrow"},
		{exception{words, mir.GFadd, Action{Kind: Widen, Bits: 80}}, "%r:_(s64) = G_FADD %a, %b" + use, "G_FADD of s64: that would round it twice"},
		{exception{words, mir.GFptrunc, Action{Kind: Widen, Bits: 32}}, "%r:_(s16) = G_FPTRUNC %a" + use, "G_FPTRUNC of s16 and s64: that would round it twice"},
		{exception{words, mir.GLoad, Action{Kind: Narrow, Bits: 64}}, "%r:_(s128) = G_LOAD %out :: (load acquire (s128))" + use, "G_LOAD of s128: an atomic access cannot be split"},
		{words, "%x:_(s4160) = G_SEXT %a\n%r:_(s4160) = G_MUL %x, %x" + use, "G_MUL of s4160: a value can be split into at most"},
		{words, "%x:_(s4000000) = G_SEXT %a\n%r:_(s4000000) = G_ADD %x, %x" + use, "G_ADD of s4000000: a value can be split into at most"},
	} {
		err := new(Pass).Run(parse(t, c.body), c.rules)
		if want := "cannot legalize " + c.want; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatDiesIsNoError(t *testing.T) {
	rules := exception{words, mir.GUmulh, Action{Kind: Stuck}}
	body := `
		%unused:_(s64) = G_UMULH %a, %b
		%x:_(s128) = G_MERGE_VALUES %a, %b
		%y:_(s128) = G_MUL %x, %x
		%r:_(s64) = G_TRUNC %y
		G_STORE %r, %out :: (store (s64))`
	if check(t, new(Pass), rules, function(body)) == 0 {
		t.Error("no run was compared")
	}
}

// Layout need not follow dominance, so a use can be rewritten before its definition.
func TestUseBeforeDefinition(t *testing.T) {
	for _, m := range machines {
		for _, w := range []int{1, 8, 24, 32, 72, 128} {
			body := strings.ReplaceAll(`
				%whole:_(s128) = G_MERGE_VALUES %a, %b
				G_BR %bb.2
				bb.1:
				%z:_(sW) = G_ASHR %y, %one
				%k:_(s1) = G_ICMP intpred(ult), %y, %x
				%r:_(sW) = G_SELECT %k, %z, %y
				G_STORE %r, %out :: (store (sW), align 1)
				G_BR %bb.3
				bb.2:
				%one:_(s64) = G_CONSTANT i64 `+fmt.Sprint(min(1, w-1))+`
				%x:_(sW) = `+map[bool]string{true: "COPY", false: "G_TRUNC"}[w == 128]+` %whole
				%y:_(sW) = G_MUL %x, %x
				G_BR %bb.1
				bb.3:`, "sW", fmt.Sprint("s", w))
			if check(t, new(Pass), m, function(body)) == 0 {
				t.Error("no run was compared")
			}
		}
	}
}

// doubles is a machine whose only floats have 64 bits.
type doubles struct{ machine }

func (d doubles) Decide(f *mir.Function, id mir.InstrID) Action {
	p, op := Pass{f: f}, f.Instrs[id].Op
	for v := range uint8(2) {
		if isFloat(op, v) && p.varType(id, v) == mir.S32 && op != mir.GFpext && op != mir.GFptrunc {
			return Action{Kind: Widen, Var: v, Bits: 64}
		}
	}
	return d.machine.Decide(f, id)
}

func TestRarerForms(t *testing.T) {
	const floats = "%x:_(s32) = G_TRUNC %a\n%y:_(s32) = G_TRUNC %b\n"
	for _, form := range []string{
		"%r:_(s32) = G_FADD %x, %y", "%r:_(s32) = G_FDIV %x, %y", "%r:_(s32) = G_FSQRT %x", "%r:_(s32) = G_FMAD %x, %y, %x",
		"%r:_(s32) = G_FNEG %x", "%r:_(s32) = G_FABS %x", "%r:_(s32) = G_FCOPYSIGN %x, %c", "%r:_(s32) = G_SITOFP %x",
		"%r:_(s32) = G_FPTOSI_SAT %x", "%r:_(s32) = G_FCMP floatpred(ule), %x, %y", "%r:_(s32) = G_FCONSTANT float 1.5",
		"%k:_(s100) = G_CONSTANT i100 -123456789012345678901234567890\n%n:_(s100) = G_CONSTANT i100 50\n%z:_(s100) = G_LSHR %k, %n\n%r:_(s32) = G_TRUNC %z",
		"%z:_(s128) = G_MERGE_VALUES %x, %y, %y, %x\n%k:_(s128) = G_BITCAST %z\n%low:_(s64), %high:_(s64) = G_UNMERGE_VALUES %k\n%r:_(s32) = G_CTPOP %high",
	} {
		for _, m := range machines[:3] {
			if check(t, new(Pass), doubles{m}, function(floats+form+"\nG_STORE %r, %out :: (store (s32))")) == 0 {
				t.Errorf("no run was compared for %s", form)
			}
		}
	}
}
