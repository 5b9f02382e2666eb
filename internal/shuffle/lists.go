package shuffle

// Lists holds the lists that conditions have made, numbered from 1. List 0 is empty.
type Lists struct {
	all  []List
	none List
}

// At returns a list, which stays valid until another is made.
func (s *Lists) At(n int64) *List {
	if n == 0 {
		return &s.none
	}
	return &s.all[n-1]
}

// New adds a list of some length, whose entries the caller must set, and returns it with its number.
func (s *Lists) New(length int) (int64, *List) {
	if len(s.all) == cap(s.all) {
		s.all = append(s.all, List{})
	} else {
		s.all = s.all[:len(s.all)+1]
	}
	l := &s.all[len(s.all)-1]
	l.Len, l.Bits, l.Undefined = length, 0, 0
	return int64(len(s.all)), l
}

// Len returns how many lists have been made.
func (s *Lists) Len() int { return len(s.all) }

// Keep forgets all but the first n.
func (s *Lists) Keep(n int) { s.all = s.all[:n] }

// Sealed gives the type that embeds it lists that only ListsOf can reach.
type Sealed struct{ lists Lists }

func (s *Sealed) open() *Lists { return &s.lists }

// ListsOf returns the lists of a *table.Match.
func ListsOf(m interface{ open() *Lists }) *Lists { return m.open() }

// ListAt returns a list of a *table.Match.
func ListAt(m interface{ open() *Lists }, n int64) *List { return m.open().At(n) }
