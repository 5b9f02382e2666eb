// Command targets writes the Go package of each target folder that it is given, into that folder. It
// imports no generated package, so a stale one cannot break it.
package main

import (
	"log"
	"os"

	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

func main() {
	log.SetFlags(0)
	for _, dir := range os.Args[1:] {
		if err := generate(dir); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(dir string) error {
	t, err := td.Load(dir)
	if err != nil {
		return err
	}
	p, err := selector.Compile(t)
	if err != nil {
		return err
	}
	return p.WritePackage(dir, p.PackageName())
}
