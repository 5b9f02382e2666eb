package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tblgen/tblgen/internal/site"
)

const defaultPort = 8484

// runServer serves the site until the process is interrupted.
func (r *docsRun) runServer() error {
	if r.port < 0 || r.port > 65535 || slices.Contains(r.stats, "-") {
		return usagef("--port is from 0 to 65535, and --serve cannot watch standard input")
	}
	ctx, stop := signal.NotifyContext(r.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &site.Server{Answer: answerApart}
	before := r.stamps()
	err := r.rebuild(server)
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

func (r *docsRun) rebuild(server *site.Server) error {
	files, err := r.build()
	if err != nil {
		server.Fail(err)
		return err
	}
	server.Show(files)
	return nil
}

// stamp changes when a file does.
type stamp struct {
	size int64
	time time.Time
}

// stamps looks at the files that the last build read, and at the TOML files beside and below each target, which
// an include could come to match.
func (r *docsRun) stamps() map[string]stamp {
	const mostEntries = 5000
	names := slices.Clone(r.read)
	for _, target := range r.targets {
		if builtinTargets[target] != nil {
			continue
		}
		if info, err := os.Stat(target); err != nil || !info.IsDir() {
			names, target = append(names, target), filepath.Dir(target)
		}
		left := mostEntries
		_ = fs.WalkDir(os.DirFS(target), ".", func(name string, d fs.DirEntry, err error) error { // what cannot be read has no stamp
			if left--; left < 0 || err != nil {
				return fs.SkipAll
			} else if hidden := name != "." && strings.HasPrefix(d.Name(), "."); hidden && d.IsDir() {
				return fs.SkipDir
			} else if !hidden && filepath.Ext(name) == ".toml" {
				names = append(names, filepath.Join(target, name))
			}
			return nil
		})
	}
	all := map[string]stamp{}
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			all[filepath.Clean(name)] = stamp{info.Size(), info.ModTime()}
		}
	}
	return all
}

// watch rebuilds the site whenever a stamp changes. Polling sees a change however an editor saves it, and on any
// file system. Stamps are taken before a build, so a change during one is not lost.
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
		before = now
		if err := r.rebuild(server); err != nil {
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
