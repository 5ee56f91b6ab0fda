; The call keeps the outer loop out of the SCoP, so its counter becomes the parameter p_0, and the
; domain has one dimension although the block lies in two loops.
define void @triangle(i8 %n, ptr %A) {
entry:
  br label %outer

outer:
  %row = phi i8 [ 0, %entry ], [ %row.next, %outer.latch ]
  br label %inner

inner:
  %column = phi i8 [ 0, %outer ], [ %column.next, %inner ]
  store i8 %column, ptr %A
  %column.next = add nsw i8 %column, 1
  %more.columns = icmp slt i8 %column, %row
  br i1 %more.columns, label %inner, label %outer.latch

outer.latch:
  call void @flush()
  %row.next = add nsw i8 %row, 1
  %more.rows = icmp slt i8 %row.next, %n
  br i1 %more.rows, label %outer, label %exit

exit:
  ret void
}

declare void @flush()
