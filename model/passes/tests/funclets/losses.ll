; Functions in which LLVM 22 loses the value of a PHI on a catchswitch.
declare i32 @__CxxFrameHandler3(...)
declare void @g(i32)

; %a has no use but %b, so it gets no slot.
define void @only_feeds_another() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g(i32 0) to label %done unwind label %pick
pick:
  %a = phi i32 [ 1, %entry ], [ 2, %again ]
  %b = phi i32 [ 3, %entry ], [ %a, %again ]
  %s = catchswitch within none [label %all] unwind to caller
all:
  %h = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %h to label %again
again:
  invoke void @g(i32 %b) to label %done unwind label %pick
done:
  ret void
}

; Each reload must come before the store to its own slot.
define void @swap() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g(i32 0) to label %done unwind label %pick
pick:
  %a = phi i32 [ 1, %entry ], [ %b, %again ]
  %b = phi i32 [ 2, %entry ], [ %a, %again ]
  %s = catchswitch within none [label %all] unwind to caller
all:
  %h = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %h to label %again
again:
  call void @g(i32 %a)
  invoke void @g(i32 %b) to label %done unwind label %pick
done:
  ret void
}

define void @feeds_itself() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g(i32 0) to label %done unwind label %pick
pick:
  %a = phi i32 [ 1, %entry ], [ %a, %again ]
  %s = catchswitch within none [label %all] unwind to caller
all:
  %h = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %h to label %again
again:
  invoke void @g(i32 %a) to label %done unwind label %pick
done:
  ret void
}

; %again stores 2 in case it unwinds, and %use still needs 1 if it does not.
define i32 @overwritten() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g(i32 0) to label %done unwind label %pick
pick:
  %a = phi i32 [ 1, %entry ], [ 2, %again ]
  %s = catchswitch within none [label %all] unwind to caller
all:
  %h = catchpad within %s [ptr null, i32 64, ptr null]
  catchret from %h to label %again
again:
  invoke void @g(i32 5) to label %use unwind label %pick
use:
  ret i32 %a
done:
  ret i32 0
}

; The same, where the use is in a pad that is reached both through %pick and around it.
define void @overwritten_before_an_outer_pad() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g(i32 0) to label %done unwind label %pick
pick:
  %a = phi i32 [ 1, %entry ], [ 2, %again ]
  %s = catchswitch within none [label %some] unwind label %outer
some:
  %h = catchpad within %s [ptr @g, i32 0, ptr null]
  catchret from %h to label %again
again:
  invoke void @g(i32 5) to label %later unwind label %pick
later:
  invoke void @g(i32 6) to label %done unwind label %outer
outer:
  %c = cleanuppad within none []
  call void @g(i32 %a) [ "funclet"(token %c) ]
  cleanupret from %c unwind to caller
done:
  ret void
}
