// As few classes as Toy.td needs, for tests that run without LLVM's.

class ValueType<int size, bit integer = 0, bit float = 0> {
  int Size = size;
  int nElem = 1;
  ValueType ElementType = ?;
  bit isVector = 0;
  bit isInteger = integer;
  bit isFP = float;
  bit isOverloaded = 0;
}
class Vector<int lanes, ValueType lane> : ValueType<!mul(lanes, lane.Size), lane.isInteger, lane.isFP> {
  let nElem = lanes;
  let ElementType = lane;
  let isVector = 1;
}
foreach name = ["OtherVT", "iPTR", "untyped"] in def "" # name : ValueType<0>;
let isOverloaded = 1 in foreach name = ["iAny", "vAny"] in def "" # name : ValueType<0>;
foreach n = [1, 8, 16, 32, 64] in def i#n : ValueType<n, 1>;
foreach n = [32, 64] in def f#n : ValueType<n, 0, 1>;
def v4i1 : Vector<4, i1>;
def v2i32 : Vector<2, i32>;
def v4i32 : Vector<4, i32>;
def v2i64 : Vector<2, i64>;
def v4f32 : Vector<4, f32>;

class Predicate<string text>;
class HwMode<list<Predicate> predicates>;
def DefaultMode : HwMode<[]>;
class HwModeSelect<list<HwMode> modes> { list<HwMode> Modes = modes; }
class ValueTypeByHwMode<list<HwMode> m, list<ValueType> o> : HwModeSelect<m>, ValueType<0> { list<ValueType> Objects = o; }

class SubRegIndex<int size, int offset = 0> { string Namespace = ""; int Size = size; int Offset = offset; }
class Register<string name> { string Namespace = ""; list<Register> SubRegs = []; list<SubRegIndex> SubRegIndices = []; }
class RegisterClass<string space, list<ValueType> types, int align, dag members> {
  list<ValueType> RegTypes = types;
  dag MemberList = members;
  int Size = 0;
  bit isAllocatable = 1;
}
foreach word = ["add", "ops", "outs", "ins", "variable_ops", "set", "implicit", "node", "immAllZerosV", "zero_reg"] in def "" # word;
class unknown_class;
def unknown : unknown_class;

class Operand<ValueType type> { ValueType Type = type; dag MIOperandInfo = (ops); }
class RegisterOperand<RegisterClass c> { RegisterClass RegClass = c; }
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> { dag DefaultOps = defaults; }
def i32imm : Operand<i32>;

class Guarded { list<Predicate> Predicates = []; int AddedComplexity = 0; }
class Instruction : Guarded {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  list<dag> Pattern;
  list<Register> Uses = [];
  list<Register> Defs = [];
  bit mayLoad;
  bit mayStore;
  bit hasSideEffects;
}
class Standard<dag inputs> : Instruction {
  let Namespace = "TargetOpcode";
  let OutOperandList = (outs unknown:$result);
  let InOperandList = inputs;
}
def IMPLICIT_DEF : Standard<(ins)>;
def COPY_TO_REGCLASS : Standard<(ins unknown:$value, i32imm:$to)>;
def EXTRACT_SUBREG : Standard<(ins unknown:$whole, i32imm:$at)>;
def INSERT_SUBREG : Standard<(ins unknown:$whole, unknown:$part, i32imm:$at)>;
def REG_SEQUENCE : Standard<(ins unknown:$to, variable_ops)>;
class InstrInfo;
class Target { InstrInfo InstructionSet; }

class SDTypeConstraint<int a, int b = 0, ValueType t = OtherVT> {
  int OperandNum = a;
  int OtherOperandNum = b;
  int OtherOpNum = b;
  int BigOperandNum = b;
  ValueType VT = t;
}
class SDTCisInt<int a> : SDTypeConstraint<a>;
class SDTCisFP<int a> : SDTypeConstraint<a>;
class SDTCisVec<int a> : SDTypeConstraint<a>;
class SDTCisPtrTy<int a> : SDTypeConstraint<a>;
class SDTCisVT<int a, ValueType t> : SDTypeConstraint<a, 0, t>;
class SDTCVecEltisVT<int a, ValueType t> : SDTypeConstraint<a, 0, t>;
class SDTCisSameAs<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisVTSmallerThanOp<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisOpSmallerThanOp<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisEltOfVec<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisSubVecOfVec<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisSameNumEltsAs<int a, int b> : SDTypeConstraint<a, b>;
class SDTCisSameSizeAs<int a, int b> : SDTypeConstraint<a, b>;
class SDTypeProfile<int gives, int takes, list<SDTypeConstraint> all> {
  int NumResults = gives;
  int NumOperands = takes;
  list<SDTypeConstraint> Constraints = all;
}

class SDNodeProperty;
foreach name = ["Commutative", "HasChain", "MayLoad", "MayStore", "SideEffect"] in def SDNP # name : SDNodeProperty;
class SDPatternOperator<list<SDNodeProperty> all = []> { list<SDNodeProperty> Properties = all; }
def null_frag : SDPatternOperator;
class SDNode<string opcode, SDTypeProfile types, list<SDNodeProperty> all = []> : SDPatternOperator<all> { SDTypeProfile TypeProfile = types; }
def imm : SDNode<"", SDTypeProfile<1, 0, [SDTCisInt<0>]>>;
def bb : SDNode<"", SDTypeProfile<1, 0, [SDTCisVT<0, OtherVT>]>>;
def bitconvert : SDNode<"", SDTypeProfile<1, 1, []>>;
class CondCode;
def SETEQ : CondCode;

class SDNodeXForm<SDNode of, code text> { code XFormFunction = text; }
def unchanged : SDNodeXForm<imm, "">;
class PatFrags<dag parameters, list<dag> bodies, code text = "", SDNodeXForm transform = unchanged> : SDPatternOperator {
  dag Operands = parameters;
  list<dag> Fragments = bodies;
  code PredicateCode = text;
  code ImmediateCode = "";
  SDNodeXForm OperandTransform = transform;
}
class PatFrag<dag parameters, dag body, code text = "", SDNodeXForm transform = unchanged> : PatFrags<parameters, [body], text, transform>;
class OutPatFrag<dag parameters, dag body> : PatFrag<parameters, body>;
class PatLeaf<dag body, code text = ""> : PatFrag<(ops), body, text>;
class ImmLeaf<ValueType t, code text, SDNodeXForm transform = unchanged> : PatFrag<(ops), (t imm), "", transform> { let ImmediateCode = text; }
class ComplexPattern<ValueType t, int parts, string function> { ValueType Ty = t; int NumOperands = parts; int Complexity = -1; }
class Pattern<dag from, list<dag> to> : Guarded { dag PatternToMatch = from; list<dag> ResultInstrs = to; }
class Pat<dag from, dag to> : Pattern<from, [to]>;

class LLVMType<ValueType t> { ValueType VT = t; }
class LLVMMatchType<int n> : LLVMType<OtherVT> { int Number = n; }
def llvm_i32_ty : LLVMType<i32>;
def llvm_ptr_ty : LLVMType<iPTR>;
def llvm_anyint_ty : LLVMType<iAny>;
class IntrinsicProperty;
foreach name = ["IntrNoMem", "IntrReadMem"] in def "" # name : IntrinsicProperty;
class Intrinsic<list<LLVMType> gives, list<LLVMType> takes, list<IntrinsicProperty> all = []> : SDPatternOperator {
  list<LLVMType> RetTypes = gives;
  list<LLVMType> ParamTypes = takes;
  list<IntrinsicProperty> IntrProperties = all;
}
