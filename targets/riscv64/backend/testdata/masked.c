// Runs each masked operation on each byte of a word, with its operands shifted as LLVM shifts them.
#include <stdint.h>
#include <stdio.h>

typedef long masked(uint32_t *word, long a, long b, long c);
extern masked AtomicSwap, AtomicLoadAdd, AtomicLoadSub, AtomicLoadNand, AtomicLoadUMin, AtomicLoadUMax, AtomicLoadMin, AtomicLoadMax, CmpXchg;

#define CHECK(f, a, b, c, new)                                                        \
  do {                                                                                \
    uint32_t word = before, want = (before & ~mask) | (uint32_t)(uint8_t)(new) << at; \
    if (f(&word, a, b, c) != (int32_t)before || word != want) {                       \
      printf(#f " of %d leaves %x of %x, not %x\n", v, word, before, want);           \
      return 1;                                                                       \
    }                                                                                 \
  } while (0)

int main(void) {
  static const uint8_t edges[] = {0, 1, 2, 0x55, 0x7f, 0x80, 0x81, 0xff};
  for (int n = 0; n < 512; n++) {
    uint8_t old = edges[n & 7], v = edges[n >> 3 & 7];
    int at = 8 * (n >> 6 & 3);
    int32_t mask = 0xffu << at, shifted = (uint32_t)v << at, extended = (uint32_t)(int8_t)v << at;
    uint32_t before = ((n >> 8 ? 0xc3a5f096 : 0x1e2d0f78) & ~mask) | (uint32_t)old << at;
    CHECK(AtomicSwap, shifted, mask, 0, v);
    CHECK(AtomicLoadAdd, shifted, mask, 0, old + v);
    CHECK(AtomicLoadSub, shifted, mask, 0, old - v);
    CHECK(AtomicLoadNand, shifted, mask, 0, ~(old & v));
    CHECK(AtomicLoadUMin, shifted, mask, 0, old < v ? old : v);
    CHECK(AtomicLoadUMax, shifted, mask, 0, old > v ? old : v);
    CHECK(AtomicLoadMin, extended, mask, 56 - at, (int8_t)old < (int8_t)v ? old : v);
    CHECK(AtomicLoadMax, extended, mask, 56 - at, (int8_t)old > (int8_t)v ? old : v);
    CHECK(CmpXchg, shifted, (int32_t)(0x9au << at), mask, old == v ? 0x9a : old);
  }
  puts("done");
}
