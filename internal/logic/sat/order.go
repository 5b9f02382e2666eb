package sat

// The order of decisions: wires that had a part in recent conflicts come first.

// age makes all activity so far count for less.
func (s *search) age() {
	const factor, ceiling = 1.05, 1e200
	if s.step *= factor; s.step > ceiling {
		s.step /= ceiling
		for i := range s.wires {
			s.wires[i].activity /= ceiling
		}
	}
}

func (s *search) bump(w int32) {
	if s.wires[w].activity += s.step; s.wires[w].place != 0 {
		s.raise(w, s.wires[w].place-1)
	}
}

func (s *search) enqueue(w int32) {
	if s.wires[w].place == 0 {
		s.heap = append(s.heap, w)
		s.raise(w, int32(len(s.heap)-1))
	}
}

func (s *search) put(w, at int32) { s.heap[at], s.wires[w].place = w, at+1 }

func (s *search) before(v, w int32) bool { return s.wires[v].activity > s.wires[w].activity }

// raise puts a wire at a place in the heap, or as far above it as it belongs.
func (s *search) raise(w, at int32) {
	for ; at > 0 && s.before(w, s.heap[(at-1)/2]); at = (at - 1) / 2 {
		s.put(s.heap[(at-1)/2], at)
	}
	s.put(w, at)
}

func (s *search) dequeue() int32 {
	n := int32(len(s.heap) - 1)
	first, last, at := s.heap[0], s.heap[n], int32(0)
	for child := int32(1); child < n; child = 2*at + 1 {
		if child+1 < n && s.before(s.heap[child+1], s.heap[child]) {
			child++
		}
		if !s.before(s.heap[child], last) {
			break
		}
		s.put(s.heap[child], at)
		at = child
	}
	s.put(last, at)
	s.heap, s.wires[first].place = s.heap[:n], 0
	return first
}
