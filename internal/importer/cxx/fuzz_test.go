package cxx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/td/tablegen"
)

// FuzzTranslate takes a text as each kind of C++. It must be refused, or become an expression that parses.
func FuzzTranslate(f *testing.F) {
	for _, code := range []string{
		"return isShiftedUInt<5, 2>(Imm) && (uint8_t)Imm != 0x10u;",
		"int64_t v = N->getSExtValue(); if (v < 0) v = -v; else { v <<= 1; } return getI32Imm(v % 3 ? ~v : v >> 2, SDLoc(N));",
		"return Imm.isPowerOf2() || Imm.countr_zero() > 3;",
		"auto *L = cast<LoadSDNode>(N); /* why */ return L->getAlign() >= 4 && L->getMemoryVT() == MVT::i8 && N->hasOneUse();",
		"switch (Imm) { case 1: case 'a': return true; default: return false; }",
		"!Subtarget->isCheap() || TM.getCodeModel() == CodeModel::Small && Subtarget->getWordSize() > 16",
	} {
		f.Add(code, uint8(0))
	}
	subjects := []cxx.Subject{{Name: "c", Bits: 32}, {Name: "c", Bits: 64}, {Name: "c", Bits: 1}, {Name: "c"}, {Name: "c", Bits: 128, Lanes: 4, Float: true}}
	f.Fuzz(func(t *testing.T, code string, subject uint8) {
		if strings.Contains(code, "}]") || strings.ContainsAny(code, "\r\x00") {
			t.Skip("TableGen cannot quote it")
		}
		kinds := []string{"imm", "apint", "node", "make"}
		defs := fmt.Sprintf("def P : Predicate<[{%s }]>;\n", code)
		for _, kind := range kinds {
			defs += snippet{kind, code}.def("Case_" + kind)
		}
		tr, records, _ := translator(t, defs, accessors)
		check := func(kind, text string) {
			if _, err := predicates.Parse(diag.NewText(kind, text)); err != nil {
				t.Fatalf("as %s, it becomes %s: %v", kind, text, err)
			}
		}
		for _, kind := range kinds {
			if text, err := (snippet{kind, code}).translate(tr, records.Def("Case_"+kind), subjects[int(subject)%len(subjects)]); err == nil {
				check(kind, text)
			}
		}
		tr.Needs([]*tablegen.Record{records.Def("P")})
	})
}
