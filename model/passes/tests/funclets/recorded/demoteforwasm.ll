; Recorded from opt-22 -passes=win-eh-prepare -disable-cleanups -demote-catchswitch-only

; two-catchrets.ll
define void @two_catchrets() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work()
          to label %done unwind label %outer.switch

outer.switch:
  %os = catchswitch within none [label %outer] unwind to caller

outer:
  %op = catchpad within %os [ptr null, i32 64, ptr null]
  invoke void @recover() [ "funclet"(token %op) ]
          to label %recovered unwind label %inner.switch

recovered:
  catchret from %op to label %join.for.entry

inner.switch:
  %is = catchswitch within %op [label %inner] unwind to caller

inner:
  %ip = catchpad within %is [ptr null, i32 64, ptr null]
  catchret from %ip to label %join

join:
  %code = phi i32 [ 2, %inner ]
  store volatile i32 %code, ptr @status, align 4
  call void @llvm.trap()
  unreachable

join.for.entry:
  %code.for.entry = phi i32 [ 1, %recovered ]
  store volatile i32 %code.for.entry, ptr @status, align 4
  call void @llvm.trap()
  unreachable

done:
  ret void
}

; nested-funclets.ll
define void @nested_funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %ok = invoke i1 @work()
          to label %check unwind label %outer.switch

check:
  br i1 %ok, label %done, label %fail.for.entry

outer.switch:
  %os = catchswitch within none [label %outer] unwind to caller

outer:
  %op = catchpad within %os [ptr null, i32 64, ptr null]
  %again = invoke i1 @retry() [ "funclet"(token %op) ]
          to label %recheck unwind label %tidy

recheck:
  br i1 %again, label %leave, label %fail.for.outer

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
  %code = phi i32 [ 3, %tidy ]
  store volatile i32 %code, ptr @status, align 4
  call void @llvm.trap()
  unreachable

fail.for.outer:
  %code.for.outer = phi i32 [ 2, %recheck ]
  store volatile i32 %code.for.outer, ptr @status, align 4
  call void @llvm.trap()
  unreachable

fail.for.entry:
  %code.for.entry = phi i32 [ 1, %check ]
  store volatile i32 %code.for.entry, ptr @status, align 4
  call void @llvm.trap()
  unreachable

done:
  ret void
}

; shared-loop.ll
define void @shared_loop() personality ptr @__CxxFrameHandler3 {
entry:
  %ok = invoke i1 @work()
          to label %check unwind label %cleanup

check:
  br i1 %ok, label %done, label %loop.for.entry

cleanup:
  %pad = cleanuppad within none []
  br label %loop

loop:
  %left = phi i32 [ %next, %blink ], [ 5, %cleanup ]
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %blink, label %halt

loop.for.entry:
  %left.for.entry = phi i32 [ 3, %check ], [ %next.for.entry, %blink.for.entry ]
  %more.for.entry = icmp sgt i32 %left.for.entry, 0
  br i1 %more.for.entry, label %blink.for.entry, label %halt.for.entry

blink:
  store volatile i32 %left, ptr @port, align 4
  %next = add i32 %left, -1
  br label %loop

blink.for.entry:
  store volatile i32 %left.for.entry, ptr @port, align 4
  %next.for.entry = add i32 %left.for.entry, -1
  br label %loop.for.entry

halt:
  call void @llvm.trap()
  unreachable

halt.for.entry:
  call void @llvm.trap()
  unreachable

done:
  ret void
}

; shared-unreachable.ll
define dso_local void @"?rethrow@@YAXXZ"() #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  %tmp = alloca i32, align 4
  %call = invoke noundef zeroext i1 @"?broken@@YA_NXZ"()
          to label %invoke.cont unwind label %catch.dispatch, !dbg !11

invoke.cont:
  br i1 %call, label %if.then, label %if.end, !dbg !11

if.then:
  store i32 1, ptr %tmp, align 4, !dbg !12
  invoke void @_CxxThrowException(ptr %tmp, ptr @_TI1H) #2
          to label %unreachable.for.entry unwind label %catch.dispatch, !dbg !12

catch.dispatch:
  %0 = catchswitch within none [label %catch] unwind label %catch.dispatch1, !dbg !13

catch:
  %1 = catchpad within %0 [ptr @"??_R0H@8", i32 0, ptr null], !dbg !13
  invoke void @_CxxThrowException(ptr null, ptr null) #2 [ "funclet"(token %1) ]
          to label %unreachable unwind label %catch.dispatch1, !dbg !14

catch.dispatch1:
  %2 = catchswitch within none [label %catch2] unwind to caller, !dbg !15

catch2:
  %3 = catchpad within %2 [ptr null, i32 64, ptr null], !dbg !15
  call void @"?give_up@@YAXXZ"() [ "funclet"(token %3) ], !dbg !16
  catchret from %3 to label %catchret.dest, !dbg !17

catchret.dest:
  br label %try.cont3, !dbg !17

try.cont3:
  ret void, !dbg !18

if.end:
  br label %try.cont, !dbg !13

try.cont:
  br label %try.cont3, !dbg !15

unreachable:
  unreachable

unreachable.for.entry:
  unreachable
}

; phi-demotion.ll
define dso_local noundef range(i32 -1, 2) i32 @"?transfer@@YAHXZ"() local_unnamed_addr #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  %stage.0.wineh.spillslot = alloca i32, align 4
  store i32 0, ptr %stage.0.wineh.spillslot, align 4
  invoke void @"?connect@@YAXXZ"()
          to label %invoke.cont unwind label %catch.dispatch, !dbg !12

invoke.cont:
  store i32 1, ptr %stage.0.wineh.spillslot, align 4
  invoke void @"?send@@YAXXZ"()
          to label %cleanup unwind label %catch.dispatch, !dbg !13

catch.dispatch:
  %0 = catchswitch within none [label %catch] unwind to caller, !dbg !14

catch:
  %1 = catchpad within %0 [ptr null, i32 64, ptr null], !dbg !14
  %stage.0.wineh.reload1 = load i32, ptr %stage.0.wineh.spillslot, align 4
  call void @"?report@@YAXH@Z"(i32 noundef %stage.0.wineh.reload1) #3 [ "funclet"(token %1) ], !dbg !15
  catchret from %1 to label %catch.split, !dbg !16

catch.split:
  %stage.0.wineh.reload = load i32, ptr %stage.0.wineh.spillslot, align 4
  br label %cleanup, !dbg !16

cleanup:
  %retval.0 = phi i32 [ %stage.0.wineh.reload, %catch.split ], [ -1, %invoke.cont ], !dbg !17
  ret i32 %retval.0, !dbg !18
}

; vanishing-handler.ll
define i32 @vanishing_handler() personality ptr @__CxxFrameHandler3 {
entry:
  %value = invoke i32 @work()
          to label %done unwind label %dispatch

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

; wasm-demotion.ll
define void @wasm_demotion() personality ptr @__gxx_wasm_personality_v0 {
entry:
  %stage.wineh.spillslot = alloca i32, align 4
  store i32 0, ptr %stage.wineh.spillslot, align 4
  invoke void @open()
          to label %opened unwind label %dispatch

opened:
  store i32 1, ptr %stage.wineh.spillslot, align 4
  invoke void @read()
          to label %header unwind label %dispatch

header:
  invoke void @read()
          to label %body unwind label %cleanup

body:
  invoke void @read()
          to label %done unwind label %cleanup

dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller

handler:
  %catch = catchpad within %switch [ptr null]
  %stage.wineh.reload = load i32, ptr %stage.wineh.spillslot, align 4
  call void @report(i32 %stage.wineh.reload) [ "funclet"(token %catch) ]
  catchret from %catch to label %done

cleanup:
  %parts = phi i32 [ 1, %header ], [ 2, %body ]
  %pad = cleanuppad within none []
  call void @close(i32 %parts) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller

done:
  ret void
}

; try-states.ll
define dso_local void @"?nested@@YAXXZ"() #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  %outer = alloca %struct.Guard, align 1
  %inner = alloca %struct.Guard, align 1
  invoke void @"?step@@YAXH@Z"(i32 noundef 1)
          to label %invoke.cont unwind label %catch.dispatch3, !dbg !11

invoke.cont:
  invoke void @"?step@@YAXH@Z"(i32 noundef 2)
          to label %invoke.cont1 unwind label %ehcleanup, !dbg !12

invoke.cont1:
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3, !dbg !13
  br label %try.cont, !dbg !13

ehcleanup:
  %0 = cleanuppad within none [], !dbg !13
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3 [ "funclet"(token %0) ], !dbg !13
  cleanupret from %0 unwind label %catch.dispatch, !dbg !13

catch.dispatch:
  %1 = catchswitch within none [label %catch] unwind label %catch.dispatch3, !dbg !13

catch:
  %2 = catchpad within %1 [ptr @"??_R0H@8", i32 0, ptr null], !dbg !13
  invoke void @"?step@@YAXH@Z"(i32 noundef 3) [ "funclet"(token %2) ]
          to label %invoke.cont2 unwind label %catch.dispatch3, !dbg !14

catch.dispatch3:
  %3 = catchswitch within none [label %catch4] unwind label %ehcleanup8, !dbg !15

catch4:
  %4 = catchpad within %3 [ptr null, i32 64, ptr null], !dbg !15
  invoke void @"?step@@YAXH@Z"(i32 noundef 4) [ "funclet"(token %4) ]
          to label %invoke.cont5 unwind label %ehcleanup8, !dbg !16

invoke.cont5:
  catchret from %4 to label %catchret.dest6, !dbg !17

catchret.dest6:
  br label %try.cont7, !dbg !17

try.cont7:
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3, !dbg !18
  ret void, !dbg !18

invoke.cont2:
  catchret from %2 to label %catchret.dest, !dbg !19

catchret.dest:
  br label %try.cont, !dbg !19

try.cont:
  br label %try.cont7, !dbg !15

ehcleanup8:
  %5 = cleanuppad within none [], !dbg !18
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3 [ "funclet"(token %5) ], !dbg !18
  cleanupret from %5 unwind to caller, !dbg !18
}
