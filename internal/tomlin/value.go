package tomlin

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Value is a TOML value with its position. The methods that ask for a kind fail, with diag.Fail, on any
// other, and give the zero value for a nil *value, which stands for a key that is absent.
type Value struct {
	Kind    Kind
	origin  origin
	Pos     diag.Pos
	Text    diag.Text
	Number  int64 // an integer, or 1 for true
	Items   []*Value
	Entries []Entry
	index   map[string]int // into entries, once there are many
}

// Entry is a key of a table, with its value.
type Entry struct {
	Key   diag.Text
	Value *Value
}

// Kind is the type of a Value.
type Kind uint8

// The kinds of Value.
const (
	Other Kind = iota
	String
	Integer
	Boolean
	Array
	Table
)

func (k Kind) String() string {
	return [...]string{"a float or date", "a string", "an integer", "true or false", "an array", "a table"}[k]
}

// Want fails unless v is of a kind.
func (v *Value) Want(k Kind) {
	if v.Kind != k {
		diag.Fail(v.Pos, "expected %s, not %s", k, v.Kind)
	}
}

// Get returns the value under a key of a table, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	if v.index != nil {
		if i, ok := v.index[key]; ok {
			return v.Entries[i].Value
		}
		return nil
	}
	for _, e := range v.Entries {
		if e.Key.Value == key {
			return e.Value
		}
	}
	return nil
}

// Put adds a key that the table lacks.
func (v *Value) Put(key diag.Text, item *Value) {
	const few = 16
	v.Entries = append(v.Entries, Entry{key, item})
	if len(v.Entries) > few {
		if v.index == nil {
			v.index = map[string]int{}
		}
		for i := len(v.index); i < len(v.Entries); i++ {
			v.index[v.Entries[i].Key.Value] = i
		}
	}
}

// Clone returns a table that has the same entries, and can be added to.
func (v *Value) Clone() *Value {
	return &Value{Kind: Table, Pos: v.Pos, Entries: slices.Clone(v.Entries), index: maps.Clone(v.index)}
}

// Sorted returns the entries of a table by key.
func (v *Value) Sorted() []Entry {
	if v == nil {
		return nil
	}
	v.Want(Table)
	sorted := slices.Clone(v.Entries)
	slices.SortFunc(sorted, func(a, b Entry) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	return sorted
}

// UnknownKey returns the error for a key that is none of those that a table can have.
func UnknownKey(key diag.Text, what string, keys []string) *diag.Error {
	advice := diag.Suggest(key.Value, slices.Values(keys))
	if advice == "" {
		advice = "; its keys are " + strings.Join(keys, ", ")
	}
	return diag.Errorf(key.Pos, "%s has no key %q%s", what, key.Value, advice)
}

// Need is Get for a key that must be there.
func (v *Value) Need(what, key string) *Value {
	item := v.Get(key)
	if item == nil {
		if slices.ContainsFunc(v.Entries, func(e Entry) bool { return diag.Suggest(e.Key.Value, slices.Values([]string{key})) != "" }) {
			diag.Throw(diag.Reported) // as a misspelt key
		}
		diag.Fail(v.Pos, "%s needs the key %q", what, key)
	}
	return item
}

// AsText returns a string.
func (v *Value) AsText() diag.Text {
	if v == nil {
		return diag.Text{}
	}
	v.Want(String)
	return v.Text
}

// Reason returns a string that must say something if it is there.
func (v *Value) Reason() string {
	text := strings.Join(strings.Fields(v.AsText().Value), " ")
	if v != nil && text == "" {
		diag.Fail(v.Pos, "say why; a reason cannot be empty")
	}
	return text
}

// Integer also takes an integer in quotes, which is how TOML holds one from 2^63 on, and how a
// placeholder comes.
func (v *Value) Integer(low, high, absent int64) int64 {
	if v == nil {
		return absent
	}
	n, quoted := v.Number, false
	if v.Kind == String {
		parsed, err := ParseInt(v.Text.Value)
		n, quoted = parsed, err == nil
	}
	if !quoted {
		v.Want(Integer)
	}
	if n < low || n > high {
		diag.Fail(v.Pos, "expected an integer from %d to %d, not %d", low, high, n)
	}
	return n
}

// Int is Integer for an int.
func (v *Value) Int(low, high, absent int) int {
	return int(v.Integer(int64(low), int64(high), int64(absent)))
}

// Boolean returns true or false.
func (v *Value) Boolean(absent bool) bool {
	if v == nil {
		return absent
	}
	v.Want(Boolean)
	return v.Number != 0
}

// List returns the items of an array, taking any other value as an array of one.
func (v *Value) List() []*Value {
	if v == nil {
		return nil
	}
	if v.Kind != Array {
		return []*Value{v}
	}
	return v.Items
}

var rangePattern = regexp.MustCompile(`^(\D*)(\d+)\.\.(\d+)(\D*)$`)

// Spread returns list(), with each string such as "xmm0..15" written out.
func (v *Value) Spread() []*Value {
	var out []*Value
	for _, item := range v.List() {
		var m []string
		if strings.Contains(item.Text.Value, "..") {
			m = rangePattern.FindStringSubmatch(item.Text.Value)
		}
		if m == nil {
			out = append(out, item)
			continue
		}
		first, _ := strconv.Atoi(m[2])
		last, err := strconv.Atoi(m[3])
		if first > last {
			diag.Fail(item.Pos, "this range is empty")
		} else if err != nil || last-first >= MaxRecords-len(out) {
			diag.Fail(v.Pos, "a list can have at most %d items", MaxRecords)
		}
		for i := range last - first + 1 {
			out = append(out, &Value{Kind: String, Pos: item.Pos, Text: diag.Text{Value: m[1] + strconv.Itoa(first+i) + m[4], Pos: item.Text.Pos}})
		}
	}
	return out
}

// Choose returns the index of a name among those that it may be.
func Choose(name diag.Text, what string, names []string) int {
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

// Bits returns a bit for each of the names that v lists.
func (v *Value) Bits(what string, names []string) uint32 {
	var set uint32
	for _, item := range v.List() {
		set |= 1 << Choose(item.AsText(), what, names)
	}
	return set
}

// Identifier returns a name that patterns and MIR can spell. The extra characters are allowed too.
func Identifier(name diag.Text, extra string) string {
	for i := range len(name.Value) {
		if c := name.Value[i]; !IsWordByte(c) && strings.IndexByte(extra, c) < 0 {
			diag.Fail(name.At(i), "this name cannot hold %q; it is made of letters, digits and %q", diag.Char(name.Value, i), "_"+extra)
		}
	}
	if name.Value == "" || extra == "" && name.Value[0] <= '9' {
		diag.Fail(name.Pos, "a name must start with a letter")
	}
	return name.Value
}

// Scalar returns what a value reads as inside a string. A table reads as its name.
func (v *Value) Scalar() (string, bool) {
	switch {
	case v == nil:
		return "", false
	case v.Kind == Table:
		return v.Get("name").Scalar()
	case v.Kind == Integer:
		return strconv.FormatInt(v.Number, 10), true
	case v.Kind == Boolean:
		return strconv.FormatBool(v.Number != 0), true
	}
	return v.Text.Value, v.Kind == String
}

// Spelling returns a string, taking an integer or a boolean as its own spelling.
func (v *Value) Spelling() diag.Text {
	if text, ok := v.Scalar(); ok && (v.Kind == Integer || v.Kind == Boolean) {
		return diag.Text{Value: text, Pos: v.Pos}
	}
	return v.AsText()
}

// IsWordByte reports whether a name can hold c.
func IsWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
}

// ParseInt reads a signed or unsigned 64-bit integer. A leading zero does not mean octal.
func ParseInt(text string) (int64, error) {
	base := 10
	if strings.ContainsAny(text, "xXbBo") {
		base = 0
	} else if strings.HasPrefix(text, "-") {
		return strconv.ParseInt(text, base, 64)
	}
	if u, err := strconv.ParseUint(text, base, 64); err == nil {
		return int64(u), nil
	}
	return strconv.ParseInt(text, base, 64)
}
