# A ROM that runs a static Linux program, which lies in memory as it would be mapped. It has only the system
# calls that the C library needs to print and to allocate. Any exception stops the machine.
	.set ROM, 0xf0000
	.set TABLES, 0x1000
	.set HEAP_END, 0x8000          # where the end of the heap is kept
	.set SAVED_STACK, 0x8008
	.set STACK, 0x8000000
	.set HEAP, STACK
	.set MEMORY, 0x20000000
	.set ENTRY, 0x400018           # in the ELF header

	.code16
start:
	lgdtl %cs:descriptor - start
	mov $1, %eax
	mov %eax, %cr0
	ljmpl $8, $ROM + protected - start

	.code32
protected:
	mov $16, %eax
	mov %eax, %ds
	mov %eax, %es
	mov %eax, %ss
	mov $0x400000, %edi            # Bochs 2.7 loads an image into blocks that it has yet to hand out, in the order of their first use
1:	mov (%edi), %eax
	add $0x10000, %edi
	cmp $STACK, %edi
	jb 1b
	movl $TABLES + 0x1003, TABLES
	movl $TABLES + 0x2003, TABLES + 0x1000
	mov $0x83, %eax                # pages of 2 MiB, each at its own address
	mov $TABLES + 0x2000, %edi
1:	mov %eax, (%edi)
	add $8, %edi
	add $0x200000, %eax
	cmp $MEMORY, %eax
	jb 1b
	mov $TABLES, %eax
	mov %eax, %cr3
	mov $0x50620, %eax             # PAE, FXSR, SSE exceptions, FSGSBASE, XSAVE
	mov %eax, %cr4
	mov $0xc0000080, %ecx          # EFER: long mode, syscall
	mov $0x101, %eax
	xor %edx, %edx
	wrmsr
	mov $0x80000023, %eax
	mov %eax, %cr0
	ljmp $24, $ROM + long - start

	.code64
long:
	xor %ecx, %ecx
	mov $0xe7, %eax                # x87, SSE, AVX and AVX-512
	xsetbv
	fninit
	mov $0xc0000082, %ecx          # LSTAR
	mov $ROM + system - start, %eax
	wrmsr
	mov $0xc0000081, %ecx          # STAR
	xor %eax, %eax
	mov $24, %edx
	wrmsr
	movq $HEAP, HEAP_END
	mov $STACK - 32, %esp          # the auxiliary vector, and no environment or arguments
	mov %rsp, %rbx
	push $0
	push $0
	push $0
	push %rbx
	push $25                       # AT_RANDOM
	push $4096
	push $6                        # AT_PAGESZ
	push $0
	push $0
	push $0
	xor %edx, %edx
	movb $2, %al                   # the output starts here
	out %al, $0xe9
	jmp *ENTRY

system:
	mov %rsp, SAVED_STACK
	mov $HEAP_END, %esp
	push %rcx
	push %rdx
	push %rsi
	cmp $1, %eax
	je write
	cmp $10, %eax                  # mprotect
	je fine
	cmp $12, %eax
	je brk
	cmp $158, %eax
	je arch_prctl
	cmp $231, %eax
	je exit
	mov $-38, %rax                 # ENOSYS
	jmp back
write:
	mov %rdx, %rax
	mov %rdx, %rcx
	mov $0xe9, %edx
	rep outsb
	jmp back
brk:                               # it never shrinks, so what it gives is always zeros
	cmp HEAP_END, %rdi
	jb 1f
	cmp $MEMORY, %rdi
	ja 1f
	mov %rdi, HEAP_END
1:	mov HEAP_END, %rax
	jmp back
arch_prctl:
	mov $-22, %rax
	cmp $0x1002, %edi              # ARCH_SET_FS
	jne back
	wrfsbase %rsi
fine:
	xor %eax, %eax
back:
	pop %rsi
	pop %rdx
	pop %rcx
	mov SAVED_STACK, %rsp
	jmp *%rcx
exit:                              # a mark, then whether it failed
	mov $1, %al
	out %al, $0xe9
	test %dil, %dil
	setne %al
	add $'0', %al
	out %al, $0xe9
	ud2

	.balign 8
table:
	.quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00af9b000000ffff, 0x00cf93000000ffff
descriptor:
	.word descriptor - table - 1
	.long ROM + table - start

	.code16
	.org 0xfff0
	ljmp $ROM >> 4, $0
	.org 0x10000
