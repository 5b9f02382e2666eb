// Frames of every form: large, over-aligned, dynamic, and with arguments on the stack.
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))

static volatile int one = 1;

KEPT long fill(volatile char *p, long n, long align) {
	long sum = (uintptr_t)p % align * 1000000;
	for (long i = 0; i < n; i += 1 + n / 100) p[i] = i & 63;
	for (long i = 0; i < n; i += 1 + n / 100) sum += p[i];
	return sum;
}

KEPT long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

#define FRAME(size, align)                                                                                      \
	KEPT long fixed##size##_##align(long a, long b, long c, long d, long e, long f, long g, long h, long i) {     \
		_Alignas(align) char p[size];                                                                               \
		long first = fill(p, size, align);                                                                          \
		return many(a, b, c, d, e, f, g, h, i, first, p[0]) + i + fill(p, size, align);                             \
	}                                                                                                             \
	KEPT long leaf##size##_##align(long a, long b, long c, long d, long e, long f, long g, long h, long i) {      \
		_Alignas(align) volatile char p[size];                                                                      \
		p[0] = a, p[size - 1] = i;                                                                                  \
		volatile uintptr_t at = (uintptr_t)p;                                                                       \
		return p[0] + p[size - 1] + h + at % align;                                                                 \
	}                                                                                                             \
	KEPT long moving##size##_##align(long a, long b, long c, long d, long e, long f, long g, long h, long i) {    \
		_Alignas(align) char p[size];                                                                               \
		long sum = fill(p, size, align);                                                                            \
		char *kept = __builtin_alloca_with_align(size * one, align * 8);                                            \
		memset(kept, 7, size);                                                                                      \
		for (int n = 1; n < 20000; n *= 7) {                                                                        \
			char q[n * one];                                                                                          \
			sum += fill(q, n, 1) + many(a, b, c, d, e, f, g, h, i, sum, q[0]) % 1000 + q[0];                          \
		}                                                                                                           \
		return sum + i + kept[0] + kept[size - 1] + p[0] + fill(kept, size, align);                                 \
	}                                                                                                             \
	KEPT long variadic##size##_##align(long a, ...) {                                                             \
		_Alignas(align) char p[size];                                                                               \
		va_list list;                                                                                               \
		va_start(list, a);                                                                                          \
		for (int n = 0; n < 8; n++) a = 3 * a + va_arg(list, long) + fill(p, size, align);                          \
		va_end(list);                                                                                               \
		return a;                                                                                                   \
	}

#define SIZES(F) F(1, 1) F(8, 8) F(120, 16) F(129, 4) F(24, 64) F(2000, 8) F(2050, 32) F(4096, 16) F(13000, 8) F(70000, 128) F(100, 8192) F(3000000, 16)
SIZES(FRAME)

static jmp_buf back;

KEPT void leave(int n) { longjmp(back, n); }

// Values that do not change after setjmp must survive whatever is spilled later.
KEPT long twice(long a, long b) {
	long c = a * one, d = b * one, e = (a + b) * one, f = (a - b) * one, g = a * b * one, h = (a ^ b) * one, i = (a | b) * one;
	if (setjmp(back)) return many(a, b, c, d, e, f, g, h, i, 0, 0);
	long j = one + 1, k = one + 2, l = one + 3, m = one + 4, n = one + 5, o = one + 6, p = one + 7, q = one + 8;
	leave(many(j, k, l, m, n, o, p, q, 0, 0, 0) + many(q, p, o, n, m, l, k, j, 1, 1, 1) + many(j, j, k, k, l, m, n, o, p, q, 0));
	return 0;
}

int main(void) {
#define CALL(f) printf(#f " %ld\n", f(one, 2l, 3l, 4l, 5l, 6l, 7l, 8l, 9l));
#define RUN(size, align) CALL(fixed##size##_##align) CALL(leaf##size##_##align) CALL(moving##size##_##align) CALL(variadic##size##_##align)
	SIZES(RUN)
	printf("%ld\n", twice(one + 10, one + 20));
}
