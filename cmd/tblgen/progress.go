package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progress is a bar on the last line of a terminal. Its counts can be added to from any goroutine.
type progress struct {
	total       int
	done, wrong atomic.Int64
}

// show draws the bar, if w is a terminal, until the function that it returns is called. That erases it.
func (p *progress) show(w io.Writer) (stop func()) {
	file, _ := w.(*os.File)
	if !isTerminal(w) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	const erase = "\r\x1b[K"
	start, ticker, quit, gone := time.Now(), time.NewTicker(200*time.Millisecond), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		for {
			select {
			case <-ticker.C:
				columns, _, err := term.GetSize(int(file.Fd()))
				if err != nil || columns == 0 {
					columns = 80
				}
				_, _ = io.WriteString(w, erase+p.line(time.Since(start), columns))
			case <-quit:
				_, _ = io.WriteString(w, erase)
				return
			}
		}
	}()
	return func() { ticker.Stop(); close(quit); <-gone }
}

// line is shorter than the terminal is wide, since one that wraps cannot be erased.
func (p *progress) line(elapsed time.Duration, columns int) string {
	done := int(p.done.Load())
	text := fmt.Sprintf("%d/%d  %v", done, p.total, elapsed.Truncate(time.Second))
	if wrong := p.wrong.Load(); wrong > 0 {
		text += fmt.Sprintf("  %d wrong", wrong)
	}
	if width := min(40, columns-len(text)-4); width >= 5 {
		full := width * done / max(1, p.total)
		return "[" + strings.Repeat("#", full) + strings.Repeat("-", width-full) + "] " + text
	}
	return text[:min(len(text), columns-1)]
}
