; The body and a cleanup share one loop, so the whole loop is cloned, back edge and all.
target triple = "x86_64-pc-windows-msvc"

@port = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare i1 @work()
declare void @llvm.trap()

define void @shared_loop() personality ptr @__CxxFrameHandler3 {
entry:
  %ok = invoke i1 @work() to label %check unwind label %cleanup

check:
  br i1 %ok, label %done, label %loop

cleanup:
  %pad = cleanuppad within none []
  br label %loop

loop:
  %left = phi i32 [ 3, %check ], [ 5, %cleanup ], [ %next, %blink ]
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %blink, label %halt

blink:
  store volatile i32 %left, ptr @port
  %next = add i32 %left, -1
  br label %loop

halt:
  call void @llvm.trap()
  unreachable

done:
  ret void
}
