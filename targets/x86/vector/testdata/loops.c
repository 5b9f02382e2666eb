// Loops of the kinds that clang vectorises. It prints a checksum for each, after as many rounds as its argument says.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { n = 1021 };

static struct {
	uint8_t b[3][4 * n];
	int16_t h[3][2 * n];
	int32_t w[3][2 * n];
	int64_t q[3][n];
	float f[3][2 * n];
	double d[3][n];
} m, start;

#define ARRAYS(T, array) T *restrict r = m.array[0], *restrict x = m.array[1], *restrict y = m.array[2]
#define EACH for (int i = 0; i < count; i++)
#define LOOPS(L)                                                                                                            \
	L(saxpy, ARRAYS(float, f); EACH r[i] = 0.5f * x[i] + y[i])                                                                \
	L(divide, ARRAYS(double, d); EACH r[i] = x[i] / (y[i] + 100000) - 3)                                                      \
	L(relu, ARRAYS(float, f); EACH r[i] = x[i] > y[i] ? x[i] - y[i] : 0)                                                      \
	L(complex, ARRAYS(float, f); EACH r[2 * i] = x[2 * i] * y[2 * i] - x[2 * i + 1] * y[2 * i + 1],                           \
	  r[2 * i + 1] = x[2 * i] * y[2 * i + 1] + x[2 * i + 1] * y[2 * i])                                                       \
	L(convert, EACH m.w[0][i] = m.f[1][i] * 2, m.f[0][i] = m.h[1][i])                                                         \
	L(widen, EACH m.d[0][i] = m.f[1][i] + (double)m.w[1][i])                                                                  \
	L(sum, int64_t s = 0; EACH s += m.w[1][i]; m.q[0][0] = s)                                                                 \
	L(dot, uint32_t s = 0; EACH s += m.h[1][i] * m.h[2][i]; m.w[0][0] = s)                                                    \
	L(distance, int s = 0; EACH s += abs(m.b[1][i] - m.b[2][i]); m.w[0][0] = s)                                               \
	L(greatest, int s = 0; EACH s = m.w[1][i] > s ? m.w[1][i] : s; m.w[0][0] = s)                                             \
	L(matches, int s = 0; EACH s += m.b[1][i] == 7; m.w[0][0] = s)                                                            \
	L(average, ARRAYS(uint8_t, b); EACH r[i] = (x[i] + y[i] + 1) >> 1)                                                        \
	L(blend, ARRAYS(uint8_t, b); EACH r[i] = (x[i] * 77 + y[i] * 179) >> 8)                                                   \
	L(clamp, EACH m.b[0][i] = m.h[1][i] < 0 ? 0 : m.h[1][i] > 255 ? 255 : m.h[1][i])                                          \
	L(upper, ARRAYS(uint8_t, b); EACH r[i] = x[i] >= 'a' && x[i] <= 'z' ? x[i] - 32 : x[i])                                   \
	L(grey, ARRAYS(uint8_t, b); EACH r[i] = (x[4 * i] + 2 * x[4 * i + 1] + x[4 * i + 2]) >> 2)                                \
	L(interleave, ARRAYS(int16_t, h); EACH r[2 * i] = x[i], r[2 * i + 1] = y[i])                                              \
	L(reverse, ARRAYS(int32_t, w); EACH r[i] = x[count - 1 - i])                                                              \
	L(hash, ARRAYS(int32_t, w); EACH { uint32_t v = x[i] * 2654435761u; r[i] = (v << 13 | v >> 19) ^ y[i]; })                 \
	L(tenth, ARRAYS(int32_t, w); EACH r[i] = x[i] / 10 + (uint32_t)y[i] % 7)                                                  \
	L(shift, ARRAYS(int32_t, w); EACH r[i] = x[i] >> (y[i] & 15))                                                             \
	L(mix, ARRAYS(int64_t, q); EACH r[i] = (x[i] ^ (uint64_t)x[i] >> 29) + (uint64_t)(uint32_t)x[i] * (uint32_t)y[i])         \
	L(sparse, ARRAYS(int32_t, w); EACH if (x[i] & 1) r[i] = y[i] ^ i)                                                         \
	L(filter, ARRAYS(int16_t, h); EACH r[i] = (x[i] + 2 * x[i + 1] + x[i + 2] + 2) >> 2)

#define DEFINE(name, ...) __attribute__((noinline)) void loop_##name(int count) { __VA_ARGS__; }
#define ROW(name, ...) {#name, loop_##name},
LOOPS(DEFINE)

static const struct { const char *name; void (*run)(int); } loops[] = {LOOPS(ROW)};

int main(int argc, char **argv) {
	volatile uint32_t seed = 1;
	for (size_t i = 0; i < sizeof start; i++) ((uint8_t *)&start)[i] = (seed = seed * 1664525 + 1013904223) >> 24;
	for (int k = 0; k < 3; k++) { // small whole numbers, so that fusing changes no result
		for (int i = 0; i < 2 * n; i++) start.f[k][i] = start.h[k][i] / 32;
		for (int i = 0; i < n; i++) start.d[k][i] = start.h[k][i];
	}
	for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
		if (argc > 2 && strcmp(argv[2], loops[k].name)) continue;
		m = start;
		for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) loops[k].run(n);
		uint64_t sum = 0, word;
		for (size_t i = 0; i < sizeof m; i += 8) memcpy(&word, (char *)&m + i, 8), sum = (sum ^ word ^ sum >> 32) * 0x100000001b3;
		printf("%s %016llx\n", loops[k].name, (unsigned long long)sum);
	}
}
