; The i8 counter may wrap, so it reaches a negative n too, where the domain is empty. No counter has
; nsw, so Polly puts n < 0 in the invalid context, and the domain is right only because of that.
define void @scan(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %A
  %i.next = add i8 %i, 1
  %done = icmp eq i8 %i, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
