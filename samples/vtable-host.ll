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
define dso_local void @"?__device_stub__paint@@YAXXZ"() #0 {
entry:
  %0 = call i32 @cudaLaunch(ptr @"?__device_stub__paint@@YAXXZ")
  br label %setup.end

setup.end:                                        ; preds = %entry
  ret void
}

declare dso_local i32 @cudaSetupArgument(ptr, i64, i64)

declare dso_local i32 @cudaLaunch(ptr)

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define dso_local void @"?preview@@YAXXZ"() #1 {
entry:
  %brush = alloca %struct.Brush, align 8
  %call = call noundef ptr @"??0Brush@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %brush)
  call void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %brush) #3
  ret void
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local noundef ptr @"??0Brush@@QEAA@XZ"(ptr noundef nonnull returned align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr @"??_7Brush@@6B@", ptr %this1, align 8
  ret ptr %this1
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #1 comdat align 2 {
entry:
  %this.addr = alloca ptr, align 8
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  ret void
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local noundef ptr @"??_GBrush@@UEAAPEAXI@Z"(ptr noundef nonnull align 8 dereferenceable(8) %this, i32 noundef %should_call_delete) unnamed_addr #1 comdat align 2 {
entry:
  %retval = alloca ptr, align 8
  %should_call_delete.addr = alloca i32, align 4
  %this.addr = alloca ptr, align 8
  store i32 %should_call_delete, ptr %should_call_delete.addr, align 4
  store ptr %this, ptr %this.addr, align 8
  %this1 = load ptr, ptr %this.addr, align 8
  store ptr %this1, ptr %retval, align 8
  %should_call_delete2 = load i32, ptr %should_call_delete.addr, align 4
  call void @"??1Brush@@UEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %this1) #3
  %0 = and i32 %should_call_delete2, 1
  %1 = icmp eq i32 %0, 0
  br i1 %1, label %dtor.continue, label %dtor.call_delete

dtor.call_delete:                                 ; preds = %entry
  %2 = and i32 %should_call_delete2, 4
  %3 = icmp eq i32 %2, 0
  br i1 %3, label %dtor.call_class_delete, label %dtor.call_glob_delete

dtor.call_glob_delete:                            ; preds = %dtor.call_delete
  call void @"??3@YAXPEAX_K@Z"(ptr noundef %this1, i64 noundef 8) #4
  br label %dtor.continue

dtor.call_class_delete:                           ; preds = %dtor.call_delete
  call void @"??3Brush@@SAXPEAX@Z"(ptr noundef %this1) #3
  br label %dtor.continue

dtor.continue:                                    ; preds = %dtor.call_class_delete, %dtor.call_glob_delete, %entry
  %4 = load ptr, ptr %retval, align 8
  ret ptr %4
}

; Function Attrs: nobuiltin nounwind
declare dso_local void @"??3@YAXPEAX_K@Z"(ptr noundef, i64 noundef) #2

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"??3Brush@@SAXPEAX@Z"(ptr noundef %memory) #1 comdat align 2 {
entry:
  %memory.addr = alloca ptr, align 8
  store ptr %memory, ptr %memory.addr, align 8
  %0 = load ptr, ptr %memory.addr, align 8
  call void @"?recycle@@YAXPEAX@Z"(ptr noundef %0)
  ret void
}

; Function Attrs: mustprogress noinline nounwind optnone uwtable
define linkonce_odr dso_local void @"?recycle@@YAXPEAX@Z"(ptr noundef %0) #1 comdat {
entry:
  %.addr = alloca ptr, align 8
  store ptr %0, ptr %.addr, align 8
  ret void
}

attributes #0 = { mustprogress noinline norecurse nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress noinline nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }
attributes #4 = { builtin nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: NoDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "vtable-host-device.cu", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"wchar_size", i32 2}
!4 = !{i32 8, !"PIC Level", i32 2}
!5 = !{i32 7, !"uwtable", i32 2}
!6 = !{i32 1, !"MaxTLSAlign", i32 65536}
