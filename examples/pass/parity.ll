; i rises from 0 by 2 and j falls from 101 by 4, so they pass each other but never meet.
define void @parity(i32 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i32 [ 101, %entry ], [ %j.next, %latch ]
  %meet = icmp eq i32 %i, %j
  br i1 %meet, label %never, label %latch

never:
  store i32 %i, ptr %A
  br label %latch

latch:
  %i.next = add nsw i32 %i, 2
  %j.next = add nsw i32 %j, -4
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
