package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// browser is a tab of headless Chromium. An error on its console fails the test.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	llvmtest.Need(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 { // as root, it does not start with its sandbox
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err != nil {
				return
			} else if m.Type == chromedp.ConsoleError || m.IsException() {
				t.Errorf("the console has %v at %s", m, m.URL)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); stopBrowser(); <-read })
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	return b
}

const patience = time.Minute

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// until waits for a condition in JavaScript to hold, on whatever page is loaded meanwhile.
func (b browser) until(condition string) {
	b.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+")"))
		if holds {
			return
		} else if time.Now().After(end) {
			page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			b.Fatalf("%s does not hold (%v) on %.2000s", condition, err, page)
		}
	}
}

func (b browser) shows(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf("(e => e?.checkVisibility() && e.textContent.includes(%q))(document.querySelector(%q))", text, selector))
}

// searchAndFollow finds a rule by keyboard, goes from it to an instruction that it emits, and back.
func (b browser) searchAndFollow(start, rule, instr string) {
	b.Helper()
	b.do(chromedp.Navigate(start), chromedp.KeyEvent("/"), chromedp.KeyEvent(rule+" rule"))
	b.shows(`#search_results [aria-selected=true] strong`, rule)
	b.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowUp), chromedp.KeyEvent(kb.Enter))
	b.shows(":target h2", rule)
	b.do(chromedp.Click(chromedp.CSS(`:target svg a[href$="#instruction-` + instr + `"]`)))
	b.shows(":target h2", instr)
	b.shows(":target dl", rule)
}

// play gets a selection, and then an error, from the playground.
func (b browser) play(site string) {
	b.Helper()
	b.do(chromedp.Navigate(site + "playground.html"))
	b.shows("#selected", " = ADD ")
	b.shows("#explanation", "target.toml:")
	b.do(chromedp.Focus(chromedp.CSS("#rules")), chromedp.KeyEvent(kb.Home, chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.KeyEvent("nme = '<b>'\r"))
	b.shows("#messages.failed a", "target.toml:1:1")
	b.shows("#messages", "nme = '<b>'")
	b.until(`document.querySelector("#selected").textContent == "" && !sessionStorage.clear()`)
}

func TestStaticSiteInABrowser(t *testing.T) {
	dir := t.TempDir() // which must outlive the browser
	b := newBrowser(t)
	if status, _, errs := tblgen("", "docs", "-o", dir); status != 0 || strings.Contains(errs, "warning") {
		t.Fatal(errs)
	}
	server := httptest.NewServer(http.StripPrefix("/under/a/path/", http.FileServer(http.Dir(dir))))
	defer server.Close()
	for _, site := range []string{"file://" + dir + "/", server.URL + "/under/a/path/"} {
		b.searchAndFollow(site+"riscv64/grid.html", "SH2ADD_UW", "SH2ADD_UW")
		b.play(site)
	}

	b.do(chromedp.EmulateViewport(360, 740))
	pages, _ := filepath.Glob(dir + "/*.html")
	for _, page := range strings.Fields("index instructions rules rules-add fragments registers operands grid table table-1 source") {
		pages = append(pages, dir+"/x86/"+page+".html")
	}
	for _, page := range pages {
		b.do(chromedp.Navigate("file://" + page))
		if width, err := chromedp.Run(b.ctx, chromedp.Evaluate[int]("document.documentElement.scrollWidth")); err != nil || width > 360 {
			t.Errorf("%s is %d wide on a phone: %v", page[len(dir):], width, err)
		}
	}
	b.do(chromedp.Click(chromedp.CSS("#menu")))
	b.shows("#nav", "Registers and banks")
	const light = `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) > 200`
	b.until(light)
	b.do(chromedp.Click(chromedp.CSS("#theme")), chromedp.Reload())
	b.until("!(" + light + ")")
}

func TestServedSiteInABrowser(t *testing.T) {
	b, file := newBrowser(t), filepath.Join(t.TempDir(), "target.toml")
	target, err := os.ReadFile("../../examples/toy32/target.toml")
	save := func(more string) {
		if err == nil {
			err = os.WriteFile(file, []byte(string(target)+more), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	save("")
	server := exec.CommandContext(context.Background(), "tblgen", "docs", filepath.Dir(file), "--serve", "--port", "0")
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		b.do(chromedp.Navigate("about:blank"))
		if _ = server.Process.Signal(os.Interrupt); server.Wait() != nil {
			t.Errorf("the server ended with %v", server.ProcessState)
		}
	}()
	line, _ := bufio.NewReader(out).ReadString('\n')
	site := strings.TrimSpace(strings.TrimPrefix(line, "serving "))
	b.play(site)
	b.searchAndFollow(site, "multiply-by-power-of-two", "SLL")

	save("[[instruction]]\nname = 'FRESH'\nins = 'nit:$a'\n")
	b.shows("#errors", "did you mean")
	b.do(chromedp.Reload())
	b.shows(":target h2", "SLL")
	save("[[instruction]]\nname = 'FRESH'\nins = 'int:$a'\nproperties = 'effects'\n")
	b.shows("main", "FRESH")
	b.until(`document.querySelector("#errors").hidden`)

	// A file that was looked for in vain is watched too, wherever it is.
	outside := filepath.ToSlash(t.TempDir())
	target = append([]byte("include = '"+outside+"/*.toml'\n"), target...)
	save("")
	b.shows("#errors", "no file matches")
	file, target = outside+"/new.toml", nil
	save("[[instruction]]\nname = 'OUTSIDE'\nproperties = 'effects'\n")
	b.shows("main", "OUTSIDE")
}
