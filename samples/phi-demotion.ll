; Optimised C++: a PHI on a catchswitch has to go through memory.
; ModuleID = 'phi-demotion.cpp'
source_filename = "phi-demotion.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

; Function Attrs: mustprogress uwtable
define dso_local noundef range(i32 -1, 2) i32 @"?transfer@@YAHXZ"() local_unnamed_addr #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  invoke void @"?connect@@YAXXZ"()
          to label %invoke.cont unwind label %catch.dispatch, !dbg !12

invoke.cont:                                      ; preds = %entry
  invoke void @"?send@@YAXXZ"()
          to label %cleanup unwind label %catch.dispatch, !dbg !13

catch.dispatch:                                   ; preds = %invoke.cont, %entry
  %stage.0 = phi i32 [ 1, %invoke.cont ], [ 0, %entry ], !dbg !14
  %0 = catchswitch within none [label %catch] unwind to caller, !dbg !15

catch:                                            ; preds = %catch.dispatch
  %1 = catchpad within %0 [ptr null, i32 64, ptr null], !dbg !15
  call void @"?report@@YAXH@Z"(i32 noundef %stage.0) #3 [ "funclet"(token %1) ], !dbg !16
  catchret from %1 to label %cleanup, !dbg !17

cleanup:                                          ; preds = %invoke.cont, %catch
  %retval.0 = phi i32 [ %stage.0, %catch ], [ -1, %invoke.cont ], !dbg !14
  ret i32 %retval.0, !dbg !18
}

declare dso_local void @"?connect@@YAXXZ"() local_unnamed_addr #1

declare dso_local i32 @__CxxFrameHandler3(...)

declare dso_local void @"?send@@YAXXZ"() local_unnamed_addr #1

; Function Attrs: nounwind
declare dso_local void @"?report@@YAXH@Z"(i32 noundef) local_unnamed_addr #2

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "phi-demotion.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "f50cb37f2ff8dc443824f89d0005d56d")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "transfer", scope: !1, file: !1, line: 8, type: !9, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{!11}
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DILocation(line: 11, scope: !8)
!13 = !DILocation(line: 13, scope: !8)
!14 = !DILocation(line: 0, scope: !8)
!15 = !DILocation(line: 14, scope: !8)
!16 = !DILocation(line: 15, scope: !8)
!17 = !DILocation(line: 17, scope: !8)
!18 = !DILocation(line: 19, scope: !8)
