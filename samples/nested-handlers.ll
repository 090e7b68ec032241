; Optimised C++: a handler inside a handler, and where each catchret returns to.
; ModuleID = 'nested-handlers.cpp'
source_filename = "nested-handlers.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

; Function Attrs: mustprogress uwtable
define dso_local void @"?save@@YAXXZ"() local_unnamed_addr #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  invoke void @"?write@@YAXXZ"()
          to label %try.cont5 unwind label %catch.dispatch, !dbg !11

catch.dispatch:                                   ; preds = %entry
  %0 = catchswitch within none [label %catch] unwind to caller, !dbg !12

catch:                                            ; preds = %catch.dispatch
  %1 = catchpad within %0 [ptr null, i32 64, ptr null], !dbg !12
  invoke void @"?undo@@YAXXZ"() [ "funclet"(token %1) ]
          to label %try.cont unwind label %catch.dispatch2, !dbg !13

catch.dispatch2:                                  ; preds = %catch
  %2 = catchswitch within %1 [label %catch3] unwind to caller, !dbg !14

catch3:                                           ; preds = %catch.dispatch2
  %3 = catchpad within %2 [ptr null, i32 64, ptr null], !dbg !14
  call void @"?warn@@YAXXZ"() [ "funclet"(token %3) ], !dbg !15
  catchret from %3 to label %try.cont, !dbg !16

try.cont:                                         ; preds = %catch, %catch3
  call void @"?unlock@@YAXXZ"() [ "funclet"(token %1) ], !dbg !17
  catchret from %1 to label %try.cont5, !dbg !18

try.cont5:                                        ; preds = %entry, %try.cont
  ret void, !dbg !19
}

declare dso_local void @"?write@@YAXXZ"() local_unnamed_addr #1

declare dso_local i32 @__CxxFrameHandler3(...)

declare dso_local void @"?undo@@YAXXZ"() local_unnamed_addr #1

declare dso_local void @"?warn@@YAXXZ"() local_unnamed_addr #1

declare dso_local void @"?unlock@@YAXXZ"() local_unnamed_addr #1

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "nested-handlers.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "1d66ff5ce397a66e0ef1ca1c2b69d547")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "save", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{null}
!11 = !DILocation(line: 8, scope: !8)
!12 = !DILocation(line: 9, scope: !8)
!13 = !DILocation(line: 11, scope: !8)
!14 = !DILocation(line: 12, scope: !8)
!15 = !DILocation(line: 13, scope: !8)
!16 = !DILocation(line: 14, scope: !8)
!17 = !DILocation(line: 15, scope: !8)
!18 = !DILocation(line: 16, scope: !8)
!19 = !DILocation(line: 17, scope: !8)
