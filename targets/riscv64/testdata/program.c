// What csmith never writes. It prints its results, and gcc's build must print the same.
#include <alloca.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
extern int absent __attribute__((weak));
int table[5000] = {1, 2, 3};
struct pair { float f; int i; };

APART double sum(const char *kinds, ...) {
	va_list first, second;
	double total = 0;
	va_start(first, kinds);
	va_copy(second, first);
	for (; *kinds; kinds++) total += *kinds == 'd' ? va_arg(second, double) : va_arg(second, long);
	va_end(second);
	va_end(first);
	return total;
}

APART int choose(int n, int x) {
	switch (n) {
	case 0: return x + 1;
	case 1: return x * 7;
	case 2: return x >> 3;
	case 3: return x % 11;
	case 4: return -x;
	case 5: return x / 5u;
	case 7: return (short)x;
	default: return table[n * 600];
	}
}

APART size_t grow(int n) {
	char fixed[5000], variable[n + 1], *more = alloca(n + 1);
	memset(variable, 'v', n), variable[n] = 0;
	return strlen(strcpy(fixed + 4000, strcpy(more, variable)));
}

APART struct pair swap(struct pair p) { return (struct pair){p.i, p.f}; }
APART float many(float a, float b, float c, float d, float e, float f, float g, float h, float i, double j) { return a + b * c - d / e + f * g - h + i * j; }
APART unsigned __int128 wide(unsigned __int128 a, long b) { return (a * b + (a >> (b & 127))) / 3; }
APART long double quad(long double a, double b) { return a > b ? a * b : -a; }
APART int classify(double d) { return isnan(d) + 2 * !!isinf(d) + 4 * isnormal(d) + 8 * !!signbit(d); }

APART unsigned bits(unsigned x, unsigned long y) {
	return __builtin_clz(x) + __builtin_ctz(x) + __builtin_popcount(x) + __builtin_popcountl(y) + __builtin_bswap32(x) + (x << 5 | x >> 27) + (y << 9 | y >> 55);
}

APART int exchange(_Atomic int *word, _Atomic char *byte, long expected) {
	int old = expected;
	return atomic_compare_exchange_strong(word, &old, 9) + atomic_fetch_add(byte, 3) + atomic_fetch_sub(word, 2);
}

int main(void) {
	int (*volatile indirect)(int, int) = choose;
	_Atomic int word = -5;
	_Atomic char bytes[4] = {1, 2, 3, 4};
	printf("%a %d\n", sum("dldldldldl", 0.1, 2L, 3e10, -4L, 5.0, 6L, 7.0, 8L, 9.0, 10L), !&absent);
	for (int n = 0; n < 9; n++) printf("%d %zu\n", indirect(n, -100000), grow(n * 9));
	struct pair p = swap((struct pair){-2.5f, 7});
	printf("%a %d %a\n", p.f, p.i, many(1, 2, 3, 4, 8, 6, 7, 8, 9, 0.5));
	printf("%lx %La\n", (long)(wide(0x123456789abcdefull, -77) >> 40), quad(1.1L, 0.3));
	for (double d = -1e300; d; d = d < 0 ? INFINITY : isinf(d) ? NAN : isnan(d) ? 1e-310 : 0) printf("%d\n", classify(d));
	printf("%u %d", bits(0x80f01230, -3), exchange(&word, bytes + 1, 0x12fffffffb));
	printf(" %d %d\n", word, bytes[1]);
}
