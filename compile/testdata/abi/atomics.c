// Every atomic operation at every width: alone against plain arithmetic, and then on several threads, each of which
// also works on the neighbours of the others' cells. It exits with 0, or prints the lines of the checks that fail.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int failed;
#define CHECK(c) ((c) ? 0 : (failed = printf("%s: line %d\n", __func__, __LINE__)))

static uint64_t state = 1;
static uint64_t next(void) { state = state * 6364136223846793005u + 1442695040888963407u; return state ^ state >> 29; }

#define TRY(T, call, becomes, gives) { \
  T *p = &cells[next() % 8], old = *p, x = (T)(int64_t)next(), plain[8]; \
  memcpy(plain, cells, sizeof plain); \
  T now = plain[p - cells] = (T)(becomes); \
  T got = call; \
  CHECK(got == (T)(gives)); \
  CHECK(!memcmp(plain, cells, sizeof plain)); \
}
#define BOTH(T, op, order, becomes) \
  TRY(T, __atomic_fetch_##op(p, x, order), becomes, old) TRY(T, __atomic_##op##_fetch(p, x, order), becomes, now)

#define INTEGER(T) static __attribute__((noinline)) void alone_##T(void) { \
  static _Alignas(16) T cells[8]; \
  BOTH(T, add, __ATOMIC_SEQ_CST, (uint64_t)old + x) \
  BOTH(T, sub, __ATOMIC_RELAXED, (uint64_t)old - x) \
  BOTH(T, and, __ATOMIC_ACQUIRE, old & x) \
  BOTH(T, or, __ATOMIC_RELEASE, old | x) \
  BOTH(T, xor, __ATOMIC_ACQ_REL, old ^ x) \
  BOTH(T, nand, __ATOMIC_SEQ_CST, ~(old & x)) \
  BOTH(T, min, __ATOMIC_RELEASE, old < x ? old : x) \
  BOTH(T, max, __ATOMIC_RELAXED, old > x ? old : x) \
  TRY(T, __atomic_exchange_n(p, x, __ATOMIC_ACQ_REL), x, old) \
  TRY(T, __sync_val_compare_and_swap(p, old, x), x, old) \
  TRY(T, __sync_val_compare_and_swap(p, (T)(old ^ 1), x), old, old) \
  TRY(T, __sync_bool_compare_and_swap(p, old, x), x, 1) \
  TRY(T, __sync_bool_compare_and_swap(p, (T)~old, x), old, 0) \
  TRY(T, (__atomic_store_n(p, x, __ATOMIC_SEQ_CST), __atomic_load_n(p, __ATOMIC_ACQUIRE)), x, x) \
}
#define FLOAT(T) static __attribute__((noinline)) void alone_##T(void) { \
  static _Alignas(16) T cells[8]; \
  BOTH(T, add, __ATOMIC_SEQ_CST, old + x) \
  BOTH(T, sub, __ATOMIC_RELAXED, old - x) \
  TRY(T, __atomic_fetch_min(p, x, __ATOMIC_ACQUIRE), old < x ? old : x, old) \
  TRY(T, __atomic_fetch_max(p, x, __ATOMIC_RELEASE), old > x ? old : x, old) \
}
#define INTEGERS(F) F(int8_t) F(uint8_t) F(int16_t) F(uint16_t) F(int32_t) F(uint32_t) F(int64_t) F(uint64_t)
INTEGERS(INTEGER)
FLOAT(float)
FLOAT(double)

enum { THREADS = 4, ROUNDS = 20001 };
#define SHARED(T) static struct { T sum, swapped, flipped, own[THREADS]; } shared_##T;
INTEGERS(SHARED)
static double total;
static unsigned __int128 wide;

// Nothing but a change of the cell itself may make a strong compare-and-exchange fail.
#define WORK(T) { \
  __atomic_fetch_add(&shared_##T.sum, 3, __ATOMIC_RELAXED); \
  __atomic_fetch_xor(&shared_##T.flipped, 1 << me, __ATOMIC_RELAXED); \
  T seen = __atomic_load_n(&shared_##T.swapped, __ATOMIC_RELAXED); \
  while (!__atomic_compare_exchange_n(&shared_##T.swapped, &seen, seen + 1, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {} \
  CHECK(__sync_bool_compare_and_swap(&shared_##T.own[me], (T)i, (T)(i + 1))); \
}

static void *work(void *arg) {
  long me = (long)arg;
  for (int i = 0; i < ROUNDS; i++) {
    INTEGERS(WORK)
    __atomic_fetch_add(&total, 0.5, __ATOMIC_RELAXED);
    __atomic_fetch_add(&wide, UINT64_MAX, __ATOMIC_RELAXED);
  }
  return 0;
}

#define ALONE(T) alone_##T();
#define TALLY(T) \
  CHECK(shared_##T.sum == (T)(3 * THREADS * ROUNDS) && shared_##T.swapped == (T)(THREADS * ROUNDS) && shared_##T.flipped == (1 << THREADS) - 1);

int main(void) {
  for (int i = 0; i < 200 && !failed; i++) {
    INTEGERS(ALONE) ALONE(float) ALONE(double)
  }
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], 0, work, (void *)i));
  for (long i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  INTEGERS(TALLY)
  CHECK(total == 0.5 * THREADS * ROUNDS);
  CHECK(wide == (unsigned __int128)UINT64_MAX * THREADS * ROUNDS);
  return failed != 0;
}
