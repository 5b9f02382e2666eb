package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tblgen/tblgen/internal/site"
)

const defaultPort = 8484

// runServer serves the site until the process is interrupted.
func (r *docsRun) runServer() error {
	if r.port < 0 || r.port > 65535 {
		return usagef("--port is from 0 to 65535, not %d", r.port)
	} else if slices.Contains(slices.Concat(r.targets, r.stats, r.proofs), "-") {
		return usagef("--serve cannot watch standard input")
	}
	ctx, stop := signal.NotifyContext(r.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &site.Server{Answer: answerApart}
	before, err := r.rebuild(server, nil)
	if _, usage := errors.AsType[usageError](err); usage {
		return err
	} else if err != nil { // there is no good site yet, so the errors go over the manual
		printError(r.cmd, err)
		manual, fault := site.Build(nil)
		if fault != nil {
			return fault
		}
		server.Show(manual)
		server.Fail(err)
	}
	var config net.ListenConfig
	l, err := config.Listen(ctx, "tcp4", fmt.Sprint("127.0.0.1:", r.port))
	if err != nil && !r.cmd.Flags().Changed("port") {
		l, err = config.Listen(ctx, "tcp4", "127.0.0.1:0")
	}
	if err == nil {
		err = writeOutput(r.cmd, "", "serving http://", l.Addr().String(), "/\n")
	}
	if err != nil {
		return err
	}
	go r.watch(ctx, server, before)
	return server.Serve(ctx, l)
}

// rebuild builds the site, given the stamps from just before. It returns stamps that differ from the next ones if
// a file has changed since the build read it.
func (r *docsRun) rebuild(server *site.Server, before map[string]stamp) (map[string]stamp, error) {
	start := time.Now()
	files, err := r.build()
	if err != nil {
		server.Fail(err)
	} else {
		server.Show(files)
	}
	after := r.stamps()
	for name, now := range after {
		if old, known := before[name]; known {
			after[name] = old
		} else if now.time.After(start) && now.time.Before(time.Now()) {
			delete(after, name)
		}
	}
	return after, err
}

// stamp changes when a file does.
type stamp struct {
	size int64
	time time.Time
}

// stamps looks at the files that the last build looked for, and at all that its patterns now match.
func (r *docsRun) stamps() map[string]stamp {
	names := slices.Clone(r.read)
	for _, pattern := range r.globs {
		matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow()) // the build reports a bad one
		names = append(names, slices.DeleteFunc(matches, func(name string) bool { return filepath.Base(name)[0] == '.' })...)
	}
	all := map[string]stamp{}
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			all[filepath.Clean(name)] = stamp{info.Size(), info.ModTime()}
		}
	}
	return all
}

// watch rebuilds the site whenever a stamp changes. Polling sees a change however an editor saves it, and on any
// file system.
func (r *docsRun) watch(ctx context.Context, server *site.Server, before map[string]stamp) {
	ticks := time.NewTicker(300 * time.Millisecond)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		now := r.stamps()
		if maps.Equal(now, before) {
			continue
		}
		var err error
		if before, err = r.rebuild(server, now); err != nil {
			printError(r.cmd, err)
		} else {
			r.cmd.PrintErrln("rebuilt the site")
		}
	}
}

// answerApart answers a request of the playground in a process of its own, which can be stopped at the time limit.
func answerApart(ctx context.Context, request []byte) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, self, "docs", "--answer")
	cmd.Stdin = bytes.NewReader(request)
	return cmd.Output()
}
