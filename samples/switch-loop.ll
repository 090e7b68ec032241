; Optimised C: a switch inside a loop, which has to be lowered before it can be structurized.
; ModuleID = 'switch-loop.c'
source_filename = "switch-loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local i32 @interpret(ptr noundef readonly captures(none) %code) local_unnamed_addr #0 !dbg !12 {
entry:
  br label %for.cond, !dbg !15

for.cond:                                         ; preds = %for.cond.backedge, %entry
  %code.addr.0 = phi ptr [ %code, %entry ], [ %code.addr.0.be, %for.cond.backedge ]
  %total.0 = phi i32 [ 0, %entry ], [ %total.0.be, %for.cond.backedge ], !dbg !16
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %code.addr.0, i64 1, !dbg !17
  %0 = load i8, ptr %code.addr.0, align 1, !dbg !18, !tbaa !19
  switch i8 %0, label %cleanup.loopexit13 [
    i8 43, label %sw.bb
    i8 33, label %sw.bb3
    i8 48, label %for.cond.backedge
    i8 46, label %cleanup
  ], !dbg !20

sw.bb:                                            ; preds = %for.cond
  %incdec.ptr1 = getelementptr inbounds nuw i8, ptr %code.addr.0, i64 2, !dbg !21
  %1 = load i8, ptr %incdec.ptr, align 1, !dbg !22, !tbaa !19
  %conv2 = sext i8 %1 to i32, !dbg !22
  %add = add nsw i32 %total.0, %conv2, !dbg !23
  br label %for.cond.backedge, !dbg !24

sw.bb3:                                           ; preds = %for.cond
  tail call void @emit(i32 noundef %total.0) #2, !dbg !25
  br label %for.cond.backedge, !dbg !25

for.cond.backedge:                                ; preds = %sw.bb3, %for.cond, %sw.bb
  %code.addr.0.be = phi ptr [ %incdec.ptr1, %sw.bb ], [ %incdec.ptr, %for.cond ], [ %incdec.ptr, %sw.bb3 ]
  %total.0.be = phi i32 [ %add, %sw.bb ], [ 0, %for.cond ], [ 0, %sw.bb3 ]
  br label %for.cond, !dbg !17, !llvm.loop !26

cleanup.loopexit13:                               ; preds = %for.cond
  br label %cleanup, !dbg !29

cleanup:                                          ; preds = %for.cond, %cleanup.loopexit13
  %retval.0 = phi i32 [ -1, %cleanup.loopexit13 ], [ %total.0, %for.cond ], !dbg !16
  ret i32 %retval.0, !dbg !29
}

declare !dbg !30 void @emit(i32 noundef) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "switch-loop.c", directory: ".", checksumkind: CSK_MD5, checksum: "2802c0d02791cb2a4c15993594a7a642")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "interpret", scope: !1, file: !1, line: 6, type: !13, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 8, column: 3, scope: !12)
!16 = !DILocation(line: 0, scope: !12)
!17 = !DILocation(line: 9, column: 18, scope: !12, atomGroup: 2, atomRank: 2)
!18 = !DILocation(line: 9, column: 13, scope: !12, atomGroup: 3, atomRank: 3)
!19 = !{!10, !10, i64 0}
!20 = !DILocation(line: 9, column: 5, scope: !12, atomGroup: 3, atomRank: 1)
!21 = !DILocation(line: 11, column: 21, scope: !12, atomGroup: 5, atomRank: 2)
!22 = !DILocation(line: 11, column: 16, scope: !12)
!23 = !DILocation(line: 11, column: 13, scope: !12, atomGroup: 4, atomRank: 2)
!24 = !DILocation(line: 12, column: 7, scope: !12, atomGroup: 6, atomRank: 1)
!25 = !DILocation(line: 14, column: 7, scope: !12)
!26 = distinct !{!26, !15, !27, !28}
!27 = !DILocation(line: 24, column: 3, scope: !12)
!28 = !{!"llvm.loop.unroll.disable"}
!29 = !DILocation(line: 25, column: 1, scope: !12, atomGroup: 12, atomRank: 1)
!30 = !DISubprogram(name: "emit", scope: !1, file: !1, line: 4, type: !13, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
