; A search with three returns, two of them inside its loop: LLVM's structurizecfg finds no region to work on.
define i32 @find(ptr %items, i32 %count, i32 %wanted) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %advance ]
  %in_range = icmp slt i32 %i, %count
  br i1 %in_range, label %fetch, label %missing

fetch:
  %slot = getelementptr i32, ptr %items, i32 %i
  %item = load i32, ptr %slot
  %match = icmp eq i32 %item, %wanted
  br i1 %match, label %found, label %advance

advance:
  %next = add i32 %i, 1
  %negative = icmp slt i32 %item, 0
  br i1 %negative, label %corrupt, label %loop

found:
  ret i32 %i

corrupt:
  ret i32 %item

missing:
  ret i32 -1
}
