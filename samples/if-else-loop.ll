; An if/else inside a while loop: the two shapes that structurizing rewrites with Flow blocks.
define i32 @collatz_steps(i32 %start) {
entry:
  br label %loop

loop:
  %n = phi i32 [ %start, %entry ], [ %next, %join ]
  %steps = phi i32 [ 0, %entry ], [ %counted, %join ]
  %more = icmp ugt i32 %n, 1
  br i1 %more, label %test, label %done

test:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %then, label %else

then:
  %triple = mul i32 %n, 3
  %grown = add i32 %triple, 1
  br label %join

else:
  %half = lshr i32 %n, 1
  br label %join

join:
  %next = phi i32 [ %grown, %then ], [ %half, %else ]
  %counted = add i32 %steps, 1
  br label %loop

done:
  ret i32 %steps
}
