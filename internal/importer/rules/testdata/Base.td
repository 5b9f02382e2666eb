// A 32-bit machine with integer, float and vector registers, on which the other files build.
include "llvm/Target/Target.td"

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }

let Namespace = "Toy" in {
  def lo : SubRegIndex<32>;
  def hi : SubRegIndex<32, 32>;
  def scalar : SubRegIndex<32>;
  foreach i = 0...7 in {
    def R#i : Register<"r"#i>;
    def F#i : Register<"f"#i>;
    def D#i : Register<"d"#i>;
    def V#i : Register<"v"#i> {
      let SubRegs = [!cast<Register>("F"#i)];
      let SubRegIndices = [scalar];
    }
  }
  foreach i = 0...3 in
    def P#i : Register<"p"#i> {
      let SubRegs = [!cast<Register>("R"#!mul(i, 2)), !cast<Register>("R"#!add(!mul(i, 2), 1))];
      let SubRegIndices = [lo, hi];
      let CoveredBySubRegs = true;
    }
  def FLAGS : Register<"flags">;
}

def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;
def PAIR : RegisterClass<"Toy", [i64], 64, (sequence "P%u", 0, 3)>;
def FPR : RegisterClass<"Toy", [f32], 32, (sequence "F%u", 0, 7)>;
def DPR : RegisterClass<"Toy", [f64, v1i64, v1f64], 64, (sequence "D%u", 0, 7)>;
def VPR : RegisterClass<"Toy", [v4i32, v4f32, v8i16, v8bf16, v8f16], 128, (sequence "V%u", 0, 7)>;
def CCR : RegisterClass<"Toy", [i32], 32, (add FLAGS)> {
  let CopyCost = -1;
  let isAllocatable = false;
}
defm : RemapAllTargetPseudoPointerOperands<GPR>;

def GPRB : RegisterBank<"GPRB", [GPR, PAIR]>;
def FPRB : RegisterBank<"FPRB", [FPR, DPR, VPR]>;

class I<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
}

// An instruction that only a Pat selects.
class Plain<dag outs, dag ins> : I<outs, ins> {
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;
}

class Loads<dag outs, dag ins> : Plain<outs, ins> { let mayLoad = true; }
class Stores<dag ins> : Plain<(outs), ins> { let mayStore = true; }

class Feature<string name> : SubtargetFeature<name, "Has_"#name, "true", name>;
class Needs<string name> : Predicate<"Subtarget->has_"#name#"()">;

def simm12 : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
def target : Operand<OtherVT>;

def LI : I<(outs GPR:$d), (ins i32imm:$n), [(set GPR:$d, imm:$n)]>;
let hasSideEffects = true in
def USE : I<(outs), (ins variable_ops)>;
