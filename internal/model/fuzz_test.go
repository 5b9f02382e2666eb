package model_test

import (
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// FuzzParsePattern wants a pattern refused with a position, or else printed as text that reads back and prints the same.
func FuzzParsePattern(f *testing.F) {
	for _, text := range []string{"(uadde:s64:$sum:$carry gr64:$a, (shl $b, -0x10), v4s32:imm:$c)", "(icmp slt, $a, 18446744073709551615)", "(phi $in ...)", "$x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 1000 {
			t.Skip("printed, it could pass the limit on length")
		}
		pattern, err := model.ParsePattern(diag.NewText("match", text))
		if err != nil {
			if err.Pos.File == nil {
				t.Fatalf("this has no position: %v", err)
			}
			return
		}
		if again, err := model.ParsePattern(diag.NewText("printed", pattern.String())); err != nil || again.String() != pattern.String() {
			t.Fatalf("it is printed as %s, and then as %v: %v", pattern, again, err)
		}
	})
}
