; The assume says n > 3, signed, and runs in every execution. The context n >= 4 is right only because
; a smaller n makes the assume fail, which is undefined.
define void @fill(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %large = icmp sgt i8 %n, 3
  call void @llvm.assume(i1 %large)
  store i8 %i, ptr %A
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}

declare void @llvm.assume(i1)
