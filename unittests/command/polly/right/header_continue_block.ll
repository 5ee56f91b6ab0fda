; The first three iterations skip the latch and return to the header through a block of their own,
; so the loop has two back edges. Polly splits the iterations between the two blocks correctly.
define void @skip_first(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %continue ], [ %i.next, %latch ]
  store i8 %i, ptr %A
  %i.next = add nsw i8 %i, 1
  %skip = icmp slt i8 %i, 3
  br i1 %skip, label %continue, label %latch

continue:
  store i8 1, ptr %A
  br label %loop

latch:
  store i8 0, ptr %A
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
