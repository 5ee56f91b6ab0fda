; The integer is as wide as the pointer, so the cast keeps its value and the store runs for n > 0.
define void @fill_if_handle(i64 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %handle = inttoptr i64 %n to ptr
  %valid = icmp sgt ptr %handle, null
  br i1 %valid, label %then, label %latch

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
