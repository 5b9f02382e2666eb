// Runs selected atomic operations from several threads at once. Each check fails, on a machine with two
// cores or more, if the operation is not atomic or lets a load pass a store.
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t u64;
typedef u64 probe(u64, u64, u64, void *);
struct entry { const char *name; int width; probe *f; };
#include "probes.h"

enum { THREADS = 3, ROUNDS = 40001 };
static const struct entry *now;
static u64 mask, shared, plain, arrived;
static int failed;
static uint8_t saw[2][ROUNDS];
static u64 flags[2][ROUNDS];

static probe *find(const char *name) {
	for (const struct entry *e = entries;; e++)
		if (!strcmp(e->name, name) && e->width == now->width) return e->f;
}

static int is(const char *prefix) { return !strncmp(now->name, prefix, strlen(prefix)); }

// Waits until n arrivals have happened in all.
static void meet(u64 n) {
	__atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
	for (int spins = 0; __atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < n; spins++)
		if (spins > 2000) sched_yield();
}

// Every thread adds 1 to the shared value, in the way that the probe does it.
static void *count(void *id) {
	probe *load = find("load"), *release = find("release");
	int bySuccess = is("cmpxchg_"), byValue = is("cmpxchg"), byLock = is("fetch_xchg");
	meet(THREADS);
	for (int i = 0; i < ROUNDS; i++) {
		if (byLock) {
			while (now->f(1, 0, 0, &shared)) sched_yield();
			plain++;
			release(0, 0, 0, &shared);
		} else if (byValue) {
			u64 old;
			do old = load(0, 0, 0, &shared);
			while (now->f(old, old + 1, 0, &shared) != (bySuccess ? 1 : old));
		} else {
			now->f(1, 0, 0, &shared);
		}
	}
	return id;
}

// Thread 0 works on bit 0 with the probe, while the others count in the bits above it.
static void *logic(void *id) {
	// For a minimum or a maximum, it is the value that changes nothing; the probe must then lose no update.
	u64 operand = is("and") || is("fetch_and") ? -2 : is("fetch_nand") || is("fetch_umin") ? -1 : is("fetch_umax") ? 0
		: is("fetch_min") ? mask >> 1 : is("fetch_max") ? ~(mask >> 1) : 1;
	probe *add = find("add");
	meet(THREADS);
	// A nand inverts all bits, so the others flip bits instead of counting; the order then does not matter.
	probe *other = is("fetch_nand") ? find("xor") : add;
	for (int i = 0; i < ROUNDS; i++) id ? other(other == add ? 2 : i * 0x9e3779b97f4a7c15, 0, 0, &shared) : now->f(operand, 0, 0, &shared);
	return id;
}

// Two threads each set their flag and read the other's. At least one must see the other's set.
static void *dekker(void *id) {
	int me = id != 0;
	for (int i = 0; i < ROUNDS / 8; i++) {
		meet(2 * (u64)(i + 1));
		saw[me][i] = now->f(1, (u64)&flags[!me][i], 0, &flags[me][i]);
	}
	return id;
}

static void run(void *(*work)(void *), long n) {
	pthread_t threads[THREADS];
	shared = plain = arrived = 0;
	memset(flags, 0, sizeof flags);
	for (long i = 0; i < n; i++) pthread_create(&threads[i], 0, work, (void *)i);
	for (long i = 0; i < n; i++) pthread_join(threads[i], 0);
}

static void expect(u64 got, u64 want) {
	if (got == want) return;
	printf("%s/%d: %#lx, not %#lx\n", now->name, now->width, got, want);
	failed = 1;
}

int main(void) {
	for (now = entries; now->name; now++) {
		mask = -1ull >> (64 - now->width);
		if (is("store_then_load") || is("fence_between")) {
			int neither = 0;
			run(dekker, 2);
			for (int i = 0; i < ROUNDS / 8; i++) neither += !saw[0][i] && !saw[1][i];
			expect(neither, 0);
		} else if (is("fetch_nand")) {
			run(logic, THREADS);
			expect(shared, mask);
		} else if (strstr(now->name, "and") || strstr(now->name, "or") || strstr(now->name, "min") || strstr(now->name, "max")) {
			run(logic, THREADS);
			expect(shared, (2 * (THREADS - 1) * ROUNDS + !!strstr(now->name, "or")) & mask);
		} else if (is("fetch_xchg")) {
			run(count, THREADS);
			expect(plain, THREADS * ROUNDS);
		} else if (!is("load") && !is("release")) { // the others use these two
			run(count, THREADS);
			expect(shared, (is("sub") || is("fetch_sub") ? -1 : 1) * (u64)(THREADS * ROUNDS) & mask);
		}
	}
	return failed;
}
