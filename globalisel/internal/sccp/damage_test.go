package sccp

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// TestDamagedFilesStayWellFormed drops and copies lines and changes digits. Whatever can still be read must come
// out of the pass as text that can be read again.
func TestDamagedFilesStayWellFormed(t *testing.T) {
	var p Pass
	var e mirtext.Editor
	var f mir.Function
	digit := regexp.MustCompile(`[%.]\d\b`)
	read := func(text string) error {
		file, err := mirtext.Parse("in.mir", text)
		if err == nil {
			_, err = e.Open(file, 0)
		}
		if err == nil {
			err = e.Read(noTarget, &f)
		}
		return err
	}
	functions := strings.Split(llvmtest.Read(t, "testdata/blocks.mir")+llvmtest.Read(t, "testdata/values.mir"), "\n---\n")[1:]
	ran := 0
	for seed := range *seeds * 5 {
		rnd := rand.New(rand.NewPCG(seed, 2))
		lines := strings.Split(functions[rnd.IntN(len(functions))], "\n")
		for range 1 + rnd.IntN(3) {
			switch line := &lines[rnd.IntN(len(lines))]; rnd.IntN(3) {
			case 0:
				*line = ""
			case 1:
				*line = lines[rnd.IntN(len(lines))]
			default:
				if all := digit.FindAllStringIndex(*line, -1); all != nil {
					at := all[rnd.IntN(len(all))][1]
					*line = (*line)[:at-1] + string(rune('0'+rnd.IntN(5))) + (*line)[at:]
				}
			}
		}
		text := "---\n" + strings.Join(lines, "\n") + "\n...\n"
		if read(text) != nil {
			continue
		}
		ran++
		p.Run(&f, identities)
		if err := read(string(e.Append(nil, &f))); err != nil {
			t.Fatalf("seed %d: %v, after\n%s", seed, err, text)
		}
	}
	if ran < int(*seeds)/2 {
		t.Errorf("only %d could be read", ran)
	}
}
