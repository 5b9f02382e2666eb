; One global of every kind. globals.c checks them.
source_filename = "globals\22.c"

$once = comdat any
$onceData = comdat any
$"a group without a symbol" = comdat any

@data = global { i8, i32, [3 x i16] } { i8 1, i32 2, [3 x i16] [i16 3, i16 0, i16 0] }
@zeros = global [100 x i32] zeroinitializer, align 4096
@constant = constant [3 x i32] [i32 4, i32 5, i32 6]
@constantZeros = constant [16 x i8] zeroinitializer
@empty1 = global [0 x i8] zeroinitializer
@empty2 = global [0 x i8] zeroinitializer
@local = internal global i32 7
@hidden = hidden global i32 8
@protected = protected global i32 9
@weakKept = weak global i32 10
@weakReplaced = weak global i32 -1
@shared = common global [4 x i64] zeroinitializer, align 64
@missing = extern_weak global i32
@outside = external global [2 x i32]
@outsideHidden = external hidden global i32
@neverUsed = external global i32

@.str = private unnamed_addr constant [12 x i8] c"merge \22me\22\0A\00", align 1
@.str.1 = private unnamed_addr constant [4 x i8] c"a\00b\00", align 1
@.str.2 = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@0 = private unnamed_addr constant [2 x i64] [i64 11, i64 0], align 8
@pointers = constant [9 x ptr] [ptr @.str, ptr getelementptr (i8, ptr @.str, i64 6), ptr @.str.1, ptr @.str.2, ptr @0, ptr @local,
  ptr getelementptr (i32, ptr @outside, i64 1), ptr @missing, ptr @weakReplaced]
@distances = hidden constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @.str to i64), i64 ptrtoint (ptr @distances to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @hidden to i64), i64 ptrtoint (ptr @distances to i64)) to i32)]

@perThread = thread_local global i32 12, align 32
@perThreadZero = thread_local global i64 0
@perThreadLocal = private thread_local(localexec) global i32 13
@perThreadOutside = external thread_local global i32

@item1 = global i32 14, section "items", align 4
@item2 = global i32 15, section "items", align 4
@namedZeros = global i32 0, section ".bss.named"
@namedConstant = constant i32 16, section ".rodata.named"
@early = internal constant ptr @run2, section ".init_array.00150"

@onceData = global ptr @local, comdat
@grouped = global i32 17, comdat($"a group without a symbol")

@second = alias i32, getelementptr (i32, ptr @constant, i64 1)
@secondAgain = weak alias i32, ptr @second
@perThreadAlias = thread_local alias i32, ptr @perThread
@twiceAlias = alias i32 (i32), ptr @twice
@chosen = ifunc i32 (i32), ptr @choose

@order = global i32 0
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @run4, ptr null }, { i32, ptr, ptr } { i32 1000, ptr @run3, ptr null },
  { i32, ptr, ptr } { i32 101, ptr @run1, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @run5, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @finish, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @run1, ptr null }]

@labels = internal constant [2 x ptr] [ptr blockaddress(@jump, %first), ptr blockaddress(@jump, %other)]
@labelDistance = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jump, %other) to i64), i64 ptrtoint (ptr blockaddress(@jump, %first) to i64)) to i32)

declare void @finished(i32)
declare void @neverCalled()
declare extern_weak void @missingFunction()
declare ptr @llvm.threadlocal.address.p0(ptr)

define private void @note(i32 %digit) noinline {
  %old = load i32, ptr @order
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr @order
  ret void
}

define internal void @run1() {
  tail call void @note(i32 1)
  ret void
}

define internal void @run2() section ".text.startup" {
  call void @note(i32 2)
  ret void
}

define internal void @run3() section "code" {
  call void @note(i32 3)
  ret void
}

define internal void @run4() {
  call void @note(i32 4)
  ret void
}

define private void @run5() {
  call void @note(i32 5)
  ret void
}

define internal void @finish() {
  %n = load i32, ptr @order
  call void @finished(i32 %n)
  ret void
}

define void @never1() {
  unreachable
}

define void @never2() {
  unreachable
}

define internal i32 @twice(i32 %x) align 256 {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal ptr @choose() {
  ret ptr @twice
}

define weak i32 @replaced() {
  ret i32 -1
}

define i32 @callAll() {
  %a = call i32 @replaced()
  %b = call i32 @chosen(i32 %a)
  %c = call i32 @twiceAlias(i32 %b)
  ret i32 %c
}

define ptr @address(i32 %n) {
  switch i32 %n, label %none [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e  i32 5, label %f
                              i32 6, label %g  i32 7, label %h  i32 8, label %i]
a:
  ret ptr getelementptr (i8, ptr @.str, i64 1)
b:
  ret ptr @outsideHidden
c:
  ret ptr @missingFunction
d:
  ret ptr @weakReplaced
e:
  ret ptr @shared
f:
  %p = call ptr @llvm.threadlocal.address.p0(ptr @perThread)
  ret ptr %p
g:
  %q = call ptr @llvm.threadlocal.address.p0(ptr @perThreadLocal)
  ret ptr %q
h:
  %r = call ptr @llvm.threadlocal.address.p0(ptr @perThreadOutside)
  ret ptr %r
i:
  ret ptr @0
none:
  ret ptr null
}

define i32 @jump(i64 %n, i1 %byDistance) {
  %at = getelementptr ptr, ptr @labels, i64 %n
  %listed = load ptr, ptr %at
  %distance = load volatile i32, ptr @labelDistance
  %summed = getelementptr i8, ptr blockaddress(@jump, %first), i32 %distance
  %to = select i1 %byDistance, ptr %summed, ptr %listed
  indirectbr ptr %to, [label %first, label %other]
first:
  ret i32 18
other:
  ret i32 19
}

; once.ll has these groups too.
define linkonce_odr double @once(i32 %n, double %x) comdat {
  switch i32 %n, label %none [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  %sum = fadd double %x, 1.25
  ret double %sum
b:
  %product = fmul double %x, 1.25
  ret double %product
c:
  %quotient = fdiv double %x, 0.1
  ret double %quotient
d:
  %square = fmul double %x, %x
  ret double %square
e:
  ret double %x
none:
  ret double 0.0
}
