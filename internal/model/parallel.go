package model

func (f *Faults) Any() bool { return f.Met || f.List.Len() > 0 }
