package tomlout

import (
	"strconv"
	"strings"
)

// numbered splits a name that a range can stand for, such as "r8d": it has one number, of at most four digits and with no
// leading zero.
func numbered(name string) (prefix string, number int, suffix string, ok bool) {
	const digits = "0123456789"
	first, last := strings.IndexAny(name, digits), strings.LastIndexAny(name, digits)
	if first < 0 || last-first > 3 || name[first] == '0' && last > first {
		return "", 0, "", false
	}
	number, err := strconv.Atoi(name[first : last+1])
	return name[:first], number, name[last+1:], err == nil
}

// Ranges shortens each run of three or more names, such as xmm0 to xmm15, to "xmm0..15". The order is kept.
func Ranges(names []string) []string {
	var out []string
	for len(names) > 0 {
		prefix, first, suffix, ok := numbered(names[0])
		n := 1
		for ; ok && n < len(names); n++ {
			if p, number, s, ok := numbered(names[n]); !ok || p != prefix || s != suffix || number != first+n {
				break
			}
		}
		if n < 3 {
			out = append(out, names[:n]...)
		} else {
			out = append(out, prefix+strconv.Itoa(first)+".."+strconv.Itoa(first+n-1)+suffix)
		}
		names = names[n:]
	}
	return out
}
