// As few classes as Toy.td needs, for tests that run without LLVM's.

class ValueType<int width, int lanes = 0> {
  int Size = width;
  int nElem = lanes;
  ValueType ElementType = ?;
  bit isVector = !gt(lanes, 0);
  bit isInteger = !gt(width, 0);
  bit isFP = 0;
}
foreach n = [1, 8, 16, 32, 64] in def i#n : ValueType<n>;
let isInteger = 0, isFP = 1 in foreach n = [32, 64] in def f#n : ValueType<n>;
let ElementType = i1 in def v8i1 : ValueType<8, 8>;
let ElementType = i32 in def v4i32 : ValueType<128, 4>;
let isInteger = 0 in def untyped : ValueType<8>;
def OtherVT : ValueType<0>;
def iPTR : ValueType<0>;

class Predicate<string text>;
class HwMode<list<Predicate> predicates>;
def DefaultMode : HwMode<[]>;
class HwModeSelect<list<HwMode> modes> { list<HwMode> Modes = modes; }
class ValueTypeByHwMode<list<HwMode> m, list<ValueType> o> : HwModeSelect<m>, ValueType<0> { list<ValueType> Objects = o; }

class SubRegIndex<int size, int offset = 0> { int Size = size; int Offset = offset; list<SubRegIndex> ComposedOf = []; list<SubRegIndex> CoveringSubRegIndices = []; }
class ComposedSubRegIndex<SubRegIndex a, SubRegIndex b> : SubRegIndex<b.Size, !add(a.Offset, b.Offset)> { let ComposedOf = [a, b]; }
class Register<string name> {
  string Namespace = "";
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit isConstant = 0;
  bit isArtificial = 0;
}
class RegisterClass<string space, list<ValueType> types, int align, dag members> {
  list<ValueType> RegTypes = types;
  dag MemberList = members;
  int Size = 0;
  int CopyCost = 1;
  bit isAllocatable = 1;
}
class RegClassByHwMode<list<HwMode> m, list<RegisterClass> o> : HwModeSelect<m> { list<RegisterClass> Objects = o; }
class RegisterTuples<list<SubRegIndex> indices, list<dag> sets> { list<SubRegIndex> SubRegIndices = indices; list<dag> SubRegs = sets; }
class RegisterBank<string name, list<RegisterClass> classes> { string Name = name; list<RegisterClass> RegisterClasses = classes; }
class PointerLikeRegClass<int kind> { int RegClassKind = kind; }
foreach word = ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence", "ops", "outs", "ins", "variable_ops", "unknown"] in
  def "" # word;

class Operand<ValueType type> { ValueType Type = type; dag MIOperandInfo = (ops); }
class RegisterOperand<RegisterClass c> { RegisterClass RegClass = c; }
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> { dag DefaultOps = defaults; }
def i32imm : Operand<i32>;

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  list<Register> Uses = [];
  list<Register> Defs = [];
  string Constraints = "";
  bit mayLoad;
  bit mayStore;
  bit hasSideEffects;
  bit isCall = 0;
  bit isReturn = 0;
  bit isBranch = 0;
  bit isTerminator = 0;
}
let Namespace = "TargetOpcode" in def COPY : Instruction;

class SubtargetFeature<string name, string member, string value, string text, list<SubtargetFeature> implies = []> {
  string Name = name;
  string Desc = text;
  list<SubtargetFeature> Implies = implies;
}
class Itineraries;
def NoItineraries : Itineraries;
class Processor<string name, Itineraries model, list<SubtargetFeature> features, list<SubtargetFeature> tuning = []> {
  string Name = name;
  list<SubtargetFeature> Features = features;
  list<SubtargetFeature> TuneFeatures = tuning;
}
class InstrInfo;
class Target { InstrInfo InstructionSet; }
