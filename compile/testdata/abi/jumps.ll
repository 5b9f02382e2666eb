; Ten million musttail calls, which turn ten arguments round, some on the stack. Then a function with a hidden result
; that never returns must still find its argument. It exits with 0.
declare void @exit(i32)

define i64 @turn(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i64 %n, 1
  %r = musttail call i64 @turn(i64 %m, i64 %i, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h)
  ret i64 %r
end:
  %tens = mul i64 %h, 10
  %sum = add i64 %tens, %i
  ret i64 %sum
}

define [4 x i64] @leave(i32 %status) {
  call void @exit(i32 %status)
  unreachable
}

define i32 @main() {
  %r = call i64 @turn(i64 10000000, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9)
  %wrong = icmp ne i64 %r, 78
  %status = zext i1 %wrong to i32
  %never = call [4 x i64] @leave(i32 %status)
  ret i32 2
}
