// Loops whose indexes add and subtract what does not change in them.
int printf(const char *, ...);
#define LOOP(T, name, body) \
	__attribute__((noinline)) void name(T *to, T *p, long n, long a, long b, long c) { for (long i = 40; i < n; i++) body; }
#define ALL(T) \
	LOOP(T, up_##T, to[i] = p[i - a] + p[i + 1]) \
	LOOP(T, corner_##T, to[i + c] += p[i - a] * p[i - b] - p[i - a - b] + p[c + i - 3]) \
	LOOP(T, mirror_##T, to[a + 100 - i] ^= p[2 * i - b] + (i - a) + p[i - a]) \
	LOOP(T, many_##T, to[i - c] = p[i + a] + p[i + b] + p[i + c] + p[i - a] + p[i - b] + p[i + a + b - c] * to[i - a] + to[i + b + c] + to[i + a - c]) \
	unsigned long run_##T(long n) { \
		static T to[256], p[256]; \
		unsigned long sum = 0; \
		for (int i = 0; i < 256; i++) p[i] = i * i + 7; \
		up_##T(to, p, n, 3, 0, 0), corner_##T(to, p, n, 4, -9, 2), mirror_##T(to, p, n, 11, 5, 0), many_##T(to, p, n, 1, -6, 13); \
		for (int i = 0; i < 256; i++) sum = sum * 31 + to[i]; \
		return sum; \
	}
typedef unsigned char byte;
typedef unsigned long word;
ALL(byte)
ALL(word)
int main(int one, char **argv) { printf("%lu %lu\n", run_byte(100 + one), run_word(99 + one)); }
