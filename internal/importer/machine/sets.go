package machine

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

// The limits of evaluating sets of registers.
const (
	maxSetDepth = 256
	maxSetWork  = 20_000_000
)

// set holds registers by index, in no order.
type set []uint64

func setOf(registers []*Register) (s set) {
	for _, reg := range registers {
		s.add(reg)
	}
	return s
}

func (s *set) add(reg *Register) {
	if short := reg.index/64 + 1 - len(*s); short > 0 {
		*s = append(*s, make(set, short)...)
	}
	(*s)[reg.index/64] |= 1 << (reg.index % 64)
}

func (s set) has(reg *Register) bool {
	return reg.index/64 < len(s) && s[reg.index/64]>>(reg.index%64)&1 != 0
}

// shared returns how many registers are in both sets.
func (s set) shared(other set) (n int) {
	for i := range min(len(s), len(other)) {
		n += bits.OnesCount64(s[i] & other[i])
	}
	return n
}

func (s set) includes(other set) bool { return s.shared(other) == other.shared(other) }

// members returns the registers of a register, a class or a def of tuples, in order.
func (r *reader) members(def, user *tablegen.Record, depth int) []*Register {
	if reg := r.registers[def]; reg != nil {
		return []*Register{reg}
	}
	if known, ok := r.sets[def]; ok {
		return known
	}
	switch {
	case def.IsA("RegisterClass"):
		need(def, "register class", "MemberList")
		r.sets[def] = r.evaluate(dag(def, "MemberList"), def, depth)
	case def.IsA("RegisterTuples"):
		r.sets[def] = r.tuples(def, depth)
	default:
		diag.Fail(diag.OfRecord(user), "%s has %s among its registers, which is no register, class or tuples", user.Name(), def.Name())
	}
	return r.sets[def]
}

// evaluate returns the registers that a part of a def's set stands for, each once and in order.
func (r *reader) evaluate(v tablegen.Value, def *tablegen.Record, depth int) []*Register {
	if depth > maxSetDepth {
		diag.Fail(diag.OfRecord(def), "the registers of %s depend on themselves, or on sets nested over %d deep", def.Name(), maxSetDepth)
	}
	var all []*Register
	switch v.Kind() {
	case tablegen.Def:
		all = r.members(v.Def(), def, depth+1)
	case tablegen.List:
		all = r.union(v.List(), def, depth+1)
	case tablegen.Dag:
		all = r.operate(v, def, depth+1)
	default:
		diag.Fail(diag.OfRecord(def), "%s has %s among its registers, which is no register, class or tuples", def.Name(), excerpt(v))
	}
	r.spend(len(all), def)
	return all
}

func (r *reader) spend(work int, def *tablegen.Record) {
	if r.work += work + 1; r.work > maxSetWork {
		diag.Fail(diag.OfRecord(def), "the sets of registers up to that of %s have over %d members in all", def.Name(), maxSetWork)
	}
}

func distinct(registers []*Register) []*Register {
	var seen set
	return slices.DeleteFunc(registers, func(reg *Register) bool {
		defer seen.add(reg)
		return seen.has(reg)
	})
}

func (r *reader) union(items []tablegen.Value, def *tablegen.Record, depth int) (all []*Register) {
	for _, item := range items {
		all = append(all, r.evaluate(item, def, depth)...)
	}
	return distinct(all)
}

func (r *reader) operate(v tablegen.Value, def *tablegen.Record, depth int) []*Register {
	args, op := v.List(), v.Operator().Def().Name()
	demand := func(ok bool, form string) {
		if !ok {
			diag.Fail(diag.OfRecord(def), "%s has %s among its registers; write (%s %s)", def.Name(), excerpt(v), op, form)
		}
	}
	switch op {
	case "add":
		return r.union(args, def, depth)
	case "sub", "and":
		demand(len(args) == 2 || len(args) > 2 && op == "sub", "set, set")
		first, rest := r.evaluate(args[0], def, depth), setOf(r.union(args[1:], def, depth))
		return slices.DeleteFunc(slices.Clone(first), func(reg *Register) bool { return rest.has(reg) == (op == "sub") })
	case "shl", "trunc", "rotl", "rotr", "decimate":
		demand(len(args) == 2 && args[1].Kind() == tablegen.Int, "set, count")
		n := args[1].Int()
		if n < 0 && !strings.HasPrefix(op, "rot") || n == 0 && op == "decimate" {
			diag.Fail(diag.OfRecord(def), "%s has %s among its registers, whose count is too small", def.Name(), excerpt(v))
		}
		return pick(op, r.evaluate(args[0], def, depth), n)
	case "interleave":
		return r.interleave(args, def, depth)
	case "sequence":
		demand((len(args) == 3 || len(args) == 4) && args[0].Kind() == tablegen.String && sequenceFormat.MatchString(args[0].Text()) &&
			!slices.ContainsFunc(args[1:], func(a tablegen.Value) bool { return a.Kind() != tablegen.Int || a.Int() < 0 || a.Int() >= 1<<30 }) &&
			(len(args) == 3 || args[3].Int() > 0), `"R%u", first, last, stride`)
		return r.sequence(args, def, depth)
	}
	diag.Throw(diag.Unknown(diag.OfRecord(def), "operator on sets of registers", op, slices.Values(setOperators)))
	return nil
}

var (
	setOperators   = []string{"add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"}
	sequenceFormat = regexp.MustCompile(`^([^%]*%\d{0,2})([udixX])([^%]*)$`)
)

// pick applies an operator that takes a count.
func pick(op string, from []*Register, n int64) (picked []*Register) {
	size := int64(len(from))
	switch {
	case size == 0:
	case op == "shl":
		picked = from[min(n, size):]
	case op == "trunc":
		picked = from[:min(n, size)]
	case op == "decimate":
		for group := range slices.Chunk(from, int(min(n, size))) {
			picked = append(picked, group[0])
		}
	default:
		if n %= size; op == "rotr" {
			n = -n
		}
		picked = slices.Concat(from[(n+size)%size:], from[:(n+size)%size])
	}
	return picked
}

func (r *reader) interleave(args []tablegen.Value, def *tablegen.Record, depth int) []*Register {
	var rows [][]*Register
	for _, arg := range args {
		for i, reg := range r.evaluate(arg, def, depth) {
			if i == len(rows) {
				rows = append(rows, nil)
			}
			rows[i] = append(rows[i], reg)
		}
	}
	return distinct(slices.Concat(rows...))
}

func (r *reader) sequence(args []tablegen.Value, def *tablegen.Record, depth int) (all []*Register) {
	parts := sequenceFormat.FindStringSubmatch(args[0].Text())
	format := parts[1] + strings.NewReplacer("u", "d", "i", "d").Replace(parts[2]) + parts[3]
	first, last, step := args[1].Int(), args[2].Int(), int64(1)
	if len(args) == 4 {
		step = args[3].Int()
	}
	if first > last {
		step = -step
	}
	for i := range (last-first)/step + 1 {
		name := fmt.Sprintf(format, first+i*step)
		item := r.records.Def(name)
		if item == nil {
			diag.Fail(diag.OfRecord(def), "a sequence of %s names %s, which is not defined", def.Name(), diag.Printable(name))
		}
		members := r.members(item, def, depth)
		r.spend(len(members), def)
		all = append(all, members...)
	}
	return distinct(all)
}

// tuples makes the registers of a RegisterTuples, each of one register from every set.
func (r *reader) tuples(def *tablegen.Record, depth int) (made []*Register) {
	indices, sets := list(def, "SubRegIndices", "SubRegIndex"), field(def, "SubRegs", tablegen.List, "a list").List()
	if len(indices) != len(sets) || len(sets) < 2 {
		diag.Fail(diag.OfRecord(def), "%s has %s and %s; tuples need as many of each, and at least 2",
			def.Name(), diag.Count(len(sets), "set"), diag.Count(len(indices), "SubRegIndex"))
	}
	var columns [][]*Register
	for _, v := range sets {
		columns = append(columns, r.evaluate(v, def, depth))
	}
	for row := range len(slices.MinFunc(columns, func(a, b []*Register) int { return len(a) - len(b) })) {
		var names []string
		var parts []Sub
		for i, column := range columns {
			names, parts = append(names, column[row].spelling), append(parts, Sub{r.subRegs[indices[i]], column[row]})
		}
		name := strings.Join(names, "_")
		r.spend(len(name), def)
		reg := r.newRegister(def, name)
		reg.parts, made = parts, append(made, reg)
	}
	return made
}
