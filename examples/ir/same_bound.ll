; The limit is the guarded count, widened, so the counter always meets it. There is no gap.
;
;   polydom check examples/ir/same_bound.ll --assume none
define void @fill(i32 %count, ptr %out) {
entry:
  %enter = icmp sgt i32 %count, 0
  %limit = zext i32 %count to i64
  br i1 %enter, label %loop, label %after

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %out
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %limit
  br i1 %done, label %after, label %loop

after:
  ret void
}
