; Pointer types: evidence from loads, stores and fields, a conflict, real bytes, and what only flow recovers.
source_filename = "pointer-types.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.sample = type { i32, float }

@calls = dso_local global i32 0, align 4

; Function Attrs: noinline nounwind uwtable
define dso_local float @total(ptr noundef %item, ptr noundef %counts, ptr noundef %bits, ptr noundef %tag, ptr noundef %factor, ptr noundef %spare) #0 !dbg !9 {
entry:
  %0 = load ptr, ptr %counts, align 8, !dbg !12
  %1 = load i32, ptr %0, align 4, !dbg !13
  store i32 %1, ptr @calls, align 4, !dbg !14
  %2 = load i8, ptr %tag, align 1, !dbg !15
  %conv = sext i8 %2 to i32, !dbg !15
  store i32 %conv, ptr %bits, align 4, !dbg !16
  call void @scale(ptr noundef %factor), !dbg !17
  %3 = load i32, ptr @calls, align 4, !dbg !18
  %tobool = icmp ne i32 %3, 0, !dbg !18
  br i1 %tobool, label %cond.true, label %cond.false, !dbg !18

cond.true:                                        ; preds = %entry
  %weight = getelementptr inbounds nuw %struct.sample, ptr %item, i32 0, i32 1, !dbg !19
  br label %cond.end, !dbg !18

cond.false:                                       ; preds = %entry
  br label %cond.end, !dbg !18

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi ptr [ %weight, %cond.true ], [ %spare, %cond.false ], !dbg !18
  %4 = load float, ptr %cond, align 4, !dbg !20
  %5 = load float, ptr %bits, align 4, !dbg !21
  %add = fadd float %4, %5, !dbg !22
  ret float %add, !dbg !23
}

; Function Attrs: noinline nounwind uwtable
define internal void @scale(ptr noundef %factor) #0 !dbg !24 {
entry:
  %0 = load double, ptr %factor, align 8, !dbg !25
  %mul = fmul double %0, 2.000000e+00, !dbg !25
  store double %mul, ptr %factor, align 8, !dbg !25
  ret void, !dbg !26
}

attributes #0 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "pointer-types.c", directory: ".", checksumkind: CSK_MD5, checksum: "50933dd95b0230011c4d770998d1e628")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "total", scope: !1, file: !1, line: 14, type: !10, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 15, column: 12, scope: !9)
!13 = !DILocation(line: 15, column: 11, scope: !9)
!14 = !DILocation(line: 15, column: 9, scope: !9)
!15 = !DILocation(line: 16, column: 18, scope: !9)
!16 = !DILocation(line: 16, column: 16, scope: !9)
!17 = !DILocation(line: 17, column: 3, scope: !9)
!18 = !DILocation(line: 18, column: 19, scope: !9)
!19 = !DILocation(line: 18, column: 34, scope: !9)
!20 = !DILocation(line: 19, column: 10, scope: !9)
!21 = !DILocation(line: 19, column: 20, scope: !9)
!22 = !DILocation(line: 19, column: 18, scope: !9)
!23 = !DILocation(line: 19, column: 3, scope: !9)
!24 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 12, type: !10, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!25 = !DILocation(line: 12, column: 45, scope: !24)
!26 = !DILocation(line: 12, column: 51, scope: !24)
