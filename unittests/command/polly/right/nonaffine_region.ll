; The test on i * i is not affine, so Polly makes one statement, Stmt_loop__TO__latch, of the header and
; block found. Its domain is that of the header; it claims nothing exact about block found.
define void @find_root(i8 %n, ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  store i8 %i, ptr %A
  %square = mul i8 %i, %i
  %hit = icmp eq i8 %square, 49
  br i1 %hit, label %found, label %latch

found:
  store i8 0, ptr %A
  br label %latch

latch:
  store i8 1, ptr %A
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
