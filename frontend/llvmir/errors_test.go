package llvmir_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var mutations = flag.Int("mutations", 4000, "how many damaged inputs TestMutations tries")

func TestErrors(t *testing.T) {
	cases := strings.Split(llvmtest.Read(t, "testdata/errors.txt"), "\n\n")[1:]
	cases = append(cases, "BC\xc0\xde\n=> 1:1: bitcode", "@a = global "+strings.Repeat("{", 1e6)+"\n=> 1:270: nested at most")
	cases = append(cases, " %a = load [1024 x i8], ptr %p"+strings.Repeat("\n insertvalue [1024 x i8] %a, i8 0, 0", 5000)+"\n=> 4271:2: too large with the members")
	for _, c := range cases {
		text, want, _ := strings.Cut(c, "\n=> ")
		if text[0] == ' ' {
			text = "define i32 @f(i32 %x, ptr %p) {\n" + text + "\n}"
		}
		place, message, _ := strings.Cut(strings.TrimSpace(want), " ")
		err := translate(t, "in.ll", text, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "in.ll:"+place) || !strings.Contains(err.Error(), message) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestByteOrderMarkAndCRLF(t *testing.T) {
	read := func(text string) string {
		var all []byte
		if err := translate(t, "in.ll", text, func(_ *llvmir.File, f *mir.Function) { all = mirtext.Append(all, f) }); err != nil {
			t.Fatal(err)
		}
		return string(all)
	}
	text := llvmtest.Read(t, "testdata/features.ll")
	if read(text) != read("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")) {
		t.Error("the MIR differs")
	}
}

// survive requires that a text gives well-formed MIR or an error with a position, and the same whether it is read by phrases or by tokens.
func survive(t *testing.T, text string) {
	got := outcome(t, text)
	if strings.Contains(text, "\t") {
		return
	}
	// Phrases have spaces, so tabs keep a line from being read by them.
	lines := strings.SplitAfter(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "  ") && !strings.ContainsAny(line, `"{`) {
			lines[i] = strings.ReplaceAll(line, " ", "\t")
		}
	}
	if want := outcome(t, strings.Join(lines, "")); got != want && strings.Count(text, `"`) == strings.Count(strings.Join(quoted.FindAllString(text, -1), ""), `"`) {
		t.Fatalf("by phrases:\n%s\nby tokens:\n%s\nof:\n%s", got, want, text)
	}
}

// quoted matches a string that keeps to one line.
var quoted = regexp.MustCompile(`"[^"\n]*"`)

// outcome returns the MIR of a text with the position of each instruction, or its error.
func outcome(t *testing.T, text string) string {
	var all []byte
	err := translate(t, "in.ll", text, func(_ *llvmir.File, f *mir.Function) {
		all = mirtext.Append(all, f)
		for i := range f.Instrs {
			all = strconv.AppendInt(append(all, ' '), int64(f.Instrs[i].Pos), 10)
		}
		for _, block := range f.Blocks {
			all = strconv.AppendInt(append(all, ' '), int64(block.Likely), 10)
		}
	})
	if err == nil {
		return string(all)
	}
	fault := diag.Flatten(err)[0]
	if fault.Pos.File == nil {
		t.Fatalf("no position: %v", err)
	}
	return fmt.Sprint(fault.Pos.Offset, fault.Message)
}

func TestPhrasesAgreeWithTokens(t *testing.T) {
	text := llvmtest.Read(t, "testdata/usual.ll")
	if err := translate(t, "usual.ll", text, nil); err != nil {
		t.Fatal(err)
	}
	survive(t, text)
	t.Run("corpus", func(t *testing.T) {
		for _, path := range corpus(t) {
			survive(t, llvmtest.Read(t, path))
		}
	})
}

// TestMutations mostly swaps tokens of one kind, since that gets past the syntax to the checks behind it.
func TestMutations(t *testing.T) {
	paths := []string{"testdata/features.ll", "testdata/usual.ll"}
	if *inputs != "" {
		paths = corpus(t)
	}
	token := regexp.MustCompile(`[%@!#]?[\w.-]+|\S`)
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		text := llvmtest.Read(t, path)
		tokens := token.FindAllStringIndex(text, -1)
		for range *mutations / len(paths) {
			a, b := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]
			for tries := random.IntN(200); tries > 0 && text[a[0]] != text[b[0]]; tries-- {
				b = tokens[random.IntN(len(tokens))]
			}
			switch random.IntN(12) {
			case 0:
				survive(t, text[:a[0]+1])
			case 1:
				survive(t, text[:a[0]]+text[a[1]:])
			default:
				survive(t, text[:a[0]]+text[b[0]:b[1]]+text[a[1]:])
			}
		}
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add(llvmtest.Read(f, "testdata/features.ll"))
	f.Add(llvmtest.Read(f, "testdata/usual.ll"))
	f.Fuzz(survive)
}
