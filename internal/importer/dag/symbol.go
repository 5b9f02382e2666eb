package dag

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// A role is what a record means in a pattern.
type role uint8

const (
	roleNone role = iota
	roleNode
	roleIntrinsic
	roleFragment
	roleComplex
	roleInstruction
	roleTransform
	roleType
	roleClass
	roleOperand // RegisterOperand, PointerLikeRegClass or Operand
	roleRegister
	roleSubRegIndex
	roleCondCode
	roleMarker
	rolePlaceholder // node
	roleNull        // null_frag
)

// maxResults bounds the results of one operation, which a type profile gives as a bare number.
const maxResults = 1024

// A symbol is all that patterns need of one record, read once.
type symbol struct {
	record *tablegen.Record
	role   role
	// fault says why no pattern can use it.
	fault string
	// types are those of a leaf, or nil if it says nothing of its type.
	types *domain
	// width is the number of machine operands that it gives in a result.
	width int

	// results and operands count those of an operation. With operands below zero, it takes any number.
	results, operands int
	constraints       []constraint
	properties        []string
	effects           Effects
	// complexity is that of a ComplexPattern.
	complexity int

	fragment *Fragment
	bodies   tablegen.Value

	// outs are the names of an instruction's results. From firstOptional on, all of its ins have defaults.
	outs          []string
	ins           []operand
	firstOptional int
	variadic      bool
}

// An operand is an entry of an instruction's ins.
type operand struct {
	name       string
	record     *tablegen.Record
	types      *domain
	parts      []*domain
	hasDefault bool
}

// symbol reads a record the first time that it is met. Goroutines that meet it together all get the same symbol.
func (r *reader) symbol(record *tablegen.Record) *symbol {
	if record == nil || record.ID() >= len(r.symbols) {
		return &symbol{record: record}
	}
	slot := &r.symbols[record.ID()]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, r.readSymbol(record))
	}
	return slot.Load()
}

func (r *reader) readSymbol(record *tablegen.Record) *symbol {
	s := &symbol{record: record, width: 1, results: 1, operands: -1}
	switch name := record.Name(); {
	case record.IsA("Instruction"):
		r.readInstruction(s)
	case record.IsA("SDNode"):
		r.readNode(s)
	case record.IsA("PatFrags"):
		readFragment(s)
	case record.IsA("Intrinsic"):
		r.readIntrinsic(s)
	case record.IsA("ComplexPattern"):
		r.readComplex(s)
	case record.IsA("SDNodeXForm"):
		s.role, s.operands = roleTransform, 1
	case record.IsA("ValueType"):
		s.role, s.types = roleType, r.typeOf(record)
	case record.IsA("RegisterClass"), record.IsA("RegClassByHwMode"):
		s.role, s.types = roleClass, r.operandTypes(record)
	case record.IsA("RegisterOperand"), record.IsA("PointerLikeRegClass"), record.IsA("Operand"):
		s.role, s.types, s.width = roleOperand, r.operandTypes(record), max(1, record.Field("MIOperandInfo").Len())
	case record.IsA("Register"):
		s.role, s.types = roleRegister, r.universe.anyOf(r.registerTypes(record))
	case record.IsA("SubRegIndex"):
		s.role, s.types = roleSubRegIndex, r.universe.index
	case record.IsA("CondCode"):
		s.role, s.types = roleCondCode, r.universe.other
	case name == "node":
		s.role = rolePlaceholder
	case name == "null_frag":
		s.role = roleNull
	case slices.Contains([]string{"immAllOnesV", "immAllZerosV", "srcvalue", "zero_reg", "undef_tied_input"}, name):
		s.role = roleMarker
	}
	if s.results < 0 || s.results > maxResults {
		s.fault = fmt.Sprintf("%s has %d results, and the limit is %d", record.Name(), s.results, maxResults)
	}
	return s
}

func (r *reader) typeOf(valueType *tablegen.Record) *domain {
	return r.universe.of(r.target.Type(valueType))
}

// operandTypes are those that the record of an instruction's operand allows, or nil if it allows all.
func (r *reader) operandTypes(record *tablegen.Record) *domain {
	switch {
	case record.IsA("Operand"):
		return r.typeOf(record.Field("Type").Def())
	case record.IsA("PointerLikeRegClass"):
		return &r.universe.address
	case r.target.Class(record) != nil:
		if d := r.universe.anyOf(r.target.Class(record).Types); d != nil {
			return d
		}
		return &domain{}
	case record.IsA("RegClassByHwMode"), record.IsA("RegisterOperand"):
		return &domain{}
	}
	return nil
}

// registerTypes are those of every class that holds a register, each once.
func (r *reader) registerTypes(record *tablegen.Record) []*machine.Type {
	var types []*machine.Type
	if register := r.target.Register(record); register != nil {
		for _, class := range register.Classes {
			for _, t := range class.Types {
				if !slices.Contains(types, t) {
					types = append(types, t)
				}
			}
		}
	}
	return types
}

func (s *symbol) readProperties() {
	for _, p := range s.record.Field("Properties").List() {
		s.properties = append(s.properties, p.Def().Name())
	}
	s.effects = Effects{s.has("SDNPMayLoad"), s.has("SDNPMayStore"), s.has("SDNPSideEffect")}
}

func (s *symbol) has(property string) bool { return slices.Contains(s.properties, property) }

func (r *reader) readNode(s *symbol) {
	profile := s.record.Field("TypeProfile").Def()
	s.role = roleNode
	s.results, s.operands = int(profile.Field("NumResults").Int()), int(profile.Field("NumOperands").Int())
	s.readProperties()
	for _, v := range profile.Field("Constraints").List() {
		c, ok := r.readConstraint(v.Def())
		if !ok || c.a < 0 || c.b < 0 {
			s.fault = fmt.Sprintf("the type profile of %s has a constraint that cannot be read", s.record.Name())
		}
		s.constraints = append(s.constraints, c)
	}
}

func (r *reader) readConstraint(record *tablegen.Record) (constraint, bool) {
	u := r.universe
	field := func(name string) int { return int(record.Field(name).Int()) }
	a := field("OperandNum")
	unary := func(d *domain) (constraint, bool) { return constraint{a: a, domain: d}, true }
	binary := func(other string, r *relation) (constraint, bool) {
		return constraint{a: a, b: field(other), relation: r, named: record.IsA("SDTCisVTSmallerThanOp")}, true
	}
	switch {
	case record.IsA("SDTCisVT"):
		return unary(r.typeOf(record.Field("VT").Def()))
	case record.IsA("SDTCisPtrTy"):
		return unary(&u.address)
	case record.IsA("SDTCisInt"):
		return unary(&u.integers)
	case record.IsA("SDTCisFP"):
		return unary(&u.floats)
	case record.IsA("SDTCisVec"):
		return unary(&u.vectors)
	case record.IsA("SDTCVecEltisVT"):
		return unary(&domain{set: r.typeOf(record.Field("VT").Def()).set.image(u.element.forward)})
	case record.IsA("SDTCisSameAs"):
		return binary("OtherOperandNum", nil)
	case record.IsA("SDTCisVTSmallerThanOp"):
		return binary("OtherOperandNum", u.smaller)
	case record.IsA("SDTCisOpSmallerThanOp"):
		return binary("BigOperandNum", u.smaller)
	case record.IsA("SDTCisEltOfVec"):
		return binary("OtherOpNum", u.element)
	case record.IsA("SDTCisSubVecOfVec"):
		return binary("OtherOpNum", u.subvector)
	case record.IsA("SDTCisSameNumEltsAs"):
		return binary("OtherOperandNum", u.sameLanes)
	case record.IsA("SDTCisSameSizeAs"):
		return binary("OtherOperandNum", u.sameSize)
	}
	return constraint{}, false
}

// readIntrinsic takes an LLVMMatchType as TableGen does: it has the same choice of types as what it matches,
// and is not tied to it, for its subclasses stand for wider, narrower and other related types.
func (r *reader) readIntrinsic(s *symbol) {
	results, parameters := s.record.Field("RetTypes").List(), s.record.Field("ParamTypes").List()
	s.role, s.results, s.operands = roleIntrinsic, len(results), len(parameters)
	var overloaded []*domain
	signature := slices.Concat(results, parameters)
	for _, v := range signature {
		if t := r.target.Type(v.Def().Field("VT").Def()); t != nil && t.Overloaded {
			overloaded = append(overloaded, r.universe.of(t))
		}
	}
	for i, v := range signature {
		d := r.typeOf(v.Def().Field("VT").Def())
		if number := v.Def().Field("Number").Int(); v.Def().IsA("LLVMMatchType") && number >= 0 && number < int64(len(overloaded)) {
			d = overloaded[number]
		}
		s.constraints = append(s.constraints, constraint{a: i, domain: d})
	}

	s.readProperties()
	reads, writes, anywhere, effects := true, true, true, false
	for _, p := range s.record.Field("IntrProperties").List() {
		switch p.Def().Name() {
		case "IntrNoMem":
			reads, writes = false, false
		case "IntrReadMem":
			writes = false
		case "IntrWriteMem":
			reads = false
		case "IntrArgMemOnly", "IntrInaccessibleMemOnly", "IntrInaccessibleMemOrArgMemOnly":
			anywhere = false
		case "IntrHasSideEffects":
			effects = true
		case "Commutative":
			s.properties = append(s.properties, "SDNPCommutative")
		}
	}
	s.effects.include(Effects{reads, writes, effects || reads && writes && anywhere})
	if reads || writes || effects || s.results == 0 {
		s.properties = append(s.properties, "SDNPHasChain")
	}
}

func (r *reader) readComplex(s *symbol) {
	valueType := s.record.Field("Ty").Def()
	s.role, s.types, s.width = roleComplex, r.typeOf(valueType), int(s.record.Field("NumOperands").Int())
	if s.complexity = int(s.record.Field("Complexity").Int()); s.complexity == -1 {
		s.complexity = 3 * s.width
	}
	// As an operator, an untyped one takes its type from where it stands.
	if valueType.Name() != "untyped" {
		s.constraints = []constraint{{domain: s.types}}
	}
	s.readProperties()
}

func readFragment(s *symbol) {
	record := s.record
	s.role, s.bodies = roleFragment, record.Field("Fragments")
	f := &Fragment{
		Record: record, Alternatives: s.bodies.Len(),
		Code: record.Field("PredicateCode").Text(), ImmediateCode: record.Field("ImmediateCode").Text(),
	}
	f.Predicated = f.Code != "" || f.ImmediateCode != "" ||
		slices.ContainsFunc([]string{"IsLoad", "IsStore", "IsAtomic", "HasOneUse", "HasNoUse"}, func(name string) bool { return record.Field(name).Bool() })
	if transform := record.Field("OperandTransform").Def(); transform.Field("XFormFunction").Text() != "" {
		f.Transform = transform
	}
	operands := record.Field("Operands")
	for i := range operands.Len() {
		name := operands.ArgName(i)
		if name == "" || slices.Contains(f.Parameters, name) {
			s.fault = fmt.Sprintf("the operands of %s must each have a name of their own", record.Name())
		}
		f.Parameters = append(f.Parameters, name)
	}
	s.fragment = f
}

func (r *reader) readInstruction(s *symbol) {
	s.role, s.results = roleInstruction, 0
	outs, ins := s.record.Field("OutOperandList"), s.record.Field("InOperandList")
	for i := range outs.Len() {
		if out := r.readOperand(s, outs, i); out.record != nil && !out.hasDefault {
			s.outs = append(s.outs, out.name)
			if out.types != nil {
				s.constraints = append(s.constraints, constraint{a: s.results, domain: out.types})
			}
			s.results++
		}
	}
	if d := r.implicitResult(s.record.Field("Defs").At(0).Def()); d != nil {
		s.constraints = append(s.constraints, constraint{a: s.results, domain: d})
		s.results++
	}
	if s.record.Name() == "INSERT_SUBREG" { // it gives the type of the whole that it takes
		s.constraints = append(s.constraints, constraint{a: 0, b: s.results})
	}
	for i := range ins.Len() {
		if in := r.readOperand(s, ins, i); in.record != nil {
			if s.ins = append(s.ins, in); !in.hasDefault {
				s.firstOptional = len(s.ins)
			}
		}
	}
}

// readOperand reads an entry of outs or ins. That of variable_ops has no record.
func (r *reader) readOperand(instruction *symbol, list tablegen.Value, i int) operand {
	v := list.At(i)
	if v.Kind() == tablegen.Dag { // it names its parts
		v = v.Operator()
	}
	record := v.Def()
	if record == nil {
		instruction.fault = fmt.Sprintf("%s has the operand %s, which is not a record", instruction.record.Name(), v)
		return operand{}
	} else if record.Name() == "variable_ops" {
		instruction.variadic = true
		return operand{}
	}
	o := operand{name: list.ArgName(i), record: record, types: r.operandTypes(record), hasDefault: record.Field("DefaultOps").Len() > 0}
	for _, part := range record.Field("MIOperandInfo").List() {
		o.parts = append(o.parts, r.operandTypes(part.Def()))
	}
	return o
}

// implicitResult is the type of an instruction's first implicit def, which counts as one more result
// if it has the same single type in every hardware mode.
func (r *reader) implicitResult(record *tablegen.Record) *domain {
	types := r.registerTypes(record)
	if len(types) != 1 || r.universe.of(types[0]) == r.universe.other {
		return nil
	}
	for _, class := range r.target.Register(record).Classes {
		if slices.ContainsFunc(class.Record.Field("RegTypes").List(), func(t tablegen.Value) bool { return t.Def().IsA("ValueTypeByHwMode") }) {
			return nil
		}
	}
	return r.universe.of(types[0])
}
