declare void @g(i32)
declare i32 @personality(...)
@p = global ptr blockaddress(@computed, %x)

define i32 @table(i32 %a) {
  switch i32 %a, label %d [i32 0, label %a0  i32 1, label %a1  i32 2, label %a2  i32 3, label %a3  i32 4, label %a4
    i32 5, label %a0  i32 6, label %a1  i32 7, label %a2  i32 8, label %a3  i32 9, label %a4  i32 10, label %a0
    i32 11, label %a2  i32 12, label %a4  i32 13, label %a1  i32 14, label %a3]
a0:
  tail call void @g(i32 0)
  ret i32 4
a1:
  call void @g(i32 1)
  br label %d
a2:
  ret i32 7
a3:
  call void @g(i32 3)
  unreachable
a4:
  call void @g(i32 4)
  br label %d
d:
  %r = phi i32 [1, %0], [2, %a1], [%a, %a4]
  ret i32 %r
}

define i32 @assembly(i32 %a) {
  %b = call i32 asm "mov $1, $0", "=r,r"(i32 %a)
  %c = call i32 asm "inc $0", "=r,0"(i32 %b)
  ret i32 %c
}

define i32 @computed(ptr %a) {
  indirectbr ptr %a, [label %x, label %y]
x:
  ret i32 1
y:
  ret i32 2
}

define i32 @catches() personality ptr @personality {
  invoke void @g(i32 1) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %l = landingpad {ptr, i32} cleanup
  ret i32 1
}
