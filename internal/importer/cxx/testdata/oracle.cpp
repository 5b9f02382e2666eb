// Just enough of a SelectionDAG for the cases to compile. The arithmetic is LLVM's own.
#define NDEBUG
#include "llvm/ADT/APInt.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <cstdio>
#include <limits>
using namespace llvm;

enum class MVT { i8 = 8, i16 = 16, i32 = 32, i64 = 64 };

struct Constant {
  APInt Value;
  uint64_t getZExtValue() const { return Value.getZExtValue(); }
  int64_t getSExtValue() const { return Value.getSExtValue(); }
  const APInt &getAPIntValue() const { return Value; }
  bool isZero() const { return Value.isZero(); }
  bool isAllOnes() const { return Value.isAllOnes(); }
  MVT getValueType(int) const { return MVT(Value.getBitWidth()); }
};

struct SDLoc {
  SDLoc(Constant *) {}
};

struct Dag {
  int64_t getTargetConstant(uint64_t V, SDLoc, MVT T) { return SignExtend64(V, int(T)); }
  int64_t getTargetConstant(const APInt &V, SDLoc, MVT) { return V.getSExtValue(); }
  int64_t getSignedTargetConstant(int64_t V, SDLoc L, MVT T) { return getTargetConstant(V, L, T); }
} TheDag, *CurDAG = &TheDag;

int64_t getI8Imm(unsigned V, SDLoc) { return int8_t(V); }
int64_t getI32Imm(unsigned V, SDLoc) { return int32_t(V); }
int64_t getI64Imm(uint64_t V, SDLoc) { return V; }

void show(unsigned Bits, int64_t V, int64_t (*Case)(Constant *)) {
  Constant N{APInt(Bits, V, true)};
  std::printf("%lld\n", (long long)Case(&N));
}
