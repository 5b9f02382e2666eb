// sum.mir is this function as generic MIR.
int sum(const int *p, long n) {
	int total = 0;
	long i = 0;
	do total += p[i]; while (++i < n);
	return total;
}
