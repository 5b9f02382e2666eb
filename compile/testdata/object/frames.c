// Frames of every form. unwind.c walks the stack from each of their instructions.
#include <stdarg.h>

#define FRAME __attribute__((noinline, section("walked")))

volatile long cells[16];

FRAME long leaf(long n) { return n + cells[0]; }

FRAME long touch(volatile char *p) { return *p = 1; }

FRAME long redZone(long n) {
  volatile long a[4];
  return a[n & 3] = n;
}

FRAME long manySaved(long n) {
  long a = cells[0], b = cells[1], c = cells[2], d = cells[3], e = cells[4], f = cells[5], g = cells[6], h = cells[7];
  n = leaf(n);
  cells[0] = a, cells[1] = b, cells[2] = c, cells[3] = d, cells[4] = e, cells[5] = f, cells[6] = g, cells[7] = h;
  return n;
}

FRAME long manyExits(long n) {
  if (n == 0) return 1;
  long a = cells[1] + leaf(n);
  if (n == 1) return leaf(a);
  if (n == 2) return a + manySaved(a);
  return a * n + manyExits(n - 1);
}

FRAME long large(long n) {
  char a[10000];
  return touch(a + n) + n;
}

FRAME long huge(long n) {
  char a[100000];
  return touch(a + n) + n;
}

FRAME long dynamic(long n) {
  char a[n + 5000];
  return touch(a) + n;
}

FRAME long aligned(long n) {
  _Alignas(256) char a[8];
  return touch(a) + n;
}

FRAME long alignedAndDynamic(long n) {
  _Alignas(64) char a[8];
  char b[n + 1];
  return touch(a) + touch(b) + n;
}

FRAME long variadic(int n, ...) {
  va_list list;
  long sum = 0;
  va_start(list, n);
  while (n--) sum += leaf(va_arg(list, long));
  va_end(list);
  return sum;
}

FRAME long frames(long n) {
  return redZone(n) + manyExits(0) + manyExits(1) + manyExits(3) + large(n) + huge(n) + dynamic(n) + aligned(n) + alignedAndDynamic(n) +
         variadic(10, n, n, n, n, n, n, n, n, n, n);
}
