// Uses library.c.
#include <stdio.h>

extern int counter;
extern __thread int perThread;
int sum(void), (*nextFunction(void))(void);
const char *text(void);

int fromProgram = 100;
int askProgram(void) { return 1000; }
int replaced(void) { return 10000; }

int main(void) {
  counter = 10;
  int first = sum(), second = nextFunction()();
  printf("%d %d %d %d %s\n", first, second, counter, perThread, text());
}
