package dag

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/td/tablegen"
)

// anonymous is true too of a record that an unnamed defm made: its name changes with every edit before it.
func anonymous(record *tablegen.Record) bool {
	return record == nil || record.Anonymous() || strings.HasPrefix(record.Name(), "anonymous_")
}

// name is that of the record, or else says what the pattern selects, and from what.
func (d *draft) name() string {
	if d.instruction != nil || !anonymous(d.record) {
		return d.record.Name()
	}
	selected := "copy"
	// COPY_TO_REGCLASS and its kin say little, so the target's own instruction is preferred.
	search(argument{value: d.result}, func(a argument) bool {
		record := head(a.value)
		own := record.IsA("Instruction") && record.Field("Namespace").Text() != "TargetOpcode"
		if own || selected == "copy" && !anonymous(record) && (record.IsA("Instruction") || record.IsA("OutPatFrag")) {
			selected = record.Name()
		}
		return own
	})
	if root := head(d.source.uncast().value); !anonymous(root) {
		return selected + "_" + root.Name()
	}
	return selected + "_pattern"
}

// distinguish numbers the patterns that share a name, from the second on. A record keeps its own name.
func distinguish(patterns []*Pattern) {
	owns := func(p *Pattern) bool { return p.Alternative == 0 && p.Name == p.Record.Name() }
	// taken has the last number that was tried after each name.
	taken := make(map[string]int, len(patterns))
	for _, p := range patterns {
		if owns(p) {
			taken[p.Name] = 1
		}
	}
	for _, p := range patterns {
		if owns(p) {
			continue
		}
		for base := p.Name; taken[p.Name] > 0; {
			taken[base]++
			p.Name = base + "_" + strconv.Itoa(taken[base])
		}
		taken[p.Name] = 1
	}
}
