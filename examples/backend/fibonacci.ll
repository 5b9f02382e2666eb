define internal i64 @fibonacci(i64 %n) {
  %small = icmp ult i64 %n, 2
  br i1 %small, label %done, label %recur
recur:
  %n1 = sub i64 %n, 1
  %n2 = sub i64 %n, 2
  %f1 = call i64 @fibonacci(i64 %n1)
  %f2 = call i64 @fibonacci(i64 %n2)
  %sum = add i64 %f1, %f2
  ret i64 %sum
done:
  ret i64 %n
}

define i64 @main() {
  %result = call i64 @fibonacci(i64 20)
  ret i64 %result
}
