; C in SSA form: an if/else in a loop, with a PHI wherever two values of a variable meet.
source_filename = "collatz.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noinline nounwind uwtable
define dso_local i32 @collatz(i32 noundef %n) #0 !dbg !9 {
entry:
  br label %while.cond, !dbg !12

while.cond:                                       ; preds = %if.end, %entry
  %steps.0 = phi i32 [ 0, %entry ], [ %inc, %if.end ], !dbg !13
  %n.addr.0 = phi i32 [ %n, %entry ], [ %n.addr.1, %if.end ]
  %cmp = icmp sgt i32 %n.addr.0, 1, !dbg !14
  br i1 %cmp, label %while.body, label %while.end, !dbg !12

while.body:                                       ; preds = %while.cond
  %and = and i32 %n.addr.0, 1, !dbg !15
  %tobool = icmp ne i32 %and, 0, !dbg !15
  br i1 %tobool, label %if.then, label %if.else, !dbg !15

if.then:                                          ; preds = %while.body
  %mul = mul nsw i32 3, %n.addr.0, !dbg !16
  %add = add nsw i32 %mul, 1, !dbg !17
  br label %if.end, !dbg !18

if.else:                                          ; preds = %while.body
  %div = sdiv i32 %n.addr.0, 2, !dbg !19
  br label %if.end

if.end:                                           ; preds = %if.else, %if.then
  %n.addr.1 = phi i32 [ %add, %if.then ], [ %div, %if.else ], !dbg !13
  %inc = add nsw i32 %steps.0, 1, !dbg !20
  br label %while.cond, !dbg !12, !llvm.loop !21

while.end:                                        ; preds = %while.cond
  ret i32 %steps.0, !dbg !24
}

attributes #0 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "collatz.c", directory: ".", checksumkind: CSK_MD5, checksum: "2e252db5ddeb6ca4c93e092701869e90")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "collatz", scope: !1, file: !1, line: 5, type: !10, scopeLine: 5, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 7, column: 3, scope: !9)
!13 = !DILocation(line: 0, scope: !9)
!14 = !DILocation(line: 7, column: 12, scope: !9)
!15 = !DILocation(line: 8, column: 11, scope: !9)
!16 = !DILocation(line: 9, column: 13, scope: !9)
!17 = !DILocation(line: 9, column: 17, scope: !9)
!18 = !DILocation(line: 9, column: 7, scope: !9)
!19 = !DILocation(line: 11, column: 13, scope: !9)
!20 = !DILocation(line: 12, column: 10, scope: !9)
!21 = distinct !{!21, !12, !22, !23}
!22 = !DILocation(line: 13, column: 3, scope: !9)
!23 = !{!"llvm.loop.mustprogress"}
!24 = !DILocation(line: 14, column: 3, scope: !9)
