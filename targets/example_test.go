package targets_test

import (
	"fmt"
	"io/fs"
	"log"

	"github.com/tblgen/tblgen/targets"
)

// The folders of Sources are the names that a target can give under "extends".
func Example() {
	roots, err := fs.Glob(targets.Sources, "*/target.toml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(roots)
	// Output: [combines/target.toml riscv64/target.toml x86/target.toml]
}
