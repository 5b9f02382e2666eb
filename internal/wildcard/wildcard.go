// Package wildcard matches names against patterns in which "*" stands for any text. Nothing else is
// special, since the name of a rule can hold any character.
package wildcard

import "strings"

// In reports whether a pattern has a "*".
func In(pattern string) bool { return strings.Contains(pattern, "*") }

// Match reports whether a name fits a pattern.
func Match(pattern, name string) bool {
	head, pattern, more := strings.Cut(pattern, "*")
	if !more {
		return head == name
	}
	name, ok := strings.CutPrefix(name, head)
	for ok {
		if head, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(name, head)
		}
		_, name, ok = strings.Cut(name, head)
	}
	return false
}
