// Stops at every instruction of frames.c, and has libgcc walk from there to the caller, whose registers must come back.
#define _GNU_SOURCE
#include <execinfo.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

extern char __start_walked[], __stop_walked[], returned[];
long frames(long), call(long);

// call sets each preserved register to its DWARF number plus 100, and calls frames.
#ifdef __x86_64__
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#define PC gregs[REG_RIP]
asm(".text; call: .cfi_startproc; .cfi_undefined rip\n"
    "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
    "mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d; mov $114, %r14d; mov $115, %r15d\n"
    "cmpl $0, stepping(%rip); je 1f; pushf; orw $0x100, (%rsp); popf\n"
    "1: call frames; returned: pushf; andw $~0x100, (%rsp); popf\n"
    "pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret; .cfi_endproc");
#else
static const int preserved[] = {8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27};
#define PC __gregs[REG_PC]
#define EACH ".irp n, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27\n"
asm(".text; call: .cfi_startproc; .cfi_undefined ra; addi sp, sp, -256; sd ra, (sp)\n" EACH "sd x\\n, 8*\\n(sp); li x\\n, 100+\\n\n.endr\n"
    "call frames; returned:\n" EACH "ld x\\n, 8*\\n(sp)\n.endr\n"
    "ld ra, (sp); addi sp, sp, 256; ret; .cfi_endproc");
#endif

int stepping;
static int stops, good;

static _Unwind_Reason_Code visit(struct _Unwind_Context *c, void *unused) {
  if ((char *)_Unwind_GetIP(c) != returned) return _URC_NO_REASON;
  good = 1;
  for (int i = 0; i < sizeof preserved / sizeof *preserved; i++) good &= _Unwind_GetGR(c, preserved[i]) == 100 + preserved[i];
  return _URC_END_OF_STACK;
}

#ifdef __riscv
// There is no stepping, so every instruction becomes a breakpoint until it is first reached.
static uint16_t saved[1 << 14];

static void patch(uint16_t *p, uint16_t half) {
  *p = half;
  __builtin___clear_cache((char *)p, (char *)(p + 1));
}

static void setBreakpoints(void) {
  uintptr_t page = (uintptr_t)__start_walked & -4096;
  mprotect((void *)page, (uintptr_t)__stop_walked - page, PROT_READ | PROT_WRITE | PROT_EXEC);
  uint16_t *code = (uint16_t *)__start_walked;
  for (long i = 0; (char *)(code + i) < __stop_walked; i += (saved[i] & 3) == 3 ? 2 : 1) {
    saved[i] = code[i];
    patch(code + i, 0x9002);
  }
}
#endif

static void stop(int signal, siginfo_t *info, void *context) {
  char *pc = (char *)((ucontext_t *)context)->uc_mcontext.PC;
  if (pc < __start_walked || pc >= __stop_walked) return;
#ifdef __riscv
  patch((uint16_t *)pc, saved[(pc - __start_walked) / 2]);
#endif
  void *trace[64];
  int n = backtrace(trace, 64);
  good = 0, stops++;
  _Unwind_Backtrace(visit, 0);
  if (!good || trace[n - 1] != returned) {
    printf("no way back from walked+%#lx\n", pc - __start_walked);
    exit(1);
  }
}

int main(int count, char **arguments) {
  if (count > 1) return !call(1); // under a debugger
  void *trace[1];
  backtrace(trace, 1); // it loads libgcc
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = stop, .sa_flags = SA_SIGINFO}, 0);
#ifdef __riscv
  setBreakpoints();
#endif
  stepping = 1;
  call(1);
  return stops < 200;
}
