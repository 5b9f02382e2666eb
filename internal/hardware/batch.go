package hardware

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/hardware/rig"
)

// batchTrials keeps the records of a batch, and the terms behind them, to some tens of megabytes.
const batchTrials = 16 << 10

// batch is the instructions that are loaded together.
type batch struct {
	*checker
	subjects []*subject
	probes   []*probe
}

func (s *subject) decided() bool { return s.result.Verdict != "" }

func (s *subject) skip(format string, args ...any) {
	s.result.Verdict, s.result.Reason = NotRun, fmt.Sprintf(format, args...)
}

func (s *subject) fail(e *diag.Error) {
	s.result.Verdict, s.result.Reason, s.result.Fault = Failed, e.Message, e
}

func (c *checker) gather(take func() *subject) *batch {
	b := &batch{checker: c}
	for trials := 0; trials < batchTrials; {
		s := take()
		if s == nil {
			break
		}
		probes := c.probesOf(s)
		b.subjects, b.probes, trials = append(b.subjects, s), append(b.probes, probes...), trials+len(probes)*s.trialsEach
	}
	return b
}

func (b *batch) run(ctx context.Context) error {
	p, err := b.load()
	if p == nil {
		return err
	}
	defer p.close()
	var trials []*trial
	for i, probe := range b.probes {
		probe.entry = p.entries[i]
		d := drawer{checker: b.checker, random: probe.random, arena: p.arena, landing: p.entries[len(b.probes)]}
		for range probe.trialsEach {
			if t, ok := d.draw(probe); ok {
				trials = append(trials, t)
			}
		}
	}
	for len(trials) > 0 {
		if trials, err = b.try(ctx, p, trials); err != nil {
			return err
		}
	}
	for _, s := range b.subjects {
		switch {
		case s.decided():
		case s.result.Trials == 0:
			s.skip("%s", cmp.Or(s.result.Reason, "no operands were found on which it is defined"))
		default:
			s.result.Verdict = Passed
		}
	}
	return nil
}

// load returns a program with each probe and then the landing, or nil if no probe is left. An instruction that cannot be
// compiled fails, and is left out.
func (b *batch) load() (*program, error) {
	for len(b.probes) > 0 {
		functions := make([]*mir.Function, len(b.probes), len(b.probes)+1)
		for i, p := range b.probes {
			functions[i] = b.function(p, strconv.Itoa(i))
		}
		landing, at := b.newFunction("landing", &b.probes[0].features)
		b.markTaken(&at)
		p, err := b.host.load(append(functions, landing))
		fault, ok := errors.AsType[*mir.Error](err)
		if !ok {
			return p, err
		}
		i, notProbe := strconv.Atoi(fault.Function)
		if notProbe != nil {
			return nil, err
		}
		s := b.probes[i].subject
		s.fail(diag.Errorf(s.pos, "%s cannot be compiled: %s", s.name, fault.Message))
		b.probes = slices.DeleteFunc(b.probes, func(p *probe) bool { return p.subject == s })
	}
	return nil, nil
}

// try runs some trials in one process. It returns those that a crash kept from running.
func (b *batch) try(ctx context.Context, p *program, trials []*trial) ([]*trial, error) {
	size := rig.Window // of the record that ends the list
	for _, t := range trials {
		size += len(t.record)
	}
	records := make([]byte, 0, size)
	for _, t := range trials {
		records = append(records, t.record...)
	}
	output, err := p.run(ctx, records[:size])
	end, crashed := errors.AsType[*crash](err)
	if err != nil && !crashed {
		return nil, err
	}
	for ; len(trials) > 0 && len(output) >= trials[0].outputSize; trials = trials[1:] {
		t := trials[0]
		if !t.decided() {
			b.count(t, b.judge(t, output[:t.outputSize], t.random))
		}
		output = output[t.outputSize:]
	}
	if len(output) > 0 || crashed != (len(trials) > 0) {
		return nil, fmt.Errorf("the output of the instructions on %s does not match the %s left to run", b.hostName, diag.Count(len(trials), "trial"))
	} else if crashed && !trials[0].decided() {
		b.blame(trials[0], end)
	}
	return slices.DeleteFunc(trials, (*trial).decided), nil
}

// count notes the outcome of a trial, whose fault is nil if it gave what the description says.
func (b *batch) count(t *trial, fault *diag.Error) {
	if fault == nil {
		t.result.Trials++
		return
	}
	var operands [][]byte
	for _, o := range t.ins {
		if o.whole != 0 {
			operands = append(operands, t.record[o.at:][:(o.value.Type.Bits()+7)/8])
		} else if o.Kind == mir.KindImm {
			operands = append(operands, binary.LittleEndian.AppendUint64(nil, uint64(o.Imm)))
		}
	}
	if b.excuse != nil {
		if why := b.excuse(t.name, append(operands, t.memory)); why != "" {
			t.result.Reason = "some trials do not count, since " + why
			return
		}
	}
	t.fail(fault)
}

// blame gives an instruction the verdict for a trial that did not end.
func (b *batch) blame(t *trial, end *crash) {
	if i := slices.IndexFunc(t.requires.All, func(f uint16) bool { return b.unknown[f] }); i >= 0 && end.signal == syscall.SIGILL && t.result.Trials == 0 {
		t.skip("it is illegal on %s, which may lack %s", b.hostName, b.machine.Features[t.requires.All[i]].Name)
		return
	}
	e := diag.Errorf(t.doesPos, "%s %v on %s, where its description is defined", t.name, end, b.hostName)
	b.noteOperands(e, t)
	if m := &t.probe.memory; m.start != nil {
		start := int(t.word(rig.Place)%pageSize) + t.shift
		e.Note(fmt.Sprintf("it is said to access at most %s, which start at byte %d of the only page of %d that is mapped", diag.Count(len(m.bytes), "byte"), start, pageSize))
	}
	t.fail(e)
}
