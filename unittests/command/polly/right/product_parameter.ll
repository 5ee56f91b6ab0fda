; The store runs while i is below rows * columns. The product is not affine, so Polly makes the whole
; expression one parameter, p_0, which stands for the wrapped i8 product.
define void @fill_corner(i8 %rows, i8 %columns, ptr %A) {
entry:
  %cells = mul i8 %rows, %columns
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %inside = icmp slt i8 %i, %cells
  br i1 %inside, label %then, label %latch

then:
  store i8 %i, ptr %A
  br label %latch

latch:
  %i.next = add nsw i8 %i, 1
  %more = icmp slt i8 %i.next, 4
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
