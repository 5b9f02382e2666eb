// Checks the globals of globals.ll.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHECK(c) ((c) ? 0 : printf("line %d: %s\n", __LINE__, #c))

extern struct { char a; int b; short c[3]; } data;
extern int zeros[100], hidden, protected, weakKept, second, secondAgain, order, grouped, namedZeros, __start_items[], __stop_items[], *onceData;
extern const int constant[3], distances[2], namedConstant;
extern const char constantZeros[16], *const pointers[9], *const sameString;
extern char empty1[], empty2[];
extern __thread int perThread, perThreadAlias;
extern __thread long perThreadZero;
void never1(void), never2(void), *address(int);
int twiceAlias(int), chosen(int), callAll(void), jump(long, _Bool);
double once(int, double);

int weakReplaced = 20, outside[2], outsideHidden;
long shared[2] __attribute__((common));
__thread int perThreadOutside;
int replaced(void) { return 21; }
void finished(int n) { printf("%d\n", n); }

// The compiler must not reason about addresses.
static __attribute__((noipa)) uintptr_t at(const void *p) { return (uintptr_t)p; }

static void *thread(void *unused) {
  CHECK(perThread == 12 && perThreadZero == 0 && *(int *)address(6) == 13 && at(&perThread) % 32 == 0);
  CHECK(address(5) == &perThread && address(7) == &perThreadOutside && at(&perThreadAlias) == at(&perThread));
  perThread = perThreadZero = *(int *)address(6) = 1;
  return 0;
}

int main(void) {
  CHECK(data.a == 1 && data.b == 2 && data.c[0] == 3 && data.c[2] == 0 && ++data.c[2]);
  CHECK(at(zeros) % 4096 == 0 && zeros[99]++ == 0 && constant[2] == 6 && constantZeros[15] == 0);
  CHECK(at(empty1) != at(empty2) && at(never1) != at(never2));
  CHECK(hidden == 8 && protected == 9 && weakKept == 10);
  CHECK(at(shared) % 64 == 0 && address(4) == shared);
  CHECK(!strcmp(pointers[0], "merge \"me\"\n") && pointers[1] == pointers[0] + 6 && sameString == pointers[0]);
  CHECK(!memcmp(pointers[2], "a\0b", 4) && !*pointers[3] && ((long *)pointers[4])[0] == 11 && ((long *)pointers[4])[1] == 0);
  CHECK(*(int *)pointers[5] == 7 && (int *)pointers[6] == outside + 1 && !pointers[7] && *(int *)pointers[8] == 20);
  CHECK(at(distances) + distances[0] == at(pointers[0]) && at(distances) + distances[1] == at(&hidden));
  CHECK(address(0) == pointers[0] + 1 && address(1) == &outsideHidden && !address(2) && address(3) == &weakReplaced);
  CHECK(address(8) == pointers[4] && !address(9));
  CHECK(at(__stop_items) - at(__start_items) == 8 && __start_items[0]++ == 14 && __start_items[1] == 15);
  CHECK(namedZeros++ == 0 && namedConstant == 16);
  CHECK(*onceData == 7 && grouped == 17 && once(0, 1) == 2.25 && once(1, 2) == 2.5 && once(3, 3) == 9);
  CHECK(second == 5 && at(&secondAgain) == at(constant + 1));
  CHECK(at(twiceAlias) % 256 == 0 && chosen(2) == 4 && callAll() == 84);
  CHECK(jump(0, 0) == 18 && jump(1, 0) == 19 && jump(0, 1) == 19);
  pthread_t t;
  thread(0);
  CHECK(!pthread_create(&t, 0, thread, 0) && !pthread_join(t, 0));
}
