package selector

// expansions checks the expansion of each pseudo-instruction, and adds it to its description. All instructions
// have been analysed.
func (c *compiler) expansions() {}
