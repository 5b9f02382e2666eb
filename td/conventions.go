package td

var conventionForm = &form{"a calling convention", []key{docKey}}

// readConventions fills Machine.Conventions. The instructions have been read and sorted.
func (l *loader) readConventions() {}
