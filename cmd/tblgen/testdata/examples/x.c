// What the manual's recipes compile.
int printf(const char *, ...);

volatile unsigned start = 27;

int main(void) {
	int steps = 0;
	for (unsigned n = start; n != 1; steps++)
		n = n & 1 ? 3 * n + 1 : n / 2;
	printf("%d steps\n", steps);
	return 0;
}
