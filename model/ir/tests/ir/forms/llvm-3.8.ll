; Typed pointers, implicit numbers, and block numbers that are only comments.
target triple = "x86_64-pc-windows-msvc18.0.0"

%struct.Node = type { i32, %struct.Node*, void (i8*, ...)* }
%"class.a::B<int>" = type <{ i8, [3 x i8] }>
%struct.Hidden = type opaque

$shared = comdat any

@.str = private unnamed_addr constant [6 x i8] c"a;\22}\0A\00", align 1
@first = global i8* getelementptr inbounds ([6 x i8], [6 x i8]* @.str, i32 0, i32 0)
@far = addrspace(3) global i32 addrspace(1)* null
@other = alias i8*, i8** @first

declare i32 @printf(i8* nocapture readonly, ...) #0
declare i32 @__CxxFrameHandler3(...)
declare void @"\01?run@@YAXXZ"()

define linkonce_odr i32 @shared(%struct.Node* byval(%struct.Node) align 8, i32) #0 comdat {
  %3 = getelementptr inbounds %struct.Node, %struct.Node* %0, i64 0, i32 2
  %4 = load void (i8*, ...)*, void (i8*, ...)** %3, align 8
  tail call void (i8*, ...) %4(i8* null, double 0x3FF8000000000000)
  switch i32 %1, label %7 [
    i32 0, label %5
    i32 -1, label %7
  ]

; <label>:5                                       ; preds = %2
  call i32 (i8*, ...) @printf(i8* bitcast (i8** @first to i8*))
  br label %7

; <label>:7                                       ; preds = %5, %2, %2
  %8 = phi i32 [ %6, %5 ], [ 0, %2 ], [ 0, %2 ]
  ret i32 %8
}

define void @guarded() personality i8* bitcast (i32 (...)* @__CxxFrameHandler3 to i8*) {
entry:
  invoke void @"\01?run@@YAXXZ"()
          to label %done unwind label %pick
pick:
  %0 = catchswitch within none [label %catch] unwind label %tidy
catch:
  %1 = catchpad within %0 [i8* null, i32 64, i8* null]
  call void @"\01?run@@YAXXZ"() #0 [ "funclet"(token %1) ]
  catchret from %1 to label %done
tidy:
  %2 = cleanuppad within none []
  cleanupret from %2 unwind to caller
done:
  ret void
}

attributes #0 = { nounwind "stack-protector-buffer-size"="8" }
