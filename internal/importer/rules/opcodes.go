package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/td/tablegen"
)

// renamed has the nodes that are a generic opcode by another name, though some version of LLVM has no GINodeEquiv for them.
var renamed = map[string]string{
	"ABDS": "abds", "ABDU": "abdu", "ABS": "abs", "AssertSext": "assert_sext", "AssertZext": "assert_zext",
	"AVGCEILS": "savgceil", "AVGCEILU": "uavgceil", "AVGFLOORS": "savgfloor", "AVGFLOORU": "uavgfloor",
	"BRCOND": "brcond", "BRIND": "brindirect", "BUILD_VECTOR": "build_vector", "CONCAT_VECTORS": "concat_vectors",
	"DEBUGTRAP": "debugtrap", "EXTRACT_SUBVECTOR": "extract_subvector", "EXTRACT_VECTOR_ELT": "extract_vector_elt",
	"FCOPYSIGN": "fcopysign", "FMAXIMUM": "fmaximum", "FMAXIMUMNUM": "fmaximumnum", "FMINIMUM": "fminimum",
	"FMINIMUMNUM": "fminimumnum", "FREEZE": "freeze", "FROUND": "intrinsic_round", "FROUNDEVEN": "intrinsic_roundeven",
	"FrameIndex": "frame_index", "FTRUNC": "intrinsic_trunc", "INSERT_SUBVECTOR": "insert_subvector",
	"INSERT_VECTOR_ELT": "insert_vector_elt", "LLRINT": "intrinsic_llrint", "LLROUND": "llround", "LRINT": "intrinsic_lrint",
	"LROUND": "lround", "MULHS": "smulh", "MULHU": "umulh", "PREFETCH": "prefetch", "PTRADD": "ptr_add",
	"READCYCLECOUNTER": "readcyclecounter", "SCMP": "scmp", "SDIVREM": "sdivrem", "SELECT": "select",
	"SIGN_EXTEND_INREG": "sext_inreg", "TRAP": "trap", "TRUNCATE_SSAT_S": "trunc_ssat_s", "TRUNCATE_SSAT_U": "trunc_ssat_u",
	"TRUNCATE_USAT_U": "trunc_usat_u", "UBSANTRAP": "ubsantrap", "UCMP": "ucmp", "UDIVREM": "udivrem", "UNDEF": "implicit_def",
	"VECREDUCE_AND": "vecreduce_and", "VECREDUCE_MUL": "vecreduce_mul", "VECREDUCE_OR": "vecreduce_or",
	"VECREDUCE_XOR": "vecreduce_xor", "VSELECT": "select",
}

// isdName returns "ADD" for a node whose opcode is ISD::ADD, and "" for one of the target's.
func isdName(node *tablegen.Record) string {
	if name, generic := strings.CutPrefix(node.Field("Opcode").Text(), "ISD::"); generic {
		return name
	}
	return ""
}

func (c *context) readEquivalents() {
	all := slices.Clone(c.Records.DerivedFrom("GINodeEquiv"))
	slices.SortFunc(all, func(a, b *tablegen.Record) int { return cmp.Compare(a.ID(), b.ID()) })
	for _, equivalent := range all {
		node := equivalent.Field("Node").Def()
		if node == nil {
			continue
		}
		c.equivalents[node] = equivalent
		if name := isdName(node); name != "" && c.byOpcode[name] == nil {
			c.byOpcode[name] = equivalent
		}
		for _, field := range []string{"I", "IfSignExtend", "IfZeroExtend", "IfFloatingPoint", "IfConvergent"} {
			c.declareOpcode(equivalent.Field(field).Def(), node)
		}
	}
}

// declareOpcode declares a GenericInstruction of the target's own. Its operands are "any", since LLVM holds such an
// instruction neither to the types nor to the kinds that its record lists.
func (c *context) declareOpcode(instruction, node *tablegen.Record) {
	word := opcodeWord(instruction.Name())
	if word == "" || instruction.Field("Namespace").Text() == "TargetOpcode" || c.isTaken(word) {
		return
	}
	profile := node.Field("TypeProfile").Def()
	results, operands := profile.Field("NumResults").Int(), profile.Field("NumOperands").Int()
	if results != int64(instruction.Field("OutOperandList").Len()) || results > 3 || operands > 64 {
		return
	}
	signature := "x y z "[:2*results] + "=" + strings.Repeat(" any", int(max(operands, 0)))
	if operands < 0 {
		signature += " any ..."
	}
	var properties []string
	for _, p := range [][2]string{{"mayLoad", "load"}, {"mayStore", "store"}, {"hasSideEffects", "effects"}, {"isTerminator", "terminator"}} {
		if instruction.Field(p[0]).Bool() {
			properties = append(properties, p[1])
		}
	}
	s, err := mir.ParseSignature(word + "|" + signature + "|" + strings.Join(properties, " "))
	if err != nil {
		return
	}
	var w tomlout.Writer
	w.Table("opcodes", word)
	w.Text("signature", signature)
	w.List("properties", properties)
	d := &Definition{Topic: "opcodes", Name: word, Record: instruction, Text: w.Take(), own: true}
	c.signatures[word], c.opcodes[word], c.definitions = &s, d, append(c.definitions, d)
}

// opcodeOf returns the word for the generic opcode of a node, or "", and the GINodeEquiv that gives it, if one does.
func (c *context) opcodeOf(n *dag.Node) (string, *tablegen.Record) {
	name := isdName(n.Def)
	equivalent := c.equivalents[n.Def]
	if equivalent == nil && renamed[name] != "" {
		return renamed[name], nil
	}
	if equivalent = cmp.Or(equivalent, c.byOpcode[name]); equivalent == nil {
		return "", nil
	}
	field := "I"
	switch {
	case len(n.Kids) > 0 && n.Kids[0].Type() != nil && n.Kids[0].Type().Float:
		field = "IfFloatingPoint"
	case len(n.Uses) == 0 || name == "LOAD":
	case states(n, "IsSignExtLoad"):
		field = "IfSignExtend"
	case states(n, "IsZeroExtLoad"):
		field = "IfZeroExtend"
	}
	switch word := opcodeWord(cmp.Or(equivalent.Field(field).Def(), equivalent.Field("I").Def()).Name()); word {
	case "load", "sextload", "zextload":
		return "ld", equivalent
	case "store":
		return "st", equivalent
	default:
		return word, equivalent
	}
}

// readsFloats reports whether an opcode looks into a number's format. Generic MIR knows one format at each width.
func readsFloats(word string) bool {
	switch word {
	case "freeze", "fshl", "fshr":
		return false
	case "sitofp", "uitofp", "is_fpclass", "lround", "llround":
		return true
	}
	return word[0] == 'f' || strings.HasPrefix(word, "strict_") || strings.Contains(word, "_f") && !strings.HasPrefix(word, "constant") ||
		strings.HasPrefix(word, "intrinsic_") && !isCall(word)
}

// isCall reports whether an opcode calls an intrinsic.
func isCall(word string) bool {
	return word == "intrinsic" || word == "intrinsic_w_side_effects" || strings.HasPrefix(word, "intrinsic_convergent")
}

// takesPointers reports whether a value of an operation can be a pointer where SelectionDAG has an integer.
func takesPointers(t *term, p mir.Param) bool {
	if t.signature == nil || p.Kind == mir.KindNone || p.Var == mir.PointerVar {
		return true
	}
	switch t.signature.Name {
	case "G_LOAD", "G_STORE", "G_SELECT", "G_ATOMIC_CMPXCHG", "G_ATOMICRMW_XCHG", "G_IMPLICIT_DEF", "G_FREEZE", "G_CONSTANT":
		return p.Var == 0
	case "G_ICMP":
		return p.Var == 1
	}
	return t.word == "copy"
}
