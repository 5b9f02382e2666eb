// Computed gotos, loops with two ways in, empty loops, and constants that loops share.
#include <stdio.h>

#define KEPT __attribute__((noinline))

KEPT long interpret(const unsigned char *code, long a) {
	static const void *const steps[] = {&&add, &&twice, &&back, &&swap, &&stop, &&nothing};
	long b = 1, rounds = 5;
#define NEXT goto *steps[*code++]
	NEXT;
add: a += b; NEXT;
twice: b *= 2; NEXT;
back: if (--rounds) code -= 5; NEXT;
swap: { long t = a; a = b; b = t; } NEXT;
nothing: NEXT;
stop: return a * 1000 + b;
}

KEPT int relative(int n) {
	static const int offsets[] = {&&zero - &&zero, &&one - &&zero, &&two - &&zero};
	goto *(&&zero + offsets[n]);
zero: return 10;
one: return 21;
two: return 32;
}

KEPT unsigned long duff(const unsigned char *p, int n) {
	unsigned long hash = 0xcbf29ce484222325;
	int rounds = (n + 3) / 4;
	switch (n % 4) {
		do {
		case 0: hash = (hash ^ *p++) * 0x100000001b3;
		case 3: hash = (hash ^ *p++) * 0x100000001b3 + 0x123456789a;
		case 2: hash = (hash ^ *p++) * 0x100000001b3;
		case 1: hash = (hash ^ *p++) * 0x100000001b3 + 0x123456789a;
		} while (--rounds > 0);
	}
	return hash;
}

KEPT int spins(int n) {
	if (n > 100) for (;;) {}
	if (n > 50) __builtin_unreachable();
	return n < 3 ? 0 : n;
}

KEPT double series(int n) {
	double sum = 0;
	for (int i = 0; i < n; i++)
		for (int j = 0; j < i; j++) sum += j & 1 ? i * 0.25 : j > 3 ? 0 : -1.5;
	return sum;
}

int main(void) {
	static const unsigned char code[] = {0, 1, 5, 3, 2, 0, 4};
	printf("%ld %d %d %d\n", interpret(code, 3), relative(0), relative(1), relative(2));
	for (int n = 1; n <= 7; n++) printf("%lx %d %g\n", duff(code, n), spins(n), series(3 * n));
}
