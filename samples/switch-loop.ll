; Optimised C: a switch inside a loop, which has to be lowered before it can be structurized.
; ModuleID = 'switch-loop.c'
source_filename = "switch-loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local i32 @interpret(ptr noundef readonly captures(none) %code) local_unnamed_addr #0 {
entry:
  br label %for.cond

for.cond:                                         ; preds = %for.cond.backedge, %entry
  %code.addr.0 = phi ptr [ %code, %entry ], [ %code.addr.0.be, %for.cond.backedge ]
  %total.0 = phi i32 [ 0, %entry ], [ %total.0.be, %for.cond.backedge ]
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %code.addr.0, i64 1
  %0 = load i8, ptr %code.addr.0, align 1, !tbaa !8
  switch i8 %0, label %cleanup.loopexit13 [
    i8 43, label %sw.bb
    i8 33, label %sw.bb3
    i8 48, label %for.cond.backedge
    i8 46, label %cleanup
  ]

sw.bb:                                            ; preds = %for.cond
  %incdec.ptr1 = getelementptr inbounds nuw i8, ptr %code.addr.0, i64 2
  %1 = load i8, ptr %incdec.ptr, align 1, !tbaa !8
  %conv2 = sext i8 %1 to i32
  %add = add nsw i32 %total.0, %conv2
  br label %for.cond.backedge

sw.bb3:                                           ; preds = %for.cond
  tail call void @emit(i32 noundef %total.0) #2
  br label %for.cond.backedge

for.cond.backedge:                                ; preds = %sw.bb3, %for.cond, %sw.bb
  %code.addr.0.be = phi ptr [ %incdec.ptr1, %sw.bb ], [ %incdec.ptr, %for.cond ], [ %incdec.ptr, %sw.bb3 ]
  %total.0.be = phi i32 [ %add, %sw.bb ], [ 0, %for.cond ], [ 0, %sw.bb3 ]
  br label %for.cond, !llvm.loop !9

cleanup.loopexit13:                               ; preds = %for.cond
  br label %cleanup

cleanup:                                          ; preds = %for.cond, %cleanup.loopexit13
  %retval.0 = phi i32 [ -1, %cleanup.loopexit13 ], [ %total.0, %for.cond ]
  ret i32 %retval.0
}

declare void @emit(i32 noundef) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.unroll.disable"}
