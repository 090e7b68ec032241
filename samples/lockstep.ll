; GPU kernels from HIP, whose threads part, join again and meet at a barrier.
; ModuleID = 'lockstep.hip'
source_filename = "lockstep.hip"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@tile = hidden local_unnamed_addr addrspace(3) global [8 x i32] undef, align 16
@__hip_cuid_ = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_ to ptr)], section "llvm.metadata"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define protected amdgpu_kernel void @collatz(ptr addrspace(1) noundef writeonly captures(none) %out.coerce, i32 noundef %save) local_unnamed_addr #0 !dbg !12 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %and = and i32 %0, 1, !dbg !16
  %tobool.not = icmp eq i32 %and, 0, !dbg !17
  br i1 %tobool.not, label %if.else, label %if.then, !dbg !17

if.then:                                          ; preds = %entry
  %mul = mul nuw nsw i32 %0, 3, !dbg !18
  %add = add nuw nsw i32 %mul, 1, !dbg !19
  br label %if.end, !dbg !20

if.else:                                          ; preds = %entry
  %div8 = lshr exact i32 %0, 1, !dbg !21
  br label %if.end

if.end:                                           ; preds = %if.else, %if.then
  %next.0 = phi i32 [ %add, %if.then ], [ %div8, %if.else ], !dbg !22
  %tobool2.not = icmp eq i32 %save, 0, !dbg !23
  br i1 %tobool2.not, label %if.end4, label %if.then3, !dbg !23

if.then3:                                         ; preds = %if.end
  %idxprom = zext nneg i32 %0 to i64, !dbg !24
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %out.coerce, i64 %idxprom, !dbg !24
  store i32 %next.0, ptr addrspace(1) %arrayidx, align 4, !dbg !25, !tbaa !8
  br label %if.end4, !dbg !24

if.end4:                                          ; preds = %if.then3, %if.end
  ret void, !dbg !26
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @neighbour(ptr addrspace(1) noundef writeonly captures(none) %out.coerce) local_unnamed_addr #2 !dbg !27 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !28
  %and = and i32 %0, 1, !dbg !29
  %tobool.not = icmp eq i32 %and, 0, !dbg !30
  br i1 %tobool.not, label %if.then, label %if.end, !dbg !31

if.then:                                          ; preds = %entry
  %div15 = lshr exact i32 %0, 1, !dbg !32
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(3) @tile, i32 %0, !dbg !33
  store i32 %div15, ptr addrspace(3) %arrayidx, align 4, !dbg !34, !tbaa !8
  br label %if.end, !dbg !33

if.end:                                           ; preds = %if.then, %entry
  fence syncscope("workgroup") release, !dbg !35
  tail call void @llvm.amdgcn.s.barrier(), !dbg !35
  fence syncscope("workgroup") acquire, !dbg !35
  br i1 %tobool.not, label %if.end9, label %if.then4, !dbg !36

if.then4:                                         ; preds = %if.end
  %1 = zext nneg i32 %0 to i64, !dbg !37
  %2 = getelementptr i32, ptr addrspace(3) @tile, i32 %0, !dbg !37
  %arrayidx6 = getelementptr i8, ptr addrspace(3) %2, i32 -4, !dbg !37
  %3 = load i32, ptr addrspace(3) %arrayidx6, align 4, !dbg !37, !tbaa !8
  %arrayidx8 = getelementptr inbounds nuw i32, ptr addrspace(1) %out.coerce, i64 %1, !dbg !38
  store i32 %3, ptr addrspace(1) %arrayidx8, align 4, !dbg !39, !tbaa !8
  br label %if.end9, !dbg !38

if.end9:                                          ; preds = %if.then4, %if.end
  ret void, !dbg !40
}

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @misplaced(ptr addrspace(1) noundef writeonly captures(none) %out.coerce) local_unnamed_addr #2 !dbg !41 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !42
  %and = and i32 %0, 1, !dbg !43
  %tobool.not = icmp eq i32 %and, 0, !dbg !44
  br i1 %tobool.not, label %if.else, label %if.then, !dbg !44

if.then:                                          ; preds = %entry
  fence syncscope("workgroup") release, !dbg !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !45
  fence syncscope("workgroup") acquire, !dbg !45
  %1 = zext nneg i32 %0 to i64, !dbg !46
  %2 = getelementptr i32, ptr addrspace(3) @tile, i32 %0, !dbg !46
  %arrayidx = getelementptr i8, ptr addrspace(3) %2, i32 -4, !dbg !46
  %3 = load i32, ptr addrspace(3) %arrayidx, align 4, !dbg !46, !tbaa !8
  %arrayidx3 = getelementptr inbounds nuw i32, ptr addrspace(1) %out.coerce, i64 %1, !dbg !47
  store i32 %3, ptr addrspace(1) %arrayidx3, align 4, !dbg !48, !tbaa !8
  br label %if.end, !dbg !49

if.else:                                          ; preds = %entry
  %div10 = lshr exact i32 %0, 1, !dbg !50
  %arrayidx5 = getelementptr inbounds nuw i32, ptr addrspace(3) @tile, i32 %0, !dbg !51
  store i32 %div10, ptr addrspace(3) %arrayidx5, align 4, !dbg !52, !tbaa !8
  br label %if.end

if.end:                                           ; preds = %if.else, %if.then
  ret void, !dbg !53
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "lockstep.hip", directory: ".", checksumkind: CSK_MD5, checksum: "9ac2c5835433d608f84317cb3e8c2a0b")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!4 = !{i32 7, !"Dwarf Version", i32 5}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 8, !"PIC Level", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C++ TBAA"}
!12 = distinct !DISubprogram(name: "collatz", scope: !1, file: !1, line: 11, type: !13, scopeLine: 11, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 12, column: 12, scope: !12)
!16 = !DILocation(line: 13, column: 10, scope: !12)
!17 = !DILocation(line: 13, column: 7, scope: !12)
!18 = !DILocation(line: 14, column: 14, scope: !12)
!19 = !DILocation(line: 14, column: 19, scope: !12)
!20 = !DILocation(line: 14, column: 5, scope: !12)
!21 = !DILocation(line: 16, column: 15, scope: !12)
!22 = !DILocation(line: 0, scope: !12)
!23 = !DILocation(line: 17, column: 7, scope: !12)
!24 = !DILocation(line: 18, column: 5, scope: !12)
!25 = !DILocation(line: 18, column: 13, scope: !12)
!26 = !DILocation(line: 19, column: 1, scope: !12)
!27 = distinct !DISubprogram(name: "neighbour", scope: !1, file: !1, line: 23, type: !13, scopeLine: 23, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!28 = !DILocation(line: 24, column: 12, scope: !27)
!29 = !DILocation(line: 25, column: 12, scope: !27)
!30 = !DILocation(line: 25, column: 8, scope: !27)
!31 = !DILocation(line: 25, column: 7, scope: !27)
!32 = !DILocation(line: 26, column: 19, scope: !27)
!33 = !DILocation(line: 26, column: 5, scope: !27)
!34 = !DILocation(line: 26, column: 14, scope: !27)
!35 = !DILocation(line: 27, column: 3, scope: !27)
!36 = !DILocation(line: 28, column: 7, scope: !27)
!37 = !DILocation(line: 29, column: 15, scope: !27)
!38 = !DILocation(line: 29, column: 5, scope: !27)
!39 = !DILocation(line: 29, column: 13, scope: !27)
!40 = !DILocation(line: 30, column: 1, scope: !27)
!41 = distinct !DISubprogram(name: "misplaced", scope: !1, file: !1, line: 32, type: !13, scopeLine: 32, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!42 = !DILocation(line: 33, column: 12, scope: !41)
!43 = !DILocation(line: 34, column: 10, scope: !41)
!44 = !DILocation(line: 34, column: 7, scope: !41)
!45 = !DILocation(line: 35, column: 5, scope: !41)
!46 = !DILocation(line: 36, column: 15, scope: !41)
!47 = !DILocation(line: 36, column: 5, scope: !41)
!48 = !DILocation(line: 36, column: 13, scope: !41)
!49 = !DILocation(line: 37, column: 3, scope: !41)
!50 = !DILocation(line: 38, column: 19, scope: !41)
!51 = !DILocation(line: 38, column: 5, scope: !41)
!52 = !DILocation(line: 38, column: 14, scope: !41)
!53 = !DILocation(line: 40, column: 1, scope: !41)
