package dag

import "github.com/tblgen/tblgen/td/tablegen"

// Effects are what an instruction does besides computing its results.
type Effects struct{ MayLoad, MayStore, HasSideEffects bool }

func (e *Effects) include(other Effects) {
	e.MayLoad = e.MayLoad || other.MayLoad
	e.MayStore = e.MayStore || other.MayStore
	e.HasSideEffects = e.HasSideEffects || other.HasSideEffects
}

// Effects returns those that an instruction declares, with those of the first pattern that selects it alone.
// If there is no such pattern, it has side effects unless it says otherwise.
func (s *Set) Effects(instruction *tablegen.Record) Effects {
	sideEffects := instruction.Field("hasSideEffects")
	e, inferred := s.inferred[instruction]
	e.include(Effects{
		MayLoad:        instruction.Field("mayLoad").Bool(),
		MayStore:       instruction.Field("mayStore").Bool(),
		HasSideEffects: sideEffects.Bool() || !inferred && sideEffects.Kind() != tablegen.Bit,
	})
	return e
}

// Effects returns what the operations of a source tree do together.
func (n *Node) Effects() Effects {
	var e Effects
	if n.symbol != nil {
		e = n.symbol.effects
	}
	for _, kid := range n.Kids {
		e.include(kid.Effects())
	}
	return e
}

// An inference is the effects that one pattern shows an instruction to have.
type inference struct {
	instruction *tablegen.Record
	effects     Effects
}

// infer gives nothing for a result of several instructions: any of them could be the one with the effects.
func infer(source, result *Node) inference {
	var instruction *tablegen.Record
	for n := range result.All() {
		if n.Kind != Instruction {
			continue
		} else if instruction != nil {
			return inference{}
		}
		instruction = n.Def
	}
	return inference{instruction, source.Effects()}
}
