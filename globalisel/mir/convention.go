package mir

// Convention is a calling convention.
type Convention struct {
	Name      string
	Preserved []PhysReg // the registers that a call leaves as they were, with all their parts
}
