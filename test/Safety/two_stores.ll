; A cell that both arms of a condition store to cannot stay in a register.
; RUN: %opt-isochron -passes='isochron<force>' -pass-remarks=isochron \
; RUN:   -disable-output %s 2>&1 | FileCheck %s
; CHECK: transformed the loop nest

define void @either(i64 %n, ptr %cell) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %old = load double, ptr %cell
  %small = fcmp olt double %old, 1.0
  br i1 %small, label %raise, label %clear
raise:
  %sum = fadd double %old, 0.25
  store double %sum, ptr %cell
  br label %latch
clear:
  store double 0.0, ptr %cell
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
