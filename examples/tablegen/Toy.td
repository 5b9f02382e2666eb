// A small load-store machine, as LLVM would describe it. docs/from-tablegen.md imports it.
include "llvm/Target/Target.td"

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiply">;
def HasMul : Predicate<"Subtarget->hasMul()">;
def : Processor<"small", NoItineraries, []>;
def : Processor<"big", NoItineraries, [FeatureMul]>;

let Namespace = "Toy" in
foreach i = 0...7 in
  def R#i : Register<"r"#i>;
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;
def GPRB : RegisterBank<"GPRB", [GPR]>;
defm : RemapAllTargetPseudoPointerOperands<GPR>;

// The import translates this C++.
def simm12 : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
def log2 : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(Log2_32(N->getZExtValue()), SDLoc(N), MVT::i32);
}]>;
def pow2 : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }], log2>;

// What these mean is in C++ files, and so has to be mapped.
def Addr : ComplexPattern<i32, 2, "selectAddr">;
def ToyAndNot : SDNode<"ToyISD::ANDN", SDTIntBinOp>;

def mem : Operand<i32> {
  let MIOperandInfo = (ops GPR, simm12);
}

class I<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
}

multiclass ALU<SDNode op> {
  def rr : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (op GPR:$a, GPR:$b))]>;
  def ri : I<(outs GPR:$d), (ins GPR:$a, simm12:$b), [(set GPR:$d, (op GPR:$a, simm12:$b))]>;
}

defm ADD : ALU<add>;
defm AND : ALU<and>;
defm XOR : ALU<xor>;
defm SHL : ALU<shl>;

def ANDN : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (ToyAndNot GPR:$a, GPR:$b))]>;
def MUL : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (mul GPR:$a, GPR:$b))]>, Requires<[HasMul]>;
def LI : I<(outs GPR:$d), (ins i32imm:$n), [(set GPR:$d, imm:$n)]>;

def LW : I<(outs GPR:$d), (ins mem:$p), [(set GPR:$d, (load Addr:$p))]>;
def LB : I<(outs GPR:$d), (ins mem:$p), [(set GPR:$d, (sextloadi8 Addr:$p))]>;
def SW : I<(outs), (ins GPR:$v, mem:$p), [(store GPR:$v, Addr:$p)]>;

let isTerminator = true, isReturn = true, hasSideEffects = false in
def RET : I<(outs), (ins)>;

def : Pat<(mul GPR:$x, pow2:$c), (SHLri GPR:$x, pow2:$c)>;

def ToyInstrInfo : InstrInfo;
def Toy : Target {
  let InstructionSet = ToyInstrInfo;
}
