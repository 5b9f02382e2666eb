package tablegen

// The limits of evaluation, which docs/limits.md states. Each is several times what LLVM's largest target needs.
const (
	maxNesting    = 1000    // of statements, expressions and types, as they are written
	maxValueDepth = 10_000  // of a computed value
	maxInstancing = 10_000  // Class<…> expressions that wait on each other
	maxRecursion  = 100_000 // all that waits on something else, which bounds the stack
	maxArguments  = 1000    // of a class or multiclass
	maxAncestors  = 4096    // superclasses of a record, direct or not
	maxBits       = 1 << 16
	maxElements   = 1 << 20          // of a list, range or dag
	maxWaiting    = 16 * maxElements // of all those that are being built
	maxString     = 16 << 20
	maxWeight     = 512 << 20 // bytes of one value in print
	maxPrinted    = 4 << 30   // bytes of all the classes and defs in print
	maxRecords    = 2_000_000
	maxMemory     = 512 << 20 // bytes of values and records, counting those that are no longer needed
	maxSteps      = 400_000_000
)

// spent is how much of the limits has been used.
type spent struct {
	steps, memory, printed int64
	recursion, instancing  int
}

// work counts steps, each about as costly as a look at one operand.
func (e *evaluator) work(steps int) {
	if e.steps += int64(steps); e.steps > maxSteps {
		e.overworked()
	}
}

func (e *evaluator) overworked() {
	e.fail("evaluation takes more than %d million steps, which is the limit", maxSteps/1_000_000)
}

func (e *evaluator) allot(bytes int) {
	if e.memory += int64(bytes); e.memory > maxMemory {
		e.fail("the values and records take more than %d MiB, which is the limit", maxMemory>>20)
	}
}

// descend is paired with a decrement of e.recursion.
func (e *evaluator) descend() {
	if e.recursion++; e.recursion > maxRecursion || len(e.stack) > maxWaiting {
		e.tooDeep()
	}
}

func (e *evaluator) tooDeep() {
	if len(e.stack) > maxWaiting {
		e.fail("more than %d elements wait in unfinished lists, which is the limit; does a recursion lack an end?", maxWaiting)
	}
	e.fail("evaluation nests more than %d deep, which is the limit; does a recursion lack an end?", maxRecursion)
}

// weigh counts a finished class or def, so that whoever walks the records has a bounded task too.
func (e *evaluator) weigh(r *Record) {
	sum := int64(16 * (len(r.values) + len(r.lineage.ancestors)))
	for _, v := range r.values {
		sum += int64(e.node(v).weight)
	}
	if r.template != nil {
		for _, p := range r.template.parameters {
			sum += int64(e.node(p.fallback).weight)
		}
	}
	if e.printed += sum; e.printed > maxPrinted {
		e.fail("the classes and defs take more than %d GiB in print, which is the limit", maxPrinted>>30)
	}
}

// room refuses a list, range or dag before it is built.
func (e *evaluator) room(elements uint64) {
	if elements > maxElements {
		e.fail("this makes more than %d elements, which is the limit of a list, range or dag", maxElements)
	}
}

// roomForText refuses a string before it is built.
func (e *evaluator) roomForText(bytes int64) {
	if bytes > maxString {
		e.fail("this makes a string of more than %d MiB, which is the limit", maxString>>20)
	}
}
