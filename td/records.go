package td

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tomlin"
)

const (
	maxCost       = 1 << 20
	maxPrecedence = 1_000_000_000
)

// reader reads the keys of one record. A key that is at fault makes the record faulty, and the others are
// still read.
type reader struct {
	record
	l    *loader
	into *model.Record
}

func (l *loader) reader(f *form, r record, into *model.Record) reader {
	*into = model.Record{Pos: r.Pos, Instance: r.instance, Inherited: r.level > 0}
	into.Faulty = !l.only(r.instance, r.value, f)
	rd := reader{r, l, into}
	rd.try(func() { into.Doc = r.Get("doc").AsText().Value }, func() { into.Unused = r.Get("unused").Reason() })
	if f != holeForm && f != legalizeForm && f != intrinsicForm {
		name := r.Need(f.what, "name")
		into.Name, into.Pos = name.AsText().Value, name.Pos
	}
	return rd
}

func (r reader) try(work ...func()) { r.into.Faulty = !r.l.try(r.instance, work...) || r.into.Faulty }

// each reads the items of a list.
func (r reader) each(key string, read func(item *value)) {
	items := r.Get(key).List()
	if len(items) > maxItems {
		r.try(func() { failTooMany(key, items[maxItems]) })
		return
	}
	for _, item := range items {
		r.try(func() { read(item) })
	}
}

func failTooMany(key string, at *value) {
	diag.Fail(at.Pos, "%s can have at most %d items", key, maxItems)
}

func (r reader) where() (list []*predicates.Source) {
	r.each("where", func(item *value) { list = append(list, r.l.parseSource(item.Spelling())) })
	return list
}

func (r reader) lets() (lets map[string]*predicates.Source) {
	r.try(func() {
		for _, e := range r.Get("let").Sorted() {
			if lets == nil {
				lets = map[string]*predicates.Source{}
			} else if len(lets) == maxItems {
				failTooMany("let", e.Value)
			}
			r.try(func() { lets[tomlin.Identifier(e.Key, "")] = r.l.parseSource(e.Value.Spelling()) })
		}
	})
	return lets
}

func (r reader) beats() (list []diag.Text) {
	r.each("beats", func(item *value) { list = append(list, item.AsText()) })
	return list
}

func (r reader) precedence() (p model.Precedence) {
	r.try(
		func() { p.AddedComplexity = r.Get("added_complexity").Int(-maxPrecedence, maxPrecedence, 0) },
		func() { p.Rank = r.Get("rank").Int(-maxPrecedence, maxPrecedence, 0) },
	)
	return p
}

func (r reader) frame() mir.FrameFlags {
	return mir.FrameFlags(r.Get("frame").Bits("frame flag", spelling.FrameFlags))
}
