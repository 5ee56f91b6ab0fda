; The loop counts up to the low byte of n. The domain is right only because the invalid context
; excludes every n that the trunc changes, on both sides.
define void @fill(i16 %n, ptr %A) {
entry:
  %last = trunc i16 %n to i8
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %A
  %i.next = add nsw i8 %i, 1
  %done = icmp sge i8 %i, %last
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
