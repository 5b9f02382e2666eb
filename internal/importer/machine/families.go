package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/td/tablegen"
)

// family is registers that one template writes. Either they have no parts, or their names and those of their parts go with one number.
type family struct {
	first   *Register
	name    string      // a template
	subs    [][2]string // likewise
	members []string    // the values of its variable
}

var numeral = regexp.MustCompile(`0|[1-9]\d{0,3}`)

func (t *Target) families() (all []*family) {
	known := map[string]*family{}
	for _, reg := range t.Registers {
		if reg.LeftOut != "" {
			continue
		}
		f, member := familyOf(reg)
		key := fmt.Sprint(f.name, f.subs, reg.Bits, reg.Reserved, reg.Flags)
		if known[key] == nil {
			known[key], all = f, append(all, f)
		}
		known[key].members = append(known[key].members, member)
	}
	return all
}

func familyOf(reg *Register) (f *family, member string) {
	subs := reg.listed()
	if len(subs) == 0 {
		return &family{first: reg, name: "{r}"}, reg.Name
	}
	member = numeral.FindString(reg.Name)
	n, _ := strconv.Atoi(member)
	general := func(name string) string {
		return numeral.ReplaceAllStringFunc(name, func(digits string) string {
			switch m, _ := strconv.Atoi(digits); {
			case member == "":
				return digits
			case m == n:
				return "{n}"
			default:
				return fmt.Sprintf("{n%+d}", m-n)
			}
		})
	}
	f = &family{first: reg, name: general(reg.Name)}
	for _, s := range subs {
		f.subs = append(f.subs, [2]string{s.Index.Name, general(s.Register.Name)})
	}
	return f, member
}

// listed returns the parts of a register that its record in a target must list, because they do not follow from the others:
// a part of the first part keeps its index.
func (reg *Register) listed() []Sub {
	direct, subs := reg.direct(), slices.Clone(reg.Subs)
	lowest := slices.DeleteFunc(slices.Clone(subs), func(p Sub) bool { return p.Index.Offset != 0 || !slices.Contains(direct, p) })
	if len(lowest) != 1 {
		return subs
	}
	return slices.DeleteFunc(subs, func(s Sub) bool { return !slices.Contains(direct, s) && slices.Contains(lowest[0].Register.Subs, s) })
}

func (f *family) write(w *tomlout.Writer) {
	reg, variable := f.first, "n"
	if len(f.subs) == 0 {
		variable = "r"
	}
	w.Record("register")
	if len(f.members) == 1 {
		w.Text("name", reg.Name)
		for i, s := range reg.listed() {
			f.subs[i][1] = s.Register.Name
		}
	} else {
		slices.SortFunc(f.members, func(a, b string) int {
			return cmp.Or(strings.Compare(numeral.ReplaceAllString(a, "#"), numeral.ReplaceAllString(b, "#")), tablegen.CompareNames(a, b))
		})
		w.Inline("for", func() { w.Texts(variable, tomlout.Ranges(f.members)) })
		w.Template("name", f.name)
	}
	w.Int("size", reg.Bits)
	if len(f.subs) > 0 {
		w.Inline("subs", func() {
			for _, s := range f.subs {
				w.Template(s[0], s[1])
			}
		})
	}
	w.Texts("flags", reg.Flags)
	w.Flag("reserved", reg.Reserved)
}
