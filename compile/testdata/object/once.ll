; Second copies of the groups of globals.ll, which the linker drops with their jump tables and unwinding records.
$once = comdat any
$onceData = comdat any
$"a group without a symbol" = comdat any

@onceData = global ptr @sameString, comdat
@grouped = global i32 -1, comdat($"a group without a symbol")
@.str = private unnamed_addr constant [12 x i8] c"merge \22me\22\0A\00", align 1
@sameString = constant ptr @.str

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
