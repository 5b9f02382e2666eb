// Package selector is the generator: it turns a target description, which package td loads, into one match table.
// That drives combining, legalizing, bank mapping and selection. [Compile] builds it, [Program.Target] makes it ready
// to run, and [Program.WritePackage] writes it as Go.
//
// Each rule is elaborated, once for every way to commute it, into a candidate: a list of checks and a
// list of actions. Candidates are ordered, and their common checks hoisted into switches. A rule that
// cannot be compiled is an error; none is left out in silence. Neither the table nor the messages depend on
// the order of files or the number of cores.
package selector

// The stages, by how the names of their files start:
//
//	compile                                      runs the others
//	types, opcodes, instr, expansion,            check the records that are no rules
//	meanings, intrinsic
//	elaborate, match, fragment, emit, combine    turn a rule into candidates, whose form is in candidate and step
//	order, mapping, legal                        order them, and derive bank mappings and what is legal
//	assemble, automaton                          lay them out as the table
//	go, write, listing                           write that as Go, or for people
//	space, analyse                               compare candidates with a solver, for ordering and for warnings
//	explain, tools                               serve the command line, the prover and the site, through internal/tooling
