; The loop runs from min up to max. Both names are keywords of isl's notation, and Polly prints them
; unchanged as parameters. The domain is right.
define void @fill_range(i8 %min, i8 %max, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %min, %entry ], [ %i.next, %body ]
  %more = icmp slt i8 %i, %max
  br i1 %more, label %body, label %exit

body:
  store i8 %i, ptr %A
  %i.next = add nsw i8 %i, 1
  br label %loop

exit:
  ret void
}
