package solver

import (
	"cmp"
	"math"
	"slices"
)

// Range is the integers from Low to High.
type Range struct{ Low, High int64 }

// Set is a set of integers, as ascending ranges that do not touch.
type Set []Range

// Everything is the set of all 64-bit integers.
var Everything = Between(math.MinInt64, math.MaxInt64)

// Between returns the integers from low to high.
func Between(low, high int64) Set {
	if low > high {
		return nil
	}
	return Set{{low, high}}
}

// Of returns the set of some values.
func Of[T ~int | ~int64 | ~uint8 | ~uint16 | ~uint32](values ...T) Set {
	s := slices.Grow(Set(nil), len(values))
	for _, v := range values {
		s = append(s, Range{int64(v), int64(v)})
	}
	return s.merge()
}

// Union returns what is in s or t.
func (s Set) Union(t Set) Set { return slices.Concat(s, t).merge() }

// merge makes a set of any ranges, in their place.
func (s Set) merge() Set {
	slices.SortFunc(s, func(a, b Range) int { return cmp.Compare(a.Low, b.Low) })
	out := s[:0]
	for _, r := range s {
		if n := len(out) - 1; n >= 0 && (r.Low <= out[n].High || r.Low-1 == out[n].High) {
			out[n].High = max(out[n].High, r.High)
		} else {
			out = append(out, r)
		}
	}
	return out
}

// Intersect returns what is in both s and t.
func (s Set) Intersect(t Set) Set {
	if s.Within(t) {
		return s
	}
	var out Set
	for len(s) > 0 && len(t) > 0 {
		if low, high := max(s[0].Low, t[0].Low), min(s[0].High, t[0].High); low <= high {
			out = append(out, Range{low, high})
		}
		if s[0].High < t[0].High {
			s = s[1:]
		} else {
			t = t[1:]
		}
	}
	return out
}

// Complement returns what is not in s.
func (s Set) Complement() Set {
	var out Set
	next := int64(math.MinInt64)
	for _, r := range s {
		if r.Low > next {
			out = append(out, Range{next, r.Low - 1})
		}
		if next = r.High + 1; r.High == math.MaxInt64 {
			return out
		}
	}
	return append(out, Range{next, math.MaxInt64})
}

// from drops the ranges that end below v.
func (s Set) from(v int64) Set {
	for few := 4; len(s) > 0 && s[0].High < v; few-- {
		if s = s[1:]; few == 0 {
			return s.search(v)
		}
	}
	return s
}

// search is from for a long way.
func (s Set) search(v int64) Set {
	i, _ := slices.BinarySearchFunc(s, v, func(r Range, v int64) int { return cmp.Compare(r.High, v) })
	return s[i:]
}

// Meets reports whether s and t have a value in common.
func (s Set) Meets(t Set) bool {
	if len(s) == 1 && len(t) == 1 {
		return s[0].Low <= t[0].High && t[0].Low <= s[0].High
	}
	if len(s) > len(t) {
		s, t = t, s
	}
	for _, r := range s {
		if t = t.from(r.Low); len(t) > 0 && t[0].Low <= r.High {
			return true
		}
	}
	return false
}

// Within reports whether all of s is in t.
func (s Set) Within(t Set) bool {
	for _, r := range s {
		if t = t.from(r.Low); len(t) == 0 || t[0].Low > r.Low || t[0].High < r.High {
			return false
		}
	}
	return true
}

// in says whether all of s is in t, none of it, or some.
func (s Set) in(t Set) Answer {
	if len(s) == 1 && len(t) <= 2 { // by far the most are a range, and a range or what is outside one
		for _, r := range t {
			if r.Low <= s[0].Low && s[0].High <= r.High {
				return Yes
			} else if r.Low <= s[0].High && s[0].Low <= r.High {
				return Unknown
			}
		}
		return No
	}
	if !s.Meets(t) {
		return No
	} else if s.Within(t) {
		return Yes
	}
	return Unknown
}

// Has reports whether v is in s.
func (s Set) Has(v int64) bool {
	s = s.from(v)
	return len(s) > 0 && s[0].Low <= v
}

// Only returns the value of a set that has just one.
func (s Set) Only() (int64, bool) {
	if len(s) != 1 {
		return 0, false
	}
	return s[0].Low, s[0].Low == s[0].High
}

// appendValues appends all of s, or reports false if it has more than limit values.
func (s Set) appendValues(list []int64, limit int) ([]int64, bool) {
	n := 0
	for _, r := range s {
		if uint64(r.High-r.Low) >= uint64(limit-n) {
			return list, false
		}
		n += int(r.High-r.Low) + 1
	}
	list = slices.Grow(list, n)
	for _, r := range s {
		for i := range r.High - r.Low + 1 {
			list = append(list, r.Low+i)
		}
	}
	return list, true
}

// nearest returns the value of a set that is nearest to 0, and is not negative if that can be.
func (s Set) nearest() int64 {
	if up := s.from(0); len(up) > 0 {
		return max(0, up[0].Low)
	}
	return s[len(s)-1].High
}
