; A C block shares a __block variable, and copies an integer and a struct.
source_filename = "block-byref.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.range = type { i32, i32 }
%struct.__block_byref_total = type { ptr, ptr, i32, i32, i32 }
%struct.__block_literal_generic = type { ptr, i32, i32, ptr, ptr }
%struct.__block_byref_total.0 = type { ptr, ptr, i32, i32, i32 }

$__copy_helper_block_8_32r = comdat any

$__destroy_helper_block_8_32r = comdat any

@__const.advance.limits = private unnamed_addr constant %struct.range { i32 0, i32 9 }, align 4
@_NSConcreteStackBlock = external global ptr
@.str = private unnamed_addr constant [6 x i8] c"v8@?0\00", align 1
@__block_descriptor_tmp = internal constant { i64, i64, ptr, ptr, ptr, ptr } { i64 0, i64 52, ptr @__copy_helper_block_8_32r, ptr @__destroy_helper_block_8_32r, ptr @.str, ptr null }, align 8

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @advance(i32 noundef %step) #0 !dbg !9 {
entry:
  %step.addr = alloca i32, align 4
  %total = alloca %struct.__block_byref_total, align 8
  %limits = alloca %struct.range, align 4
  %add = alloca ptr, align 8
  %block = alloca <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, align 8
  store i32 %step, ptr %step.addr, align 4
  %byref.isa = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 0, !dbg !12
  store ptr null, ptr %byref.isa, align 8, !dbg !12
  %byref.forwarding = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 1, !dbg !12
  store ptr %total, ptr %byref.forwarding, align 8, !dbg !12
  %byref.flags = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 2, !dbg !12
  store i32 0, ptr %byref.flags, align 8, !dbg !12
  %byref.size = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 3, !dbg !12
  store i32 32, ptr %byref.size, align 4, !dbg !12
  %total1 = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 4, !dbg !12
  store i32 0, ptr %total1, align 8, !dbg !12
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %limits, ptr align 4 @__const.advance.limits, i64 8, i1 false), !dbg !13
  %block.isa = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 0, !dbg !14
  store ptr @_NSConcreteStackBlock, ptr %block.isa, align 8, !dbg !14
  %block.flags = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 1, !dbg !14
  store i32 1107296256, ptr %block.flags, align 8, !dbg !14
  %block.reserved = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 2, !dbg !14
  store i32 0, ptr %block.reserved, align 4, !dbg !14
  %block.invoke = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 3, !dbg !14
  store ptr @__advance_block_invoke, ptr %block.invoke, align 8, !dbg !14
  %block.descriptor = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 4, !dbg !14
  store ptr @__block_descriptor_tmp, ptr %block.descriptor, align 8, !dbg !14
  %block.captured = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 5, !dbg !14
  store ptr %total, ptr %block.captured, align 8, !dbg !14
  %block.captured2 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 6, !dbg !14
  %0 = load i32, ptr %step.addr, align 4, !dbg !15
  store i32 %0, ptr %block.captured2, align 8, !dbg !14
  %block.captured3 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %block, i32 0, i32 7, !dbg !14
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %block.captured3, ptr align 4 %limits, i64 8, i1 false), !dbg !15
  store ptr %block, ptr %add, align 8, !dbg !16
  store i32 100, ptr %step.addr, align 4, !dbg !17
  %1 = load ptr, ptr %add, align 8, !dbg !18
  %2 = getelementptr inbounds nuw %struct.__block_literal_generic, ptr %1, i32 0, i32 3, !dbg !18
  %3 = load ptr, ptr %2, align 8, !dbg !18
  call void %3(ptr noundef %1), !dbg !18
  %forwarding = getelementptr inbounds nuw %struct.__block_byref_total, ptr %total, i32 0, i32 1, !dbg !19
  %4 = load ptr, ptr %forwarding, align 8, !dbg !19
  %total4 = getelementptr inbounds nuw %struct.__block_byref_total, ptr %4, i32 0, i32 4, !dbg !19
  %5 = load i32, ptr %total4, align 8, !dbg !19
  call void @_Block_object_dispose(ptr %total, i32 8) #4, !dbg !20
  ret i32 %5, !dbg !20
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

; Function Attrs: noinline nounwind optnone uwtable
define internal void @__advance_block_invoke(ptr noundef %.block_descriptor) #0 !dbg !21 {
entry:
  %.block_descriptor.addr = alloca ptr, align 8
  %block.addr = alloca ptr, align 8
  store ptr %.block_descriptor, ptr %.block_descriptor.addr, align 8
  store ptr %.block_descriptor, ptr %block.addr, align 8
  %block.capture.addr = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %.block_descriptor, i32 0, i32 6, !dbg !22
  %0 = load i32, ptr %block.capture.addr, align 8, !dbg !22
  %block.capture.addr1 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %.block_descriptor, i32 0, i32 7, !dbg !23
  %low = getelementptr inbounds nuw %struct.range, ptr %block.capture.addr1, i32 0, i32 0, !dbg !24
  %1 = load i32, ptr %low, align 4, !dbg !24
  %add = add nsw i32 %0, %1, !dbg !25
  %block.capture.addr2 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %.block_descriptor, i32 0, i32 5, !dbg !26
  %2 = load ptr, ptr %block.capture.addr2, align 8, !dbg !26
  %forwarding = getelementptr inbounds nuw %struct.__block_byref_total.0, ptr %2, i32 0, i32 1, !dbg !26
  %3 = load ptr, ptr %forwarding, align 8, !dbg !26
  %total = getelementptr inbounds nuw %struct.__block_byref_total.0, ptr %3, i32 0, i32 4, !dbg !26
  %4 = load i32, ptr %total, align 8, !dbg !27
  %add3 = add nsw i32 %4, %add, !dbg !27
  store i32 %add3, ptr %total, align 8, !dbg !27
  ret void, !dbg !28
}

; Function Attrs: noinline nounwind uwtable
define linkonce_odr hidden void @__copy_helper_block_8_32r(ptr noundef %0, ptr noundef %1) unnamed_addr #2 comdat !dbg !29 {
entry:
  %.addr = alloca ptr, align 8
  %.addr1 = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  store ptr %1, ptr %.addr1, align 8
  %2 = load ptr, ptr %.addr1, align 8, !dbg !30
  %3 = load ptr, ptr %.addr, align 8, !dbg !30
  %4 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %2, i32 0, i32 5, !dbg !30
  %5 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %3, i32 0, i32 5, !dbg !30
  %blockcopy.src = load ptr, ptr %4, align 8, !dbg !30
  call void @_Block_object_assign(ptr %5, ptr %blockcopy.src, i32 8) #4, !dbg !30
  ret void, !dbg !30
}

declare void @_Block_object_assign(ptr noundef, ptr noundef, i32 noundef) #3

; Function Attrs: noinline nounwind uwtable
define linkonce_odr hidden void @__destroy_helper_block_8_32r(ptr noundef %0) unnamed_addr #2 comdat !dbg !31 {
entry:
  %.addr = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  %1 = load ptr, ptr %.addr, align 8, !dbg !32
  %2 = getelementptr inbounds nuw <{ ptr, i32, i32, ptr, ptr, ptr, i32, %struct.range }>, ptr %1, i32 0, i32 5, !dbg !32
  %3 = load ptr, ptr %2, align 8, !dbg !32
  call void @_Block_object_dispose(ptr %3, i32 8) #4, !dbg !32
  ret void, !dbg !32
}

declare void @_Block_object_dispose(ptr noundef, i32 noundef) #3

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "block-byref.c", directory: ".", checksumkind: CSK_MD5, checksum: "e9e53625d2c7777725a0c8b9af2b8f66")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "advance", scope: !1, file: !1, line: 8, type: !10, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 9, column: 15, scope: !9)
!13 = !DILocation(line: 10, column: 16, scope: !9)
!14 = !DILocation(line: 11, column: 23, scope: !9)
!15 = !DILocation(line: 0, scope: !9)
!16 = !DILocation(line: 11, column: 10, scope: !9)
!17 = !DILocation(line: 12, column: 8, scope: !9)
!18 = !DILocation(line: 13, column: 3, scope: !9)
!19 = !DILocation(line: 14, column: 10, scope: !9)
!20 = !DILocation(line: 15, column: 1, scope: !9)
!21 = distinct !DISubprogram(name: "__advance_block_invoke", linkageName: "__advance_block_invoke", scope: !1, file: !1, line: 11, type: !10, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!22 = !DILocation(line: 11, column: 35, scope: !21)
!23 = !DILocation(line: 11, column: 42, scope: !21)
!24 = !DILocation(line: 11, column: 49, scope: !21)
!25 = !DILocation(line: 11, column: 40, scope: !21)
!26 = !DILocation(line: 11, column: 26, scope: !21)
!27 = !DILocation(line: 11, column: 32, scope: !21)
!28 = !DILocation(line: 11, column: 54, scope: !21)
!29 = distinct !DISubprogram(linkageName: "__copy_helper_block_8_32r", scope: !1, file: !1, type: !10, flags: DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0)
!30 = !DILocation(line: 0, scope: !29)
!31 = distinct !DISubprogram(linkageName: "__destroy_helper_block_8_32r", scope: !1, file: !1, type: !10, flags: DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0)
!32 = !DILocation(line: 0, scope: !31)
