; Nothing calls the deleting destructor, but the vtable keeps it alive, with all that it calls.
source_filename = "vtable-chain.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%rtti.CompleteObjectLocator = type { i32, i32, i32, i32, i32, i32 }
%rtti.TypeDescriptor12 = type { ptr, ptr, [13 x i8] }
%rtti.ClassHierarchyDescriptor = type { i32, i32, i32, i32 }
%rtti.BaseClassDescriptor = type { i32, i32, i32, i32, i32, i32, i32 }

$"??_GBuffer@@UEAAPEAXI@Z" = comdat any

$"??1Buffer@@UEAA@XZ" = comdat any

$"??3Buffer@@SAXPEAX@Z" = comdat any

$"?recycle@@YAXPEAX@Z" = comdat any

$"??_7Buffer@@6B@" = comdat largest

$"??_R4Buffer@@6B@" = comdat any

$"??_R0?AUBuffer@@@8" = comdat any

$"??_R3Buffer@@8" = comdat any

$"??_R2Buffer@@8" = comdat any

$"??_R1A@?0A@EA@Buffer@@8" = comdat any

@0 = private unnamed_addr constant { [2 x ptr] } { [2 x ptr] [ptr @"??_R4Buffer@@6B@", ptr @"??_EBuffer@@UEAAPEAXI@Z"] }, comdat($"??_7Buffer@@6B@")
@"??_R4Buffer@@6B@" = linkonce_odr constant %rtti.CompleteObjectLocator { i32 1, i32 0, i32 0, i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R0?AUBuffer@@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R3Buffer@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R4Buffer@@6B@" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32) }, comdat
@"??_7type_info@@6B@" = external constant ptr
@"??_R0?AUBuffer@@@8" = linkonce_odr global %rtti.TypeDescriptor12 { ptr @"??_7type_info@@6B@", ptr null, [13 x i8] c".?AUBuffer@@\00" }, comdat
@__ImageBase = external dso_local constant i8
@"??_R3Buffer@@8" = linkonce_odr constant %rtti.ClassHierarchyDescriptor { i32 0, i32 0, i32 1, i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R2Buffer@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32) }, comdat
@"??_R2Buffer@@8" = linkonce_odr constant [2 x i32] [i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R1A@?0A@EA@Buffer@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 0], comdat
@"??_R1A@?0A@EA@Buffer@@8" = linkonce_odr constant %rtti.BaseClassDescriptor { i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R0?AUBuffer@@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 0, i32 0, i32 -1, i32 0, i32 64, i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R3Buffer@@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32) }, comdat

@"??_7Buffer@@6B@" = unnamed_addr alias ptr, getelementptr inbounds ({ [2 x ptr] }, ptr @0, i32 0, i32 0, i32 1)
@"??_EBuffer@@UEAAPEAXI@Z" = weak dso_local unnamed_addr alias ptr (ptr, i32), ptr @"??_GBuffer@@UEAAPEAXI@Z"

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define dso_local noundef ptr @"??0Buffer@@QEAA@XZ"(ptr noundef nonnull returned align 8 dereferenceable(8) %this) unnamed_addr #0 align 2 !dbg !8 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr @"??_7Buffer@@6B@", ptr %this1, align 8, !dbg !13
  ret ptr %this1, !dbg !13
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local noundef ptr @"??_GBuffer@@UEAAPEAXI@Z"(ptr noundef nonnull align 8 dereferenceable(8) %this, i32 noundef %should_call_delete) unnamed_addr #0 comdat align 2 !dbg !14 {
entry:
  %retval = alloca ptr, align 8
  %should_call_delete.addr = alloca i32, align 4
  %this.addr = alloca ptr, align 8
  store i32 %should_call_delete, ptr %should_call_delete.addr, align 4
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr %this1, ptr %retval, align 8
  %should_call_delete2 = load i32, ptr %should_call_delete.addr, align 4
  call void @"??1Buffer@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this1) #2, !dbg !19
  %0 = and i32 %should_call_delete2, 1, !dbg !19
  %1 = icmp eq i32 %0, 0, !dbg !19
  br i1 %1, label %dtor.continue, label %dtor.call_delete, !dbg !19

dtor.call_delete:                                 ; preds = %entry
  %2 = and i32 %should_call_delete2, 4, !dbg !19
  %3 = icmp eq i32 %2, 0, !dbg !19
  br i1 %3, label %dtor.call_class_delete, label %dtor.call_glob_delete, !dbg !19

dtor.call_glob_delete:                            ; preds = %dtor.call_delete
  call void @"??3@YAXPEAX_K@Z"(ptr noundef %this1, i64 noundef 8) #3, !dbg !19
  br label %dtor.continue, !dbg !19

dtor.call_class_delete:                           ; preds = %dtor.call_delete
  call void @"??3Buffer@@SAXPEAX@Z"(ptr noundef %this1) #2, !dbg !19
  br label %dtor.continue, !dbg !19

dtor.continue:                                    ; preds = %dtor.call_class_delete, %dtor.call_glob_delete, %entry
  %4 = load ptr, ptr %retval, align 8, !dbg !19
  ret ptr %4, !dbg !19
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??1Buffer@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #0 comdat align 2 !dbg !20 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  ret void, !dbg !21
}

; Function Attrs: nobuiltin nounwind
declare dso_local void @"??3@YAXPEAX_K@Z"(ptr noundef, i64 noundef) #1

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??3Buffer@@SAXPEAX@Z"(ptr noundef %memory) #0 comdat align 2 !dbg !22 {
entry:
  %memory.addr = alloca ptr, align 8
  store ptr %memory, ptr %memory.addr, align 8
  %0 = load ptr, ptr %memory.addr, align 8, !dbg !25
  call void @"?recycle@@YAXPEAX@Z"(ptr noundef %0), !dbg !25
  ret void, !dbg !25
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"?recycle@@YAXPEAX@Z"(ptr noundef %0) #0 comdat !dbg !26 {
entry:
  %.addr = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  ret void, !dbg !27
}

attributes #0 = { mustprogress noinline nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }
attributes #3 = { builtin nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "vtable-chain.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "6b6171c50fab44bc4bc92a20aef496cf")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "Buffer", scope: !9, file: !1, line: 12, type: !10, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DICompositeType(tag: DW_TAG_structure_type, name: "Buffer", file: !1, line: 6, size: 64, flags: DIFlagFwdDecl | DIFlagNonTrivial)
!10 = !DISubroutineType(types: !11)
!11 = !{null, !12}
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!13 = !DILocation(line: 12, scope: !8)
!14 = distinct !DISubprogram(name: "~Buffer", scope: !9, file: !1, line: 8, type: !15, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{!17, !12, !18}
!17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!18 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!19 = !DILocation(line: 8, scope: !14)
!20 = distinct !DISubprogram(name: "~Buffer", scope: !9, file: !1, line: 8, type: !10, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 8, scope: !20)
!22 = distinct !DISubprogram(name: "operator delete", scope: !9, file: !1, line: 9, type: !23, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!23 = !DISubroutineType(types: !24)
!24 = !{null, !17}
!25 = !DILocation(line: 9, scope: !22)
!26 = distinct !DISubprogram(name: "recycle", scope: !1, file: !1, line: 4, type: !23, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!27 = !DILocation(line: 4, scope: !26)
