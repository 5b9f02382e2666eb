// Carries and overflows, used at once, used later, and both.
#include <stdio.h>

#define KEPT __attribute__((noinline))

typedef unsigned __int128 wide;

KEPT wide sum(wide a, wide b, wide c) { return a + b - c; }
KEPT long branch(long a, long b) { long r; if (__builtin_add_overflow(a, b, &r)) return printf("+"); return r; }
KEPT long choose(unsigned long a, unsigned long b) { unsigned long r; return __builtin_mul_overflow(a, b, &r) ? 7 : r; }
KEPT long both(long a, long b, _Bool *kept) { long r; *kept = __builtin_sub_overflow(a, b, &r); return *kept ? a : r; }
KEPT long later(unsigned long a, unsigned long b) { unsigned long r; _Bool o = __builtin_add_overflow(a, b, &r); r ^= a >> 3; return o ? r : b + o; }
KEPT int swap(int *p, int expected) { return __atomic_compare_exchange_n(p, &expected, 1, 0, 5, 5) ? 3 : expected; }
KEPT int across(int a, int b, volatile long double *p) {
	int bits = a & b, less = p[0] < p[1];
	return bits ? less : (int)p[1] + less;
}

int main(void) {
	static volatile const long edges[] = {0, 1, -1, 1l << 32, -1ul >> 1, ~(-1ul >> 1)};
	for (int i = 0; i < 36; i++) {
		long a = edges[i / 6], b = edges[i % 6], r;
		wide w = sum((wide)a << 64 | b, a, (unsigned long)b << 1);
		_Bool kept;
		int place = a;
		r = both(a, b, &kept);
		printf("%lx %lx %lx %lx %d %lx %d ", (long)(w >> 64), (long)w, choose(a, b), r, kept, later(a, b), swap(&place, b));
		printf("%lx %d\n", branch(a, b), across(a, b, (long double[]){i % 5, i % 3}));
	}
}
