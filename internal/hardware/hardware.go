// Package hardware checks what a description says that instructions do against a machine that runs them: this processor,
// or an emulator. Every proof of a rule rests on that, and it is a test, on edge and random operands, not a proof.
//
// It knows no machine; a back end gives it a rig.Rig.
package hardware

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
)

// Verdict is how the check of an instruction ended.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	Failed Verdict = "failed"
	NotRun Verdict = "not run"
)

// Result is what was found of one instruction.
type Result struct {
	Name    string      `json:"name"`
	Verdict Verdict     `json:"verdict"`
	Reason  string      `json:"reason,omitempty"` // of one that passed, the emulator's fault for which some trials did not count
	Trials  int         `json:"trials"`           // how many runs gave what the description says
	Fault   *diag.Error `json:"-"`                // if it failed: at the source line, with the operands and both values
}

// Options say what to check, and how hard. The zero Options check everything thoroughly.
type Options struct {
	Only     func(name string) bool // if it is set, the instructions to check
	Jobs     int                    // by default, one for each core
	Progress func(done int)         // it is called by one goroutine at a time

	Trials     int           // for each instruction, at least
	Immediates int           // how many values of an immediate are tried, if it has more; by default, all of a byte
	Limit      time.Duration // of one process

	// Emulator, if it is set, runs the code in the place of the usual host.
	Emulator *Emulator
}

// Emulator runs static programs for Linux.
type Emulator struct {
	Name     string
	Features mir.FeatureSet
	Excuse   rig.Excuse // or nil
	// Execute returns what a program writes.
	Execute func(ctx context.Context, path string) ([]byte, error)
}

// checker is what the jobs of one check share.
type checker struct {
	Options
	meanings *does.Machine
	machine  *mir.Machine
	rig      *rig.Rig
	flagMask uint64

	immediates sync.Map // from a *td.Immediate to what immediatesOf gives

	host     host
	hostName string
	excuse   rig.Excuse
	features mir.FeatureSet  // the host's
	unknown  map[uint16]bool // the features of which nobody knows whether it has them, and which it is taken to have
}

// Check returns a result for each instruction of a target, by name. Its error says why none could be run.
func Check(ctx context.Context, p *selector.Program, backend codegen.Backend, o Options) ([]Result, error) {
	return check(ctx, tooling.Of(p).Meanings(), p.Target(), backend, o)
}

func check(ctx context.Context, m *compiled.Meanings, target *globalisel.Target, backend codegen.Backend, o Options) ([]Result, error) {
	o.Trials, o.Immediates, o.Limit = cmp.Or(o.Trials, 256), cmp.Or(o.Immediates, 256), cmp.Or(o.Limit, 30*time.Second)
	c := &checker{Options: o, meanings: does.New(m), machine: target.Machine(), unknown: map[uint16]bool{}}
	if err := c.findHost(target, backend); err != nil {
		return nil, err
	}
	for _, bit := range c.rig.FlagBits {
		c.flagMask |= 1 << bit
	}
	subjects := c.subjects()
	if err := c.checkAll(ctx, subjects); err != nil {
		return nil, err
	}
	results := make([]Result, len(subjects))
	for i, s := range subjects {
		results[i] = s.result
	}
	return results, nil
}

func (c *checker) findHost(target *globalisel.Target, backend codegen.Backend) (err error) {
	giver, ok := backend.NewMechanics().(rig.Giver)
	if !ok || len(c.machine.Conventions) == 0 {
		return fmt.Errorf("the back end of %s cannot run single instructions", c.machine.Name)
	}
	if c.rig, err = giver.Rig(c.machine, &c.features); err != nil {
		return err
	}
	static := &emulator{backend: backend, driver: c.rig.Driver}
	switch command := c.rig.Emulator; {
	case c.Emulator != nil:
		c.host, c.hostName, c.features, static.execute = static, c.Emulator.Name, c.Emulator.Features, c.Emulator.Execute
		c.excuse = c.Emulator.Excuse
	case native.Supported && backend.Architecture == native.Architecture:
		compiler, err := jit.NewCompiler(target, backend, jit.Options{Unchecked: true})
		if err != nil {
			return err
		}
		c.host, c.hostName, c.features = &processor{compiler, c.rig.Driver, c.Limit}, "this processor", compiler.Features()
		c.assume(func(name string) bool { _, known := native.Features()[name]; return known })
	case command == nil:
		return fmt.Errorf("code for %s cannot run on %s/%s", backend.Architecture, runtime.GOOS, runtime.GOARCH)
	default:
		if _, err := exec.LookPath(command[0]); err != nil {
			return fmt.Errorf("code for %s runs under %s, which is not on PATH; Debian has it in qemu-user", backend.Architecture, command[0])
		}
		c.host, c.hostName, c.excuse, static.execute = static, command[0], c.rig.Excuse, executeWith(command, c.Limit)
		for i := range c.machine.Features {
			c.features[i/64] |= 1 << (i % 64)
		}
		c.assume(func(name string) bool { return slices.Contains(c.rig.Emulated, name) })
	}
	static.features = c.features
	c.rig, err = giver.Rig(c.machine, &c.features)
	return err
}

// assume has instructions tried that need a feature which only the description knows.
func (c *checker) assume(known func(feature string) bool) {
	for i, f := range c.machine.Features {
		if !known(f.Name) {
			c.unknown[uint16(i)] = true
		}
	}
}

// checkAll shares the instructions out in batches, each of which takes one process unless something crashes.
func (c *checker) checkAll(ctx context.Context, subjects []*subject) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		lock       sync.Mutex
		next, done int
		jobs       sync.WaitGroup
	)
	take := func() *subject {
		lock.Lock()
		defer lock.Unlock()
		if next == len(subjects) || ctx.Err() != nil {
			return nil
		}
		next++
		return subjects[next-1]
	}
	for range min(len(subjects), cmp.Or(max(c.Jobs, 0), runtime.GOMAXPROCS(0))) {
		jobs.Go(func() {
			for b := c.gather(take); len(b.subjects) > 0; b = c.gather(take) {
				if err := b.run(ctx); err != nil {
					cancel(err)
				}
				lock.Lock()
				if done += len(b.subjects); c.Progress != nil {
					c.Progress(done)
				}
				lock.Unlock()
			}
		})
	}
	jobs.Wait()
	return context.Cause(ctx)
}
