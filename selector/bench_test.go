package selector_test

import (
	"testing"

	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// BenchmarkGenX86 measures all that "tblgen gen x86" does before it writes.
func BenchmarkGenX86(b *testing.B) {
	for b.Loop() {
		t, err := td.LoadFS(targets.Sources, "x86")
		if err != nil {
			b.Fatal(err)
		}
		p, err := selector.Compile(t)
		if err == nil {
			_, err = p.Go("x86")
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkCheckX86 measures all that "tblgen check x86" does.
func BenchmarkCheckX86(b *testing.B) {
	for b.Loop() {
		t, err := td.LoadFS(targets.Sources, "x86")
		if err != nil {
			b.Fatal(err)
		}
		if p, found := selector.Check(t); p == nil {
			b.Fatal(found)
		}
	}
}
