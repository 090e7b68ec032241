; An OpenCL block captures a pointer, an integer and an array, and the whole array is copied.
source_filename = "block-captures.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

@__const.lookup.table = private unnamed_addr addrspace(2) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

; Function Attrs: convergent noinline norecurse nounwind optnone
define dso_local spir_func i32 @lookup(ptr addrspace(1) noundef %shared, i32 noundef %bias) #0 !dbg !7 {
entry:
  %shared.addr = alloca ptr addrspace(1), align 8
  %bias.addr = alloca i32, align 4
  %table = alloca [4 x i32], align 4
  %sum = alloca ptr addrspace(4), align 8
  %block = alloca <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, align 8
  store ptr addrspace(1) %shared, ptr %shared.addr, align 8
  store i32 %bias, ptr %bias.addr, align 4
  call void @llvm.memcpy.p0.p2.i64(ptr align 4 %table, ptr addrspace(2) align 4 @__const.lookup.table, i64 16, i1 false), !dbg !10
  %block.size = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 0, !dbg !11
  store i32 44, ptr %block.size, align 8, !dbg !11
  %block.align = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 1, !dbg !11
  store i32 8, ptr %block.align, align 4, !dbg !11
  %block.invoke = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 2, !dbg !11
  store ptr addrspace(4) addrspacecast (ptr @__lookup_block_invoke to ptr addrspace(4)), ptr %block.invoke, align 8, !dbg !11
  %block.captured = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 4, !dbg !11
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %block.captured, ptr align 4 %table, i64 16, i1 false), !dbg !12
  %block.captured1 = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 5, !dbg !11
  %0 = load i32, ptr %bias.addr, align 4, !dbg !12
  store i32 %0, ptr %block.captured1, align 8, !dbg !11
  %block.captured2 = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr %block, i32 0, i32 3, !dbg !11
  %1 = load ptr addrspace(1), ptr %shared.addr, align 8, !dbg !12
  store ptr addrspace(1) %1, ptr %block.captured2, align 8, !dbg !11
  %block.ascast = addrspacecast ptr %block to ptr addrspace(4), !dbg !11
  store ptr addrspace(4) %block.ascast, ptr %sum, align 8, !dbg !13
  %arrayidx = getelementptr inbounds [4 x i32], ptr %table, i64 0, i64 1, !dbg !14
  store i32 100, ptr %arrayidx, align 4, !dbg !15
  %2 = load ptr addrspace(4), ptr %sum, align 8, !dbg !16
  %call = call spir_func i32 @__lookup_block_invoke(ptr addrspace(4) noundef %2) #3, !dbg !16
  ret i32 %call, !dbg !17
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p2.i64(ptr noalias writeonly captures(none), ptr addrspace(2) noalias readonly captures(none), i64, i1 immarg) #1

; Function Attrs: convergent noinline nounwind optnone
define internal spir_func i32 @__lookup_block_invoke(ptr addrspace(4) noundef %.block_descriptor) #2 !dbg !18 {
entry:
  %.block_descriptor.addr = alloca ptr addrspace(4), align 8
  %block.addr = alloca ptr addrspace(4), align 8
  store ptr addrspace(4) %.block_descriptor, ptr %.block_descriptor.addr, align 8
  store ptr addrspace(4) %.block_descriptor, ptr %block.addr, align 8
  %block.capture.addr = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr addrspace(4) %.block_descriptor, i32 0, i32 4, !dbg !19
  %arrayidx = getelementptr inbounds [4 x i32], ptr addrspace(4) %block.capture.addr, i64 0, i64 1, !dbg !19
  %0 = load i32, ptr addrspace(4) %arrayidx, align 4, !dbg !19
  %block.capture.addr1 = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr addrspace(4) %.block_descriptor, i32 0, i32 5, !dbg !20
  %1 = load i32, ptr addrspace(4) %block.capture.addr1, align 8, !dbg !20
  %add = add nsw i32 %0, %1, !dbg !21
  %block.capture.addr2 = getelementptr inbounds nuw <{ i32, i32, ptr addrspace(4), ptr addrspace(1), [4 x i32], i32 }>, ptr addrspace(4) %.block_descriptor, i32 0, i32 3, !dbg !22
  %2 = load ptr addrspace(1), ptr addrspace(4) %block.capture.addr2, align 8, !dbg !22
  %3 = load i32, ptr addrspace(1) %2, align 4, !dbg !23
  %add3 = add nsw i32 %add, %3, !dbg !24
  ret i32 %add3, !dbg !25
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

attributes #0 = { convergent noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { convergent noinline nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5}
!opencl.ocl.version = !{!6}
!opencl.spir.version = !{!6}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "block-captures.cl", directory: ".", checksumkind: CSK_MD5, checksum: "b8b7e0a53fae3cad8e0f19e7bc5ad6c5")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{i32 2, i32 0}
!7 = distinct !DISubprogram(name: "lookup", scope: !1, file: !1, line: 4, type: !8, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DISubroutineType(types: !9)
!9 = !{}
!10 = !DILocation(line: 5, column: 7, scope: !7)
!11 = !DILocation(line: 6, column: 22, scope: !7)
!12 = !DILocation(line: 0, scope: !7)
!13 = !DILocation(line: 6, column: 9, scope: !7)
!14 = !DILocation(line: 7, column: 3, scope: !7)
!15 = !DILocation(line: 7, column: 12, scope: !7)
!16 = !DILocation(line: 8, column: 10, scope: !7)
!17 = !DILocation(line: 8, column: 3, scope: !7)
!18 = distinct !DISubprogram(name: "__lookup_block_invoke", linkageName: "__lookup_block_invoke", scope: !1, file: !1, line: 6, type: !8, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!19 = !DILocation(line: 6, column: 32, scope: !18)
!20 = !DILocation(line: 6, column: 43, scope: !18)
!21 = !DILocation(line: 6, column: 41, scope: !18)
!22 = !DILocation(line: 6, column: 51, scope: !18)
!23 = !DILocation(line: 6, column: 50, scope: !18)
!24 = !DILocation(line: 6, column: 48, scope: !18)
!25 = !DILocation(line: 6, column: 25, scope: !18)
