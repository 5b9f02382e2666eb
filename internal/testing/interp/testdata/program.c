// What the random functions lack: calls of all kinds, jump tables, vectors, atomics and dynamic stack objects.
int printf(const char *, ...);
#define APART __attribute__((noinline))
typedef unsigned long u64;
typedef int v4 __attribute__((vector_size(16)));
typedef short v8 __attribute__((vector_size(16)));

volatile int seed = 3;
int cells[6] = {1, -2, 3, -4, 5, -6}, *middle = &cells[3];

APART void show(u64 v) { printf("%lX\n", v); }
APART u64 fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
APART u64 twice(int n) { return fib(2 * n); }
u64 (*table[])(int) = {fib, twice};

APART long many(long a, int b, long c, long d, long e, long f, long g, int h, long i, int j, unsigned k) {
	return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k;
}

APART double mix(float x, double y) { return __builtin_sqrt(x * y) - x / 3; }

APART void choose(int n) {
	switch (n) {
	case 0: show(10); break;
	case 1: show(cells[1]);
	case 2: show(*middle); break;
	case 3: show(fib(7)); break;
	case 4: seed++; break;
	case 5: seed--; break;
	case 7: show(n * seed); break;
	default: show(99);
	}
}

APART v4 lanes(v4 x, v4 y) {
	v4 z = __builtin_shufflevector(x, y, 5, 0, 3, 6) * (x >> 1) + (x < y);
	z[seed & 3] = y[seed >> 1];
	return (v4)((v8)z + (v8)y);
}

APART u64 dynamic(int n) {
	unsigned char bytes[n];
	__builtin_memset(bytes, 0x81, n);
	__builtin_memcpy(bytes + 1, cells, n / 2);
	__builtin_memmove(bytes + 2, bytes, n / 2);
	u64 sum = 0;
	for (int i = 0; i < n; i++)
		sum = sum * 31 + bytes[i];
	return sum;
}

int main(void) {
	for (int i = 0; i < 9; i++) {
		choose(i);
		show(table[i & 1](i / 2 + seed));
		show(dynamic(seed * 4 + i));
	}
	show(many(seed, -seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed - 9, seed + 7, seed - 300, seed - 100));
	show(mix(seed, seed + 0.1) * 1e9);
	v4 z = lanes((v4){seed, -7, 100000, 4}, (v4){9, seed, -1, 70000});
	for (int i = 0; i < 4; i++)
		show(z[i]);
	for (int i = 0, expected = 0; i < 2; i++) {
		show(__atomic_compare_exchange_n(middle, &expected, 77, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
		show(__atomic_fetch_nand(cells, expected, __ATOMIC_ACQ_REL));
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	}
	for (int i = 0; i < 6; i++)
		show(cells[i]);
	return 0;
}
