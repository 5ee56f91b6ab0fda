; The loop runs n times, with n read as unsigned. The domain is right only because the invalid
; context excludes n < 0, where up to 255 iterations run and the domain has one.
define void @fill(i8 %n, ptr %A) {
entry:
  br label %guard

guard:
  %count = zext i8 %n to i32
  %none = icmp eq i8 %n, 0
  br i1 %none, label %exit, label %loop

loop:
  %i = phi i32 [ 0, %guard ], [ %i.next, %loop ]
  store i32 %i, ptr %A
  %i.next = add nuw nsw i32 %i, 1
  %done = icmp sge i32 %i.next, %count
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
