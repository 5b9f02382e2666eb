package smt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// ErrSolver is wrapped by every error that says that the solver crashed, or answered nonsense.
var ErrSolver = errors.New("the solver failed")

// Model gives variables values. One that it lacks is 0.
type Model map[*term.Term]bv.Bits

type reply uint8

const (
	unknown reply = iota
	satisfiable
	unsatisfiable
)

const (
	memoryLimit = 2048                   // of the solver, in MB
	grace       = 500 * time.Millisecond // for which it may overrun a time limit before it is killed
	maxAnswer   = 16 << 20
	endOfAnswer = "end-of-answer"
)

// process is a running solver. It is started when first needed, and again after it was killed.
type process struct {
	path    string
	command *exec.Cmd
	input   io.WriteCloser
	output  io.ReadCloser
	lines   *bufio.Scanner
}

func (p *process) start() (err error) {
	command := exec.Command(p.path, "-in", "-smt2", "-memory:"+strconv.Itoa(memoryLimit))
	if p.input, err = command.StdinPipe(); err != nil {
		return err
	}
	if p.output, err = command.StdoutPipe(); err != nil {
		return err
	}
	if command.Stderr = command.Stdout; command.Start() != nil {
		return fmt.Errorf("%w: %s cannot be started", ErrSolver, p.path)
	}
	p.command, p.lines = command, bufio.NewScanner(p.output)
	p.lines.Buffer(nil, maxAnswer)
	return nil
}

// stop returns how the solver ended.
func (p *process) stop() error {
	command := p.command
	if command == nil {
		return nil
	}
	p.command = nil
	_ = command.Process.Kill() // it may have ended already
	return command.Wait()
}

var errLate = errors.New("no answer in time")

// ask sends commands, and returns all that the solver prints for them.
func (p *process) ask(ctx context.Context, commands string) (string, error) {
	if p.command == nil {
		if err := p.start(); err != nil {
			return "", err
		}
	}
	input, output := p.input, p.output
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()                         // that ends the reading below
	go func() { _, _ = io.WriteString(input, commands+"(echo \""+endOfAnswer+"\")\n") }() // a failure shows as no answer
	var answer strings.Builder
	for answer.Len() < maxAnswer && p.lines.Scan() {
		if line := strings.TrimSpace(p.lines.Text()); strings.Trim(line, `"`) != endOfAnswer {
			answer.WriteString(line + "\n")
		} else if ctx.Err() == nil {
			return strings.TrimSpace(answer.String()), nil
		}
	}
	ended := "exit status 0"
	if err := p.stop(); err != nil {
		ended = err.Error()
	}
	switch text := answer.String(); {
	case ctx.Err() != nil, strings.Contains(text, "out of memory"):
		return "", errLate
	case text != "":
		return "", fmt.Errorf("%w: %s stopped (%s) after it printed %s", ErrSolver, p.path, ended, excerpt(text))
	}
	return "", fmt.Errorf("%w: %s stopped (%s) without an answer", ErrSolver, p.path, ended)
}

func excerpt(text string) string { return fmt.Sprintf("%.200q", strings.TrimSpace(text)) }

func (p *process) nonsense(text string) error {
	_ = p.stop() // its state is unknown
	return fmt.Errorf("%w: %s answered %s", ErrSolver, p.path, excerpt(text))
}

// tactic returns how z3 is to go about a query. Its own choice takes longer to set up than most take to solve.
func (l logic) tactic() string {
	const blast = "simplify propagate-values solve-eqs elim-uncnstr max-bv-sharing bit-blast"
	switch {
	case l&withQuantifiers != 0 && l&withFloats != 0:
		return "(then simplify fpa2bv simplify smt)"
	case l&withQuantifiers != 0:
		return "ufbv"
	case l&withFloats != 0:
		return "(then simplify fpa2bv simplify ackermannize_bv " + blast + " (cond is-propositional sat smt))"
	case l&withFunctions != 0:
		return "(then simplify ackermannize_bv " + blast + " (cond is-propositional sat smt))"
	}
	return "(then " + blast + " (cond is-propositional sat smt))"
}

// solve gives up after a time, or once ctx is done.
func (p *process) solve(ctx context.Context, q *query, limit time.Duration) (reply, Model, error) {
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline))
	}
	if limit <= 0 || ctx.Err() != nil {
		return unknown, nil, nil
	}
	ctx, cancel := withGrace(ctx, limit)
	defer cancel()
	answer, err := p.ask(ctx, fmt.Sprintf("(push)\n%s(check-sat-using (try-for %s %d))\n", q.text, q.logic.tactic(), limit.Milliseconds()+1))
	result, model := unknown, Model{}
	switch {
	case err != nil, answer == "unknown":
	case answer == "unsat":
		result = unsatisfiable
	case answer == "sat":
		result, err = satisfiable, p.readModel(ctx, q, model)
	case strings.HasPrefix(answer, "(error") && (strings.Contains(answer, "canceled") || strings.Contains(answer, "memory")):
	default:
		err = p.nonsense(answer)
	}
	if err == nil {
		_, err = p.ask(ctx, "(pop)\n")
	}
	if errors.Is(err, errLate) {
		return unknown, nil, nil
	}
	return result, model, err
}

// withGrace lets a solver that is out of time say so itself, which spares starting another. Cancelling still ends it at once.
func withGrace(parent context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), limit+grace)
	stop := context.AfterFunc(parent, func() {
		if errors.Is(parent.Err(), context.Canceled) {
			cancel()
		}
	})
	return ctx, func() { stop(); cancel() }
}

var valuePattern = regexp.MustCompile(`\(v(\d+)\s+(true|false|#x[0-9a-f]+|#b[01]+)\)`)

func (p *process) readModel(ctx context.Context, q *query, model Model) error {
	if len(q.vars) == 0 {
		return nil
	}
	names := make([]string, len(q.vars))
	for i := range names {
		names[i] = "v" + strconv.Itoa(i)
	}
	answer, err := p.ask(ctx, "(get-value ("+strings.Join(names, " ")+"))\n")
	if err != nil {
		return err
	}
	values := valuePattern.FindAllStringSubmatch(answer, -1)
	if len(values) != len(q.vars) {
		return p.nonsense(answer)
	}
	for i, v := range q.vars {
		n, ok := new(big.Int).SetString(strings.NewReplacer("#", "0", "true", "1", "false", "0").Replace(values[i][2]), 0)
		if !ok || values[i][1] != strconv.Itoa(i) || n.BitLen() > v.Width {
			return p.nonsense(answer)
		}
		model[v] = bv.Big(v.Width, n)
	}
	return nil
}
