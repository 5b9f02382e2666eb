package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/site"
	"github.com/tblgen/tblgen/internal/site/playground"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// docsRun is one run of tblgen docs.
type docsRun struct {
	output              string
	stats, proofs       []string
	port                int
	serve, wasm, answer bool

	cmd     *cobra.Command
	targets []string
	read    []string // the files that the last build looked for, whether or not it went well
	globs   []string // and the patterns
}

func docsCommand() *cobra.Command {
	var r docsRun
	cmd := &cobra.Command{
		Use:   "docs [TARGET...] -o FOLDER | --serve",
		Short: "Build the docs site, or serve it",
		Long: `Build the docs site: the manual, a reference for each target, search and a playground. Without a target, it
covers the built-in ones. A target with errors leaves the last good site as it is.`,
		Example:           "  tblgen docs -o site\n  tblgen docs ./mytarget x86 --serve\n  tblgen docs x86 --stats stats.json -o site",
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if r.cmd, r.targets = cmd, args; len(args) == 0 {
				r.targets = slices.Sorted(maps.Keys(builtinTargets))
			}
			switch {
			case r.answer:
				request, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), playground.MaxRequest+1))
				return errors.Join(err, writeOutput(cmd, "", string(playground.Answer(request))))
			case r.serve && r.output == "":
				return r.runServer()
			case r.serve || isStandard(r.output):
				return usagef("give either -o and a folder, or --serve")
			case cmd.Flags().Changed("port"):
				return usagef("--port goes with --serve")
			}
			return r.publish()
		}),
	}
	flags := cmd.Flags()
	addFolderFlag(cmd, &r.output)
	flags.BoolVar(&r.serve, "serve", false, "serve the site on 127.0.0.1, and rebuild it when a target's file changes")
	flags.IntVar(&r.port, "port", defaultPort, "the `port` to serve on; 0 takes any that is free")
	flags.StringArrayVar(&r.stats, "stats", nil, "show rule coverage from this `file`, which select --stats wrote; it can be repeated")
	flags.StringArrayVar(&r.proofs, "proofs", nil, "show each rule's verdict from this `file`, which verify --json wrote; it can be repeated")
	flags.BoolVar(&r.wasm, "wasm", true, "build the playground as WebAssembly, if Go is on PATH")
	flags.BoolVar(&r.answer, "answer", false, "answer one request of the playground, for --serve")
	cobra.CheckErr(flags.MarkHidden("answer"))
	return cmd
}

// build builds the site, unless some target has errors.
func (r *docsRun) build() (site.Files, error) {
	described, found := make([]site.Target, len(r.targets)), make([]*diag.List, len(r.targets))
	tasks := make([][]*verify.Task, len(r.targets))
	var group sync.WaitGroup
	defer group.Wait()
	r.read, r.globs = slices.Concat(r.stats, r.proofs), nil
	for i, name := range r.targets {
		if described[i].Builtin = isBuiltin(name); !described[i].Builtin {
			r.read = append(r.read, name, filepath.Join(name, td.RootFile))
		}
		t, err := loadTarget(r.cmd, name)
		if t == nil {
			return nil, err
		}
		if !described[i].Builtin {
			r.read, r.globs = append(r.read, model.Of(t).Sought...), append(r.globs, model.Of(t).Globs...)
		}
		group.Go(func() {
			p, err := selector.Check(t)
			if found[i] = tooling.Findings(p, err); p != nil {
				described[i].Target = tooling.Of(p).Reference()
				if len(r.proofs) > 0 {
					tasks[i] = verify.Tasks(p)
				}
			}
		})
	}
	group.Wait()
	var errs []error
	for i, t := range described {
		if t.Target == nil {
			errs = append(errs, found[i])
		} else if found[i].Len() > 0 {
			printError(r.cmd, found[i])
		}
	}
	for i, good := 0, errs == nil; i < len(r.stats) && good; i++ {
		errs = append(errs, r.addStats(described, r.stats[i]))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := r.addProofs(described, tasks); err != nil {
		return nil, err
	}
	return site.Build(described)
}

// addStats adds the counts in a file to the target that they are of: of those of its name, the one that has
// the most of its rules, and a built-in one before those that extend it.
func (r *docsRun) addStats(described []site.Target, name string) error {
	var stats pipeline.Stats
	file, err := readJSON(r.cmd, name, &stats, func() bool { return stats.Rules != nil },
		`this is not what select --stats writes, which is JSON with a count for each of "rules"`)
	if err != nil {
		return err
	}
	var best *site.Target
	most := 0
	for i := range described {
		t, known := &described[i], 0
		for _, rule := range t.Rules {
			known += min(1, max(0, stats.Rules[rule.Name]))
		}
		if t.Machine.Name == stats.Target && (best == nil || known > most || known == most && t.Builtin) || stats.Target == "" && known > most {
			best, most = t, known
		}
	}
	if best == nil {
		return diag.Errorf(file.At(0), "these counts are of %q, which is none of the site's targets", stats.Target)
	}
	if best.Fired == nil {
		best.Fired = map[string]int{}
	}
	for rule, n := range stats.Rules {
		best.Fired[rule] += max(0, n)
	}
	return nil
}

// publish writes the site. The first time, the playground takes long to build, so the pages do not wait for it.
func (r *docsRun) publish() error {
	files, err := r.build()
	if err != nil {
		return err
	}
	engine, cached := site.CachedEngine()
	if cached && r.wasm {
		engine.AddTo(files)
	}
	if err := site.Publish(r.output, files); err != nil {
		return err
	}
	if err := writeOutput(r.cmd, "", fmt.Sprintf("wrote %s to %s\n", diag.Count(len(files), "file"), r.output)); err != nil || cached || !r.wasm {
		return err
	}
	if _, err = exec.LookPath("go"); err == nil {
		r.cmd.PrintErrln("the pages are ready; building the playground as WebAssembly, which is done only once")
		engine, err = site.BuildEngine(r.cmd.Context())
	}
	if err != nil {
		printError(r.cmd, diag.Warningf("playground", diag.Pos{}, "the site's playground cannot run, since Go could not build it: %v", err))
		return nil
	}
	engine.AddTo(files)
	return site.Publish(r.output, files)
}
