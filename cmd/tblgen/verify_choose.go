package main

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/selector"
)

// verified is one target of a run of tblgen verify.
type verified struct {
	name      string
	program   *selector.Program
	tasks     []*verify.Task
	inherited int // how many were left out for that
}

// load compiles the targets, all at once.
func (r *verifyRun) load(names []string) error {
	putOffCollecting(512 << 20) // first, since the goroutines would race to
	errs := make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		v := &verified{name: inputName(name)}
		r.targets = append(r.targets, v)
		group.Go(func() {
			t, err := loadTarget(r.cmd, name)
			if errs[i] = err; t == nil {
				return
			}
			if v.program, errs[i] = selector.Compile(t); errs[i] == nil && !r.hardware {
				v.tasks = verify.Tasks(v.program)
			}
		})
	}
	group.Wait()
	for i, v := range r.targets {
		if errs[i] != nil {
			return errs[i]
		} else if tooling.Of(v.program).Dropped().Len() > 0 {
			printError(r.cmd, tooling.Of(v.program).Dropped())
		}
	}
	return nil
}

// choose keeps the tasks that the flags ask for.
func (r *verifyRun) choose() error {
	named, err := r.matching(r.rules, func(t *verify.Task) string { return t.Rule.Name }, wildcard.Match, "no rule is named %q%s")
	if err != nil {
		return err
	}
	filed, err := r.matching(r.files, func(t *verify.Task) string { return t.Rule.Pos.File.Name }, inFile, "no rule is in a file that matches %q%s")
	if err != nil {
		return err
	}
	left := 0
	for _, v := range r.targets {
		v.tasks = slices.DeleteFunc(v.tasks, func(t *verify.Task) bool {
			if named == nil && filed == nil && !r.wants(v, t) {
				v.inherited++
				return true
			}
			return named != nil && !named[t] || filed != nil && !filed[t]
		})
		left += len(v.tasks)
	}
	if left == 0 && named != nil && filed != nil {
		return usagef("none of the rules that --rule names is in a file that --file names")
	}
	return nil
}

// wants reports whether a rule is verified without being asked for. What a built-in target inherits is the library of lowerings,
// which is compiled anew for each.
func (r *verifyRun) wants(v *verified, t *verify.Task) bool {
	return t.Own || r.inherited || isBuiltin(v.name)
}

// matching returns the tasks that fit any of some patterns, or nil if there are no patterns. A pattern takes inherited rules only
// if it fits no others.
func (r *verifyRun) matching(patterns []string, of func(*verify.Task) string, fits func(pattern, s string) bool, none string) (map[*verify.Task]bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	found := map[*verify.Task]bool{}
	for _, pattern := range patterns {
		var wanted, others []*verify.Task
		fit := map[string]bool{}
		for _, v := range r.targets {
			for _, t := range v.tasks {
				s := of(t)
				if _, ok := fit[s]; !ok {
					fit[s] = fits(pattern, s)
				}
				if fit[s] && r.wants(v, t) {
					wanted = append(wanted, t)
				} else if fit[s] {
					others = append(others, t)
				}
			}
		}
		if wanted == nil {
			if wanted = others; wanted == nil {
				return nil, usagef(none, pattern, diag.Suggest(pattern, maps.Keys(fit)))
			}
		}
		for _, t := range wanted {
			found[t] = true
		}
	}
	return found, nil
}

// inFile reports whether a glob matches a run of whole parts of a path, so that it can name a file or a folder from anywhere above.
func inFile(glob, file string) bool {
	glob = path.Clean(filepath.ToSlash(glob))
	parts := strings.Split(path.Clean(filepath.ToSlash(file)), "/")
	for i := range parts {
		for j := i; j < len(parts); j++ {
			if ok, _ := doublestar.Match(glob, strings.Join(parts[i:j+1], "/")); ok {
				return true
			}
		}
	}
	return false
}
