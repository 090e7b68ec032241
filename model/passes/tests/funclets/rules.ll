; One function for each rule that neither the samples nor the random functions reach.

@sink = global i32 0
@table = global ptr blockaddress(@address_in_global, %kept)

declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)
declare void @work()
declare i32 @safe() nounwind
declare i32 @pure() nounwind willreturn memory(none)
declare i32 @reader() nounwind willreturn readonly
declare void @llvm.assume(i1)
declare void @llvm.donothing()
declare void @llvm.trap()
declare void @llvm.experimental.guard(i1, ...)

define void @dead_ends(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  switch i32 %x, label %trap [ i32 0, label %assume
                               i32 1, label %guard
                               i32 2, label %call
                               i32 3, label %volatile
                               i32 4, label %far
                               i32 5, label %invoke ]
trap:
  call void @llvm.trap()
  ret void
assume:
  call void @llvm.assume(i1 false)
  ret void
guard:
  call void (i1, ...) @llvm.experimental.guard(i1 false) [ "deopt"() ]
  ret void
call:
  call void undef()
  ret void
volatile:
  store volatile i32 1, ptr null
  ret void
far:
  store i32 1, ptr addrspace(1) null
  ret void
invoke:
  invoke void null() to label %far unwind label %pad
pad:
  %p = cleanuppad within none []
  cleanupret from %p unwind to caller
}

define void @null_is_valid() null_pointer_is_valid personality ptr @__CxxFrameHandler3 {
entry:
  store i32 1, ptr null
  call void null()
  ret void
}

define void @invokes_without_effect() personality ptr @__CxxFrameHandler3 {
entry:
  %a = invoke i32 @pure() to label %second unwind label %pad
second:
  %b = invoke i32 @reader() to label %third unwind label %pad
third:
  %c = invoke i32 @safe() to label %fourth unwind label %pad
fourth:
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  %p = cleanuppad within none []
  cleanupret from %p unwind to caller
done:
  ret void
}

define void @seh_keeps_invokes() personality ptr @__C_specific_handler {
entry:
  %a = invoke i32 @safe() to label %done unwind label %pad
pad:
  %p = cleanuppad within none []
  cleanupret from %p unwind to caller
done:
  ret void
}

define void @known_jumps(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  store volatile ptr blockaddress(@known_jumps, %choose), ptr @table
  indirectbr ptr blockaddress(@known_jumps, %choose), [label %never, label %choose]
choose:
  switch i32 %x, label %never [ i32 1, label %done
                                i32 2, label %done ]
never:
  unreachable
done:
  ret void
}

define void @address_in_global() personality ptr @__CxxFrameHandler3 {
entry:
  br label %kept
kept:
  ret void
}

define void @address_in_copy() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %shared unwind label %pad
pad:
  %p = cleanuppad within none []
  br label %shared
shared:
  store volatile ptr blockaddress(@address_in_copy, %shared), ptr @table
  unreachable
}

define void @unnamed(i1 %0) personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %2 unwind label %3
2:
  invoke void @work() to label %6 unwind label %3
3:
  %4 = phi i32 [ 1, %1 ], [ 2, %2 ]
  %5 = cleanuppad within none []
  br label %6
6:
  %7 = phi i32 [ 0, %2 ], [ %4, %3 ]
  br label %named
named:
  store volatile i32 %7, ptr @sink
  unreachable
}
