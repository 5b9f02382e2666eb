#include "textflag.h"

#define SYS_rt_sigprocmask 14
#define SYS_dup2 33
#define SYS_fork 57
#define SYS_prctl 157
#define SIG_SETMASK 2
#define PR_SET_DUMPABLE 4

// The child blocks every signal. The kernel ends a process that faults with the signal blocked, so Go's handlers never run.
TEXT ·fork(SB), NOSPLIT, $8-32
	MOVQ entry+0(FP), R8
	MOVQ stack+8(FP), R9
	MOVQ output+16(FP), BX
	MOVQ $-1, 0(SP)
	MOVL $SYS_fork, AX
	SYSCALL
	TESTQ AX, AX
	JEQ child
	MOVQ AX, ret+24(FP)
	RET
child:
	MOVL $SIG_SETMASK, DI
	MOVQ SP, SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigprocmask, AX
	SYSCALL
	MOVL $PR_SET_DUMPABLE, DI
	XORL SI, SI
	MOVL $SYS_prctl, AX
	SYSCALL
	MOVQ BX, DI
	MOVL $1, SI
	MOVL $SYS_dup2, AX
	SYSCALL
	ANDQ $-16, R9
	MOVQ R9, SP
	JMP R8
