package cxx

import (
	"slices"
	"strconv"
	"strings"
)

// level is a field of the Subtarget that features raise: it has the greatest of their values, or else a lesser one.
type level struct {
	*subtarget
	steps   []step // ascending
	numeric bool
}

type step struct {
	feature, name string
	rank          int64
}

// order sorts the steps, and reports whether their order is known. An enum's is in C++, but shows where each of its features
// implies all those below.
func (l *level) order() bool {
	l.numeric = true
	for i, s := range l.steps {
		n, err := strconv.ParseInt(s.name, 10, 32)
		l.steps[i].rank, l.numeric = n, l.numeric && err == nil
	}
	for i := 0; i < len(l.steps) && !l.numeric; i++ {
		l.steps[i].rank = 0
		for _, other := range l.steps {
			if slices.Contains(l.implied[l.steps[i].feature], other.feature) {
				l.steps[i].rank++
			}
		}
	}
	slices.SortStableFunc(l.steps, func(a, b step) int { return int(a.rank - b.rank) })
	for i, s := range l.steps {
		if !l.numeric && s.rank != int64(i) {
			return false
		}
	}
	return true
}

// atLeast tests for the features from a rank on, but for those that imply another of them.
func (l *level) atLeast(rank int64) *term {
	c := never
	var taken []string
	for _, s := range l.steps {
		if s.rank >= rank && !slices.ContainsFunc(taken, func(f string) bool { return slices.Contains(l.implied[s.feature], f) }) {
			c, taken = or(c, l.feature(s.feature)), append(taken, s.feature)
		}
	}
	return c
}

// compare returns nil where the answer depends on the value that the field has without any feature.
func (l *level) compare(op string, with value) value {
	var rank int64
	if name, ok := with.(enumerator); ok && !l.numeric {
		i := slices.IndexFunc(l.steps, func(s step) bool {
			return strings.EqualFold(s.name, string(name[strings.LastIndex(string(name), ":")+1:]))
		})
		rank = int64(i)
	} else if n, ok := with.(integer); ok && l.numeric && n.low == n.max && n.inside(0, 1<<31) {
		rank = n.low
	} else {
		return nil
	}
	reaches, passes := l.atLeast(rank), l.atLeast(rank+1)
	c := map[string]*term{">=": reaches, "<": not(reaches), ">": passes, "<=": not(passes), "==": and(reaches, not(passes)), "!=": or(not(reaches), passes)}[op]
	if c == nil || rank < l.steps[0].rank {
		return nil
	}
	return boolean{c}
}
