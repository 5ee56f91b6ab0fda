; The loop counts up while i < n, unsigned. The domain is right only because the invalid context
; excludes n < 0, where 129 or more iterations run and the domain has one.
define void @count_up(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %A
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
