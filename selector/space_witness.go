package selector

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// witness writes the solver's solution as MIR. A register that it does not define can be any value.
type witness struct {
	*space
	first   func(*operand) *operand
	numbers map[*operand]int
	lines   []string
}

// example adds the solution to a warning, and returns a pattern for the root's opcode and type.
func (sp *space) example(to *diag.Error, heading string) string {
	w := &witness{space: sp, first: sp.merged(), numbers: map[*operand]int{}}
	if sp.top != nil {
		if name := w.use(sp.top); len(w.lines) == 0 {
			w.lines = append(w.lines, name)
		}
	} else {
		w.instr(sp.root)
	}
	to.Note(heading + w.cpu() + ":")
	for _, line := range w.lines {
		to.Note("  " + line)
	}
	if sp.top != nil {
		return ""
	}
	return w.pattern()
}

// cpu names the features that the solution depends on, but not those that follow from others or come
// with the default CPU.
func (w *witness) cpu() string {
	var sides [2][]uint16
	usual, _ := w.m.CPU(w.m.DefaultCPU) // without a default, no feature is usual
	for f, v := range w.features {
		if v != nil && w.solver.Touched(v) && (w.solver.Value(v) == 0 || !usual.Has(uint16(f))) {
			sides[w.solver.Value(v)] = append(sides[w.solver.Value(v)], uint16(f))
		}
	}
	var words []string
	for side, word := range []string{"without ", "with "} {
		var names []string
		for _, f := range sides[side] {
			if !slices.ContainsFunc(sides[side], func(g uint16) bool {
				return side == 1 && slices.Contains(w.m.Features[g].Implies, f) || side == 0 && slices.Contains(w.m.Features[f].Implies, g)
			}) {
				names = append(names, w.m.Features[f].Name)
			}
		}
		if len(names) > 0 {
			words = slices.Insert(words, 0, ", "+word+diag.And(names, "and"))
		}
	}
	return strings.Join(words, "")
}

func (sp *space) typeIn(t *typeVars) mir.Type {
	shape := sp.solver.Value(t.shape)
	bits, space := int(shape&^vectorBits), int(sp.solver.Value(t.pointer))
	lanes := 1
	if shape >= mir.BooleansShape {
		return mir.Vector(bits, mir.S1)
	}
	if shape&vectorBits != 0 {
		if lanes = int(sp.solver.Value(t.lanes)); !sp.solver.Touched(t.lanes) {
			lanes = max(2, bits/32)
		}
	}
	elem := mir.Scalar(bits / lanes)
	if space >= 0 {
		elem = mir.Pointer(space, bits/lanes)
	}
	if shape&vectorBits != 0 {
		return mir.Vector(lanes, elem)
	}
	return elem
}

func (sp *space) resultCount(s *site) int {
	if v := s.facts[table.FactResults]; v != nil && sp.solver.Touched(v) {
		return int(sp.solver.Value(v))
	}
	return s.results
}

func (sp *space) operandCount(s *site) int {
	n := sp.resultCount(s) + len(s.sig.Params)
	if v := s.facts[table.FactOperands]; v != nil && sp.solver.Touched(v) {
		if sp.solver.Domain(v).Has(int64(n)) {
			return n
		}
		return int(min(sp.solver.Value(v), maxOperands))
	}
	return n
}

func (sp *space) kindOf(o *operand) mir.Kind {
	s := o.of
	p, _ := s.sig.Param(max(0, o.index-sp.resultCount(s)))
	if v := o.vars[aspect(table.FactKind)]; p.Kind == mir.KindNone && v != nil && sp.solver.Value(v) != 0 {
		return mir.Kind(sp.solver.Value(v))
	}
	if p.Kind == mir.KindNone || o.index < sp.resultCount(s) {
		return mir.KindReg
	}
	return p.Kind
}

func (sp *space) intrinsic(name *solver.Var) string {
	if n := sp.solver.Value(name); n >= 0 && n < int64(len(sp.names.items)) && sp.solver.Touched(name) {
		return sp.names.items[n]
	}
	return "llvm.other"
}

func (w *witness) register(o *operand) string {
	if _, ok := w.numbers[o]; !ok {
		w.numbers[o] = len(w.numbers)
	}
	return fmt.Sprint("%", w.numbers[o])
}

// use returns the text of an operand that reads a register, after writing its definition.
func (w *witness) use(o *operand) string {
	o = w.first(o)
	if _, done := w.numbers[o]; !done && o.chosen() != nil {
		w.instr(o.chosen())
	}
	return fmt.Sprintf("%s(%s)", w.register(o), w.typeIn(o.typeOf()))
}

func (w *witness) instr(s *site) {
	var results, args, remarks []string
	count := w.resultCount(s)
	for i := count; i < w.operandCount(s); i++ {
		o := s.operand(i)
		args = append(args, w.operand(o))
		remarks = append(remarks, w.remarks(o, args[len(args)-1])...)
	}
	for i := range count {
		o := s.operand(i)
		if i == 0 && s.parent != nil {
			o = s.parent
		}
		results = append(results, fmt.Sprintf("%s:_(%s)", w.register(o), w.typeIn(o.typeOf())))
		if o != s.parent {
			remarks = append(remarks, w.remarks(o, w.register(o))...)
		}
	}
	flags := ""
	for i, name := range spelling.Flags {
		if v := s.facts[table.FactFlag+table.Fact(i)]; v != nil && w.solver.Value(v) == 1 {
			flags += name + " "
		}
	}
	line := strings.TrimPrefix(strings.Join(results, ", ")+" = ", " = ") + flags + strings.TrimSpace(w.m.OpName(mir.Opcode(w.solver.Value(s.opcode)))+" "+strings.Join(args, ", "))
	if s.sig.Props&(mir.MayLoad|mir.MayStore) != 0 {
		line += " :: (" + w.access(s) + ")"
	}
	if s.folds != nil && w.solver.Value(s.folds) == 0 {
		remarks = append(remarks, "it cannot be folded")
	}
	w.lines = append(w.lines, strings.TrimSuffix(line+" ; "+strings.Join(remarks, ", "), " ; "))
}

// remarks says what the solution asks of an operand that its text does not show.
func (w *witness) remarks(o *operand, text string) (list []string) {
	name, _, _ := strings.Cut(text, "(")
	if v := o.vars[aspect(table.FactUses)]; v != nil && w.solver.Value(v) != 1 && !w.repeated(o) {
		list = append(list, name+" has "+diag.Count(int(w.solver.Value(v)), "use"))
	}
	if v := o.vars[aspect(table.FactSymbol)]; v != nil && w.solver.Touched(v) {
		list = append(list, "@g is "+describeSymbol(mir.SymbolFlags(w.solver.Value(v))))
	}
	return list
}

// repeated reports whether the example shows an operand more than once.
func (w *witness) repeated(o *operand) bool {
	return slices.ContainsFunc(w.same, func(s sameness) bool { return (s.a == o || s.b == o) && w.solver.Value(s.v) == 1 })
}

func describeSymbol(flags mir.SymbolFlags) string {
	words := []string{"not dso_local"}
	if flags&mir.DSOLocal != 0 {
		words[0] = "dso_local"
	}
	for i, word := range []string{"thread-local", "local-exec", "large", "far"} {
		if flags&(mir.ThreadLocal<<i) != 0 {
			words = append(words, word)
		}
	}
	return diag.And(words, "and")
}

func (w *witness) operand(o *operand) string {
	value := func(a aspect) int64 { return w.solver.Value(o.aspect(a)) }
	switch imm := value(aspect(table.FactImm)); w.kindOf(o) {
	case mir.KindReg:
		return w.use(o)
	case mir.KindConst:
		if value(aspect(table.FactKind)) == int64(mir.KindWideConst) {
			return fmt.Sprintf("i%d 18446744073709551616", w.typeIn(o.of.typeOf(0)).Bits())
		}
		return fmt.Sprintf("i%d %d", w.typeIn(o.of.typeOf(0)).Bits(), imm)
	case mir.KindFloat:
		format := map[int]string{16: "half", 32: "float", 80: "x86_fp80", 128: "fp128"}[w.typeIn(o.of.typeOf(0)).Bits()]
		if format == "" {
			format = "double"
		}
		return fmt.Sprintf("%s %e", format, math.Float64frombits(uint64(value(floatAspect))))
	case mir.KindIntPred:
		return "intpred(" + mir.Predicate(imm).String() + ")"
	case mir.KindFloatPred:
		return "floatpred(" + mir.Predicate(imm).String() + ")"
	case mir.KindIntrinsic:
		return "intrinsic(@" + w.intrinsic(o.aspect(nameAspect)) + ")"
	case mir.KindGlobal:
		return strings.TrimSuffix(fmt.Sprint("@g + ", value(aspect(table.FactOffset))), " + 0")
	case mir.KindBlock:
		return "%bb.1"
	case mir.KindFrame:
		return "%stack.0"
	case mir.KindPool:
		return "%const.0"
	case mir.KindMask:
		return "shufflemask(…)"
	default:
		return fmt.Sprint(imm)
	}
}

func (w *witness) access(s *site) string {
	value := func(fact table.Fact) int64 { return w.solver.Value(s.fact(fact)) }
	var words []string
	if value(table.FactVolatile) != 0 {
		words = append(words, "volatile")
	}
	if value(table.FactNonTemporal) != 0 {
		words = append(words, "non-temporal")
	}
	if s.sig.Props&mir.MayLoad != 0 {
		words = append(words, "load")
	}
	if s.sig.Props&mir.MayStore != 0 {
		words = append(words, "store")
	}
	if ordering := value(table.FactOrdering); ordering != 0 {
		words = append(words, spelling.Orderings[ordering])
	}
	text := fmt.Sprintf("%s (s%d)", strings.Join(words, " "), value(table.FactMemBits))
	if w.solver.Touched(s.fact(table.FactAlign)) {
		text += fmt.Sprint(", align ", value(table.FactAlign))
	}
	return text
}

func (w *witness) pattern() string {
	s := w.root
	text := "(" + strings.ToLower(strings.TrimPrefix(w.m.OpName(mir.Opcode(w.solver.Value(s.opcode))), "G_"))
	if family(mir.Opcode(w.solver.Value(s.opcode))) == mir.GLoad {
		text = "(ld"
	} else if text == "(store" {
		text = "(st"
	}
	results, separator := w.resultCount(s), " "
	typed := map[*typeVars]bool{}
	for i := range w.operandCount(s) {
		o := s.operand(i)
		word := "$" + string(rune('a'+(i+26-results)%26)) + strings.Repeat("_", i/26)
		if kind := w.kindOf(o); kind == mir.KindIntrinsic {
			word = w.intrinsic(o.aspect(nameAspect))
		} else if kind == mir.KindBlock && s.sig.Props&mir.IsPhi != 0 {
			return text + " ...)"
		} else if t := w.typeIn(o.typeOf()); kind == mir.KindReg && !typed[o.typeOf()] {
			typed[o.typeOf()] = true
			word = strings.NewReplacer("<", "v", " x ", "", ">", "").Replace(t.String()) + ":" + word
		}
		if i < results && results == 1 {
			word, _, _ = strings.Cut(word, ":")
		}
		if i < results {
			text += ":" + word
		} else {
			text, separator = text+separator+word, ", "
		}
	}
	return text + ")"
}
