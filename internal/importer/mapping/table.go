package mapping

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/wildcard"
)

// Table holds values by name. In a key, "*" stands for any text.
type Table[V any] struct {
	Entries []Entry[V] // by key
	exact   map[string]int
	wild    []int
}

// Entry is one line of a Table.
type Entry[V any] struct {
	Key   diag.Text
	Value V
}

// Get returns the value under a name, or else under the longest key that fits it.
func (t *Table[V]) Get(name string) (value V, ok bool) {
	best, ok := t.exact[name]
	if ok {
		return t.Entries[best].Value, true
	}
	for _, i := range t.wild {
		if key := t.Entries[i].Key.Value; wildcard.Match(key, name) && (!ok || len(key) > len(t.Entries[best].Key.Value)) {
			best, ok = i, true
		}
	}
	if ok {
		value = t.Entries[best].Value
	}
	return value, ok
}

func (t *Table[V]) add(key diag.Text, value V) {
	if t.exact == nil {
		t.exact = map[string]int{}
	}
	if t.exact[key.Value] = len(t.Entries); wildcard.In(key.Value) {
		t.wild = append(t.wild, len(t.Entries))
	}
	t.Entries = append(t.Entries, Entry[V]{key, value})
}

// Keys returns the key of each entry.
func (t *Table[V]) Keys() (keys []diag.Text) {
	for _, e := range t.Entries {
		keys = append(keys, e.Key)
	}
	return keys
}
