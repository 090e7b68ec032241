; A loop around a try region, whose handler has a cleanup and a try region of its own.
source_filename = "server.cpp"
target triple = "x86_64-pc-windows-msvc"

%struct.Lock = type { ptr, i32 }
%struct.Unused = type { i8 }

$"??1Lock@@QEAA@XZ" = comdat any

@served = global i32 0, align 4
@name = private unnamed_addr constant [7 x i8] c"server\00"

declare i32 @__CxxFrameHandler3(...)
declare i32 @"?next@@YAHPEBD@Z"(ptr noundef)
declare void @handle(ptr, i32)
declare void @audit(i32)
declare void @unlock(ptr) #0

define linkonce_odr void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull %0) unnamed_addr #0 comdat align 2 {
  %2 = load ptr, ptr %0, align 8, !tbaa !1
  tail call void @unlock(ptr %2) #0
  ret void
}

define dso_local i32 @serve(i32 noundef %0) #1 personality ptr @__CxxFrameHandler3 {
  %lock = alloca %struct.Lock, align 8
  br label %loop

loop:
  %i = phi i32 [ 0, %1 ], [ %i.next, %latch ]
  %more = icmp slt i32 %i, %0
  br i1 %more, label %2, label %done

2:
  %3 = invoke i32 @"?next@@YAHPEBD@Z"(ptr noundef @name)
          to label %4 unwind label %dispatch

4:
  switch i32 %3, label %latch [
    i32 1, label %work
    i32 2, label %work
    i32 3, label %done
  ]

work:
  invoke void @handle(ptr %lock, i32 %3)
          to label %latch unwind label %release

release:
  %held = cleanuppad within none []
  call void @"??1Lock@@QEAA@XZ"(ptr %lock) #0 [ "funclet"(token %held) ]
  cleanupret from %held unwind label %dispatch

dispatch:
  %code = phi i32 [ 1, %2 ], [ 2, %release ]
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %outer = catchpad within %switch [ptr null, i32 64, ptr null]
  invoke void @handle(ptr null, i32 %code) [ "funclet"(token %outer) ]
          to label %resume unwind label %nested

nested:
  %inner = cleanuppad within %outer []
  call void @audit(i32 %code) [ "funclet"(token %inner) ]
  cleanupret from %inner unwind to caller

resume:
  catchret from %outer to label %latch

latch:
  %i.next = add nsw i32 %i, 1
  store i32 %i.next, ptr @served, align 4, !tbaa !1
  br label %loop

done:
  %result = phi i32 [ %i, %loop ], [ -1, %4 ]
  ret i32 %result
}

attributes #0 = { nounwind }
attributes #1 = { mustprogress uwtable "target-cpu"="x86-64" }

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"wchar_size", i32 2}
!1 = !{!2, !2, i64 0}
!2 = !{!"any", !3, i64 0}
!3 = !{!"root"}
