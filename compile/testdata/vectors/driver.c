// Calls each function of a table on edge and random bytes, and prints a hash of all that it writes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern void (*const functions[])(const void *in, void *out, uint32_t wild);

static uint64_t state;
static uint32_t draw(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32; }

int main(void) {
  static const uint8_t edges[] = {0, 0, 1, 0x7f, 0x80, 0xff, 0xff, 0xfe};
  for (int f = 0; functions[f]; f++) {
    uint64_t hash = 0;
    for (int run = 0; run < 40; run++) {
      _Alignas(64) uint8_t in[128], out[512];
      for (int i = 0; i < 128; i++) in[i] = run % 2 ? draw() : edges[draw() % 8];
      if (run % 8 == 0) memcpy(in + 64, in, 6);
      memset(out, 0xa5, sizeof out);
      functions[f](in, out + 64, draw());
      for (int i = 0; i < 512; i++) hash = hash * 1099511628211u + out[i];
    }
    printf("%llx\n", (unsigned long long)hash);
  }
}
