// Prints what C's scalar operations give on edge values, at each type.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
#define COUNT(array) (sizeof array / sizeof *array)

static uint64_t sum;
static _Thread_local uint64_t calls;

KEEP static void note(uint64_t x) { sum = (sum ^ x) * 0x100000001b3 + (sum >> 29) + calls++; }

KEEP static void noteFloat(double x) {
  union { double f; uint64_t bits; } u = {x};
  note(x == x ? u.bits : 1);
}

#define INTEGERS(name, T, U)                                                                                           \
  KEEP static void name(T a, T b, T *p) {                                                                              \
    enum { W = 8 * sizeof(T) };                                                                                        \
    int n = b & (W - 1);                                                                                               \
    note((T)((U)a + (U)b)), note((T)((U)a - (U)b)), note((T)(1u * (U)a * (U)b)), note(a & ~b), note(a | b), note(a ^ b); \
    note((T)((U)a << n)), note(a >> n), note((U)((U)a << n | (U)a >> (-n & (W - 1))));                                 \
    note(a < b), note(a <= b), note(a == b), note(a > 0), note(a > b ? a : b), note((a & 64) ? 7 : b);                  \
    if (b != 0 && b != (T)-1)                                                                                          \
      note(a / b), note(a % b);                                                                                        \
    note(a / 7), note(a % 10);                                                                                         \
    p[n & 3] ^= a, p[1] = (U)p[1] + 128, note(p[1]), note(p[n & 3]);                                                   \
  }                                                                                                                    \
  KEEP static void name##Bits(T a, T b) {                                                                              \
    T r;                                                                                                               \
    note(__builtin_add_overflow(a, b, &r)), note(r), note(__builtin_sub_overflow(a, b, &r)), note(r);                  \
  }                                                                                                                    \
  KEEP static void name##Floats(T a) { noteFloat((float)a), noteFloat((double)a); }

INTEGERS(s8, int8_t, uint8_t) INTEGERS(u8, uint8_t, uint8_t) INTEGERS(s16, int16_t, uint16_t) INTEGERS(u16, uint16_t, uint16_t)
INTEGERS(s32, int32_t, uint32_t) INTEGERS(u32, uint32_t, uint32_t) INTEGERS(s64, int64_t, uint64_t) INTEGERS(u64, uint64_t, uint64_t)

#define FLOATS(name, T)                                                                                                \
  KEEP static void name##Sums(T a, T b) { noteFloat(a + b), noteFloat(a - b), noteFloat(a * b), noteFloat(a / b), noteFloat(a * (T)0.1); } \
  KEEP static void name##Signs(T a, T b) { noteFloat(-a), noteFloat(a < 0 ? -a : a), noteFloat(a < b ? a : b); }       \
  KEEP static void name##Tests(T a, T b) {                                                                             \
    note(a < b), note(a <= b), note(a == b), note(a != b), note(!(a > b)), note(__builtin_isunordered(a, b));          \
    if (a == b)                                                                                                        \
      note(5);                                                                                                         \
  }                                                                                                                    \
  KEEP static void name##Casts(T a, int b) {                                                                           \
    noteFloat((float)a), noteFloat((T)b);                                                                              \
    if (a > -1e9 && a < 1e9)                                                                                           \
      note((int32_t)a), note((int64_t)a);                                                                              \
  }

FLOATS(single, float) FLOATS(twice, double) FLOATS(extended, long double)

KEEP static void wide(uint64_t a, uint64_t b) {
  unsigned __int128 x = (unsigned __int128)a << 64 | b, y = x + ((unsigned __int128)b << 64 | a);
  note(y >> 64), note(y), note((x - a) >> 64);
}

KEEP static void product(uint64_t a, uint64_t b) { note((unsigned __int128)a * b >> 64); }
KEEP static void swaps(uint64_t a) { note(__builtin_bswap64(a)), note(__builtin_bswap32(a)); }
KEEP static void trailing(uint64_t a) { note(a ? __builtin_ctzll(a) : 99); }
KEEP static void leading(uint64_t a) { note(a ? __builtin_clzll(a) : 99); }
KEEP static void ones(uint64_t a) { note(__builtin_popcountll(a)); }
KEEP static bool truths(bool a, bool *b) { return *b = a != *b; }

KEEP static void atomics(uint64_t a, uint64_t *p) {
  __atomic_store_n(p, a, __ATOMIC_SEQ_CST);
  __atomic_store_n((uint16_t *)p, 9, __ATOMIC_RELEASE);
  note(__atomic_load_n(p, __ATOMIC_ACQUIRE));
}

static const uint64_t integers[] = {0, 1, 2, 31, 127, 128, 255, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0x123456789abcdef, 1ull << 63, -129, -1};
static const double floats[] = {0, -0.0, 1, -1.5, 3.75, 1e-310, 123456.789, -1e30, 1 / 0.0, __builtin_nan("")};

#define RUN(name) name(a, b, (void *)memory), name##Bits(a, b), name##Floats(a)
#define RUN_FLOATS(name) name##Sums(a, b), name##Signs(a, b), name##Tests(a, b), name##Casts(a, i - j)

int main(void) {
  uint64_t memory[4] = {0};
  bool truth = false;
  for (unsigned i = 0; i < COUNT(integers); i++) {
    for (unsigned j = 0; j < COUNT(integers); j++) {
      uint64_t a = integers[i], b = integers[j];
      RUN(s8), RUN(u8), RUN(s16), RUN(u16), RUN(s32), RUN(u32), RUN(s64), RUN(u64);
      wide(a, b), product(a, b), swaps(a), trailing(a), leading(a), ones(a), atomics(a, memory), note(truths(a < b, &truth));
    }
    printf("%lx\n", sum);
  }
  for (int i = 0; i < COUNT(floats); i++) {
    for (int j = 0; j < COUNT(floats); j++) {
      double a = floats[i], b = floats[j];
      RUN_FLOATS(single), RUN_FLOATS(twice), RUN_FLOATS(extended);
    }
    printf("%lx\n", sum);
  }
}
