package llvmir

import "math"

// memberPath reads the indices of an extractvalue or insertvalue. It returns the type that they select in t, and
// how many registers come before it.
func (b *body) memberPath(t *typ) (member *typ, before int) {
	b.expect(',')
	for more := true; more; more = b.more() {
		at := b.at
		i := b.number(math.MaxUint32, "an index")
		if !t.isAggregate() || i >= t.members() {
			b.failf(at, "%s has no member %d", t, i)
		}
		if t.kind == arrayKind {
			before += int(i) * t.elem.leaves
		} else {
			for _, field := range t.fields[:i] {
				before += field.leaves
			}
		}
		t = t.member(i)
	}
	return t, before
}

func (b *body) extractValue() operand {
	x := b.operand()
	member, before := b.memberPath(x.t)
	b.stack = append(b.stack, b.parts[int(x.r)+before:][:member.leaves]...)
	return b.pop(member)
}

func (b *body) insertValue() operand {
	x := b.operand()
	b.expect(',')
	at := b.at
	y := b.operand()
	member, before := b.memberPath(x.t)
	if member != y.t {
		b.failf(at, "expected %s, not %s", member, y.t)
	}
	start := len(b.stack) + before
	b.push(x)
	for i := range member.leaves {
		b.stack[start+i] = b.part(y, i)
	}
	return b.pop(x.t)
}
