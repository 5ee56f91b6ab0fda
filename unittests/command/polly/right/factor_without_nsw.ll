; The counters meet at 0 and, if the loop gets that far, again at -128. Neither has nsw, so Polly puts
; n = -128 and n > 0 in the invalid context, and the domain is right only because of that.
define void @mirror(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %down = phi i8 [ 0, %entry ], [ %down.next, %latch ]
  %up = phi i8 [ 0, %entry ], [ %up.next, %latch ]
  %same = icmp eq i8 %down, %up
  br i1 %same, label %meet, label %latch

meet:
  store i8 %up, ptr %A
  br label %latch

latch:
  %down.next = add i8 %down, -1
  %up.next = add i8 %up, 1
  %more = icmp ne i8 %down, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
