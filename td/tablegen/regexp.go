package tablegen

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxPattern    = 4096 // bytes of a regular expression
	maxRepetition = 255  // in a{n,m}, as POSIX has it
)

// compiledRegexp is a regular expression, and the most states that it can be in at once.
type compiledRegexp struct {
	*regexp.Regexp
	states int
}

// matches reports whether a regular expression matches some part of a string.
func (e *evaluator) matches(at site, subject, pattern val) bool {
	re, text := e.regexp(at, pattern), e.text(subject)
	e.work(int(min(int64(len(text)+8)*int64(re.states), maxSteps)))
	return re.MatchString(widen(text))
}

func (e *evaluator) regexp(at site, pattern val) compiledRegexp {
	text := e.text(pattern)
	re, ok := e.regexps[text]
	if !ok {
		var err error
		if re, err = compileRegexp(text); err != nil {
			if fault, ok := errors.AsType[*syntax.Error](err); ok {
				err = errors.New(fault.Code.String()) // the rest of it quotes the translation
			}
			e.failIn(at.record, "bad regular expression %s: %v", e.show(pattern), err)
		}
		e.allot(4096 + 256*re.states)
		e.regexps[text] = re
	}
	return re
}

func compileRegexp(pattern string) (compiledRegexp, error) {
	translated, err := translateRegexp(pattern)
	if err != nil {
		return compiledRegexp{}, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return compiledRegexp{}, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return compiledRegexp{}, err
	}
	re, err := regexp.Compile(translated)
	return compiledRegexp{re, len(program.Inst)}, err
}

// widen makes a character of each byte, since llvm-tblgen matches bytes.
func widen(text string) string {
	if skip(text, 0, func(c byte) bool { return c < utf8.RuneSelf }) == len(text) {
		return text
	}
	var wide []byte
	for i := range len(text) {
		wide = utf8.AppendRune(wide, rune(text[i]))
	}
	return string(wide)
}

// translateRegexp turns a POSIX extended regular expression into one of Go's. The two differ in what a
// backslash means, and POSIX forbids empty alternatives and repeated repetition.
func translateRegexp(pattern string) (string, error) {
	if len(pattern) > maxPattern {
		return "", fmt.Errorf("it is longer than %d bytes, which is the limit", maxPattern)
	}
	out := []byte("(?s)")
	empty, repeatable := true, false
	for i := 0; i < len(pattern); i++ {
		c, wasEmpty, couldRepeat := pattern[i], empty, repeatable
		empty, repeatable = false, true
		switch {
		case c == '*' || c == '+' || c == '?' || c == '{' && isDigit(byteAt(pattern, i+1)):
			if !couldRepeat {
				return "", fmt.Errorf("%c follows nothing that can be repeated", c)
			}
			length, err := repetitionLength(pattern[i:])
			if err != nil {
				return "", err
			}
			out, repeatable = append(out, pattern[i:i+length]...), false
			i += length - 1
		case wasEmpty && (c == '|' || c == ')' && byteAt(pattern, max(i-1, 0)) == '|'):
			return "", errEmptyAlternative
		case c == '|' || c == '(':
			out, empty, repeatable = append(out, c), true, false
		case c == '^' || c == '$' || c == '.' || c == ')':
			out, repeatable = append(out, c), c != '^'
		case c == '[':
			set, length, err := translateSet(pattern[i:])
			if err != nil {
				return "", err
			}
			out = append(out, set...)
			i += length - 1
		case c == '\\':
			if i++; i == len(pattern) {
				return "", errors.New("it ends in a backslash")
			}
			if pattern[i] != '0' && isDigit(pattern[i]) {
				return "", errors.New("back-references are not supported")
			}
			out = appendLiteral(out, pattern[i])
		default:
			out = appendLiteral(out, c)
		}
	}
	if empty && !strings.HasSuffix(pattern, "(") {
		return "", errEmptyAlternative
	}
	return string(out), nil
}

var errEmptyAlternative = errors.New("it is empty, or has an empty alternative")

func appendLiteral(out []byte, c byte) []byte { return fmt.Appendf(out, `\x%02x`, c) }

// repetitionLength measures the *, +, ? or {n,m} with which a pattern starts.
func repetitionLength(pattern string) (int, error) {
	if pattern[0] != '{' {
		return 1, nil
	}
	bounds, _, closed := strings.Cut(pattern[1:], "}")
	least, most, _ := strings.Cut(bounds, ",")
	for _, bound := range []string{least, most} {
		if n, err := strconv.ParseUint(bound, 10, 16); !closed || bound != "" && (err != nil || n > maxRepetition) {
			return 0, fmt.Errorf("a repetition is {n}, {n,} or {n,m}, with counts up to %d", maxRepetition)
		}
	}
	return len(bounds) + 2, nil
}

// translateSet translates the [set] with which a pattern starts, and measures it.
func translateSet(pattern string) (set []byte, length int, err error) {
	first := 1
	if byteAt(pattern, 1) == '^' {
		first++
	}
	set = []byte(pattern[:first])
	for i := first; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == ']' && i > first:
			return append(set, c), i + 1, nil
		case c == '[' && byteAt(pattern, i+1) == ':':
			name, _, closed := strings.Cut(pattern[i+2:], ":]")
			if !closed || skip(name, 0, isLetter) < len(name) {
				return nil, 0, errors.New("a class of characters is written like [:alpha:]")
			}
			set = append(set, pattern[i:i+len(name)+4]...)
			i += len(name) + 3
		case c == '[' && (byteAt(pattern, i+1) == '.' || byteAt(pattern, i+1) == '='):
			return nil, 0, errors.New("collating elements are not supported")
		case c == '-' && i > first && byteAt(pattern, i+1) != ']':
			set = append(set, c)
		default:
			set = appendLiteral(set, c)
		}
	}
	return nil, 0, errors.New("a [ has no ]")
}
