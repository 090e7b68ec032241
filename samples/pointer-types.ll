; Pointer types: evidence from loads, stores and fields, a conflict, real bytes, and what only flow recovers.
source_filename = "pointer-types.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.sample = type { i32, float }

@calls = dso_local global i32 0, align 4

; Function Attrs: noinline nounwind uwtable
define dso_local float @total(ptr noundef %item, ptr noundef %counts, ptr noundef %bits, ptr noundef %tag, ptr noundef %factor, ptr noundef %spare) #0 {
entry:
  %0 = load ptr, ptr %counts, align 8
  %1 = load i32, ptr %0, align 4
  store i32 %1, ptr @calls, align 4
  %2 = load i8, ptr %tag, align 1
  %conv = sext i8 %2 to i32
  store i32 %conv, ptr %bits, align 4
  call void @scale(ptr noundef %factor)
  %3 = load i32, ptr @calls, align 4
  %tobool = icmp ne i32 %3, 0
  br i1 %tobool, label %cond.true, label %cond.false

cond.true:                                        ; preds = %entry
  %weight = getelementptr inbounds nuw %struct.sample, ptr %item, i32 0, i32 1
  br label %cond.end

cond.false:                                       ; preds = %entry
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi ptr [ %weight, %cond.true ], [ %spare, %cond.false ]
  %4 = load float, ptr %cond, align 4
  %5 = load float, ptr %bits, align 4
  %add = fadd float %4, %5
  ret float %add
}

; Function Attrs: noinline nounwind uwtable
define internal void @scale(ptr noundef %factor) #0 {
entry:
  %0 = load double, ptr %factor, align 8
  %mul = fmul double %0, 2.000000e+00
  store double %mul, ptr %factor, align 8
  ret void
}

attributes #0 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
