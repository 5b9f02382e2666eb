// Calls each selected probe and its oracle on the same edge values, and prints those that disagree.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64; typedef unsigned __int128 u128;
typedef int8_t s8; typedef int16_t s16; typedef int32_t s32; typedef int64_t s64; typedef __int128 s128;
typedef u64 probe(u64, u64, u64, void *);
struct entry { const char *name; probe *selected; int (*oracle)(u64, u64, u64, void *, u64 *); u64 (*canon)(u64); };

u64 near[4] = {11, 22, 33, 44}, far = 55;
__thread u64 mine = 66, theirs = 77;

#define PUN(to, from, x) ((union { from f; to t; }){x}).t
#define F16(x) PUN(_Float16, u16, x)
#define F32(x) PUN(float, u32, x)
#define F64(x) PUN(double, u64, x)
#define B32(x) PUN(u32, float, x)
#define B64(x) PUN(u64, double, x)
#define LONG(i) (*(long double *)((char *)p + 64 + 16 * (i)))
#define QUAD(i) (*(__float128 *)((char *)p + 128 + 16 * (i)))

static u64 same(u64 r) { return r; }
static u64 nan32(u64 r) { return isnan(F32(r)) ? 1 : r; }
static u64 nan64(u64 r) { return isnan(F64(r)) ? 1 : r; }

#include "oracles.h"

static const u64 edges[] = {
	0, 1, 2, 7, 31, 33, 0x7f, 0x80, 0xff, 0x7c00, 0x7e00, 0x8000, 0xfc00, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000,
	0x3fc00000, 0xc0200000, 0x7f800000, 0x3ff8000000000000, 0xc004000000003c00, 0x7ff0000000000000, 0x7ff8000000000000,
	0x7fffffffffffffff, 0x8000000000000000, 0x123456789abcdef5, -2, -1,
};
enum { N = sizeof edges / sizeof *edges };

// Memory holds integers, then x87 long doubles if there are such, then quads, all made from the arguments.
static void fill(u64 *memory, u64 a, u64 b, u64 c) {
	void *p = memory;
	memset(memory, 0, 256);
	for (int i = 0; i < 8; i++) memory[i] = i % 2 ? c + i : b;
#if __LDBL_MANT_DIG__ == 64
	LONG(0) = isnan(F64(a)) ? NAN : F64(a);
	LONG(1) = isnan(F64(b)) ? NAN : F64(b);
#endif
	memory[16] = c, memory[17] = a, memory[18] = a == b ? 7 : c, memory[19] = b;
}

int main(void) {
	static _Alignas(64) u64 memory[32], expected[32];
	int failed = 0;
	for (const struct entry *e = entries; e->name; e++) {
		int ran = 0, wrong = 0;
		for (int i = 0; i < N * N * 3 && !wrong; i++) {
			u64 a = edges[i % N], b = edges[i / N % N], c = edges[i < N * N * 2 ? i / N / N : i * 7 / 3 % N], want;
			fill(memory, a, b, c);
			if (!e->oracle(a, b, c, memory, &want)) continue;
			memset((char *)memory + 106, 0, 6); // the padding of the third long double
			memcpy(expected, memory, sizeof memory);
			fill(memory, a, b, c);
			u64 got = e->selected(a, b, c, memory);
			ran++;
			wrong = e->canon(got) != e->canon(want) || memcmp(memory, expected, sizeof memory);
			if (wrong) printf("%s(%#lx, %#lx, %#lx) gives %#lx and not %#lx, or other memory\n", e->name, a, b, c, got, want);
		}
		if (!ran) printf("%s never ran\n", e->name);
		failed |= wrong || !ran;
	}
	return failed;
}
