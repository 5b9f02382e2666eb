package tablegen

// Kind is what sort of thing a Value is.
type Kind uint8

// The kinds of value.
const (
	None       Kind = iota // the zero Value: a field or element that does not exist
	Unset                  // ?
	Bit                    // 0 or 1
	Bits                   // a row of bits, each a Bit, Unset or Unresolved
	Int                    // a 64-bit integer
	String                 // a string or a code block
	List                   // a list
	Dag                    // an operator and its arguments, each of which may have a name
	Def                    // a reference to a def
	Unresolved             // an expression over something unknown, such as a template argument or an unset field
)

var kindNames = [...]string{"none", "unset", "bit", "bits", "int", "string", "list", "dag", "def", "unresolved"}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "invalid"
	}
	return kindNames[k]
}

// Value is the value of a field, or a part of one. Two Values from the same Records are == if they are the
// same expression of the same type, so they serve as keys of maps.
//
// No method panics: one that does not apply to a value's kind returns a zero value.
type Value struct {
	s *store
	v val
}

func (v Value) op() opcode {
	if v.v == none {
		return opNone
	}
	return v.s.node(v.v).op
}

// Kind returns what sort of thing v is.
func (v Value) Kind() Kind {
	switch v.op() {
	case opNone:
		return None
	case opUnset:
		return Unset
	case opBit:
		return Bit
	case opBits:
		return Bits
	case opInt:
		return Int
	case opString, opCode:
		return String
	case opList:
		return List
	case opDag:
		return Dag
	case opDef:
		return Def
	}
	return Unresolved
}

// Int returns the number that an Int, a Bit, or Bits that are all known stand for.
func (v Value) Int() int64 {
	n, _ := v.Number()
	return n
}

// Number is Int, and also reports whether v stands for a number.
func (v Value) Number() (int64, bool) {
	if v.v == none {
		return 0, false
	}
	return v.s.number(v.v)
}

// Bool reports whether v stands for a number other than 0.
func (v Value) Bool() bool { return v.Int() != 0 }

// Text returns the characters of a String.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.s.text(v.v)
}

// IsCode reports whether v is a String that was written as [{ code }].
func (v Value) IsCode() bool { return v.op() == opCode }

// Def returns the record to which a Def refers.
func (v Value) Def() *Record {
	if v.op() != opDef {
		return nil
	}
	return v.s.record(v.v)
}

func (v Value) elements() []val {
	switch v.op() {
	case opBits, opList:
		return v.s.operands(v.v)
	case opDag:
		return v.s.dag(v.v).args
	}
	return nil
}

// Len returns how many elements a List has, how many bits Bits has, or how many arguments a Dag has.
func (v Value) Len() int { return len(v.elements()) }

// At returns one of the things that Len counts. Bit 0 is the least significant.
func (v Value) At(i int) Value {
	all := v.elements()
	if i < 0 || i >= len(all) {
		return Value{}
	}
	return Value{v.s, all[i]}
}

// List returns all the things that Len counts.
func (v Value) List() []Value {
	all := v.elements()
	if len(all) == 0 {
		return nil
	}
	list := make([]Value, len(all))
	for i, element := range all {
		list[i] = Value{v.s, element}
	}
	return list
}

// Operator returns the operator of a Dag.
func (v Value) Operator() Value {
	if v.op() != opDag {
		return Value{}
	}
	return Value{v.s, v.s.dag(v.v).operator}
}

// OperatorName returns the name that a Dag gives its operator, without the $: "x" for (add:$x 1, 2).
func (v Value) OperatorName() string {
	if v.op() != opDag {
		return ""
	}
	return Value{v.s, v.s.dag(v.v).name}.Text()
}

// ArgName returns the name of an argument of a Dag, without the $.
func (v Value) ArgName(i int) string {
	if v.op() != opDag || i < 0 || i >= v.Len() {
		return ""
	}
	return Value{v.s, v.s.dag(v.v).names[i]}.Text()
}

// Variable takes apart an Unresolved value that is a variable, such as Rd, or a bit of one, such as Rd{3}.
// That is how the bits of an instruction's encoding refer to its operands. For a whole variable, bit is -1.
func (v Value) Variable() (name string, bit int, ok bool) {
	switch v.op() {
	case opVar:
		return v.String(), -1, true
	case opBitOf:
		parts := v.s.operands(v.v)
		if whole := (Value{v.s, parts[0]}); whole.op() == opVar {
			return whole.String(), int(v.s.integer(parts[1])), true
		}
	}
	return "", 0, false
}

// String returns v as llvm-tblgen prints it, or "" for the zero Value.
func (v Value) String() string {
	if v.v == none {
		return ""
	}
	return string(v.s.appendValue(nil, v.v))
}
