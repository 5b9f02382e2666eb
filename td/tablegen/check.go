package tablegen

import (
	"fmt"

	"github.com/tblgen/tblgen/internal/diag"
)

// check is an assert, or a dump, which has no condition.
type check struct {
	condition, message val
	at                 pos
}

func (c check) isDump() bool { return c.condition == none }

func (e *evaluator) resolveCheck(c check, in *env) check {
	c.condition = e.resolve(c.condition, in)
	c.message = e.resolve(c.message, in)
	return c
}

// runChecks runs a finished def's asserts, and then its dumps.
func (e *evaluator) runChecks(r *Record) {
	if len(r.checks) == 0 {
		return
	}
	for _, dumps := range [...]bool{false, true} {
		in := e.openFields(r)
		for _, c := range r.checks {
			if c.isDump() == dumps {
				e.run(e.resolveCheck(c, in), r)
			}
		}
		e.close()
	}
	r.checks = nil
}

// run runs a check, which may belong to a def.
func (e *evaluator) run(c check, r *Record) {
	var complaint string
	switch holds, known := e.number(c.condition); {
	case c.isDump() && e.isString(c.message):
		e.work(64 + len(e.text(c.message)))
		if e.notes != nil {
			_, _ = fmt.Fprintf(e.notes, "%s: note: %s\n", e.src.at(c.at), e.text(c.message))
		}
		return
	case c.isDump():
		complaint = "dump needs a string, and gets " + e.describe(c.message) + "; use !repr"
	case holds != 0:
		return
	case !known:
		complaint = "the condition of an assert must be a bit, bits or an int, not " + e.describe(c.condition)
	case e.isString(c.message):
		complaint = "assertion failed: " + e.text(c.message)
	default:
		complaint = "assertion failed: " + e.show(c.message)
	}
	fault := diag.Errorf(e.src.at(c.at), "%s", complaint)
	if r != nil {
		fault = e.traced(fault.Note(fmt.Sprintf("in %q, defined at %s", r.Name(), e.src.at(r.at))), r)
	}
	diag.Throw(fault)
}
