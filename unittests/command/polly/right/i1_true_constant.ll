; The store runs when flag differs from true. Polly reads the i1 constant true as -1, as it does the
; parameter, so the domain holds for flag = 0.
define void @fill_unless(i1 %flag, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %off = icmp ne i1 %flag, true
  br i1 %off, label %then, label %latch

then:
  store i32 %i, ptr %A
  br label %latch

latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 8
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
