package instance

// odometer goes through the outcomes of some work by running it again and again. Its wheels appear as the work needs them, so the
// work must ask the same for as long as it gets the same answers.
type odometer struct {
	wheels []wheel
	next   int
}

type wheel struct {
	at, size int
	values   []int64
}

// impossible is thrown to abandon an outcome that nothing can have.
type impossible struct{}

func require(holds bool) {
	if !holds {
		panic(impossible{})
	}
}

// attempt runs some work, and reports false if that turned out to be impossible.
func attempt(work func()) (possible bool) {
	defer func() {
		if r := recover(); r != nil && r != (impossible{}) {
			panic(r)
		}
	}()
	work()
	return true
}

func (o *odometer) turn(add func() wheel) *wheel {
	if o.next == len(o.wheels) {
		w := add()
		require(w.size > 0)
		o.wheels = append(o.wheels, w)
	}
	o.next++
	return &o.wheels[o.next-1]
}

func (o *odometer) choose(n int) int {
	if n == 1 {
		return 0
	}
	return o.turn(func() wheel { return wheel{size: n} }).at
}

// among returns one of some numbers, which it asks for only once.
func (o *odometer) among(list func() []int64) int64 {
	w := o.turn(func() wheel {
		values := list()
		return wheel{size: len(values), values: values}
	})
	return w.values[w.at]
}

func pick[T any](o *odometer, list []T) T { return list[o.choose(len(list))] }

func (o *odometer) advance() bool {
	for o.wheels, o.next = o.wheels[:o.next], 0; len(o.wheels) > 0; o.wheels = o.wheels[:len(o.wheels)-1] {
		last := &o.wheels[len(o.wheels)-1]
		if last.at++; last.at < last.size {
			return true
		}
	}
	return false
}
