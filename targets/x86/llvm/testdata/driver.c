// Runs each probe on the memories that follow one another in the file argv[1], and writes what it leaves to argv[2].
// Each is followed by a byte for the signal that stopped the run, which is 255 beforehand if it is not to be run.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "probes.h" // SIZE, RUNS and probes

static sigjmp_buf back;

static void stopped(int number) { siglongjmp(back, number); }

int main(int argc, char **argv) {
  char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *memory = page + 4096 - SIZE;
  FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
  if (page == MAP_FAILED || !in || !out || mprotect(page + 4096, 4096, PROT_NONE))
    return 1;
  int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  for (int i = 0; i < 5; i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = stopped}, 0);
  for (volatile int i = 0; fread(memory, SIZE, 1, in); i++) {
    int number = fgetc(in);
    if (number != 255 && !(number = sigsetjmp(back, 1)))
      probes[i / RUNS](memory);
    fwrite(memory, SIZE, 1, out);
    fputc(number, out);
  }
  return fclose(out);
}
