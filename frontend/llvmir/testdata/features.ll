; The corners of the language. It must print the same when LLVM compiles it.
%outer = type { i8, %inner, [3 x i16] }
%inner = type <{ i8, i32 }>
$shared = comdat any

@format = private unnamed_addr constant [5 x i8] c"%lx\0A\00"
@nested = global %outer { i8 -1, %inner <{ i8 2, i32 70000 }>, [3 x i16] [i16 1, i16 2, i16 3] }
@shared = linkonce_odr global i64 9, comdat
@"\01odd name" = internal global i128 -18446744073709551617
@inside = global ptr getelementptr (%outer, ptr @nested, i64 0, i32 2, i64 1)
@alias = alias i32, getelementptr (i8, ptr @nested, i64 2)
@floats = global { float, half, fp128 } { float 0x36A0000000000000, half -1.5, fp128 0xL00000000000000013FFF000000000000 }
@lanes = global <4 x i32> splat (i32 7)
@own = internal thread_local global i64 5
@targets = internal constant [2 x ptr] [ptr blockaddress(@goto, %a), ptr blockaddress(@goto, %b)]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @early, ptr null }]

declare i32 @printf(ptr, ...)

define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define internal void @early() { store i64 10, ptr @shared  ret void }

define void @dump(ptr %p, i64 %n) {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %q = getelementptr i8, ptr %p, i64 %i
  %byte = load i8, ptr %q
  %wide = zext i8 %byte to i64
  call void @show(i64 %wide)
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @goto(i64 %i) {
entry:
  %p = getelementptr [2 x ptr], ptr @targets, i64 0, i64 %i
  %to = load ptr, ptr %p
  indirectbr ptr %to, [label %a, label %b]
a:
  br label %b
b:
  %r = phi i64 [ 1, %entry ], [ 2, %a ]
  ret i64 %r
}

define i64 @twice(i1 %c) {
  %to = select i1 %c, ptr blockaddress(@twice, %a), ptr blockaddress(@twice, %b)
  indirectbr ptr %to, [label %a, label %b]
a:
  indirectbr ptr blockaddress(@twice, %b), [label %a, label %b]
b:
  %r = phi i64 [ 3, %0 ], [ 4, %a ]
  ret i64 %r
}

define { i64, i8 } @backwards(i64 %x) {
  br label %first
second:
  %sum = add i64 %y, 1
  %r = insertvalue { i64, i8 } %pair, i64 %sum, 0
  ret { i64, i8 } %r
dead:
  %self = add i64 %self, 1
  br label %second
first:
  %y = mul i64 %x, 3
  %pair = insertvalue { i64, i8 } poison, i8 6, 1
  br label %second
}

define i64 @choose(i64 %x) {
entry:
  switch i64 %x, label %other [ i64 0, label %out  i64 1, label %call  i64 2, label %out  i64 3, label %wide  i64 4, label %call ]
call:
  %t = tail call i64 @goto(i64 0)
  br label %out
wide:
  %w = load i128, ptr @"\01odd name"
  switch i128 %w, label %other [ i128 1, label %call  i128 -18446744073709551617, label %out ]
other:
  unreachable
out:
  %r = phi i64 [ 20, %entry ], [ 20, %entry ], [ %t, %call ], [ 30, %wide ]
  ret i64 %r
}

define void @vectors() {
  %v = load <4 x i32>, ptr @lanes
  %s = shufflevector <4 x i32> %v, <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 7, i32 0, i32 5, i32 4>
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %s, ptr align 4 @lanes, <4 x i1> <i1 true, i1 false, i1 false, i1 true>)
  %ps = getelementptr i32, ptr @lanes, <4 x i32> <i32 3, i32 0, i32 100000000, i32 1>
  %g = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %ps, <4 x i1> <i1 true, i1 true, i1 false, i1 true>, <4 x i32> %s)
  store <4 x i32> %g, ptr @lanes
  call void @dump(ptr @lanes, i64 16)
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %g)
  %hidden = call i32 asm sideeffect "", "=r,0"(i32 %sum)
  %wide = zext i32 %hidden to i64
  call void @show(i64 %wide)
  ret void
}

define i32 @main() {
  %inside = load ptr, ptr @inside
  call void @dump(ptr %inside, i64 4)
  call void @dump(ptr @alias, i64 4)
  call void @dump(ptr @nested, i64 12)
  call void @dump(ptr @shared, i64 8)
  call void @dump(ptr @"\01odd name", i64 16)
  call void @dump(ptr @floats, i64 32)
  %own = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %old = cmpxchg ptr %own, i64 5, i64 6 seq_cst monotonic
  call void @dump(ptr %own, i64 1)
  %n = extractvalue { i64, i1 } %old, 0
  %room = alloca i16, i64 %n
  call void @llvm.memset.p0.i64(ptr %room, i8 3, i64 10, i1 false)
  call void @dump(ptr %room, i64 10)
  call void asm "", "=*r,0"(ptr elementtype(i16) %room, i64 -1)
  call void @dump(ptr %room, i64 4)
  %1 = call i64 @goto(i64 1)
  call void @show(i64 %1)
  %2 = call i64 @twice(i1 true)
  call void @show(i64 %2)
  %3 = call { i64, i8 } @backwards(i64 5)
  %4 = extractvalue { i64, i8 } %3, 0
  call void @show(i64 %4)
  %5 = call i64 @choose(i64 2)
  call void @show(i64 %5)
  %6 = call i64 @choose(i64 3)
  call void @show(i64 %6)
  %7 = call i64 @choose(i64 4)
  call void @show(i64 %7)
  call void @vectors()
  ret i32 0
}
