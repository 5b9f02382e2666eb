package main

import (
	"slices"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// runBackEnd runs a page's Go program on its TableGen file. The block after the program is what it must print.
func runBackEnd(t *testing.T, programs []example) {
	for _, e := range programs {
		page, err := examplesOf(e.page, llvmtest.Read(t, "../../docs/"+e.page))
		if err != nil {
			t.Fatal(err)
		}
		input := page[slices.IndexFunc(page, func(e example) bool { return e.language == "tablegen" })]
		want := page[slices.Index(page, e)+1].text
		if got := goTool(t, "../..", "run", llvmtest.Write(t, "main.go", e.text), llvmtest.Write(t, input.file, input.text)); got != want {
			t.Errorf("%s prints\n%swant\n%s", e, got, want)
		}
	}
}
