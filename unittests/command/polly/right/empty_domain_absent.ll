; Block never stores to memory but cannot run, since the counter starts at 0 and only grows.
; Polly prints no statement for it, which claims an empty domain, and that is right.
define void @fill(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  store i8 %i, ptr %A
  %negative = icmp slt i8 %i, 0
  br i1 %negative, label %never, label %latch

never:
  store i8 0, ptr %A
  br label %latch

latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
