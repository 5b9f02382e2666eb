package dag

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/td/tablegen"
)

// A draft is a pattern as its record has it, before any choice among alternatives.
type draft struct {
	record *tablegen.Record
	source argument
	// result is that of a Pattern. An instruction's is made from its operands.
	result      tablegen.Value
	instruction *symbol
	// destinations are the operands that an instruction's pattern sets.
	destinations []argument
	outputs      []Output
	implicit     []*tablegen.Record
	fault        *Fault
}

// An argument is an operand of a dag, with its name.
type argument struct {
	value tablegen.Value
	name  string
}

func argumentOf(dag tablegen.Value, i int) argument { return argument{dag.At(i), dag.ArgName(i)} }

// uncast is what the casts around an argument hold.
func (a argument) uncast() argument {
	for a.value.Kind() == tablegen.Dag && a.value.Len() == 1 && (a.value.Operator().Kind() == tablegen.List || a.value.Operator().Def().IsA("ValueType")) {
		a = argumentOf(a.value, 0)
	}
	return a
}

// head is the operator of a dag, or the record itself.
func head(v tablegen.Value) *tablegen.Record {
	if v.Kind() == tablegen.Dag {
		v = v.Operator()
	}
	return v.Def()
}

// search returns the first argument at any depth that passes a test. It gives up where expanding would.
func search(a argument, test func(argument) bool) (argument, bool) {
	steps := 0
	var walk func(a argument, depth int) (argument, bool)
	walk = func(a argument, depth int) (argument, bool) {
		if steps++; test(a) {
			return a, true
		}
		for i := 0; a.value.Kind() == tablegen.Dag && i < a.value.Len() && depth < maxDepth && steps < maxSteps; i++ {
			if found, ok := walk(argumentOf(a.value, i), depth+1); ok {
				return found, true
			}
		}
		return argument{}, false
	}
	return walk(a, 0)
}

func hasNull(v tablegen.Value) bool {
	_, found := search(argument{value: v}, func(a argument) bool { return head(a.value).Name() == "null_frag" })
	return found
}

func (d *draft) fail(format string, args ...any) {
	if d.fault == nil {
		d.fault = &Fault{Malformed, fmt.Sprintf(format, args...)}
	}
}

// draft reports false for a record without a pattern. null_frag is how a multiclass says that it has none.
func (b *builder) draft(record *tablegen.Record) (*draft, bool) {
	if !record.IsA("Instruction") {
		source, results := record.Field("PatternToMatch"), record.Field("ResultInstrs")
		if results.Len() == 0 || hasNull(source) {
			return nil, false
		}
		d := &draft{record: record, source: argument{value: source}, result: results.At(0)}
		if results.Len() > 1 {
			d.fail("it has %d results, and TableGen takes only one", results.Len())
		} else if source.Kind() != tablegen.Dag || d.result.Kind() != tablegen.Dag {
			d.fail("its source or its result is not a dag")
		}
		return d, true
	}
	trees := record.Field("Pattern").List()
	if len(trees) == 0 || slices.ContainsFunc(trees, hasNull) {
		return nil, false
	}
	d := &draft{record: record, source: argument{value: trees[0]}, instruction: b.symbol(record)}
	for i, tree := range trees {
		switch head(tree).Name() {
		case "set":
			d.readSet(tree, i == 0)
		case "implicit":
			for _, v := range tree.List() {
				if !v.Def().IsA("Register") {
					d.fail("implicit takes registers, not %s", v)
				}
				d.implicit = append(d.implicit, v.Def())
			}
		}
	}
	return d, true
}

// readSet reads the destinations of a set. Only the first tree is matched: the others say what else is written.
func (d *draft) readSet(set tablegen.Value, first bool) {
	if set.Len() == 0 {
		d.fail("set has no operands")
		return
	}
	if first {
		d.source = argumentOf(set, set.Len()-1)
	}
	for i := range set.Len() - 1 {
		place := argumentOf(set, i).uncast()
		var out Output
		switch {
		case place.value.Def().IsA("Register"):
			out.Register = place.value.Def()
		case place.name == "":
			d.fail("set writes %s, which is neither a register nor named", place.value)
		case !slices.Contains(d.instruction.outs, place.name):
			d.fail("set writes $%s, which is not in outs", place.name)
		case slices.Contains(d.outputs, Output{Name: place.name}):
			d.fail("set writes $%s twice", place.name)
		default:
			out.Name = place.name
			d.destinations = append(d.destinations, argumentOf(set, i))
		}
		if first {
			d.outputs = append(d.outputs, out)
		} else if out.Register != nil {
			d.implicit = append(d.implicit, out.Register)
		}
	}
}
