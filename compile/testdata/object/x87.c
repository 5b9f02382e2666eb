// Runs each of tests on some values, and prints the bits of every result. The functions that they call are here too, so
// that gcc's code is on the other side.
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

extern long double (*const tests[])(const long double *, long double);

long double show(long double x) {
  unsigned long bits[2] = {0};
  memcpy(bits, &x, 10);
  isnan(x) ? printf(" nan") : printf(" %lx:%lx", bits[1], bits[0]);
  return x;
}

long double complex both(long double a, long double b) { return CMPLXL(b, a); }

void showBoth(long double complex f(long double, long double), long double a, long double b) {
  long double complex z = f(a, b);
  show(creall(z)), show(cimagl(z));
}

long double variadic(int n, ...) {
  va_list list;
  va_start(list, n);
  long double a = va_arg(list, long double), b = va_arg(list, long double);
  return a - b * n;
}

// Shows the control word and which registers are in use, which must be as they were.
void state(void) {
  unsigned short environment[14];
  asm volatile("fnstenv %0; fldenv %0" : "=m"(environment));
  printf(" %x/%x", environment[0], environment[4]);
}

int main(void) {
  static const long double values[] = {1.0L / 3, -2.5L, 7, 1e10L + 0.75L, -0.1L, 3.999L, 0x1p63L + 1, -32767.9L, 1, 0.001L, 12, 5.5L,
                                       -0.0L, 1e4000L, NAN, 0, -INFINITY, 1e-4940L, 2, -7.25L};
  for (int i = 0; tests[i]; i++) {
    for (int first = 0; first <= 8; first += 2) {
      printf("test %d from %d:", i, first);
      show(tests[i](values + first, values[i % 12]));
      state();
      puts("");
    }
  }
}
