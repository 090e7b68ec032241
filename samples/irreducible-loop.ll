; Two players take turns and either may start, so the cycle has two entries and no header.
define i32 @take_turns(i1 %white_starts, i32 %stones) {
entry:
  br i1 %white_starts, label %white, label %black

white:
  %pile.w = phi i32 [ %stones, %entry ], [ %left.b, %black ]
  %left.w = sub i32 %pile.w, 2
  br label %black

black:
  %pile.b = phi i32 [ %stones, %entry ], [ %left.w, %white ]
  %left.b = sub i32 %pile.b, 3
  %empty = icmp sle i32 %left.b, 0
  br i1 %empty, label %over, label %white

over:
  ret i32 %left.b
}
