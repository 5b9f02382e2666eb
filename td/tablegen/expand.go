package tablegen

// entry is a statement that waits in a multiclass or loop for its variables: a def, a loop, or else a check.
type entry struct {
	def   *Record
	loop  *loop
	check check
}

// loop is a foreach, or a branch of an if, which is a loop with no iterator over a list of one element or none.
type loop struct {
	iterator val // its name
	list     val
	body     []entry
	at       pos
}

type multiclass struct {
	*template
	body   []entry
	record *Record // stands for it where an expression needs to be in some record
}

// expansion is one use of a multiclass or loop.
type expansion struct {
	bindings []binding // later ones hide earlier ones
	final    bool      // nothing around it has variables, so every loop must be unrolled
	into     *[]entry  // where the results go; if nil, they are carried out
}

func (e *evaluator) openExpansion(x expansion) *env {
	in := e.open(envBindings, nil, 0)
	for _, b := range x.bindings {
		e.bind(in, b.name, b.value)
	}
	return in
}

// expand copies entries with their variables replaced. If via is not 0, it is the defm that asks for that.
func (e *evaluator) expand(entries []entry, x expansion, via pos) {
	e.descend()
	// One env serves all the defs, so that what they have in common is worked out once.
	in := e.openExpansion(x)
	for _, source := range entries {
		var result entry
		switch {
		case source.loop != nil:
			e.expandLoop(source.loop, x)
			e.forget(in)
			continue
		case source.def != nil:
			result.def = e.copyRecord(source.def)
			if via != 0 {
				e.trail = append(e.trail, trailStep{via, result.def.via})
				result.def.via = uint32(len(e.trail) - 1)
			}
			in.record = result.def
			e.resolveRecord(result.def, in)
		default:
			in.record = nil
			e.forget(in)
			result.check = e.resolveCheck(source.check, in)
		}
		if x.into != nil {
			e.allot(32)
			*x.into = append(*x.into, result)
		} else {
			e.carryOut(result)
		}
		if x.into == nil || source.def == nil || in.stamp == forgetful {
			e.forget(in)
		}
	}
	e.close()
	e.recursion--
}

func (e *evaluator) expandLoop(l *loop, x expansion) {
	list := e.loopList(l, x)
	if !e.is(list, opList) {
		if x.final {
			e.failAt(l.at, "foreach needs a list that is known, not %s", e.show(list))
		}
		e.allot(80)
		kept := &loop{iterator: l.iterator, list: list, at: l.at}
		*x.into = append(*x.into, entry{loop: kept})
		x.into = &kept.body
		e.expand(l.body, x, 0)
		return
	}
	if l.iterator != none {
		x.bindings = append(x.bindings, binding{name: l.iterator})
	}
	for _, element := range e.operands(list) {
		if l.iterator != none {
			x.bindings[len(x.bindings)-1].value = element
		}
		e.work(16)
		e.expand(l.body, x, 0)
	}
}

// loopList resolves the list of a loop. A condition cannot wait for defs to be finished, as it decides which
// defs there are, so !exists and the like must answer now.
func (e *evaluator) loopList(l *loop, x expansion) val {
	if l.list.concrete() {
		return l.list
	}
	in := e.openExpansion(x)
	list := e.resolve(l.list, in)
	if x.final && e.is(list, opIf) {
		in.final, in.affects, in.stamp = true, in.affects|awaitsEnd|anonName, e.newStamp()
		parts := e.operands(list)
		condition := e.resolve(parts[0], in)
		if _, known := e.number(condition); !known {
			e.failAt(l.at, "the condition cannot be worked out beyond %s", e.show(condition))
		}
		list = e.apply(site{}, opIf, e.typeOf(list), condition, parts[1], parts[2])
	}
	e.close()
	return list
}

// carryOut finishes a def or runs a check.
func (e *evaluator) carryOut(x entry) {
	if x.def != nil {
		e.finish(x.def)
	} else {
		e.run(x.check, nil)
	}
}

// eachDef visits the defs among some entries and in their loops.
func (e *evaluator) eachDef(entries []entry, visit func(*Record)) {
	for _, x := range entries {
		if x.def != nil {
			visit(x.def)
		} else if x.loop != nil {
			e.eachDef(x.loop.body, visit)
		}
	}
}
