package tablegen_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// campaign compares one program for each seed, and fails unless llvm-tblgen both accepts and rejects a fair share.
func campaign(t *testing.T, program func(*rand.Rand) trial) {
	t.Helper()
	var accepted, rejected atomic.Int64
	t.Cleanup(func() {
		yes, no := accepted.Load(), rejected.Load()
		t.Logf("llvm-tblgen accepts %d programs and rejects %d", yes, no)
		if yes+no >= 100 && min(yes, no) < (yes+no)/20 {
			t.Error("the programs are too one-sided to test much")
		}
	})
	for n := range uint64(*rounds) {
		t.Run(strconv.FormatUint(*seed+n, 10), func(t *testing.T) {
			t.Parallel()
			c := program(rand.New(rand.NewPCG(*seed+n, 0)))
			c.limit = 10 * time.Second
			m, verdict := c.compare(t)
			if verdict == nil {
				accepted.Add(1)
			} else if !errors.Is(verdict, errNoVerdict) {
				rejected.Add(1)
			}
			if m.kind == "" {
				return
			}
			if *reduce {
				c, m = shrink(t, c, m)
			}
			t.Errorf("%s\n%s\nin, with macros %v:\n%s", m.kind, m.detail, c.options.Defines, c.text)
		})
	}
}

func TestRandomPrograms(t *testing.T) {
	llvmtest.Need(t, *oracle)
	campaign(t, func(r *rand.Rand) trial {
		text := randomProgram(r)
		switch r.IntN(8) {
		case 0:
			text = scatter(r, damage(r, text))
		case 1, 2:
			text = scatter(r, text)
		}
		return trial{text: text}
	})
}

// TestDamagedFiles breaks those of LLVM's tests that stand alone.
func TestDamagedFiles(t *testing.T) {
	dir, _ := llvmTests(t)
	var texts []string
	for _, path := range tdFiles(t, dir) {
		if text := llvmtest.Read(t, path); !strings.Contains(text, `include "`) {
			texts = append(texts, text)
		}
	}
	campaign(t, func(r *rand.Rand) trial {
		text := pick(r, texts...)
		c := trial{text: damage(r, text)}
		if macros := macrosOf(text); len(macros) > 0 && r.IntN(4) == 0 {
			c.options.Defines = []string{pick(r, macros...)}
		}
		if r.IntN(2) == 0 {
			c.text = scatter(r, c.text)
		}
		return c
	})
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

var word = regexp.MustCompile(`(?s)(?://[^\n]*|#(?:ifdef|ifndef|define) \w+|#else|#endif|\[\{.*?\}\]|"(?:[^"\\\n]|\\.)*"|[!$-]?\w+|\.\.\.|\S)\s*`)

// words splits a text into tokens, each with the space after it. It drops line comments.
func words(text string) []string {
	var out []string
	for _, w := range word.FindAllString(text, -1) {
		if !strings.HasPrefix(w, "//") {
			out = append(out, w)
		} else if n := len(out); n > 0 && !strings.Contains(out[n-1], "\n") {
			out[n-1] += "\n"
		}
	}
	return out
}

// damage drops, repeats, swaps or replaces one token, or moves a statement.
func damage(r *rand.Rand, text string) string {
	w := words(text)
	if len(w) < 2 {
		return text
	}
	i := r.IntN(len(w) - 1)
	switch r.IntN(11) {
	case 4, 5, 6:
		return moveStatement(r, w)
	case 0:
		w[i] = " "
	case 1:
		w[i] += " " + w[i]
	case 2:
		w[i], w[i+1] = w[i+1]+" ", w[i]+" "
	case 3:
		w[i] = pick(r, "? ", "0 ", "-1 ", `"" `, "[] ", "{} ", "0b10 ", "NAME ", "[{}] ")
	default: // a token of the same sort often leaves the syntax whole, and so reaches the evaluator
		sort := func(s string) int { return strings.IndexAny(s[:1], `!"0123456789`) }
		for len(w[i]) > 0 && strings.ContainsAny(w[i][:1], "(){}[]<>,;:=") && i+1 < len(w) {
			i++
		}
		other := pick(r, w...)
		for range 20 {
			if sort(other) != sort(w[i]) || strings.ContainsAny(other[:1], "(){}[]<>,;:=") {
				other = pick(r, w...)
			}
		}
		w[i] = other + " "
	}
	return strings.Join(w, "")
}

// moveStatement drops a statement or field, or moves or copies it to where another starts.
func moveStatement(r *rand.Rand, w []string) string {
	start := func() int {
		i := r.IntN(len(w))
		for !startsStatement(w, i) {
			i--
		}
		return i
	}
	from, to := start(), start()
	end := statementEnd(w, from)
	statement := strings.Join(w[from:end], "") + "\n"
	how := r.IntN(3)
	if how > 0 {
		clear(w[from:end])
	}
	if how < 2 {
		w[to] = statement + w[to]
	}
	return strings.Join(w, "")
}

func startsStatement(w []string, i int) bool { return i == 0 || strings.ContainsAny(w[i-1][:1], ";{}") }

// scatter puts most tokens on lines of their own, so that the line of an error tells which token is blamed.
func scatter(r *rand.Rand, text string) string {
	w := words(text)
	for i := range w {
		if r.IntN(8) > 0 && !strings.HasSuffix(w[i], "\n") {
			w[i] += "\n"
		}
	}
	return strings.Join(w, "")
}

// shrink removes statements, and then runs of tokens, while the mismatch stays of its kind.
func shrink(t *testing.T, c trial, m mismatch) (trial, mismatch) {
	t.Helper()
	c.textOnly = !strings.Contains(m.kind, "JSON")
	w := words(c.text)
	without := func(from, to int) bool {
		smaller, rest := c, slices.Concat(w[:from], w[to:])
		smaller.text = strings.Join(rest, "")
		if _, err := smaller.load(); (err == nil) != (m.kind != "only we reject it" && !strings.Contains(m.kind, "line")) {
			return false // no need to ask llvm-tblgen
		}
		again, _ := smaller.compare(t)
		if again.kind != m.kind || gist(again) != gist(m) {
			return false
		}
		c, m, w = smaller, again, rest
		return true
	}
	for before := 0; before != len(w); {
		before = len(w)
		for i := len(w) - 1; i >= 0; i-- {
			if i < len(w) && startsStatement(w, i) {
				without(i, statementEnd(w, i))
			}
		}
	}
	return c, m
}

var (
	firstMessage = regexp.MustCompile(`:\d+: (.*)`)
	quotation    = regexp.MustCompile(`'.*|".*|\d+`)
)

// gist returns the message of a mismatch without its particulars, so that shrinking keeps to one fault.
func gist(m mismatch) string {
	if strings.HasSuffix(m.kind, "differ") || strings.HasPrefix(m.detail, "at byte") {
		return ""
	}
	return quotation.ReplaceAllString(firstMessage.FindString(m.detail), "")
}

// statementEnd returns the end of the statement or field that starts at w[i].
func statementEnd(w []string, i int) int {
	for depth := 0; i < len(w); i++ {
		switch w[i][0] {
		case '{':
			depth++
		case '}':
			if depth--; depth <= 0 && (i+1 == len(w) || !strings.ContainsAny(w[i+1][:1], ";,)]>}={#:") && !strings.HasPrefix(w[i+1], "in ")) {
				return i + 1
			}
		case ';':
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return i
}
