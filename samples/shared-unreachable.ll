; Clang's own output: the body and a catch share one %unreachable block.
; ModuleID = 'shared-unreachable.cpp'
source_filename = "shared-unreachable.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%rtti.TypeDescriptor2 = type { ptr, ptr, [3 x i8] }
%eh.CatchableType = type { i32, i32, i32, i32, i32, i32, i32 }
%eh.CatchableTypeArray.1 = type { i32, [1 x i32] }
%eh.ThrowInfo = type { i32, i32, i32, i32 }

$"??_R0H@8" = comdat any

$"_CT??_R0H@84" = comdat any

$_CTA1H = comdat any

$_TI1H = comdat any

@"??_7type_info@@6B@" = external constant ptr
@"??_R0H@8" = linkonce_odr global %rtti.TypeDescriptor2 { ptr @"??_7type_info@@6B@", ptr null, [3 x i8] c".H\00" }, comdat
@__ImageBase = external dso_local constant i8
@"_CT??_R0H@84" = linkonce_odr unnamed_addr constant %eh.CatchableType { i32 1, i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"??_R0H@8" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 0, i32 -1, i32 0, i32 4, i32 0 }, section ".xdata", comdat
@_CTA1H = linkonce_odr unnamed_addr constant %eh.CatchableTypeArray.1 { i32 1, [1 x i32] [i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @"_CT??_R0H@84" to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32)] }, section ".xdata", comdat
@_TI1H = linkonce_odr unnamed_addr constant %eh.ThrowInfo { i32 0, i32 0, i32 0, i32 trunc (i64 sub nuw nsw (i64 ptrtoint (ptr @_CTA1H to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32) }, section ".xdata", comdat

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local void @"?rethrow@@YAXXZ"() #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
entry:
  %tmp = alloca i32, align 4
  %call = invoke noundef zeroext i1 @"?broken@@YA_NXZ"()
          to label %invoke.cont unwind label %catch.dispatch, !dbg !11

invoke.cont:                                      ; preds = %entry
  br i1 %call, label %if.then, label %if.end, !dbg !11

if.then:                                          ; preds = %invoke.cont
  store i32 1, ptr %tmp, align 4, !dbg !12
  invoke void @_CxxThrowException(ptr %tmp, ptr @_TI1H) #2
          to label %unreachable unwind label %catch.dispatch, !dbg !12

catch.dispatch:                                   ; preds = %if.then, %entry
  %0 = catchswitch within none [label %catch] unwind label %catch.dispatch1, !dbg !13

catch:                                            ; preds = %catch.dispatch
  %1 = catchpad within %0 [ptr @"??_R0H@8", i32 0, ptr null], !dbg !13
  invoke void @_CxxThrowException(ptr null, ptr null) #2 [ "funclet"(token %1) ]
          to label %unreachable unwind label %catch.dispatch1, !dbg !14

catch.dispatch1:                                  ; preds = %catch, %catch.dispatch
  %2 = catchswitch within none [label %catch2] unwind to caller, !dbg !15

catch2:                                           ; preds = %catch.dispatch1
  %3 = catchpad within %2 [ptr null, i32 64, ptr null], !dbg !15
  call void @"?give_up@@YAXXZ"() [ "funclet"(token %3) ], !dbg !16
  catchret from %3 to label %catchret.dest, !dbg !17

catchret.dest:                                    ; preds = %catch2
  br label %try.cont3, !dbg !17

try.cont3:                                        ; preds = %catchret.dest, %try.cont
  ret void, !dbg !18

if.end:                                           ; preds = %invoke.cont
  br label %try.cont, !dbg !13

try.cont:                                         ; preds = %if.end
  br label %try.cont3, !dbg !15

unreachable:                                      ; preds = %catch, %if.then
  unreachable
}

declare dso_local noundef zeroext i1 @"?broken@@YA_NXZ"() #1

declare dso_local i32 @__CxxFrameHandler3(...)

declare dso_local void @_CxxThrowException(ptr, ptr)

declare dso_local void @"?give_up@@YAXXZ"() #1

attributes #0 = { mustprogress noinline optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { noreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "shared-unreachable.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "dc6450c7844ce0e1e77e83b9577f9f75")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "rethrow", scope: !1, file: !1, line: 7, type: !9, scopeLine: 7, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{null}
!11 = !DILocation(line: 10, scope: !8)
!12 = !DILocation(line: 11, scope: !8)
!13 = !DILocation(line: 12, scope: !8)
!14 = !DILocation(line: 13, scope: !8)
!15 = !DILocation(line: 15, scope: !8)
!16 = !DILocation(line: 16, scope: !8)
!17 = !DILocation(line: 17, scope: !8)
!18 = !DILocation(line: 18, scope: !8)
