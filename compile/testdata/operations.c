/* Runs each operation as tblgen built it and as llc did, on every pair of edge values. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 64 };
typedef struct { _Alignas(SIZE) unsigned char bytes[SIZE]; } value;
typedef void function(const value *a, const value *b, const value *c, value *result, value *second);
struct pool { const value *values; int count; };
struct operation {
  const char *name;
  function *ours, *theirs;
  int (*defined)(const value *a, const value *b, const value *c);
  struct pool operands[3];
  int bits, is_float; /* of the first result */
};

#include "operations.h"

#ifdef __riscv
/* llc's code calls these, which GCC 12 lacks. A half is in the low bits of a float register. */
union half { float f; unsigned bits; };

float __extendhfsf2(float x) {
  unsigned h = (union half){x}.bits, exponent = h >> 10 & 31, fraction = h & 1023;
  float size = exponent == 31 ? (fraction ? NAN : INFINITY) : exponent ? ldexpf(1024 + fraction, (int)exponent - 25) : ldexpf(fraction, -24);
  return h & 0x8000 ? -size : size;
}

float __trunctfhf2(long double x) {
  unsigned h = isnan(x) ? 0x7E00 : 0x7C00;
  if (fabsl(x) < 65520) {
    int exponent = fabsl(x) < 0x1p-14 ? -14 : ilogbl(x);
    h = (exponent + 14) * 1024 + (int)rintl(ldexpl(fabsl(x), 10 - exponent));
  }
  return (union half){.bits = 0xFFFF0000 | (signbit(x) ? 0x8000 : 0) | h}.f;
}

float __truncsfhf2(float x) { return __trunctfhf2(x); }
float __truncdfhf2(double x) { return __trunctfhf2(x); }
#endif

void round_by(int n) { fesetround((int[]){FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}[n]); }

static int bit(const value *v, int n) { return v->bytes[n / 8] >> n % 8 & 1; }

static int is_nan(const value *v, int bits) {
  int exponent = bits == 16 ? 5 : bits == 32 ? 8 : bits == 64 ? 11 : 15, fraction = 0;
  for (int n = 0; n < exponent; n++)
    if (!bit(v, bits - 2 - n)) return 0;
  for (int n = 0; n < bits - 1 - exponent - (bits == 80); n++) fraction |= bit(v, n);
  return fraction;
}

/* What a store leaves in the rest of its last byte is open, and so are the bits of a NaN. */
static void settle(value *v, const struct operation *op) {
  if (op->bits % 8) v->bytes[op->bits / 8] &= (1 << op->bits % 8) - 1;
  if (op->is_float && is_nan(v, op->bits)) memset(v, 0xFF, op->bits / 8);
}

static void show(const char *label, const value *v) {
  int n = SIZE - 1;
  while (n > 0 && (v->bytes[n] == 0 || v->bytes[n] == 0xA5)) n--;
  for (printf(" %s ", label); n >= 0; n--) printf("%02x", v->bytes[n]);
}

static int agrees(const struct operation *op, long *runs) {
  const struct pool *p = op->operands;
  for (int i = 0; i < p[0].count; i++)
    for (int j = 0; j < p[1].count; j++) {
      const value *a = &p[0].values[i], *b = &p[1].values[j], *c = &p[2].values[(i * 5 + j * 3) % p[2].count];
      value got[2], want[2];
      if (!op->defined(a, b, c)) continue;
      memset(got, 0xA5, sizeof got);
      memset(want, 0xA5, sizeof want);
      op->ours(a, b, c, &got[0], &got[1]);
      op->theirs(a, b, c, &want[0], &want[1]);
      settle(got, op), settle(want, op), ++*runs;
      if (memcmp(got, want, sizeof got)) {
        printf("%s:", op->name);
        show("a", a), show("b", b), show("c", c), show("gives", &got[0]), show("and", &got[1]), show("not", &want[0]), show("and", &want[1]);
        return puts(""), 0;
      }
    }
  return 1;
}

int main(void) {
  setbuf(stdout, NULL);
  for (unsigned n = 0; n < sizeof operations / sizeof *operations; n++) {
    long runs = 0;
    if (agrees(&operations[n], &runs) && runs == 0) printf("%s: never defined\n", operations[n].name);
  }
  puts("done");
  return 0;
}
