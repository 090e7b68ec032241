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
define dso_local void @"?nested@@YAXXZ"() #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  %outer = alloca %struct.Guard, align 1
  %inner = alloca %struct.Guard, align 1
  invoke void @"?step@@YAXH@Z"(i32 noundef 1)
          to label %invoke.cont unwind label %catch.dispatch3, !dbg !11

invoke.cont:                                      ; preds = %entry
  invoke void @"?step@@YAXH@Z"(i32 noundef 2)
          to label %invoke.cont1 unwind label %ehcleanup, !dbg !12

invoke.cont1:                                     ; preds = %invoke.cont
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3, !dbg !13
  br label %try.cont, !dbg !13

ehcleanup:                                        ; preds = %invoke.cont
  %0 = cleanuppad within none [], !dbg !13
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %inner) #3 [ "funclet"(token %0) ], !dbg !13
  cleanupret from %0 unwind label %catch.dispatch, !dbg !13

catch.dispatch:                                   ; preds = %ehcleanup
  %1 = catchswitch within none [label %catch] unwind label %catch.dispatch3, !dbg !13

catch:                                            ; preds = %catch.dispatch
  %2 = catchpad within %1 [ptr @"??_R0H@8", i32 0, ptr null], !dbg !13
  invoke void @"?step@@YAXH@Z"(i32 noundef 3) [ "funclet"(token %2) ]
          to label %invoke.cont2 unwind label %catch.dispatch3, !dbg !14

catch.dispatch3:                                  ; preds = %catch, %catch.dispatch, %entry
  %3 = catchswitch within none [label %catch4] unwind label %ehcleanup8, !dbg !15

catch4:                                           ; preds = %catch.dispatch3
  %4 = catchpad within %3 [ptr null, i32 64, ptr null], !dbg !15
  invoke void @"?step@@YAXH@Z"(i32 noundef 4) [ "funclet"(token %4) ]
          to label %invoke.cont5 unwind label %ehcleanup8, !dbg !16

invoke.cont5:                                     ; preds = %catch4
  catchret from %4 to label %catchret.dest6, !dbg !17

catchret.dest6:                                   ; preds = %invoke.cont5
  br label %try.cont7, !dbg !17

try.cont7:                                        ; preds = %catchret.dest6, %try.cont
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3, !dbg !18
  ret void, !dbg !18

invoke.cont2:                                     ; preds = %catch
  catchret from %2 to label %catchret.dest, !dbg !19

catchret.dest:                                    ; preds = %invoke.cont2
  br label %try.cont, !dbg !19

try.cont:                                         ; preds = %catchret.dest, %invoke.cont1
  br label %try.cont7, !dbg !15

ehcleanup8:                                       ; preds = %catch4, %catch.dispatch3
  %5 = cleanuppad within none [], !dbg !18
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %outer) #3 [ "funclet"(token %5) ], !dbg !18
  cleanupret from %5 unwind to caller, !dbg !18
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
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "try-states.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "05c313314d9960d29882b4e94ee9d52f")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "nested", scope: !1, file: !1, line: 9, type: !9, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{null}
!11 = !DILocation(line: 12, scope: !8)
!12 = !DILocation(line: 15, scope: !8)
!13 = !DILocation(line: 16, scope: !8)
!14 = !DILocation(line: 17, scope: !8)
!15 = !DILocation(line: 19, scope: !8)
!16 = !DILocation(line: 20, scope: !8)
!17 = !DILocation(line: 21, scope: !8)
!18 = !DILocation(line: 22, scope: !8)
!19 = !DILocation(line: 18, scope: !8)
