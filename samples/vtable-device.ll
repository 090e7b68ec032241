; The device side of a CUDA file: a kernel keeps operator delete alive through a vtable.
source_filename = "vtable-host-device.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Brush = type { ptr }

$_ZN5BrushC1Ev = comdat any

$_ZN5BrushD1Ev = comdat any

$_ZN5BrushC2Ev = comdat any

$_ZN5BrushD0Ev = comdat any

$_ZN5BrushdlEPv = comdat any

$_Z7recyclePv = comdat any

$_ZN5BrushD2Ev = comdat any

$_ZTV5Brush = comdat any

@_ZTV5Brush = linkonce_odr dso_local unnamed_addr constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @_ZN5BrushD1Ev, ptr @_ZN5BrushD0Ev] }, comdat, align 8

; Function Attrs: convergent mustprogress noinline norecurse nounwind optnone
define dso_local ptx_kernel void @_Z5paintv() #0 !dbg !7 {
entry:
  %brush = alloca %struct.Brush, align 8
  call void @_ZN5BrushC1Ev(ptr noundef nonnull align 8 dereferenceable(8) %brush) #2, !dbg !10
  call void @_ZN5BrushD1Ev(ptr noundef nonnull align 8 dereferenceable(8) %brush) #2, !dbg !11
  ret void, !dbg !11
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushC1Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !12 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  call void @_ZN5BrushC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %this1) #2, !dbg !13
  ret void, !dbg !14
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushD1Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !15 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  call void @_ZN5BrushD2Ev(ptr noundef nonnull align 8 dereferenceable(8) %this1) #2, !dbg !16
  ret void, !dbg !17
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !18 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr getelementptr inbounds inrange(-16, 16) ({ [4 x ptr] }, ptr @_ZTV5Brush, i32 0, i32 0, i32 2), ptr %this1, align 8, !dbg !19
  ret void, !dbg !20
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushD0Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !21 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  call void @_ZN5BrushD1Ev(ptr noundef nonnull align 8 dereferenceable(8) %this1) #2, !dbg !22
  call void @_ZN5BrushdlEPv(ptr noundef %this1) #2, !dbg !22
  ret void, !dbg !23
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushdlEPv(ptr noundef %memory) #1 comdat align 2 !dbg !24 {
entry:
  %memory.addr = alloca ptr, align 8
  store ptr %memory, ptr %memory.addr, align 8
  %0 = load ptr, ptr %memory.addr, align 8, !dbg !25
  call void @_Z7recyclePv(ptr noundef %0) #2, !dbg !26
  ret void, !dbg !27
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_Z7recyclePv(ptr noundef %0) #1 comdat !dbg !28 {
entry:
  %.addr = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  ret void, !dbg !29
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local void @_ZN5BrushD2Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !30 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  ret void, !dbg !31
}

attributes #0 = { convergent mustprogress noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress noinline nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" }
attributes #2 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "vtable-host-device.cu", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 2}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!6 = !{i32 7, !"frame-pointer", i32 2}
!7 = distinct !DISubprogram(name: "paint", scope: !1, file: !1, line: 22, type: !8, scopeLine: 22, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DISubroutineType(types: !9)
!9 = !{}
!10 = !DILocation(line: 22, column: 33, scope: !7)
!11 = !DILocation(line: 22, column: 40, scope: !7)
!12 = distinct !DISubprogram(name: "Brush", scope: !1, file: !1, line: 17, type: !8, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!13 = !DILocation(line: 17, column: 31, scope: !12)
!14 = !DILocation(line: 17, column: 32, scope: !12)
!15 = distinct !DISubprogram(name: "~Brush", scope: !1, file: !1, line: 18, type: !8, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!16 = !DILocation(line: 18, column: 40, scope: !15)
!17 = !DILocation(line: 18, column: 41, scope: !15)
!18 = distinct !DISubprogram(name: "Brush", scope: !1, file: !1, line: 17, type: !8, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!19 = !DILocation(line: 17, column: 31, scope: !18)
!20 = !DILocation(line: 17, column: 32, scope: !18)
!21 = distinct !DISubprogram(name: "~Brush", scope: !1, file: !1, line: 18, type: !8, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!22 = !DILocation(line: 18, column: 40, scope: !21)
!23 = !DILocation(line: 18, column: 41, scope: !21)
!24 = distinct !DISubprogram(name: "operator delete", scope: !1, file: !1, line: 19, type: !8, scopeLine: 19, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!25 = !DILocation(line: 19, column: 75, scope: !24)
!26 = !DILocation(line: 19, column: 67, scope: !24)
!27 = !DILocation(line: 19, column: 84, scope: !24)
!28 = distinct !DISubprogram(name: "recycle", scope: !1, file: !1, line: 14, type: !8, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!29 = !DILocation(line: 14, column: 50, scope: !28)
!30 = distinct !DISubprogram(name: "~Brush", scope: !1, file: !1, line: 18, type: !8, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 18, column: 41, scope: !30)
