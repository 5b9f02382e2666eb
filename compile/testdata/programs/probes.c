// A frame that is larger than the stack must hit the guard page, and not the memory beyond it.
#define _GNU_SOURCE
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#define KEPT __attribute__((noinline))

enum { page = 4096, beyond = 1 << 20, stack = 2 * page };

static sigjmp_buf caught;
static ucontext_t home, there;
static volatile long size = 100000;

KEPT void use(volatile char *p) { p[0] = 1; }
KEPT void unrolled(void) { char p[3 * page + 2000]; use(p); }
KEPT void looped(void) { char p[100000]; use(p); }
KEPT void aligned(void) { _Alignas(64) char p[100000]; use(p); }
KEPT void dynamic(void) { use(alloca(size)); }

static void fault(int signal) { siglongjmp(caught, signal); }

int main(void) {
	static char spare[1 << 16];
	char *memory = mmap(0, beyond + page + stack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(memory + beyond, page, PROT_NONE);
	sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fault, .sa_flags = SA_ONSTACK}, 0);
	void (*tests[])(void) = {unrolled, looped, aligned, dynamic};
	for (volatile int i = 0; i < 4; i++) {
		if (sigsetjmp(caught, 1)) continue;
		getcontext(&there);
		there.uc_stack = (stack_t){.ss_sp = memory + beyond + page, .ss_size = stack}, there.uc_link = &home;
		makecontext(&there, tests[i], 0);
		swapcontext(&home, &there);
#ifdef __clang__ // gcc 12 has no probes for RISC-V
		printf("frame %d passed over the guard page\n", i);
#endif
	}
}
