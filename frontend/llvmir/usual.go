package llvmir

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
	"github.com/tblgen/tblgen/internal/spelling"
)

// Nine lines in ten are one of a few instructions on scalars, spaced as LLVM prints them. This file reads those by whole
// phrases, several times as fast as by tokens, and changes no outcome. It leaves any other line to the general reader, and
// until it has seen a line to its end it does only what that reader would do first, and does not mind doing twice.

var (
	usualOpcodes = newLexicon(strings.Fields("br load store getelementptr icmp phi select zext sext trunc add sub mul and or xor shl lshr ashr fadd fsub fmul"),
		func(_ int, word string) mir.Opcode {
			switch word {
			case "br":
				return mir.GBr
			case "load":
				return mir.GLoad
			case "store":
				return mir.GStore
			case "getelementptr":
				return mir.GPtrAdd
			case "icmp":
				return mir.GIcmp
			case "phi":
				return mir.GPhi
			case "select":
				return mir.GSelect
			}
			return binaryOpcode(word) | castOpcode(word)
		})
	usualFlags      = newLexicon(strings.Fields("nuw nsw exact nneg disjoint"), func(_ int, word string) mir.Flags { return mir.FlagNamed(word) })
	usualPredicates = func() *lexicon {
		first, names := spelling.Predicates(mir.KindIntPred)
		return newLexicon(names, func(i int, _ string) mir.Predicate { return first + mir.Predicate(i) })
	}()
	usualTypes = newLexicon(usualTypeNames[:], func(i int, _ string) uint8 { return uint8(1 + i) }) // in basics.usual

	usualTypeNames = [...]string{"ptr", "i1", "i8", "i16", "i32", "i64", "float", "double"}
	sameSign       = mir.FlagNamed("samesign")
)

// offsetOf returns where the text that is left starts.
func (b *body) offsetOf(s string) int { return len(b.text) - len(s) }

// usualLines reads instructions while they are usual, and reports whether the last was the block's terminator.
func (b *body) usualLines() bool {
	for line := b.text[b.at:]; ; {
		s, number, named := line, uint32(0), strings.HasPrefix(line, "%")
		if named {
			if number, s = shortNumber(s[1:]); int64(number) < b.names.next || int64(number) > b.names.limit {
				s = ""
			}
			s = after(s, " = ")
		}
		b.out.Pos = uint32(b.offsetOf(s))
		firstReg := mir.Reg(len(b.f.Regs))
		word, s := usualOpcodes.find(s)
		op := mir.Opcode(word)
		var x operand
		switch {
		case named:
			x, s = b.usualResult(op, s)
		case op == mir.GStore:
			s = b.usualStore(after(s, " "))
		case op == mir.GBr && b.usualBranch(s):
			return true
		default:
			s = ""
		}
		if s == "" {
			b.moveTo(b.offsetOf(line))
			return false
		}
		if b.pastPhis = op != mir.GPhi; named {
			b.names.next = int64(number) + 1
			b.nameResult(b.numberedLocal(int64(number)), x, firstReg, b.offsetOf(line))
		}
		line = s
	}
}

func (b *body) usualResult(op mir.Opcode, s string) (operand, string) {
	switch op {
	case 0, mir.GBr, mir.GStore:
		return operand{}, ""
	case mir.GLoad:
		return b.usualLoad(after(s, " "))
	case mir.GPtrAdd:
		return b.usualElement(after(s, "ntptr "))
	case mir.GIcmp:
		return b.usualCompare(after(s, " "))
	case mir.GPhi:
		return b.usualPhi(after(s, " "))
	case mir.GSelect:
		return b.usualChoice(after(s, " i1 "))
	}
	var flags mir.Flags
	for s = after(s, " "); s != "" && s[0] != 'i'; {
		flag, rest := usualFlags.find(s)
		if flag == 0 {
			break
		}
		flags, s = flags|mir.Flags(flag), after(rest, " ")
	}
	t, s := b.usualType(s)
	x, s := b.usualValue(t, after(s, " "))
	if op == mir.GZext || op == mir.GSext || op == mir.GTrunc {
		to, s := b.usualType(after(s, " to "))
		if s = nextLine(s); s == "" {
			return operand{}, ""
		}
		b.checkCast(op, t, to, b.pos())
		return operand{to, b.flagged(b.out.Unary(op, to.low, x), flags)}, s
	}
	y, s := b.usualValue(t, after(s, ", "))
	if s = nextLine(s); s == "" || t.kind != kindTakenBy(op) {
		return operand{}, ""
	}
	return operand{t, b.flagged(b.out.Binary(op, x, y), flags)}, s
}

func (b *body) usualLoad(s string) (operand, string) {
	t, s := b.usualType(s)
	p, align, s := b.usualPlace(s)
	if s == "" {
		return operand{}, ""
	}
	return operand{t, b.out.Load(t.low, p, align)}, s
}

func (b *body) usualStore(s string) string {
	t, s := b.usualType(s)
	x, s := b.usualValue(t, after(s, " "))
	p, align, s := b.usualPlace(s)
	if s != "" {
		b.out.Store(x, p, align)
	}
	return s
}

// usualPlace passes the rest of a load or a store.
func (b *body) usualPlace(s string) (p mir.Reg, align uint32, rest string) {
	p, s = b.usualValue(b.ptr, after(s, ", ptr "))
	if align, s = shortNumber(after(s, ", align ")); !pow2.Is(align) {
		return 0, 0, ""
	}
	return p, align, nextLine(s)
}

// usualElement passes a getelementptr with one index.
func (b *body) usualElement(s string) (operand, string) {
	if rest := after(after(s, "inbounds"), " "); rest != "" {
		if s = rest; after(s, "nuw ") != "" {
			s = after(s, "nuw ")
		}
	}
	t, rest := b.usualType(s)
	if t == nil && s != "" && (s[0] == '%' || s[0] == '[') {
		b.moveTo(b.offsetOf(s))
		t = b.sizedType()
		rest = b.text[b.at:]
	}
	p, s := b.usualValue(b.ptr, after(rest, ", ptr "))
	if s = after(s, ", i64 "); !strings.HasPrefix(s, "%") {
		n, s := shortInteger(s)
		if s = nextLine(s); s == "" {
			return operand{}, ""
		}
		if n *= t.size; n != 0 {
			p = b.out.Binary(mir.GPtrAdd, p, b.integerConstant(b.address().low, n))
		}
		return operand{b.ptr, p}, s
	}
	index, s := b.usualValue(b.ints[64], s)
	if _, known := b.constantOf(index); known || nextLine(s) == "" || t.size == 0 {
		return operand{}, ""
	}
	return operand{b.ptr, b.out.Binary(mir.GPtrAdd, p, b.scaled(operand{b.ints[64], index}, t.size, b.ptr))}, nextLine(s)
}

func (b *body) usualCompare(s string) (operand, string) {
	var flags mir.Flags
	if rest := after(s, "samesign"); rest != "" {
		flags, s = sameSign, after(rest, " ")
	}
	predicate, s := usualPredicates.find(s)
	t, s := b.usualType(after(s, " "))
	x, s := b.usualValue(t, after(s, " "))
	y, s := b.usualValue(t, after(s, ", "))
	if s = nextLine(s); s == "" || t.kind == floatKind {
		return operand{}, ""
	}
	return operand{b.ints[1], b.flagged(b.out.Compare(mir.Predicate(predicate), x, y), flags)}, s
}

func (b *body) usualChoice(s string) (operand, string) {
	cond, s := b.usualValue(b.ints[1], s)
	t, s := b.usualType(after(s, ", "))
	x, s := b.usualValue(t, after(s, " "))
	again, s := b.usualType(after(s, ", "))
	y, s := b.usualValue(again, after(s, " "))
	if s = nextLine(s); s == "" || again != t {
		return operand{}, ""
	}
	return operand{t, b.out.Select(cond, x, y)}, s
}

func (b *body) usualPhi(s string) (operand, string) {
	if b.pastPhis {
		return operand{}, ""
	}
	first := len(b.incoming)
	t, s := b.usualType(s)
	for entry := after(s, " [ "); ; {
		var local uint32
		if strings.HasPrefix(entry, "%") {
			local, s = b.usualMention(t, entry)
		} else if entry != "" {
			s = b.text[b.span(b.offsetOf(entry), nameChar):]
		} else {
			s = ""
		}
		from, rest := b.usualBlock(after(s, ", "))
		b.incoming = append(b.incoming, incoming{})
		in := &b.incoming[len(b.incoming)-1]
		in.from, in.local, in.at, in.end = from, local, uint32(b.offsetOf(entry)), uint32(b.offsetOf(s))
		if len(s) == len(entry) {
			rest = ""
		}
		if s, entry = rest, after(rest, " ], [ "); entry == "" {
			break
		}
	}
	if s = nextLine(after(s, " ]")); s == "" {
		b.incoming = b.incoming[:first]
		return operand{}, ""
	}
	return b.addPhi(t, 0, first), s
}

// usualBranch reads the rest of a br, and reports whether it has.
func (b *body) usualBranch(s string) bool {
	var cond mir.Reg
	var otherwise mir.BlockID
	if rest := after(s, " i1 "); rest != "" {
		cond, s = b.usualValue(b.ints[1], rest)
		s = after(s, ",")
	}
	then, s := b.usualBlock(after(s, " label "))
	if cond != 0 {
		otherwise, s = b.usualBlock(after(s, ", label "))
	}
	if s = after(pastMetadata(s), "\n\n"); s == "" || s[0]-'0' > 9 || then == otherwise || then == b.f.Entry || otherwise == b.f.Entry {
		return false
	}
	if b.addEdge(b.block, then); cond == 0 {
		b.jump(then)
	} else {
		b.addEdge(b.block, otherwise)
		b.jumpIf(cond, then, otherwise)
	}
	b.at, b.ch = b.offsetOf(s), s[0]
	return true
}

// usualLabel reads the line that starts a block, and returns the block's local. It returns 0 if it has not.
func (b *body) usualLabel() uint32 {
	const gap = "                                                  ;" // LLVM lists the predecessors from this column on
	line := b.text[b.at:]
	number, s := shortNumber(line)
	if s = after(s, ":"); s == "" || int64(number) < b.names.next || int64(number) > b.names.limit || !strings.HasPrefix(s, gap[len(line)-len(s):]) {
		return 0
	}
	if s = b.text[b.lineEnd(b.at+len(gap)):]; after(s, "\n  ") == "" {
		return 0
	}
	b.moveTo(b.offsetOf(after(s, "\n  ")))
	b.names.next = int64(number) + 1
	return b.numberedLocal(int64(number))
}

// usualCallee reads from after "call" up to the callee, and reports whether it has.
func (b *body) usualCallee(s *site, call *mir.Call) bool {
	const fast = "fastcc"
	rest, convention := b.text[b.at:], ""
	if after(rest, fast+" ") != "" {
		rest, convention = after(rest, fast+" "), fast
	}
	t := b.void
	if after(rest, "void") != "" {
		rest = after(rest, "void")
	} else {
		t, rest = b.usualType(rest)
	}
	if rest = after(rest, " "); rest == "" || rest[0] != '@' && rest[0] != '%' {
		return false
	}
	s.result, call.Convention, b.at, b.ch = t, convention, b.offsetOf(rest), rest[0]
	return true
}

// atUsualLine reports whether one of the commonest instructions without a result follows.
func (b *body) atUsualLine() bool {
	s := b.text[b.at:]
	return after(s, "br ") != "" || after(s, "store ") != "" || after(s, "call ") != "" || after(s, "tail ") != ""
}

// usualArgument reads one of a call, and reports whether it has.
func (b *body) usualArgument(a *argument) bool {
	t, s := b.usualType(b.text[b.at:])
	if rest := after(s, " noundef"); rest != "" {
		s = rest
	}
	if rest := after(s, " nonnull"); rest != "" {
		s = rest
	}
	r, s := b.usualValue(t, after(s, " "))
	if s == "" || s[0] != ',' && s[0] != ')' {
		b.moveTo(a.at)
		return false
	}
	a.t, a.r, b.at, b.ch = t, r, b.offsetOf(s), s[0]
	return true
}

func (b *body) usualType(s string) (*typ, string) {
	i, s := usualTypes.find(s)
	return b.usual[i], s
}

// usualValue passes a local that is already defined, or a simple constant.
func (b *body) usualValue(t *typ, s string) (mir.Reg, string) {
	if !strings.HasPrefix(s, "%") {
		return b.usualConstant(t, s)
	}
	number, rest := shortNumber(s[1:])
	if rest == "" || int(number) >= len(b.names.numbers) {
		return 0, ""
	}
	slot := b.names.numbers[number]
	l := &b.locals[slot]
	if l.t != t || l.block == 0 {
		return 0, ""
	}
	if l.block != b.block && l.block != b.f.Entry {
		b.uses = append(b.uses, use{slot, uint32(b.offsetOf(s)), b.block, false})
	}
	return l.r, rest
}

func (b *body) usualConstant(t *typ, s string) (mir.Reg, string) {
	switch {
	case s == "":
	case t == b.ints[1] && afterWord(s, "true") != "":
		return b.integerConstant(t.low, 1), afterWord(s, "true")
	case t == b.ints[1] && afterWord(s, "false") != "":
		return b.integerConstant(t.low, 0), afterWord(s, "false")
	case t.kind == intKind:
		if n, rest := shortInteger(s); rest != "" && n == mir.SignExtend(n, t.bits()) {
			return b.integerConstant(t.low, n), rest
		}
	case t != b.ptr:
	case s[0] == '@':
		b.moveTo(b.offsetOf(s))
		if global := b.symbol(); global.flags&mir.ThreadLocal == 0 { // the address of one that is would be computed twice
			return b.addressOf(global, b.offsetOf(s)), b.text[b.at:]
		}
	case afterWord(s, "null") != "":
		return b.integerConstant(t.low, 0), afterWord(s, "null")
	}
	return 0, ""
}

// usualMention passes the number of a local of type t, which may be defined later.
func (b *body) usualMention(t *typ, s string) (slot uint32, rest string) {
	number, rest := shortNumber(after(s, "%"))
	if rest == "" {
		return 0, ""
	}
	slot = b.numberedLocal(int64(number))
	b.expectLocal(slot, t, b.offsetOf(s))
	return slot, rest
}

func (b *body) usualBlock(s string) (mir.BlockID, string) {
	slot, s := b.usualMention(b.label, s)
	if s == "" {
		return 0, ""
	}
	return b.blockOf(slot), s
}

func shortInteger(s string) (int64, string) {
	if strings.HasPrefix(s, "-") {
		n, rest := shortNumber(s[1:])
		return -int64(n), rest
	}
	n, rest := shortNumber(s)
	return int64(n), rest
}

// pastMetadata passes any attachments but branch weights, which have a meaning.
func pastMetadata(s string) string {
	for after(s, ", !") != "" && after(s, ", !prof ") == "" {
		if rest := after(s, ", !tbaa "); rest != "" {
			s = rest
		} else {
			end := len(", !")
			for end < len(s) && classes[s[end]]&nameChar != 0 {
				end++
			}
			if end == len(", !") {
				return ""
			}
			s = after(s[end:], " ")
		}
		_, s = shortNumber(after(s, "!"))
	}
	return s
}

// nextLine passes the end of an instruction, up to what can only be the start of another.
func nextLine(s string) string {
	if strings.HasPrefix(s, ",") {
		s = pastMetadata(s)
	}
	if s = after(s, "\n  "); s == "" || classes[s[0]]&opening == 0 {
		return ""
	}
	return s
}
