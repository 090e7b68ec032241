; Clang's own output: nested try blocks and destructors, each with its state number.
; ModuleID = 'try-states.cpp'
source_filename = "try-states.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%rtti.TypeDescriptor2 = type { ptr, ptr, [3 x i8] }
%struct.Guard = type { i8 }

$"??_R0H@8" = comdat any

@"??_7type_info@@6B@" = external constant ptr
@"??_R0H@8" = linkonce_odr global %rtti.TypeDescriptor2 { ptr @"??_7type_info@@6B@", ptr null, [3 x i8] c".H\00" }, comdat

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local void @"?nested@@YAXXZ"() #0 personality ptr @__CxxFrameHandler3 {
entry:
  %outer = alloca %struct.Guard, align 1
  %inner = alloca %struct.Guard, align 1
  invoke void @"?step@@YAXH@Z"(i32 noundef 1)
          to label %invoke.cont unwind label %catch.dispatch3

invoke.cont:                                      ; preds = %entry
  invoke void @"?step@@YAXH@Z"(i32 noundef 2)
          to label %invoke.cont1 unwind label %ehcleanup

invoke.cont1:                                     ; preds = %invoke.cont
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3
  br label %try.cont

ehcleanup:                                        ; preds = %invoke.cont
  %0 = cleanuppad within none []
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3 [ "funclet"(token %0) ]
  cleanupret from %0 unwind label %catch.dispatch

catch.dispatch:                                   ; preds = %ehcleanup
  %1 = catchswitch within none [label %catch] unwind label %catch.dispatch3

catch:                                            ; preds = %catch.dispatch
  %2 = catchpad within %1 [ptr @"??_R0H@8", i32 0, ptr null]
  invoke void @"?step@@YAXH@Z"(i32 noundef 3) [ "funclet"(token %2) ]
          to label %invoke.cont2 unwind label %catch.dispatch3

catch.dispatch3:                                  ; preds = %catch, %catch.dispatch, %entry
  %3 = catchswitch within none [label %catch4] unwind label %ehcleanup8

catch4:                                           ; preds = %catch.dispatch3
  %4 = catchpad within %3 [ptr null, i32 64, ptr null]
  invoke void @"?step@@YAXH@Z"(i32 noundef 4) [ "funclet"(token %4) ]
          to label %invoke.cont5 unwind label %ehcleanup8

invoke.cont5:                                     ; preds = %catch4
  catchret from %4 to label %catchret.dest6

catchret.dest6:                                   ; preds = %invoke.cont5
  br label %try.cont7

try.cont7:                                        ; preds = %catchret.dest6, %try.cont
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3
  ret void

invoke.cont2:                                     ; preds = %catch
  catchret from %2 to label %catchret.dest

catchret.dest:                                    ; preds = %invoke.cont2
  br label %try.cont

try.cont:                                         ; preds = %catchret.dest, %invoke.cont1
  br label %try.cont7

ehcleanup8:                                       ; preds = %catch4, %catch.dispatch3
  %5 = cleanuppad within none []
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3 [ "funclet"(token %5) ]
  cleanupret from %5 unwind to caller
}

declare dso_local void @"?step@@YAXH@Z"(i32 noundef) #1

declare dso_local i32 @__CxxFrameHandler3(...)

; Function Attrs: nounwind
declare dso_local void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #2

attributes #0 = { mustprogress noinline optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: NoDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "try-states.cpp", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"wchar_size", i32 2}
!4 = !{i32 8, !"PIC Level", i32 2}
!5 = !{i32 7, !"uwtable", i32 2}
!6 = !{i32 1, !"MaxTLSAlign", i32 65536}
