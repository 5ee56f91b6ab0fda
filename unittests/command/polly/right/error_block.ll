; Block overflow calls an unknown function, so Polly treats it as an error block and prints no statement
; for it. That is right only because the invalid context excludes n > 100, where the block runs.
define void @fill(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  store i8 %i, ptr %A
  %beyond = icmp sge i8 %i, 100
  br i1 %beyond, label %overflow, label %latch

overflow:
  store i8 0, ptr %A
  call void @report()
  br label %latch

latch:
  store i8 1, ptr %A
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}

declare void @report()
