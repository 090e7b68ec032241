; A cleanup and a catch nested in a catch. The body and two funclets all branch to %fail.
target triple = "x86_64-pc-windows-msvc"

@status = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare i1 @work()
declare i1 @retry()
declare i1 @release() nounwind
declare void @llvm.trap()

define void @nested_funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %ok = invoke i1 @work() to label %check unwind label %outer.switch

check:
  br i1 %ok, label %done, label %fail

outer.switch:
  %os = catchswitch within none [label %outer] unwind to caller

outer:
  %op = catchpad within %os [ptr null, i32 64, ptr null]
  %again = invoke i1 @retry() [ "funclet"(token %op) ] to label %recheck unwind label %tidy

recheck:
  br i1 %again, label %leave, label %fail

tidy:
  %tp = cleanuppad within %op []
  %freed = call i1 @release() [ "funclet"(token %tp) ]
  br i1 %freed, label %tidied, label %fail

tidied:
  cleanupret from %tp unwind label %inner.switch

inner.switch:
  %is = catchswitch within %op [label %inner] unwind to caller

inner:
  %ip = catchpad within %is [ptr null, i32 64, ptr null]
  catchret from %ip to label %leave

leave:
  catchret from %op to label %done

fail:
  %code = phi i32 [ 1, %check ], [ 2, %recheck ], [ 3, %tidy ]
  store volatile i32 %code, ptr @status
  call void @llvm.trap()
  unreachable

done:
  ret void
}
