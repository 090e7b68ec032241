; The host side of a CUDA file, with MSVC names. Open it together with vtable-device.ll.
source_filename = "vtable-host-device.cu"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%struct.Brush = type { ptr }

$"??0Brush@@QEAA@XZ" = comdat any

$"??1Brush@@UEAA@XZ" = comdat any

$"??_GBrush@@UEAAPEAXI@Z" = comdat any

$"??3Brush@@SAXPEAX@Z" = comdat any

$"?recycle@@YAXPEAX@Z" = comdat any

$"??_7Brush@@6B@" = comdat any

@"??_7Brush@@6B@" = linkonce_odr unnamed_addr constant { [1 x ptr] } { [1 x ptr] [ptr @"??_EBrush@@UEAAPEAXI@Z"] }, comdat

@"??_EBrush@@UEAAPEAXI@Z" = weak dso_local unnamed_addr alias ptr (ptr, i32), ptr @"??_GBrush@@UEAAPEAXI@Z"

; Function Attrs: mustprogress noinline norecurse nounwind optnone uwtable
define dso_local void @"?__device_stub__paint@@YAXXZ"() #0 !dbg !8 {
entry:
  %0 = call i32 @cudaLaunch(ptr @"?__device_stub__paint@@YAXXZ"), !dbg !11
  br label %setup.end, !dbg !11

setup.end:                                        ; preds = %entry
  ret void, !dbg !11
}

declare dso_local i32 @cudaSetupArgument(ptr, i64, i64)

declare dso_local i32 @cudaLaunch(ptr)

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define dso_local void @"?preview@@YAXXZ"() #1 !dbg !12 {
entry:
  %brush = alloca %struct.Brush, align 8
  %call = call noundef ptr @"??0Brush@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %brush), !dbg !13
  call void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %brush) #3, !dbg !13
  ret void, !dbg !13
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local noundef ptr @"??0Brush@@QEAA@XZ"(ptr noundef nonnull returned align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !14 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr @"??_7Brush@@6B@", ptr %this1, align 8, !dbg !19
  ret ptr %this1, !dbg !19
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 !dbg !20 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  ret void, !dbg !21
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local noundef ptr @"??_GBrush@@UEAAPEAXI@Z"(ptr noundef nonnull align 8 dereferenceable(8) %this, i32 noundef %should_call_delete) unnamed_addr #1 comdat align 2 !dbg !22 {
entry:
  %retval = alloca ptr, align 8
  %should_call_delete.addr = alloca i32, align 4
  %this.addr = alloca ptr, align 8
  store i32 %should_call_delete, ptr %should_call_delete.addr, align 4
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr %this1, ptr %retval, align 8
  %should_call_delete2 = load i32, ptr %should_call_delete.addr, align 4
  call void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this1) #3, !dbg !27
  %0 = and i32 %should_call_delete2, 1, !dbg !27
  %1 = icmp eq i32 %0, 0, !dbg !27
  br i1 %1, label %dtor.continue, label %dtor.call_delete, !dbg !27

dtor.call_delete:                                 ; preds = %entry
  %2 = and i32 %should_call_delete2, 4, !dbg !27
  %3 = icmp eq i32 %2, 0, !dbg !27
  br i1 %3, label %dtor.call_class_delete, label %dtor.call_glob_delete, !dbg !27

dtor.call_glob_delete:                            ; preds = %dtor.call_delete
  call void @"??3@YAXPEAX_K@Z"(ptr noundef %this1, i64 noundef 8) #4, !dbg !27
  br label %dtor.continue, !dbg !27

dtor.call_class_delete:                           ; preds = %dtor.call_delete
  call void @"??3Brush@@SAXPEAX@Z"(ptr noundef %this1) #3, !dbg !27
  br label %dtor.continue, !dbg !27

dtor.continue:                                    ; preds = %dtor.call_class_delete, %dtor.call_glob_delete, %entry
  %4 = load ptr, ptr %retval, align 8, !dbg !27
  ret ptr %4, !dbg !27
}

; Function Attrs: nobuiltin nounwind
declare dso_local void @"??3@YAXPEAX_K@Z"(ptr noundef, i64 noundef) #2

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??3Brush@@SAXPEAX@Z"(ptr noundef %memory) #1 comdat align 2 !dbg !28 {
entry:
  %memory.addr = alloca ptr, align 8
  store ptr %memory, ptr %memory.addr, align 8
  %0 = load ptr, ptr %memory.addr, align 8, !dbg !31
  call void @"?recycle@@YAXPEAX@Z"(ptr noundef %0), !dbg !31
  ret void, !dbg !31
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"?recycle@@YAXPEAX@Z"(ptr noundef %0) #1 comdat !dbg !32 {
entry:
  %.addr = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  ret void, !dbg !33
}

attributes #0 = { mustprogress noinline norecurse nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress noinline nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }
attributes #4 = { builtin nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "vtable-host-device.cu", directory: ".", checksumkind: CSK_MD5, checksum: "c125b38bf87a053c26e86bba71b97d38")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "paint", scope: !1, file: !1, line: 22, type: !9, scopeLine: 22, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{null}
!11 = !DILocation(line: 22, scope: !8)
!12 = distinct !DISubprogram(name: "preview", scope: !1, file: !1, line: 24, type: !9, scopeLine: 24, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!13 = !DILocation(line: 24, scope: !12)
!14 = distinct !DISubprogram(name: "Brush", scope: !15, file: !1, line: 17, type: !16, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DICompositeType(tag: DW_TAG_structure_type, name: "Brush", file: !1, line: 16, size: 64, flags: DIFlagFwdDecl | DIFlagNonTrivial)
!16 = !DISubroutineType(types: !17)
!17 = !{null, !18}
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!19 = !DILocation(line: 17, scope: !14)
!20 = distinct !DISubprogram(name: "~Brush", scope: !15, file: !1, line: 18, type: !16, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 18, scope: !20)
!22 = distinct !DISubprogram(name: "~Brush", scope: !15, file: !1, line: 18, type: !23, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!23 = !DISubroutineType(types: !24)
!24 = !{!25, !18, !26}
!25 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!26 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!27 = !DILocation(line: 18, scope: !22)
!28 = distinct !DISubprogram(name: "operator delete", scope: !15, file: !1, line: 19, type: !29, scopeLine: 19, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!29 = !DISubroutineType(types: !30)
!30 = !{null, !25}
!31 = !DILocation(line: 19, scope: !28)
!32 = distinct !DISubprogram(name: "recycle", scope: !1, file: !1, line: 14, type: !29, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!33 = !DILocation(line: 14, scope: !32)
