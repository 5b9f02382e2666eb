#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"

// Code with no frame returns straight to Go, which restores R14 and X15 itself after a call of assembly.
// The rest is jumped to as well, since the runtime cannot grow a stack beneath a function that writes SP.
TEXT ·Call(SB), NOSPLIT|NOFRAME, $0-25
	MOVQ c+0(FP), AX
	MOVQ Callee_frameless(AX), CX
	TESTQ CX, CX
	JEQ framed
	MOVQ p+8(FP), DI
	MOVQ q+16(FP), SI
	MOVB $1, ok+24(FP)
	JMP CX
framed:
	CMPQ Callee_frame(AX), $const_NoFrame
	JLE gone
	CMPQ Callee_frame(AX), $const_smallFrame
	JGT large
	JMP ·callSmall(SB)
large:
	JMP ·callLarge(SB)
gone:
	JMP ·refuse(SB)

// This frame makes the linker check that each caller of Call leaves NoFrame bytes of stack.
TEXT ·refuse(SB), NOSPLIT, $128-25
	MOVB $0, ok+24(FP)
	RET

// The code's frame is the inside of this one. The entry is read after the prologue, which is the last place where the
// goroutine can be stopped.
#define CALL_WITHIN(size) \
	NO_LOCAL_POINTERS; \
	MOVQ c+0(FP), AX; \
	MOVQ Callee_entry(AX), AX; \
	TESTQ AX, AX; \
	SETNE ok+24(FP); \
	JEQ done; \
	MOVQ p+8(FP), DI; \
	MOVQ q+16(FP), SI; \
	MOVQ SP, BX; \
	LEAQ (size+16)(SP), CX; \
	ANDQ $-16, CX; \
	MOVQ CX, SP; \
	CALL AX; \
	MOVQ BX, SP; \
done:

TEXT ·callSmall(SB), 0, $784-25
	CALL_WITHIN(const_smallFrame)
	RET

TEXT ·callLarge(SB), 0, $65552-25
	CALL_WITHIN(const_LargeFrame)
	RET

// This returns from start or resume, whichever was called last.
#define RESTORE_GO(c) \
	LDMXCSR Context_goMXCSR(c); \
	MOVQ Context_goBP(c), BP; \
	MOVQ Context_goSP(c), SP

TEXT ·start(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ c+0(FP), DI
	MOVQ entry+8(FP), AX
	LEAQ leave<>(SB), CX
	MOVQ CX, Context_Leave(DI)
	MOVQ SP, Context_goSP(DI)
	MOVQ BP, Context_goBP(DI)
	STMXCSR Context_goMXCSR(DI)
	MOVQ DI, SP
	CALL AX
	MOVQ SP, DI
	MOVQ $0, Context_event(DI)
	RESTORE_GO(DI)
	RET

TEXT leave<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, AX
	ORQ $(const_StackSize-1), AX
	SUBQ $(Context__size-1), AX
	MOVQ DI, Context_event(AX)
	MOVQ SP, Context_sp(AX)
	MOVQ BX, Context_saved+0(AX)
	MOVQ BP, Context_saved+8(AX)
	MOVQ R12, Context_saved+16(AX)
	MOVQ R13, Context_saved+24(AX)
	MOVQ R14, Context_saved+32(AX)
	MOVQ R15, Context_saved+40(AX)
	STMXCSR Context_ownMXCSR(AX)
	RESTORE_GO(AX)
	RET

// This returns from leave.
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ c+0(FP), AX
	MOVQ SP, Context_goSP(AX)
	MOVQ BP, Context_goBP(AX)
	STMXCSR Context_goMXCSR(AX)
	LDMXCSR Context_ownMXCSR(AX)
	MOVQ Context_saved+0(AX), BX
	MOVQ Context_saved+8(AX), BP
	MOVQ Context_saved+16(AX), R12
	MOVQ Context_saved+24(AX), R13
	MOVQ Context_saved+32(AX), R14
	MOVQ Context_saved+40(AX), R15
	MOVQ Context_sp(AX), SP
	RET

TEXT ·cpuid(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, eax+8(FP)
	MOVL BX, ebx+12(FP)
	MOVL CX, ecx+16(FP)
	RET

TEXT ·xgetbv(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, ret+0(FP)
	RET
