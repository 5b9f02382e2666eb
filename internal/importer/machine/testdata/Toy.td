// A machine with one of everything. It goes after Classes.td, or after LLVM's Target.td.

def HasWide : SubtargetFeature<"wide", "Wide", "true", "Registers of {64} bits">;
def HasFloat : SubtargetFeature<"float", "Float", "true", "">;
def HasVectors : SubtargetFeature<"vec1.5", "Vectors", "true", "", [HasFloat]>;
def HasMasks : SubtargetFeature<"masks", "Masks", "true", "", [HasVectors, HasFloat]>;
def SlowShift : SubtargetFeature<"slow-shift", "SlowShift", "true", "">;
def : Processor<"tiny+", NoItineraries, []>;
def : Processor<"generic", NoItineraries, [HasWide]>;
def : Processor<"big-1", NoItineraries, [HasWide, HasFloat, HasMasks], [SlowShift]>;

def Long : HwMode<[Predicate<"Subtarget->isLong()">]>;
def Word : ValueTypeByHwMode<[DefaultMode, Long], [i32, i64]>;

def low8 : SubRegIndex<8>;
def low32 : SubRegIndex<32>;
def high32 : SubRegIndex<32, 32>;
def scalar : SubRegIndex<64>;
def first : SubRegIndex<-1>;
def second : SubRegIndex<-1, -1>;
def even : SubRegIndex<64>;
def odd : SubRegIndex<64, 64>;
def odd_low32 : ComposedSubRegIndex<odd, low32>;

class Reg<list<SubRegIndex> indices = [], list<Register> parts = []> : Register<""> {
  let Namespace = "Toy";
  let SubRegIndices = indices;
  let SubRegs = parts;
}
foreach n = 0...3 in {
  def B#n : Reg;
  def W#n : Reg<[low8], [!cast<Register>("B"#n)]>;
}
foreach n = 4...7 in def W#n : Reg;
foreach n = 0...7 in def X#n : Reg<[low32], [!cast<Register>("W"#n)]>;
let isArtificial = 1 in def UPPER : Reg;
let isConstant = 1 in def WZ : Reg;
def XZ : Reg<[low32, high32], [WZ, UPPER]>;
foreach n = 0...11 in {
  def D#n : Reg;
  def V#n : Reg<[scalar], [!cast<Register>("D"#n)]>;
}
foreach n = 0...3 in def K#n : Reg;
def FLAGS : Reg;
def ROUNDING : Reg;
def TIMER : Reg;

class Class<list<ValueType> types, dag members> : RegisterClass<"Toy", types, 8, members>;
def Bytes : Class<[i8], (sequence "B%u", 0, 3)>;
def Narrow : Class<[i32], (add (sequence "W%u", 0, 7), WZ)>;
def Wide : Class<[i64], (add (sequence "X%u", 0, 7), XZ)>;
let Size = 64 in def WideIndex : Class<[Word], (sub Wide, X7, XZ)>;
def Doubles : Class<[f64, f32], (sequence "D%u", 0, 11)>;
def Vectors : Class<[v4i32], (sequence "V%u", 0, 11)>;
def Shuffled : Class<[v4i32], (interleave (rotl (trunc Vectors, 3), 1), (rotr (shl Vectors, 9), 4))>;
def Sparse : Class<[v4i32], (and (sequence "V%u", 10, 0, 2), (decimate Vectors, 3))>;
def Masks : Class<[v8i1], (sequence "K%u", 0, 3)>;
let CopyCost = -1, isAllocatable = 0 in def Flags : Class<[i32], (add FLAGS)>;
let isAllocatable = 0 in def Timers : Class<[i32], (add TIMER)>;
def WideTuples : RegisterTuples<[even, odd], [(add X0, X2), (add X1, X3)]>;
def MaskTuples : RegisterTuples<[first, second], [(decimate Masks, 2), (decimate (shl Masks, 1), 2)]>;
let Size = 128 in def WidePairs : Class<[untyped], (add WideTuples)>;
let Size = 16 in def MaskPairs : Class<[untyped], (add MaskTuples)>;
def Pointers : RegClassByHwMode<[DefaultMode, Long], [Narrow, Wide]>;

def General : RegisterBank<"GPR", [Wide]>;
def Floating : RegisterBank<"FPR", [Vectors]>;

def address : Operand<iPTR> { let MIOperandInfo = (ops Pointers:$base, WideIndex, i32imm:$offset); }
def label : Operand<OtherVT>;
def rounding : OperandWithDefaultOps<i32, (ops (i32 7))>;
def VectorOperand : RegisterOperand<Vectors>;

class Op<dag results, dag operands, string constraints = ""> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = results;
  let InOperandList = operands;
  let Constraints = constraints;
}
let mayLoad = 0, mayStore = 0, hasSideEffects = 0 in {
  let Defs = [FLAGS] in def ADD : Op<(outs Wide:$d), (ins Wide:$a, Wide:$b), "$a = $d">;
  let Uses = [FLAGS] in def SET : Op<(outs Narrow:$d), (ins i32imm:$cc)>;
  let Uses = [X0, X1], Defs = [X0, FLAGS] in def DIV : Op<(outs), (ins Wide:$x1)>;
  let Uses = [ROUNDING] in def VADD : Op<(outs VectorOperand:$d), (ins Vectors:$a, Vectors:$b, rounding:$mode), "@earlyclobber $d">;
  def BUMP : Op<(outs Wide:$d), (ins WideIndex:$a), "$d = $a">;
  def CAST : Op<(outs Wide:$d), (ins Vectors:$a), "$d = $a">;
  def TEST : Op<(outs Flags:$d), (ins Masks:$k)>;
  def G_TWIST : Op<(outs Wide:$d), (ins Wide:$a)>;
  def nop : Op<(outs), (ins)>;
  let isBranch = 1, isTerminator = 1, Uses = [FLAGS] in def BRANCH : Op<(outs), (ins label:$to, i32imm:$cc)>;
  let isCall = 1, Uses = [X0, X7] in def CALL : Op<(outs), (ins Wide:$callee, variable_ops)>;
  let isReturn = 1, isTerminator = 1 in def RET : Op<(outs), (ins)>;
  let Defs = [X7, FLAGS], Uses = [X7] in def ADJCALLSTACKDOWN : Op<(outs), (ins i32imm:$n, unknown:$m)>;
}
let mayLoad = 1, mayStore = 0, hasSideEffects = 0 in {
  def LOAD : Op<(outs Wide:$d), (ins address:$p)>;
  def LOAD_STEP : Op<(outs Wide:$d, Pointers:$next), (ins address:$p), "$p.base = $next">;
  def LOAD_NAMED : Op<(outs Wide:$d, Pointers:$next), (ins (address $b, $i, $o):$p), "$next = $b">;
}
def MYSTERY : Op<(outs Timers:$d), (ins)>;

def ToyInstructions : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstructions; }
