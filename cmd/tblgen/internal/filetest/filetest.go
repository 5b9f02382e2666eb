// Package filetest reads and rewrites a target's tests. A test is a .mir file that ends in comments:
//
//	# expect --features +zba
//	#   f:
//	#     %2:gpr = SH1ADD %0, %1
//
// Each "# expect" line gives the flags of one run, and the lines after it what that run gives. The file stays
// MIR, so every other command takes it too.
package filetest

import (
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Test is a test file.
type Test struct {
	Input string // the text before the first expectation
	Cases []Case
	bom   string
	crlf  bool
}

// Case is one run.
type Case struct {
	Pos   diag.Pos // of its "# expect"
	Args  []string
	Fails bool     // "# expect error": selection must fail
	Want  []string // nil if nothing is written yet
	Got   []string
}

const (
	heading = "# expect"
	prefix  = "#   "
)

// Parse reads a test. One without an expectation has a case that wants nothing yet.
func Parse(name, text string) (*Test, error) {
	t := &Test{crlf: strings.Contains(text, "\r\n")}
	if strings.HasPrefix(text, "\ufeff") {
		t.bom = "\ufeff"
	}
	file, err := diag.Decode(name, strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil {
		return nil, err
	}
	at, inMIR := 0, false
	t.Input = file.Text
	for line := range strings.Lines(file.Text) {
		words := strings.Fields(line)
		switch {
		case inMIR && line[0] == '#' && len(words) >= 2 && words[0]+" "+words[1] == heading:
			c := Case{Pos: file.At(at), Args: words[2:]}
			if c.Fails = len(c.Args) > 0 && c.Args[0] == "error"; c.Fails {
				c.Args = c.Args[1:]
			}
			t.Input, t.Cases = t.Input[:min(at, len(t.Input))], append(t.Cases, c)
		case len(words) == 0:
		case len(t.Cases) == 0:
			inMIR = inMIR || line[0] != '#'
		case strings.HasPrefix(line, prefix) || strings.HasPrefix(line, "#\t"):
			last := &t.Cases[len(t.Cases)-1]
			last.Want = append(last.Want, strings.TrimRight(strings.TrimPrefix(line, prefix), " \t\n"))
		case len(words) > 1 || words[0] != "#":
			return nil, diag.Errorf(file.At(at), `only expected lines, which start with %q, can follow %q; put MIR and comments before it`, prefix, heading)
		}
		at += len(line)
	}
	if len(t.Cases) == 0 {
		t.Cases = []Case{{Pos: file.At(len(strings.TrimRight(file.Text, "\n")))}}
	}
	return t, nil
}

// Passes reports whether a case got what it wants. Blanks do not count.
func (c *Case) Passes() bool {
	squeeze := func(lines []string) string {
		return strings.Join(strings.Fields(strings.Join(lines, " \x00 ")), " ")
	}
	return c.Want != nil && squeeze(c.Want) == squeeze(c.Got)
}

// Updated returns the text of the test with what each case got as its expectation, saved as the test was.
func (t *Test) Updated() string {
	var b strings.Builder
	b.WriteString(strings.TrimRight(t.Input, "\n") + "\n")
	for _, c := range t.Cases {
		words := []string{"\n" + heading}
		if c.Fails {
			words = append(words, "error")
		}
		b.WriteString(strings.Join(append(words, c.Args...), " ") + "\n")
		for _, line := range c.Got {
			b.WriteString(prefix + diag.Printable(line) + "\n")
		}
	}
	if t.crlf {
		return t.bom + strings.ReplaceAll(b.String(), "\n", "\r\n")
	}
	return t.bom + b.String()
}
