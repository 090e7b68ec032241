; The call to @log has no "funclet" bundle, so it is deleted, and the rest of the handler with it.
target triple = "x86_64-pc-windows-msvc"

declare i32 @__CxxFrameHandler3(...)
declare i32 @work()
declare void @log(i32)
declare i1 @can_retry()
declare void @roll_back()

define i32 @vanishing_handler() personality ptr @__CxxFrameHandler3 {
entry:
  %value = invoke i32 @work() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller

handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %retry = call i1 @can_retry() [ "funclet"(token %pad) ]
  call void @log(i32 1)
  br i1 %retry, label %undo, label %leave

undo:
  call void @roll_back() [ "funclet"(token %pad) ]
  br label %leave

leave:
  catchret from %pad to label %done

done:
  %result = phi i32 [ %value, %entry ], [ -1, %leave ]
  ret i32 %result
}
