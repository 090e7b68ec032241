; Two catchrets return to different funclets through one block with a PHI.
target triple = "x86_64-pc-windows-msvc"

@status = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare void @work()
declare void @recover()
declare void @llvm.trap()

define void @two_catchrets() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %outer.switch

outer.switch:
  %os = catchswitch within none [label %outer] unwind to caller

outer:
  %op = catchpad within %os [ptr null, i32 64, ptr null]
  invoke void @recover() [ "funclet"(token %op) ] to label %recovered unwind label %inner.switch

recovered:
  catchret from %op to label %join

inner.switch:
  %is = catchswitch within %op [label %inner] unwind to caller

inner:
  %ip = catchpad within %is [ptr null, i32 64, ptr null]
  catchret from %ip to label %join

join:
  %code = phi i32 [ 1, %recovered ], [ 2, %inner ]
  store volatile i32 %code, ptr @status
  call void @llvm.trap()
  unreachable

done:
  ret void
}
