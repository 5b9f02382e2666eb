package td

// Expansion is what a pseudo-instruction becomes once registers are allocated.
type Expansion struct{}

var expandsKey = key{"expands", someNames, "The instructions and labels that it becomes once registers are allocated."}

func (r reader) expansion() *Expansion { return nil }
