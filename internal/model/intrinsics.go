package model

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

// Intrinsic says what an intrinsic means, in generic operations. Its Name is the intrinsic's.
type Intrinsic struct {
	Record
	Match *Pattern  // a call, with a type for its result and for each operand
	Lane  diag.Text // unless it is empty, Does gives one lane of the result, whose number has this name
	Lets  map[string]*predicates.Source
	Does  []*Pattern // in order, of which the last gives the result; none if it is known only by its name

	Ordering Ordering // of its atomic update
}
