package td

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// value is a TOML value with its position. The methods that ask for a kind fail, with diag.Fail, on any
// other, and give the zero value for a nil *value, which stands for a key that is absent.
type value struct {
	kind    kind
	pos     diag.Pos
	text    diag.Text
	number  int64 // an integer, or 1 for true
	items   []*value
	entries []entry
	index   map[string]int // into entries, once there are many
}

type entry struct {
	key   diag.Text
	value *value
}

type kind uint8

const (
	kindOther kind = iota
	kindString
	kindInteger
	kindBoolean
	kindArray
	kindTable
)

func (k kind) String() string {
	return [...]string{"a float or date", "a string", "an integer", "true or false", "an array", "a table"}[k]
}

func (v *value) want(k kind) {
	if v.kind != k {
		diag.Fail(v.pos, "expected %s, not %s", k, v.kind)
	}
}

func (v *value) get(key string) *value {
	if v == nil {
		return nil
	}
	if v.index != nil {
		if i, ok := v.index[key]; ok {
			return v.entries[i].value
		}
		return nil
	}
	for _, e := range v.entries {
		if e.key.Value == key {
			return e.value
		}
	}
	return nil
}

func (v *value) put(key diag.Text, item *value) {
	const few = 16
	v.entries = append(v.entries, entry{key, item})
	if len(v.entries) > few {
		if v.index == nil {
			v.index = map[string]int{}
		}
		for i := len(v.index); i < len(v.entries); i++ {
			v.index[v.entries[i].key.Value] = i
		}
	}
}

// sorted returns the entries of a table by key.
func (v *value) sorted() []entry {
	if v == nil {
		return nil
	}
	v.want(kindTable)
	return slices.SortedFunc(slices.Values(v.entries), func(a, b entry) int { return strings.Compare(a.key.Value, b.key.Value) })
}

func unknownKey(key diag.Text, what string, keys []string) *diag.Error {
	advice := diag.Suggest(key.Value, slices.Values(keys))
	if advice == "" {
		advice = "; its keys are " + strings.Join(keys, ", ")
	}
	return diag.Errorf(key.Pos, "%s has no key %q%s", what, key.Value, advice)
}

func (v *value) need(what, key string) *value {
	item := v.get(key)
	if item == nil {
		if slices.ContainsFunc(v.entries, func(e entry) bool { return diag.Suggest(e.key.Value, slices.Values([]string{key})) != "" }) {
			diag.Throw(diag.Reported) // as a misspelt key
		}
		diag.Fail(v.pos, "%s needs the key %q", what, key)
	}
	return item
}

func (v *value) string() diag.Text {
	if v == nil {
		return diag.Text{}
	}
	v.want(kindString)
	return v.text
}

// reason returns a string that must say something if it is there.
func (v *value) reason() string {
	text := strings.Join(strings.Fields(v.string().Value), " ")
	if v != nil && text == "" {
		diag.Fail(v.pos, "say why; a reason cannot be empty")
	}
	return text
}

// integer also takes an integer in quotes, which is how TOML holds one from 2^63 on, and how a
// placeholder comes.
func (v *value) integer(low, high, absent int64) int64 {
	if v == nil {
		return absent
	}
	n, err := parseInt(v.text.Value)
	if v.kind != kindString || err != nil {
		v.want(kindInteger)
		n = v.number
	}
	if n < low || n > high {
		diag.Fail(v.pos, "expected an integer from %d to %d, not %d", low, high, n)
	}
	return n
}

func (v *value) int(low, high, absent int) int {
	return int(v.integer(int64(low), int64(high), int64(absent)))
}

func (v *value) boolean(absent bool) bool {
	if v == nil {
		return absent
	}
	v.want(kindBoolean)
	return v.number != 0
}

// list returns the items of an array, taking any other value as an array of one.
func (v *value) list() []*value {
	if v == nil {
		return nil
	}
	if v.kind != kindArray {
		return []*value{v}
	}
	return v.items
}

var rangePattern = regexp.MustCompile(`^(\D*)(\d{1,4})\.\.(\d{1,4})(\D*)$`)

// spread returns list(), with each string such as "xmm0..15" written out.
func (v *value) spread() []*value {
	var out []*value
	for _, item := range v.list() {
		if len(out) > maxRecords {
			diag.Fail(v.pos, "a list can have at most %d items", maxRecords)
		}
		m := rangePattern.FindStringSubmatch(item.text.Value)
		if m == nil {
			out = append(out, item)
			continue
		}
		first, _ := strconv.Atoi(m[2])
		last, _ := strconv.Atoi(m[3])
		if first > last {
			diag.Fail(item.pos, "this range is empty")
		}
		for n := first; n <= last; n++ {
			out = append(out, &value{kind: kindString, pos: item.pos, text: diag.Text{Value: m[1] + strconv.Itoa(n) + m[4], Pos: item.text.Pos}})
		}
	}
	return out
}

// choose returns the index of a name among those that it may be.
func choose(name diag.Text, what string, names []string) int {
	i := slices.Index(names, name.Value)
	if i < 0 || name.Value == "" {
		err := diag.Unknown(name.Pos, what, name.Value, slices.Values(names))
		if diag.Suggest(name.Value, slices.Values(names)) == "" && len(names) > 0 && len(names) < 8 {
			err.Message += "; use one of " + strings.TrimPrefix(strings.Join(names, ", "), ", ")
		}
		diag.Throw(err)
	}
	return i
}

// bits returns a bit for each of the names that v lists.
func (v *value) bits(what string, names []string) uint32 {
	var set uint32
	for _, item := range v.list() {
		set |= 1 << choose(item.string(), what, names)
	}
	return set
}

// identifier returns a name that patterns and MIR can spell. The extra characters are allowed too.
func identifier(name diag.Text, extra string) string {
	for i := range len(name.Value) {
		if c := name.Value[i]; !isWordByte(c) && strings.IndexByte(extra, c) < 0 {
			diag.Fail(name.At(i), "this name cannot hold %q; it is made of letters, digits and %q", diag.Char(name.Value, i), "_"+extra)
		}
	}
	if name.Value == "" || extra == "" && name.Value[0] <= '9' {
		diag.Fail(name.Pos, "a name must start with a letter")
	}
	return name.Value
}
