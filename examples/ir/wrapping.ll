; Without nsw, only the assumption that loops end closes the gap. On the machine, the counter wraps and ends it.
;
;   polydom check examples/ir/wrapping.ll --assume none
define void @fill(i64 %count, i64 %limit, ptr %out) {
entry:
  %enter = icmp sgt i64 %count, 0
  br i1 %enter, label %loop, label %after

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %limit
  br i1 %done, label %after, label %loop

after:
  ret void
}
