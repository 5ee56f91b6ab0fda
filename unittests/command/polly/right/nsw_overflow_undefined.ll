; For n < 0 the domain is empty and nothing checks n, although the loop is entered. That is right only
; because the counter then overflows its nsw and the latch branches on poison, which is undefined.
define void @scan(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %A
  %i.next = add nsw i8 %i, 1
  %done = icmp eq i8 %i, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
