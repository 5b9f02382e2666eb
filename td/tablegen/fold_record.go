package tablegen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// defNamed returns the def that a string names, or nil. A def finds itself only as it is finished, when its
// type is known.
func (e *evaluator) defNamed(at site, name val) *Record {
	if r := e.spelling(name).def; r != nil {
		return r
	}
	if at.final && at.record != nil && at.record.name == name {
		return at.record
	}
	return nil
}

func (e *evaluator) defNames(yield func(string) bool) {
	for _, r := range e.defs {
		if !yield(r.Name()) {
			return
		}
	}
}

func (e *evaluator) foldCast(at site, to typeID, x val) val {
	switch {
	case to == stringType:
		if e.is(x, opDef) {
			if name := e.record(x).name; !e.is(name, opCode) {
				return name
			}
			return e.stringValue(e.record(x).Name())
		}
		if i, ok := e.number(x); ok {
			return e.spelledOut(e.intValue(i))
		}
	case e.kind(to) == kindRecord && e.isString(x):
		r := e.defNamed(at, x)
		if r == nil {
			if at.final {
				e.failIn(at.record, "there is no def %s%s", e.show(x), diag.Suggest(e.text(x), e.defNames))
			}
			return none
		}
		v := e.defValue(r)
		if !e.subtype(e.typeOf(v), to) {
			e.failIn(at.record, "!cast<%s> finds %s", e.typeName(to), e.describe(v))
		}
		return v
	}
	return e.convert(x, to)
}

func (e *evaluator) foldIsA(wanted typeID, x val) val {
	switch t := e.typeOf(x); {
	case x == unset:
		return none
	case e.convertible(t, wanted):
		return intOfBool(true)
	case e.kind(wanted) != kindRecord || e.is(x, opDef) || x.concrete() && !e.convertible(wanted, t):
		return intOfBool(false)
	}
	return none
}

func (e *evaluator) foldExists(at site, wanted typeID, name val) val {
	if !e.isString(name) {
		return none
	}
	r := e.defNamed(at, name)
	if r == nil && !at.final {
		return none
	}
	return intOfBool(r != nil && e.subtype(e.typeOfRecord(r), wanted))
}

func (e *evaluator) foldInstances(at site, list typeID, pattern val) val {
	if at.record != nil && !at.final || !e.isString(pattern) {
		return none
	}
	e.regexp(at, pattern)
	var found []*Record
	if classes := e.types[e.element(list)].classes; len(classes) == 1 {
		e.work(len(e.defs))
		for _, r := range e.defs {
			if e.derives(r, classes[0]) && e.matches(at, r.name, pattern) {
				found = append(found, r)
			}
		}
	}
	e.work(64 * len(found))
	slices.SortFunc(found, func(a, b *Record) int { return CompareNames(a.Name(), b.Name()) })
	height := len(e.stack)
	for _, r := range found {
		e.push(e.defValue(r))
	}
	return e.collect(opList, list, height)
}

// CompareNames orders names as !instances and LLVM's back ends do: bytewise, except that of two runs of
// digits the longer is the greater, so R2 comes before R10.
func CompareNames(a, b string) int {
	for i := 0; i < len(a) && i < len(b); i++ {
		if isDigit(a[i]) && isDigit(b[i]) {
			endA, endB := skip(a, i, isDigit), skip(b, i, isDigit)
			if order := cmp.Or(cmp.Compare(endA, endB), strings.Compare(a[i:endA], b[i:endB])); order != 0 {
				return order
			}
			i = endA - 1
		} else if a[i] != b[i] {
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (e *evaluator) foldRepr(x val) val {
	if !x.concrete() {
		return none
	}
	if !e.is(x, opDef) {
		return e.spelledOut(x)
	}
	p := newPrinter(e.store, func(text []byte) []byte {
		e.roomForText(int64(len(text)))
		return text
	})
	e.ancestors(e.record(x).lineage)
	p.record(e.record(x))
	e.work(64 * len(e.record(x).values))
	return e.builtString(p.text)
}
