; @walk steps through a ring of 256 slots from %from to %to, and its counter wraps if %to < %from.
; @main tries all arguments. It returns 0 if each result is right, and the fast path ran just where nothing
; wraps.
@fast = global i1 false

define void @fast_path() {
  store i1 true, ptr @fast
  ret void
}

define i32 @walk(i8 %from, i8 %to) {
entry:
  br label %test
test:
  %slot = phi i8 [ %from, %entry ], [ %next, %step ]
  %steps = phi i32 [ 0, %entry ], [ %more, %step ]
  %arrived = icmp eq i8 %slot, %to
  br i1 %arrived, label %done, label %step
step:
  %next = add i8 %slot, 1
  %more = add i32 %steps, 1
  br label %test
done:
  ret i32 %steps
}

define i1 @is_right(i16 %both) {
  %from = trunc i16 %both to i8
  %high = lshr i16 %both, 8
  %to = trunc i16 %high to i8
  store i1 false, ptr @fast
  %steps = call i32 @walk(i8 %from, i8 %to)
  %distance = sub i8 %to, %from
  %expected = zext i8 %distance to i32
  %same = icmp eq i32 %steps, %expected
  %took = load i1, ptr @fast
  %plain = icmp sle i8 %from, %to
  %chose = icmp eq i1 %took, %plain
  %right = and i1 %same, %chose
  ret i1 %right
}

define i32 @main() {
entry:
  br label %try
try:
  %both = phi i32 [ 0, %entry ], [ %next, %go ]
  %short = trunc i32 %both to i16
  %right = call i1 @is_right(i16 %short)
  br i1 %right, label %go, label %wrong
go:
  %next = add nsw i32 %both, 1
  %all = icmp eq i32 %next, 65536
  br i1 %all, label %done, label %try
done:
  ret i32 0
wrong:
  ret i32 1
}
