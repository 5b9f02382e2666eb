package tablegen

import "slices"

// lineage is a list of direct superclasses. Records that name the same classes in the same order share one.
type lineage struct {
	direct []*Record
	typ    typeID // of its records, once needed
	longer map[*Record]*lineage

	// A class that was only declared can gain superclasses after others have derived from it, so the
	// ancestors hold only in one era.
	ancestors []*Record
	era       int
}

// ancestors returns all the superclasses, each after its own.
func (e *evaluator) ancestors(l *lineage) []*Record {
	if l.era != e.era {
		e.traceAncestors(l)
	}
	return l.ancestors
}

func (e *evaluator) traceAncestors(l *lineage) {
	e.descend()
	count := 0
	for _, c := range l.direct {
		if count += len(e.ancestors(c.lineage)) + 1; count > maxAncestors {
			e.tooManyAncestors()
		}
	}
	e.allot(8 * count)
	l.ancestors, l.era = make([]*Record, 0, count), e.era
	for _, c := range l.direct {
		l.ancestors = append(append(l.ancestors, c.lineage.ancestors...), c)
	}
	e.recursion--
}

func (e *evaluator) tooManyAncestors() {
	e.fail("a record has more than %d superclasses, direct or not, which is the limit", maxAncestors)
}

func (e *evaluator) derives(r, class *Record) bool {
	all := e.ancestors(r.lineage)
	e.work(1 + len(all)>>3)
	return slices.Contains(all, class)
}

// addSuperclass notes that a record derives from a class, which is named at some place.
func (e *evaluator) addSuperclass(r, class *Record, at pos) {
	if e.derives(r, class) {
		e.failAt(at, "%q derives from %q already", r.Name(), class.Name())
	}
	if r.template != nil && (r == class || e.derives(class, r)) {
		e.failAt(at, "class %q would derive from itself", r.Name())
	}
	if r.template != nil && r.template.used {
		e.era++
		e.joins = map[[2]typeID]typeID{}
	}
	class.template.used = true
	l := r.lineage.longer[class]
	if l == nil {
		e.allot(128 + 8*len(r.lineage.direct))
		l = &lineage{direct: append(slices.Clip(r.lineage.direct), class)}
		e.traceAncestors(l)
		if r.lineage.longer == nil {
			r.lineage.longer = map[*Record]*lineage{}
		}
		r.lineage.longer[class] = l
	}
	r.lineage = l
}

// settleLineages brings the ancestors of every record up to date, so that readers need not.
func (e *evaluator) settleLineages() {
	for _, records := range [][]*Record{e.classList, e.defs, e.referents} {
		for _, r := range records {
			e.at = r.at
			e.ancestors(r.lineage)
		}
	}
}
