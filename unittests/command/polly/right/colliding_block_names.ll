; Polly turns the dot of a.b into an underscore, so blocks a.b and a_b both print as Stmt_a_b.
; The two domains differ, and each is right for its own block.
define void @split(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp slt i8 %i, 3
  br i1 %early, label %a.b, label %a_b

a.b:
  store i8 1, ptr %A
  br label %latch

a_b:
  store i8 2, ptr %A
  br label %latch

latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
