// A target with a pattern for each thing that inference does. It follows either Classes.td or LLVM's Target.td.

def IsLong : Predicate<"isLong()">;
def HasVectors : Predicate<"hasVectors()">;
def Long : HwMode<[IsLong]>;
def Word : ValueTypeByHwMode<[DefaultMode, Long], [i32, i64]>;

let Namespace = "Toy" in {
  def low : SubRegIndex<32>;
  def high : SubRegIndex<32, 32>;
  foreach i = 0...3 in {
    def R#i : Register<"r"#i>;
    def W#i : Register<"w"#i>;
    def F#i : Register<"f"#i>;
    def V#i : Register<"v"#i>;
  }
  let SubRegs = [R0, R1], SubRegIndices = [low, high] in def D0 : Register<"d0">;
  def K0 : Register<"k0">;
  def FLAGS : Register<"flags">;
}
def GPR : RegisterClass<"Toy", [i32], 32, (add R0, R1, R2, R3)>;
def Pair : RegisterClass<"Toy", [i64, v2i32], 64, (add D0)>;
let Size = 64 in def Words : RegisterClass<"Toy", [Word], 32, (add W0, W1, W2, W3)>;
def FPR : RegisterClass<"Toy", [f32], 32, (add F0, F1, F2, F3)>;
def VR : RegisterClass<"Toy", [v4i32, v2i64, v4f32], 128, (add V0, V1, V2, V3)>;
def KR : RegisterClass<"Toy", [v4i1], 8, (add K0)>;
let isAllocatable = 0 in def Status : RegisterClass<"Toy", [i32], 32, (add FLAGS)>;
def Vec : RegisterOperand<VR>;

def memory : Operand<iPTR> { let MIOperandInfo = (ops GPR, i32imm); }
def label : Operand<OtherVT>;
def rounding : OperandWithDefaultOps<i32, (ops (i32 7))>;
def address : ComplexPattern<iPTR, 2, "address">;

class Node<int gives, int takes, list<SDTypeConstraint> types, list<SDNodeProperty> all = []>
    : SDNode<"ToyISD::" # NAME, SDTypeProfile<gives, takes, types>, all>;
defvar alike = [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>];
def plus : Node<1, 2, alike # [SDTCisInt<0>], [SDNPCommutative]>;
def disjoint : Node<1, 2, alike # [SDTCisInt<0>]>;
def minus : Node<1, 2, alike>;
def fplus : Node<1, 2, alike # [SDTCisFP<0>]>;
def borrow : Node<2, 2, [SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisVT<1, i32>]>;
def compare : Node<1, 3, [SDTCisVT<0, i32>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;
def narrow : Node<1, 1, [SDTCisInt<0>, SDTCisOpSmallerThanOp<0, 1>]>;
def extend : Node<1, 2, [SDTCisSameAs<0, 1>, SDTCisVTSmallerThanOp<2, 1>]>;
def lane : Node<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>;
def half : Node<1, 1, [SDTCisSubVecOfVec<0, 1>]>;
def test : Node<1, 1, [SDTCVecEltisVT<0, i1>, SDTCVecEltisVT<1, f32>, SDTCisSameNumEltsAs<0, 1>]>;
def convert : Node<1, 1, [SDTCisVec<0>, SDTCisFP<1>, SDTCisSameSizeAs<0, 1>]>;
def get : Node<1, 1, [SDTCisPtrTy<1>], [SDNPHasChain, SDNPMayLoad]>;
def put : Node<0, 2, [SDTCisPtrTy<1>], [SDNPHasChain, SDNPMayStore]>;
def jump : Node<0, 2, [SDTCisVT<0, OtherVT>], [SDNPHasChain, SDNPSideEffect]>;

def int_toy_count : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;
def int_toy_peek : Intrinsic<[llvm_i32_ty], [llvm_ptr_ty], [IntrReadMem]>;
def int_toy_wait : Intrinsic<[], []>;

def negated : SDNodeXForm<imm, [{ return negate(N); }]>;
def tiny : ImmLeaf<i32, [{ return Imm < 8; }]>;
def negative : ImmLeaf<i32, [{ return Imm < 0; }], negated>;
def fresh : PatLeaf<(i32 GPR:$value), [{ return isFresh(N); }]>;
def plain : PatFrag<(ops node:$p), (get node:$p), [{ return isPlain(N); }]>;
def plain32 : PatFrag<(ops node:$p), (i32 (plain node:$p))>;
def sum : PatFrags<(ops node:$a, node:$b), [(plus node:$a, node:$b), (disjoint node:$b, node:$a)]>;
def asWords : PatFrag<(ops node:$v), (v4i32 (bitconvert node:$v))>;
def anyWords : PatFrag<(ops node:$p), (asWords (v4i32 (plain node:$p)))>;

class Op<dag results, dag operands, list<dag> trees = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = results;
  let InOperandList = operands;
  let Pattern = trees;
}
def ADD : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sum GPR:$a, GPR:$b))]>;
let AddedComplexity = 10 in
def ADDM : Op<(outs GPR:$d), (ins GPR:$a, memory:$p), [(set GPR:$d, (plus GPR:$a, (plain32 address:$p)))]>;
def SUBI : Op<(outs GPR:$d), (ins GPR:$a, i32imm:$n), [(set i32:$d, (plus i32:$a, negative:$n))]>;
def ADDW : Op<(outs Words:$d), (ins Words:$a, Words:$b), [(set Words:$d, (minus Words:$a, Words:$b))]>;
let Defs = [FLAGS] in {
  def SUB : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, FLAGS, (borrow GPR:$a, GPR:$b))]>;
  def CMP : Op<(outs), (ins GPR:$a), [(set FLAGS, (compare GPR:$a, 0, SETEQ))]>;
}
let Uses = [FLAGS] in def JUMP : Op<(outs), (ins label:$to), [(jump bb:$to, FLAGS)]>;
def FADD : Op<(outs FPR:$d), (ins FPR:$a, FPR:$b, rounding:$r), [(set FPR:$d, (fplus FPR:$a, FPR:$b))]>;
def FSUB : Op<(outs FPR:$d), (ins rounding:$r, FPR:$a, FPR:$b), [(set FPR:$d, (null_frag FPR:$a, FPR:$b))]>;
def SEXT : Op<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (extend GPR:$a, i8))]>;
def STORE : Op<(outs), (ins memory:$p, GPR:$v), [(put GPR:$v, address:$p)]>;
def WAIT : Op<(outs), (ins), [(int_toy_wait)]>;
def LOAD : Op<(outs GPR:$d), (ins memory:$p)>;
def MOVE : Op<(outs GPR:$d), (ins i32imm:$n)>;
def COUNT : Op<(outs GPR:$d), (ins GPR:$a)>;
def UNUSED : Op<(outs), (ins)>;
let hasSideEffects = 0, mayLoad = 1 in def PREFETCH : Op<(outs), (ins memory:$p)>;
let Predicates = [HasVectors] in {
  def VADDM : Op<(outs Vec:$d), (ins Vec:$a, memory:$p), [(set (v4i32 Vec:$d), (plus Vec:$a, (anyWords address:$p)))]>;
  def TEST : Op<(outs KR:$d), (ins VR:$a), [(set KR:$d, (test VR:$a))]>;
  def CONVERT : Op<(outs VR:$d), (ins VR:$a), [(set VR:$d, (v2i64 (convert VR:$a)))]>;
  def LANE : Op<(outs FPR:$d), (ins VR:$a), [(set FPR:$d, (lane VR:$a, 0))]>;
  def HALF : Op<(outs Pair:$d), (ins VR:$a), [(set Pair:$d, (half VR:$a))]>;
  def ZERO : Op<(outs VR:$d), (ins), [(set VR:$d, (v4i32 immAllZerosV))]>;
}

def twice : OutPatFrag<(ops node:$x), (ADD $x, $x)>;

def Small : Pat<(tiny:$n), (MOVE tiny:$n)>;
def : Pat<(negative:$n), (MOVE negative:$n)>;
def : Pat<(minus GPR:$a, imm:$n), (SUBI GPR:$a, (negated imm:$n))>;
def : Pat<(sum fresh:$a, (sum GPR:$b, 1)), (ADD (twice $a), $b)>;
def : Pat<(minus GPR:$a, GPR:$a), (MOVE 0)>;
def : Pat<(plain32 (address GPR:$base, i32imm:$offset)), (LOAD GPR:$base, i32imm:$offset)>;
def : Pat<(int_toy_peek address:$p), (LOAD address:$p)>;
def : Pat<(i32:$ignored (int_toy_count GPR:$a)), (COUNT $a)>;
def : Pat<(minus f32:$a, f32:$b), (FSUB $a, $b)>;
def : Pat<(fplus f32:$a, (minus f32:$b, f32:$b)), (FADD $a, $b, 1)>;
def : Pat<(narrow i64:$a), (EXTRACT_SUBREG $a, low)>;
def : Pat<(i64 (bitconvert GPR:$a)), (INSERT_SUBREG (IMPLICIT_DEF), $a, low)>;
def : Pat<(v2i32 (bitconvert GPR:$a)), (REG_SEQUENCE Pair, $a, low, (MOVE 1), high)>;
def : Pat<(f32 (bitconvert GPR:$a)), (COPY_TO_REGCLASS GPR:$a, FPR)>;
def : Pat<(asWords v4f32:$a), (v4i32 VR:$a)>;
def : Pat<(v4f32 (minus v4f32:$a, immAllZerosV)), (CONVERT (CONVERT $a))>;
def : Pat<(i64 (disjoint Words:$a, Words:$b)), (ADDW $a, $b)>;
// The intrinsic alone would fit every type of the class. The cast on the operand of widened is not kept.
def counted : PatFrags<(ops node:$a), [(int_toy_count node:$a), (minus node:$a, immAllZerosV)]>;
def : Pat<(v4i32 (counted VR:$a)), (CONVERT $a)>;
def widened : PatFrag<(ops node:$a), (v4i32 (bitconvert (i8 node:$a)))>;
def : Pat<(widened GPR:$a), (COPY_TO_REGCLASS $a, VR)>;
def : Pat<(null_frag GPR:$a), (COUNT $a)>;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
