package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/verify"
)

// readMIR reads a .mir file, or standard input, and returns it with the name that messages use.
func readMIR(cmd *cobra.Command, name string) (*mirtext.File, string, error) {
	text, name, err := readInput(cmd, name)
	if err != nil {
		return nil, name, err
	}
	file, err := mirtext.Parse(name, text)
	return file, name, err
}

// readInput is readMIR for the text alone.
func readInput(cmd *cobra.Command, name string) (string, string, error) {
	in, size := cmd.InOrStdin(), int64(0)
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", name, cannot("read", err)
		}
		defer f.Close() //nolint:errcheck // it was only read
		if info, err := f.Stat(); err == nil {
			size = info.Size()
		}
		in = f
	}
	var text []byte
	var err error
	if name, in = inputName(name), io.LimitReader(in, mirtext.MaxSize+1); size == 0 {
		text, err = io.ReadAll(in) // for a pipe, it takes half the memory of a buffer that doubles
	} else if size <= mirtext.MaxSize {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(in)
		text = buffer.Bytes()
	}
	if max(size, int64(len(text))) > mirtext.MaxSize {
		return "", name, diag.Errorf(diag.Whole(name), "the file is larger than %d MiB", mirtext.MaxSize>>20)
	}
	// A copy would take a thirtieth of the time to compile. The bytes can be a string since nothing else refers to them.
	return unsafe.String(unsafe.SliceData(text), len(text)), name, cannot("read", err) //nolint:gosec // see above
}

// inputName returns what messages call a file that the command line names.
func inputName(name string) string {
	if name == "-" {
		return "<stdin>"
	}
	return name
}

// isStandard reports whether the value of -o stands for standard output.
func isStandard(output string) bool { return output == "" || output == "-" }

// writeOutput writes pieces of text to a file, or to standard output.
func writeOutput(cmd *cobra.Command, name string, pieces ...string) error {
	return writeTo(cmd, name, func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 1<<18)
		for _, p := range pieces {
			if _, err := out.WriteString(p); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

// writeTo is writeOutput for what a function writes.
func writeTo(cmd *cobra.Command, name string, write func(io.Writer) error) error {
	if isStandard(name) {
		return cannot("write", write(cmd.OutOrStdout()))
	}
	return atomicfile.Write(name, write)
}

// writeJSON is writeOutput for a value.
func writeJSON[T checkReport | coverageReport | pipeline.Stats | optStats | verify.Report | hardwareReports](cmd *cobra.Command, name string, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return writeOutput(cmd, name, text.String())
}
