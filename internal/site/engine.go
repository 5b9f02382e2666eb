package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/site/shipped"
	"github.com/tblgen/tblgen/targets"
)

// Engine is what runs a site's playground: a server, WebAssembly, or nothing.
type Engine struct {
	Server  string `json:"server,omitempty"`  // the URL to post to
	Runtime string `json:"runtime,omitempty"` // the Go toolchain's JavaScript for running Wasm
	Wasm    []byte `json:"wasm,omitempty"`    // gzipped, and in the script, since a page on file:// cannot fetch it
	Problem string `json:"problem,omitempty"`
}

const engineFile = "assets/engine.js"

// AddTo makes e the engine of a site.
func (e Engine) AddTo(files Files) { files[engineFile] = script("tblgenEngine", e) }

// wasmSources returns the module that the playground is built from, and the file in which its engine is cached.
func wasmSources() (module fstest.MapFS, cache string, err error) {
	module = fstest.MapFS{}
	hash := sha256.New()
	for _, part := range []struct {
		fsys fs.FS
		dir  string
	}{{shipped.Sources, ""}, {targets.Sources, "targets/"}} {
		err = errors.Join(err, fs.WalkDir(part.fsys, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".md") || strings.HasPrefix(name, "docs/") {
				return err
			}
			text, err := fs.ReadFile(part.fsys, name)
			module[part.dir+name] = &fstest.MapFile{Data: text}
			hash.Write(fmt.Appendf(nil, "%s %d %s", name, len(text), text))
			return err
		}))
	}
	if dir, fault := os.UserCacheDir(); fault == nil {
		cache = filepath.Join(dir, "tblgen", fmt.Sprintf("playground-%x.json", hash.Sum(nil)[:12]))
	}
	return module, cache, err
}

// CachedEngine returns the WebAssembly engine, if this version of it has been built before.
func CachedEngine() (e Engine, ok bool) {
	if _, cache, err := wasmSources(); err == nil {
		text, err := os.ReadFile(cache)
		ok = err == nil && json.Unmarshal(text, &e) == nil && e.Wasm != nil
	}
	return e, ok
}

// BuildEngine builds the WebAssembly engine with the Go toolchain on PATH, and caches it. It downloads
// nothing: the libraries must be in Go's module cache, where building tblgen left them.
func BuildEngine(ctx context.Context) (e Engine, err error) {
	module, cache, err := wasmSources()
	if err != nil {
		return e, err
	}
	dir, err := os.MkdirTemp("", "tblgen-playground")
	if err != nil {
		return e, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only temporary
	goTool := func(args ...string) (string, error) {
		var out, errs bytes.Buffer
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &errs
		cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=", "GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off")
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, diag.Shorten(strings.TrimSpace(errs.String()), 600))
		}
		return strings.TrimSpace(out.String()), nil
	}
	if err := os.CopyFS(dir, module); err != nil {
		return e, err
	}
	if _, err := goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "playground.wasm", "./internal/site/playground/wasm"); err != nil {
		return e, err
	}
	root, err := goTool("env", "GOROOT")
	runtime, runtimeErr := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	wasm, wasmErr := os.ReadFile(filepath.Join(dir, "playground.wasm"))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, packErr := packer.Write(wasm)
	if err := errors.Join(err, runtimeErr, wasmErr, packErr, packer.Close()); err != nil {
		return e, err
	}
	e = Engine{Runtime: string(runtime), Wasm: packed.Bytes()}
	if cache != "" && os.MkdirAll(filepath.Dir(cache), 0o777) == nil {
		older, _ := fs.Glob(os.DirFS(filepath.Dir(cache)), "playground-*.json")
		for _, name := range older {
			_ = os.Remove(filepath.Join(filepath.Dir(cache), name)) // another version's, which can be built again
		}
		_ = atomicfile.Write(cache, func(w io.Writer) error { return json.NewEncoder(w).Encode(e) }) // without it, the next build is slower
	}
	return e, nil
}
