// With THEIRS, this is the half that gcc compiles. Each half passes vectors to the other.
#include <stdarg.h>
#include <stdio.h>

typedef float v2f __attribute__((vector_size(8)));
typedef float v4f __attribute__((vector_size(16)));
typedef double v2d __attribute__((vector_size(16)));
typedef short v4s __attribute__((vector_size(8)));
typedef unsigned char v16b __attribute__((vector_size(16)));
typedef int v4i __attribute__((vector_size(16)));
typedef struct { float x, y, z; } point;

#define FUNCTIONS(side, other) \
  point other##_move(point, point); \
  v4f other##_mix(int, v2f, v4f, double, v4s, v16b); \
  v4i other##_many(v4i, v4i, v4i, v4i, v4i, v4i, v4i, v4i, v4i, long, v4i); \
  double other##_sum(v2d, int, ...); \
  __attribute__((noinline)) point side##_move(point p, point q) { return (point){p.x + q.y, p.y * q.x, p.z - q.z}; } \
  v4f side##_mix(int n, v2f a, v4f b, double d, v4s s, v16b c) { return b * a[1] + (v4f){a[0], d, s[n & 3], c[n & 15]}; } \
  v4i side##_many(v4i a, v4i b, v4i c, v4i d, v4i e, v4i f, v4i g, v4i h, v4i i, long n, v4i j) { \
    return a + (b ^ c) * d - (e > f) + (g & h) + i * (int)n - j; \
  } \
  double side##_sum(v2d total, int n, ...) { \
    va_list list; \
    for (va_start(list, n); n > 0; n--) total = total * 2 + va_arg(list, v2d); \
    va_end(list); \
    return total[0] - 3 * total[1]; \
  } \
  point side##_tail(point p) { return other##_move(p, p); } \
  void side##_calls(int n) { \
    point p = other##_move((point){1, n, 3}, side##_tail((point){4, 5, n})); \
    v4f m = other##_mix(n, (v2f){n, 2}, (v4f){1, 2, 3, n}, 0.5, (v4s){-1, n, 3, -4}, (v16b){1, 2, 3, 4, 5, n, 7, 8, 9} * 3); \
    v4i w = {n, 1, -2, 3}; \
    w[n & 3] = 77; \
    w = other##_many(w, w + 1, w * 3, w - 5, -w, w << 2, w | 9, ~w, w * w, n, w + 7); \
    printf("%g %g %g, %g %g %g %g, %d %d %d, ", p.x, p.y, p.z, m[0], m[1], m[2], m[3], w[0], w[2], w[3]); \
    printf("%g\n", other##_sum((v2d){n, 1}, 2, (v2d){2, n}, (v2d){0.25, 9})); \
  }

#ifdef THEIRS
FUNCTIONS(theirs, ours)
#else
FUNCTIONS(ours, theirs)
void theirs_calls(int);

enum { N = 203 };
unsigned char bytes[N];
short halves[N];
int words[N];
double reals[N];
int *places[N];

__attribute__((noinline)) static long loops(int n) {
  long total = 0;
  int most = -1, count = 0;
  for (int i = 0; i < n; i++) bytes[i] = i * 37 + (i >> 2);
  for (int i = 0; i < n; i++) halves[i] = bytes[i] > 100 ? bytes[i] - 300 : bytes[i] * 3;
  for (int i = 0; i < n; i++) words[i] = halves[n - 1 - i] * bytes[i] / 7;
  for (int i = 0; i < n; i++) reals[i] = words[i] * 0.25 + (float)halves[i];
  for (int i = 0; i < n; i++) places[i] = &words[bytes[i] & 63];
  for (int i = 0; i < n; i++) most = words[i] > most ? words[i] : most;
  for (int i = 0; i < n; i++) count += bytes[i] == 3 || halves[i] < -100;
  for (int i = 0; i + 1 < n; i += 2) total += (long)words[i] * halves[i + 1];
  for (int i = 0; i < n; i++) total += (int)reals[i] + (places[i] - words);
  return total * 31 + most + count;
}

int main(int argc, char **argv) {
  for (int n = argc; n < N; n += 67) {
    ours_calls(n);
    theirs_calls(n);
    printf("%ld\n", loops(n));
  }
}
#endif
