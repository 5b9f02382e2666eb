include "Base.td"

def FeatureMul : Feature<"mul">;
def FeatureWide : Feature<"wide">;
def HasMul : Needs<"mul">;
def HasEither : Predicate<"Subtarget->has_mul() || Subtarget->has_wide()">;

// Integers

multiclass ALU<SDNode op> {
  def rr : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (op GPR:$a, GPR:$b))]>;
  def ri : I<(outs GPR:$d), (ins GPR:$a, simm12:$b), [(set GPR:$d, (op GPR:$a, simm12:$b))]>;
}
defm ADD : ALU<add>;
defm AND : ALU<and>;
defm XOR : ALU<xor>;
defm SHL : ALU<shl>;
defm SRA : ALU<sra>;
def SUB : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$b))]>;
let Predicates = [HasMul] in
def MUL : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (mul GPR:$a, GPR:$b))]>;
let Predicates = [HasEither] in
def MULH : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (mulhu GPR:$a, GPR:$b))]>;

// LLVM prefers something else under a feature, which must not stop another rule from emitting the instruction.
def IsNarrow : Predicate<"!Subtarget->has_wide()">;
let Predicates = [IsNarrow] in
def MIN : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (umin GPR:$a, GPR:$b))]>;

def negated : SDNodeXForm<imm, [{ return CurDAG->getSignedTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;
def negatable : ImmLeaf<i32, [{ return isInt<12>(-Imm); }], negated>;
def SubtractConstant : Pat<(sub GPR:$a, negatable:$n), (ADDri GPR:$a, negatable:$n)>;
def Absolute : Pat<(abs GPR:$a), (SUB (XORrr GPR:$a, (SRAri GPR:$a, 31)), (SRAri GPR:$a, 31))>;
def ExtendByte : Pat<(sext_inreg GPR:$a, i8), (SRAri (SHLri GPR:$a, 24), 24)>;
def Invert : Pat<(and GPR:$a, (not GPR:$b)), (XORrr (ANDrr GPR:$a, GPR:$b), GPR:$a)>;

// LLVM reads a constant as signed at its width, however it is written.
def ANDHIGH : Plain<(outs GPR:$d), (ins GPR:$a)>;
def : Pat<(and GPR:$a, 0xFFFF0000), (ANDHIGH GPR:$a)>;
def high : PatLeaf<(i32 imm), [{ return N->getZExtValue() >= 0xF0000000u; }]>;
def ORHIGH : Plain<(outs GPR:$d), (ins GPR:$a, i32imm:$n)>;
def : Pat<(or GPR:$a, high:$n), (ORHIGH GPR:$a, imm:$n)>;

// Order

def ROTATE : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (rotl GPR:$a, GPR:$b))]>;
def ROTATEri : I<(outs GPR:$d), (ins GPR:$a, i32imm:$b), [(set GPR:$d, (rotl GPR:$a, (i32 imm:$b)))]>;
let AddedComplexity = 20, Predicates = [HasMul] in
def SPIN : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (rotl GPR:$a, GPR:$b))]>;
def ZFIRST : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (bswap GPR:$a))]>;
def ASECOND : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (bswap GPR:$a))]>;

// Fixed registers, several results and default operands

let Uses = [R1] in
def SRLr1 : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (srl GPR:$a, R1))]>;
let Defs = [R2] in
def COUNT : I<(outs), (ins GPR:$a), [(set R2, (ctpop GPR:$a))]>;
def DIVREM : I<(outs GPR:$r, GPR:$q), (ins GPR:$a, GPR:$b), [(set GPR:$q, GPR:$r, (sdivrem GPR:$a, GPR:$b))]>;
def always : OperandWithDefaultOps<i32, (ops (i32 14))>;
def guard : PredicateOperand<OtherVT, (ops i32imm, i32imm), (ops (i32 3), (i32 zero_reg))>;
def LEADING : I<(outs GPR:$d), (ins GPR:$a, always:$when), [(set GPR:$d, (ctlz GPR:$a))]>;
def TRAILING : I<(outs GPR:$d), (ins GPR:$a, guard:$when), [(set GPR:$d, (cttz GPR:$a))]>;

// Compares and branches

def SLT : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (setlt GPR:$a, GPR:$b))]>;
def SLTU : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (setult GPR:$a, GPR:$b))]>;
def Greater : Pat<(i32 (setgt GPR:$a, GPR:$b)), (SLT GPR:$b, GPR:$a)>;
def FULT : I<(outs GPR:$d), (ins FPR:$a, FPR:$b), [(set GPR:$d, (setult FPR:$a, FPR:$b))]>;
def FEQ : I<(outs GPR:$d), (ins FPR:$a, FPR:$b), [(set GPR:$d, (seteq FPR:$a, FPR:$b))]>;
def CHOOSE : I<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$t, GPR:$f),
               [(set GPR:$d, (selectcc GPR:$a, GPR:$b, GPR:$t, GPR:$f, SETNE))]>;
let isBranch = true, isTerminator = true in {
  def BEQ : I<(outs), (ins GPR:$a, GPR:$b, target:$to), [(brcond (i32 (seteq GPR:$a, GPR:$b)), bb:$to)]>;
  def BGEU : I<(outs), (ins GPR:$a, GPR:$b, target:$to), [(brcc SETUGE, GPR:$a, GPR:$b, bb:$to)]>;
  def BCC : Plain<(outs), (ins i32imm:$code, GPR:$a, GPR:$b, target:$to)>;
}
def toy_branch : SDNode<"ToyISD::BRANCH", SDTypeProfile<0, 4, [SDTCisVT<0, i32>, SDTCisSameAs<0, 1>, SDTCisVT<2, OtherVT>, SDTCisVT<3, OtherVT>]>,
                        [SDNPHasChain]>;
def : Pat<(toy_branch GPR:$a, GPR:$b, SETLT, bb:$to), (BCC 4, GPR:$a, GPR:$b, bb:$to)>;

// Memory

def address : ComplexPattern<iPTR, 2, "selectAddress">;
def mem : Operand<iPTR> { let MIOperandInfo = (ops GPR, i32imm); }
def LW : I<(outs GPR:$d), (ins mem:$p), [(set GPR:$d, (load address:$p))]>;
def SW : I<(outs), (ins GPR:$v, mem:$p), [(store GPR:$v, address:$p)]>;
def FLW : Loads<(outs FPR:$d), (ins GPR:$base, i32imm:$offset)>;
def : Pat<(f32 (load (address GPR:$base, simm12:$offset))), (FLW GPR:$base, simm12:$offset)>;
def FSW : I<(outs), (ins FPR:$v, mem:$p), [(store FPR:$v, address:$p)]>;
let isBranch = true, isTerminator = true in
def JUMPm : I<(outs), (ins mem:$p), [(brind (i32 (load address:$p)))]>;
def lhu : Loads<(outs GPR:$d), (ins i32imm:$offset, GPR:$base)>;
def : Pat<(i32 (zextloadi16 (address GPR:$base, simm12:$offset))), (lhu simm12:$offset, GPR:$base)>;
def LBU : I<(outs GPR:$d), (ins GPR:$p, GPR:$i), [(set GPR:$d, (zextloadi8 (add (shl GPR:$i, (i32 1)), GPR:$p)))]>;
def INCREASE : I<(outs), (ins mem:$p), [(store (add (i32 (load address:$p)), 1), address:$p)]>;
def FLWD : I<(outs DPR:$d), (ins GPR:$p), [(set DPR:$d, (f64 (extloadf32 GPR:$p)))]>;
def FSDW : I<(outs), (ins DPR:$v, GPR:$p), [(truncstoref32 f64:$v, GPR:$p)]>;
def LBA : I<(outs GPR:$d), (ins GPR:$p), [(set GPR:$d, (atomic_load_8 GPR:$p))]>;
def VLB : I<(outs VPR:$d), (ins GPR:$p), [(set VPR:$d, (v4i32 (sextloadvi8 GPR:$p)))]>;
def aligned : PatFrag<(ops node:$p), (load node:$p), [{ return cast<LoadSDNode>(N)->getAlign() >= 16; }]>;
def VADDm : I<(outs VPR:$d), (ins VPR:$a, GPR:$p), [(set VPR:$d, (add v4i32:$a, (aligned GPR:$p)))]>;
def VL : I<(outs VPR:$d), (ins GPR:$p), [(set VPR:$d, (v4i32 (load GPR:$p)))]>;
def as_operand : SDNodeXForm<frameindex, [{ return CurDAG->getTargetFrameIndex(N->getIndex(), MVT::i32); }]>;
def FRAME : Plain<(outs GPR:$d), (ins i32imm:$slot)>;
def : Pat<(i32 frameindex:$slot), (FRAME (as_operand $slot))>;

// Floats and vectors

def FADD : I<(outs FPR:$d), (ins FPR:$a, FPR:$b), [(set FPR:$d, (any_fadd FPR:$a, FPR:$b))]>;
def FROUND : I<(outs FPR:$d), (ins DPR:$a), [(set FPR:$d, (fpround f64:$a))]>;
def FMADD : I<(outs FPR:$d), (ins FPR:$a, FPR:$b, FPR:$c), [(set FPR:$d, (fadd (fmul FPR:$a, FPR:$b), FPR:$c))]>;
def FLI : I<(outs FPR:$d), (ins f32imm:$n), [(set FPR:$d, fpimm:$n)]>;
def FMV : I<(outs FPR:$d), (ins GPR:$a), [(set FPR:$d, (bitconvert GPR:$a))]>;
def VADD : I<(outs VPR:$d), (ins VPR:$a, VPR:$b), [(set VPR:$d, (add v4i32:$a, v4i32:$b))]>;
def VNOT : I<(outs VPR:$d), (ins VPR:$a), [(set VPR:$d, (vnot v4i32:$a))]>;
def VZERO : I<(outs VPR:$d), (ins), [(set VPR:$d, (v4i32 immAllZerosV))]>;
def VFABS : I<(outs VPR:$d), (ins VPR:$a),
              [(set VPR:$d, (v4f32 (bitconvert (v4i32 (smax (v4i32 (bitconvert v4f32:$a)), immAllZerosV)))))]>;
def DMUL : I<(outs DPR:$d), (ins DPR:$a, DPR:$b), [(set DPR:$d, (mul v1i64:$a, v1i64:$b))]>;
def DEQ : I<(outs DPR:$d), (ins DPR:$a, DPR:$b), [(set DPR:$d, (v1i64 (setoeq v1f64:$a, v1f64:$b)))]>;
def VINSERTm : I<(outs VPR:$d), (ins VPR:$a, GPR:$p), [(set VPR:$d, (vector_insert v8i16:$a, (i32 (extloadi16 GPR:$p)), (iPTR 1)))]>;
def VMOVE : I<(outs VPR:$d), (ins VPR:$a), [(set VPR:$d, (vector_insert v8i16:$a, (i32 (vector_extract v8i16:$a, (iPTR 0))), (iPTR 2)))]>;
def VLANE : I<(outs GPR:$d), (ins VPR:$a, i32imm:$i), [(set GPR:$d, (vector_extract v8i16:$a, (iPTR imm:$i)))]>;
def : Pat<(v8i16 (bitconvert v4i32:$a)), (v8i16 VPR:$a)>;
def : Pat<(v4f32 (scalar_to_vector FPR:$a)), (INSERT_SUBREG (v4f32 (IMPLICIT_DEF)), FPR:$a, scalar)>;
def : Pat<(f32 (extractelt v4f32:$a, (iPTR 0))), (EXTRACT_SUBREG VPR:$a, scalar)>;
def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE PAIR, GPR:$a, lo, (LI 0), hi)>;
def : Pat<(i32 (trunc PAIR:$a)), (EXTRACT_SUBREG PAIR:$a, lo)>;

// Intrinsics

let TargetPrefix = "toy" in {
  def int_toy_mix : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i8_ty], [IntrNoMem, ImmArg<ArgIndex<1>>]>;
  def int_toy_scale : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem]>;
  def int_toy_flush : Intrinsic<[], [llvm_ptr_ty]>;
  def int_toy_clock : Intrinsic<[llvm_i32_ty, llvm_i32_ty], []>;
  def int_toy_vote : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem, IntrConvergent]>;
  def int_toy_peak : Intrinsic<[llvm_anyvector_ty], [LLVMMatchType<0>], [IntrNoMem]>;
}
def large : PatLeaf<(i8 timm), [{ return N->getZExtValue() >= 200; }]>;
def MIX : I<(outs GPR:$d), (ins GPR:$a, i8imm:$n), [(set GPR:$d, (int_toy_mix GPR:$a, large:$n))]>;
def SCALE : I<(outs GPR:$d), (ins GPR:$a, simm12:$n), [(set GPR:$d, (int_toy_scale GPR:$a, simm12:$n))]>;
def SQUARE : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (int_toy_scale GPR:$a, GPR:$a))]>;
def FLUSH : I<(outs), (ins GPR:$p, simm12:$n), [(int_toy_flush (add GPR:$p, simm12:$n))]>;
def CLOCK : I<(outs GPR:$lo, GPR:$hi), (ins), [(set GPR:$lo, GPR:$hi, (int_toy_clock))]>;
def VOTE : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (int_toy_vote GPR:$a))]>;

// The target's own nodes

def toy_twice : SDNode<"ToyISD::TWICE", SDTIntUnaryOp>;
def G_TWICE : GenericInstruction {
  let Namespace = "Toy";
  let OutOperandList = (outs type0:$d);
  let InOperandList = (ins type0:$a);
  let hasSideEffects = false;
}
def : GINodeEquiv<G_TWICE, toy_twice>;
def : Pat<(i32 (toy_twice GPR:$a)), (ADDrr GPR:$a, GPR:$a)>;

def SDTByNumber : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisVT<2, i8>]>;
def toy_shift : SDNode<"ToyISD::SHIFT", SDTByNumber>;
def toy_permute : SDNode<"ToyISD::PERMUTE", SDTByNumber>;
def VSHL : I<(outs VPR:$d), (ins VPR:$a, i8imm:$n), [(set VPR:$d, (v4i32 (toy_shift VPR:$a, timm:$n)))]>;
def VPERM : I<(outs VPR:$d), (ins VPR:$a, i8imm:$n), [(set VPR:$d, (v4i32 (toy_permute VPR:$a, timm:$n)))]>;
def VSWAP : Plain<(outs VPR:$d), (ins VPR:$a)>;
def : Pat<(v4i32 (toy_permute VPR:$a, (i8 0xB1))), (VSWAP VPR:$a)>;

// What is left out

def toy_unknown : SDNode<"ToyISD::UNKNOWN", SDTIntBinOp>;
def toy_test : SDNode<"ToyISD::TEST", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>>;
def secret : ComplexPattern<i32, 1, "selectSecret">;
def odd : ImmLeaf<i32, [{ return lookUp(Imm); }]>;
def scrambled : SDNodeXForm<imm, [{ return scramble(N); }]>;
def IsLucky : Predicate<"Subtarget->isLucky()">;
let Predicates = [IsLucky] in
def LacksAll : Pat<(toy_unknown (i32 secret:$a), odd:$n), (ADDri secret:$a, (scrambled imm:$n))>;
def NoOperation : Pat<(v4f32 (bitconvert v4i32:$a)), (v4f32 VPR:$a)>;
def Brain : Pat<(fadd v8bf16:$a, v8bf16:$b), (VADD VPR:$a, VPR:$b)>;
def NestedStrict : Pat<(fneg (strict_fadd FPR:$a, FPR:$b)), (FADD FPR:$a, FPR:$b)>;
def NoStrict : Pat<(f32 (strict_fceil FPR:$a)), (FADD FPR:$a, FPR:$a)>;
def FoldsAtomic : Pat<(add GPR:$a, (i32 (atomic_load_32 GPR:$p))), (LBU GPR:$p, GPR:$a)>;
def NoCode : Pat<(i32 (setcc FPR:$a, FPR:$b, i32)), (FEQ FPR:$a, FPR:$b)>;
def Unsupplied : Pat<(rotr GPR:$a, (i32 7)), (SRLr1 GPR:$a)>;
def PeakInteger : Pat<(v4i32 (int_toy_peak v4i32:$a)), (VNOT VPR:$a)>;
def PeakFloat : Pat<(v4f32 (int_toy_peak v4f32:$a)), (VFABS VPR:$a)>;
def OneLane : Pat<(vselect v1i64:$on, v1i64:$a, v1i64:$a), (DMUL DPR:$on, DPR:$a)>;
def Skipped : Pat<(i32 (bitreverse GPR:$a)), (ZFIRST GPR:$a)>;
def LEA64 : Plain<(outs PAIR:$d), (ins GPR:$base, i32imm:$offset)>;
def WideAddress : Pat<(i64 (address GPR:$base, i32imm:$offset)), (LEA64 GPR:$base, i32imm:$offset)>;
let Defs = [FLAGS] in
def TEST : I<(outs), (ins GPR:$a), [(set FLAGS, (toy_test GPR:$a))]>;
