package textform

// FloatBits returns the width of the floating-point type with which the text of a constant starts, or 0.
func FloatBits(text string) int {
	for _, t := range floatTypes {
		if n := len(t.name); len(text) > n && text[:n] == t.name && (text[n] == ' ' || text[n] == '\t') {
			return t.bits
		}
	}
	return 0
}

var floatTypes = []struct {
	name string
	bits int
}{{"double", 64}, {"float", 32}, {"x86_fp80", 80}, {"half", 16}, {"bfloat", 16}, {"fp128", 128}, {"ppc_fp128", 128}}
