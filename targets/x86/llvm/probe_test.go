package llvm_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

// A probe's one argument points to its memory, which ends where a page that is not mapped begins. It has a slot for
// each input and result, and the last is the one that the rule accesses.
const (
	slotSize   = 64
	memorySize = 9 * slotSize
)

// probe is a function of generic MIR around the match of a rule.
type probe struct {
	rule     string
	features []string
	body     string
	inputs   []place
	outputs  []place
	zeroing  []string // pairs of texts, which replace each extension that leaves bits open by one with zeros
}

// place is a value in a probe's memory.
type place struct {
	at      int
	typ     mir.Type
	boolean bool // each lane must be all ones or all zeros
}

// writer turns an expansion into a probe.
type writer struct {
	*expansion
	probe
	head, lines []string // the loads of inputs come first, so that nothing stands between a load and its user
	slots       int
	registers   int
	misaligned  bool
	impossible  string // why it cannot be done
}

func (w *writer) define(into *[]string, t mir.Type, format string, args ...any) string {
	w.registers++
	*into = append(*into, fmt.Sprintf("%%v%d:_(%s) = ", w.registers, t)+fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d(%s)", w.registers, t)
}

func (w *writer) constant(t mir.Type, n int64) string {
	x := w.define(&w.head, t.Elem(), "G_CONSTANT i%d %d", t.Elem().Bits(), mir.SignExtend(n, min(64, t.Elem().Bits())))
	if t.IsVector() {
		return w.define(&w.head, t, "G_BUILD_VECTOR %s", strings.Join(slices.Repeat([]string{x}, t.Lanes()), ", "))
	}
	return x
}

func (w *writer) address(at int) string {
	return w.define(&w.head, p0, "G_PTR_ADD %%base(p0), %s", w.constant(mir.Scalar(64), int64(at)))
}

func (w *writer) slot(t mir.Type) place {
	if w.slots++; w.slots*slotSize >= memorySize-slotSize {
		w.impossible = "it has too many operands"
	}
	return place{at: (w.slots - 1) * slotSize, typ: t}
}

// carriers returns the type in which a value is stored, and for booleans the vector of that width.
func carriers(t mir.Type) (stored, booleans mir.Type) {
	if t.IsBooleans() {
		return mir.Scalar(max(16, t.Lanes())), mir.Vector(max(16, t.Lanes()), mir.S1)
	} else if t.Bits()%8 != 0 {
		return mir.Scalar(64), 0
	}
	return t, 0
}

// input loads a value of which nothing is known, not even that the bits above it in its register are zeros.
func (w *writer) input(t mir.Type, boolean bool) string {
	stored, booleans := carriers(t)
	in := w.slot(stored)
	in.boolean = boolean && stored == t && t.IsVector()
	w.inputs = append(w.inputs, in)
	x := w.define(&w.head, stored, "G_LOAD %s :: (volatile load (%s), align 64)", w.address(in.at), stored)
	if booleans != 0 {
		if x = w.define(&w.head, booleans, "G_BITCAST %s", x); booleans != t {
			x = w.define(&w.head, t, "G_EXTRACT_SUBVECTOR %s, 0", x)
		}
	} else if stored != t {
		x = w.define(&w.head, t, "G_TRUNC %s", x)
	}
	return x
}

func (w *writer) output(x string, t mir.Type) {
	stored, booleans := carriers(t)
	if booleans != 0 {
		if booleans != t {
			x = w.define(&w.lines, booleans, "G_INSERT_SUBVECTOR %s, %s, 0", w.constant(booleans, 0), x)
		}
		x = w.define(&w.lines, stored, "G_BITCAST %s", x)
	} else if stored != t {
		x = w.define(&w.lines, stored, "G_ZEXT %s", x)
	}
	out := w.slot(stored)
	w.outputs = append(w.outputs, out)
	w.lines = append(w.lines, fmt.Sprintf("G_STORE %s, %s :: (volatile store (%s), align 64)", x, w.address(out.at), stored))
}

// register returns the text of a value, after writing what defines it.
func (w *writer) register(v *value, boolean bool) string {
	if v.text != "" {
		return v.text
	}
	switch t := v.typ(); {
	case v.op != nil:
		w.instruction(v)
	case v.kind == "":
		v.text = w.input(t, boolean)
	case v.kind == "addr":
		v.text = w.address(memorySize - slotSize)
	case v.kind == "number":
		v.text = w.constant(t, v.number)
	case v.kind == "zeros" || v.kind == "ones":
		v.text = w.constant(t, map[string]int64{"ones": -1}[v.kind])
	case (v.kind == "imm" || v.kind == "splat") && v.limit > 0:
		v.text = w.constant(t, w.random.Int64N(int64(v.limit)))
	case v.kind == "imm" || v.kind == "splat" || v.kind == "vimm":
		v.text = w.constant(t, w.number(t.Elem().Bits()))
	case v.kind == "fimm":
		v.text = w.define(&w.head, t, "G_FCONSTANT %s", w.float(t))
	default:
		w.impossible = "it has a " + v.kind
	}
	return v.text
}

func (w *writer) float(t mir.Type) string {
	return pick(w.random, map[int][]string{
		16:  {"half 0xH0000", "half 0xH8000", "half 0xH3C00"},
		32:  {"float 0.0", "float -0.0", "float 1.0", "float -1.5"},
		64:  {"double 0.0", "double -0.0", "double 1.0", "double -1.5"},
		80:  {"x86_fp80 0xK00000000000000000000", "x86_fp80 0xK80000000000000000000", "x86_fp80 0xK3FFF8000000000000000", "x86_fp80 0xKBFFF8000000000000000"},
		128: {"fp128 0xL00000000000000000000000000000000"},
		8:   {""}, // which does not parse
	}[t.Elem().Bits()]...)
}

func (w *writer) operand(v *value, i int) string {
	arg := v.args[i]
	switch param, _ := v.op.Param(i); {
	case param.Kind == mir.KindIntPred || param.Kind == mir.KindFloatPred:
		_, names := spelling.Predicates(param.Kind)
		return fmt.Sprintf("%s(%s)", map[bool]string{true: "intpred", false: "floatpred"}[param.Kind == mir.KindIntPred], cmp.Or(arg.word, pick(w.random, names...)))
	case param.Kind == mir.KindIntrinsic:
		return "intrinsic(@" + arg.word + ")"
	case param.Kind == mir.KindMask:
		return w.mask(v.typ())
	case param.Kind == mir.KindFloat:
		return w.float(v.typ())
	case param.Kind == mir.KindConst && arg.kind == "number":
		return fmt.Sprintf("i%d %d", v.typ().Bits(), mir.SignExtend(arg.number, min(64, v.typ().Bits())))
	case param.Kind == mir.KindConst:
		return fmt.Sprintf("i%d %d", v.typ().Bits(), w.number(v.typ().Bits()))
	case param.Kind == mir.KindImm && arg.kind == "number":
		return fmt.Sprint(arg.number)
	case param.Kind == mir.KindImm && strings.HasSuffix(v.op.Name, "_SUBVECTOR"):
		part, whole := v.typ().Lanes(), v.args[0].typ().Lanes()
		if i == 2 {
			part = v.args[1].typ().Lanes()
		}
		return fmt.Sprint(w.random.IntN(max(1, whole/part)) * part)
	case param.Kind == mir.KindImm:
		return fmt.Sprint(w.number(8) & 0x7f)
	case param.Kind == mir.KindNone && arg.kind == "imm" && !arg.described:
		return fmt.Sprint(w.random.IntN(8)) // some intrinsics name a register by it
	case param.Kind != mir.KindReg && param.Kind != mir.KindNone:
		w.impossible = "it has a block, a symbol or a stack object"
		return ""
	default:
		return w.register(arg, param.Var == 1 && (v.op.Name == "G_SELECT" || strings.HasPrefix(v.op.Name, "G_MASKED")))
	}
}

var (
	memoryBits = regexp.MustCompile(`memBits\(\w+\) == (\d+)`)
	atomic     = regexp.MustCompile(`(^|[^!])isAtomic|ordering\(`)
	flagged    = regexp.MustCompile(`hasFlag\(\w+, "(\w+)"\)`)
)

// access chooses the opcode and the memory operand of an instruction that loads or stores.
func (w *writer) access(v *value) (opcode, operand string) {
	opcode, t := v.op.Name, v.typ()
	if len(v.op.Results) == 0 {
		t = v.args[0].typ()
	}
	if m := memoryBits.FindStringSubmatch(v.asked); m != nil && m[1] != fmt.Sprint(t.Elem().Bits()) && m[1] != fmt.Sprint(t.Bits()) {
		bits, _ := strconv.Atoi(m[1])
		if lanes := t.Lanes(); lanes > 1 {
			t = mir.Vector(lanes, mir.Scalar(bits))
		} else {
			t = mir.Scalar(bits)
		}
		for word, extending := range map[string]string{"isSignExtLoad": "G_SEXTLOAD", "isZeroExtLoad": "G_ZEXTLOAD"} {
			if strings.Contains(v.asked, word) {
				opcode = extending
			}
		}
	}
	words := map[mir.Props]string{mir.MayLoad: "load", mir.MayStore: "store", mir.MayLoad | mir.MayStore: "load store seq_cst"}[v.op.Props&(mir.MayLoad|mir.MayStore)]
	size := (t.Bits() + 7) / 8
	align := size & -size
	if isAtomic := atomic.MatchString(v.asked); isAtomic && !strings.Contains(words, " ") {
		words += pick(w.random, " monotonic", " seq_cst")
	} else if w.misaligned && !strings.Contains(words, " ") {
		align = 1
	}
	if strings.Contains(strings.ReplaceAll(v.asked, "!isNonTemporal", ""), "isNonTemporal") {
		words = "non-temporal " + words
	}
	for _, arg := range v.args {
		if arg.kind == "addr" && arg.text == "" {
			at := memorySize - size
			if align < size&-size {
				at--
			}
			arg.text = w.address(at)
			w.inputs, w.outputs = append(w.inputs, place{at: at, typ: t}), append(w.outputs, place{at: at, typ: t})
		}
	}
	return opcode, fmt.Sprintf(" :: (%s (%s), align %d)", words, t, align)
}

func (w *writer) instruction(v *value) {
	opcode, memory := v.op.Name, ""
	if v.op.Props&(mir.Terminator|mir.IsPhi) != 0 {
		w.impossible = "it is about blocks"
		return
	} else if v.op.Props&(mir.MayLoad|mir.MayStore) != 0 {
		opcode, memory = w.access(v)
	}
	var operands, results []string
	for i := range v.args {
		operands = append(operands, w.operand(v, i))
	}
	for last := v.args[max(0, len(v.args)-1):]; v.repeat && len(operands)*last[0].typ().Bits() < v.typ().Bits(); {
		operands = append(operands, operands[len(operands)-1])
	}
	for _, m := range flagged.FindAllStringSubmatch(v.asked, -1) {
		opcode = m[1] + " " + opcode
	}
	if v.defines() {
		for _, r := range append([]*value{v}, v.results...) {
			w.registers++
			r.text, results = fmt.Sprintf("%%v%d(%s)", w.registers, r.typ()), append(results, fmt.Sprintf("%%v%d:_(%s)", w.registers, r.typ()))
		}
		if narrow := !strings.Contains(memory, "("+v.typ().String()+")"); opcode == "G_ANYEXT" || opcode == "G_LOAD" && narrow {
			w.zeroing = append(w.zeroing, results[0]+" = "+opcode, results[0]+" = "+map[string]string{"G_ANYEXT": "G_ZEXT", "G_LOAD": "G_ZEXTLOAD"}[opcode])
		}
		opcode = strings.Join(results, ", ") + " = " + opcode
	}
	w.lines = append(w.lines, opcode+" "+strings.Join(operands, ", ")+memory)
}

func (w *writer) write(root *value) {
	if w.register(root, false); root.op == nil || root.defines() && !strings.Contains(root.asked, "hasNoUse") {
		for _, r := range append([]*value{root}, root.results...) {
			w.output(r.text, r.typ())
		}
	}
	w.body = strings.Join(slices.Concat(w.head, w.lines), "\n    ")
}

// module returns the probes as a .mir file, in which they are f0, f1 and so on.
func module(probes []*probe) string {
	var ir, functions strings.Builder
	for i, p := range probes {
		fmt.Fprintf(&ir, "  define void @f%d(ptr) \"target-cpu\"=\"x86-64\" \"target-features\"=\"+%s\" { unreachable }\n", i, strings.Join(p.features, ",+"))
		fmt.Fprintf(&functions, "---\nname: f%d\nlegalized: true\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $rdi\n    %%base:_(p0) = COPY $rdi\n    %s\n    RET64\n...\n", i, p.body)
	}
	return "--- |\n" + ir.String() + "...\n" + functions.String()
}

// fill returns the memory for one run.
func (p *probe) fill(r *rand.Rand) []byte {
	memory := make([]byte, memorySize+8)
	for i := range memory {
		memory[i] = byte(r.Uint32())
	}
	common := r.IntN(6)
	for _, in := range p.inputs {
		size, style := in.typ.Elem().Bits()/8, pick(r, common, common, r.IntN(6))
		for lane := range in.typ.Lanes() {
			x := laneValue(r, style, 8*min(size, 8))
			if in.boolean {
				x = -uint64(r.IntN(2))
			}
			if in.typ == mir.S1 { // a byte that holds anything else is no s1
				memory[in.at] &= 1
			}
			copy(memory[in.at+lane*size:][:min(size, 8)], binary.LittleEndian.AppendUint64(nil, x))
		}
	}
	return memory[:memorySize]
}

func laneValue(r *rand.Rand, style, bits int) uint64 {
	f := pick(r, 0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, math.NaN(), math.Inf(1), math.Inf(-1), 1e-40, 3e9, 1e19)
	switch style {
	case 0:
		return r.Uint64()
	case 1:
		return r.Uint64N(uint64(max(1, bits)))
	case 2:
		return pick[uint64](r, 0, 1, math.MaxUint64, 1<<max(0, bits-1), 1<<max(0, bits-1)-1, 127, 128, 255, 256, 0x8000, 0xffff)
	case 3:
		f = r.Float64() * 1000
	case 4:
		f = float64(r.IntN(64)-32) / 4
	}
	if bits == 32 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}
