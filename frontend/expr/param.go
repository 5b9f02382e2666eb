package expr

import (
	"fmt"
	"reflect"
)

// Param returns the i'th of the parameters that Build is given. The register of a bool (an s1), a number or a pointer
// holds its value. That of a struct, array, slice or string holds its address, which is trusted not to be nil.
func Param(i int, t reflect.Type) *Node {
	if i < 0 || i >= maxParams {
		return invalid("a parameter's number is from 0 to %d, not %d", maxParams-1, i)
	} else if t == nil {
		return invalid("parameter %d has no type", i)
	}
	n := node(opParam, t).with(uint64(i), 0)
	if n.form.scalar() {
		return n
	}
	n.form = addressForm
	return load(n, t)
}

// Params returns the types of the parameters that n uses, by their numbers, with nil in the gaps. It is an *Error if n holds
// a mistake, or gives one parameter two types.
func (n *Node) Params() ([]reflect.Type, error) {
	if err := n.Err(); err != nil {
		return nil, err
	}
	var types []reflect.Type
	seen := make(map[*Node]bool)
	for work := []*Node{n}; len(work) > 0; {
		n, work = work[len(work)-1], work[:len(work)-1]
		if n == nil || seen[n] {
			continue
		}
		seen[n], work = true, append(work, n.z, n.y, n.x)
		if n.op != opParam {
			continue
		}
		i := int(n.low)
		if types = append(types, make([]reflect.Type, max(0, i+1-len(types)))...); types[i] != nil && types[i] != n.typ {
			return nil, &Error{n.pos, fmt.Sprintf("parameter %d is both %v and %v", i, types[i], n.typ)}
		}
		types[i] = n.typ
	}
	return types, nil
}
