package globalisel

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

func TestRetryFromAnAcceptThatIsStillPacked(t *testing.T) {
	const retry, first, second, again, end = 1, 4, 7, 10, 13
	accept := bytecode.Word(bytecode.Accept, 0, 0)
	s := newMatcher(NewTarget(&table.Table{Machine: new(mir.Machine), Packed: []string{
		bytecode.Pack(retry, []uint32{bytecode.Word(bytecode.Retry, 1, 0), 0, again}),
		bytecode.Pack(first, []uint32{accept, second, 0}),
		bytecode.Pack(second, []uint32{accept, 0, 0}),
		bytecode.Pack(again, []uint32{accept, 0, 0}),
		bytecode.Pack(end, nil),
	}}))
	s.f, s.match.Slots[1].Accept = new(mir.Function), first
	if got := s.run(retry, 0); got != again || s.match.Slots[1].Accept != second {
		t.Errorf("the rule accepts at %d, and its fragment at %d", got, s.match.Slots[1].Accept)
	}
}
