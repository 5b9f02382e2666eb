; Each form of line that is read by phrases, and some that just miss one.
%struct.pair = type { i32, ptr }

@count = global i32 0, align 4
@own = thread_local global i32 0, align 4

declare i32 @take(ptr noundef, i32 noundef, i8 noundef zeroext)
declare fastcc void @give(double noundef, ptr noundef)

define i64 @usual(ptr noundef %0, i32 noundef %1, i64 noundef %2, double noundef %3) {
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %6 = load ptr, ptr %5, align 8, !tbaa !0
  %7 = getelementptr inbounds %struct.pair, ptr %6, i64 %2
  %8 = getelementptr [4 x i16], ptr @count, i64 -3
  %9 = getelementptr inbounds nuw i32, ptr @own, i64 %2, !dbg !0
  %10 = load i8, ptr %8, align 1, !range !0, !noundef !0
  %11 = zext nneg i8 %10 to i32
  %12 = add nuw nsw i32 %11, -1234567
  %13 = icmp samesign ult i32 %12, 12345678
  br i1 %13, label %14, label %24

14:                                               ; preds = %4, %14
  %15 = phi i64 [ 0, %4 ], [ %19, %14 ]
  %16 = phi ptr [ null, %4 ], [ @count, %14 ]
  %17 = phi double [ 1.000000e+00, %4 ], [ %20, %14 ]
  %18 = sext i32 %1 to i64
  %19 = or disjoint i64 %15, %18
  %20 = fmul double %17, %3
  store i32 -1, ptr %16, align 4, !tbaa !0
  store ptr null, ptr %7, align 8
  store i8 255, ptr @own, align 1
  %21 = icmp eq ptr %16, null
  %22 = select i1 %21, i1 true, i1 %13
  tail call fastcc void @give(double noundef %20, ptr noundef nonnull %9) #0
  br i1 %22, label %14, label %23, !llvm.loop !0

23:                                               ; preds = %14
  br i1 %21, label %24, label %30, !prof !1

24:                                               ; preds = %23, %4
  %25 = phi i1 [ false, %4 ], [ %21, %23 ]
  %26 = select i1 %25, i32 7, i32 %12
  %27 = trunc nuw i32 %26 to i8
  %28 = call i32 @take(ptr noundef @count, i32 noundef 0, i8 noundef zeroext %27)
  %29 = lshr exact i32 %28, 3
  br label %30

30:                                               ; preds = %24, %23
  ret i64 %2
}

attributes #0 = { nounwind }

!0 = !{}
!1 = !{!"branch_weights", i32 1, i32 2000}
