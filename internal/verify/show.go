package verify

import (
	"fmt"
	"strings"
)

// Lines returns a counterexample as text, without indentation.
func (c *Counterexample) Lines() (lines []string) {
	if c.Instance != "" {
		lines = append(lines, "for "+c.Instance)
	}
	for _, in := range c.Inputs {
		lines = append(lines, fmt.Sprintf("%s: %s = %s", in.Name, in.Type, in))
	}
	if c.Match == nil || c.Emit == nil {
		return append(lines, c.What)
	}
	return append(lines, c.fault()+":", "  match gives "+c.Match.String(), "  emit gives  "+c.Emit.String())
}

// fault says in a line what is wrong.
func (c *Counterexample) fault() string {
	switch {
	case c.Match == nil:
		return c.What
	case c.Lane == nil:
		return c.What + " differs"
	}
	return fmt.Sprint(c.What, " differs in lane ", *c.Lane)
}

func (s Shown) String() string {
	if len(s.Lanes) == 1 {
		l := s.Lanes[0]
		if short := l.short(); l.Poison || "0x"+short == l.Hex {
			return short
		}
		return l.short() + " (" + l.Hex + ")"
	}
	var short, hex []string
	plain := true
	for _, l := range s.Lanes {
		short, hex, plain = append(short, l.short()), append(hex, l.Hex), plain && (l.Poison || "0x"+l.short() == l.Hex)
		if l.Poison {
			hex[len(hex)-1] = "poison"
		}
	}
	if plain {
		return "<" + strings.Join(short, ", ") + ">"
	}
	return "<" + strings.Join(short, ", ") + "> (" + strings.Join(hex, ", ") + ")"
}

func (l ShownLane) short() string {
	switch {
	case l.Poison:
		return "poison"
	case l.Float != "":
		return l.Float
	}
	return l.Decimal
}
