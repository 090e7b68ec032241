; Each function needs something of another kind.
%pair = type { %inner, i32 }
%inner = type { i8 }
%unused = type { i64 }

$group = comdat any
$typed = comdat largest

@table = internal constant [2 x ptr] [ptr @helper, ptr blockaddress(@jumper, %target)]
@counter = thread_local global i32 7, comdat($group), align 4, !type !0
@other = global i32 1
@same = alias i32, ptr @other
@stand_in = weak alias void (i32), ptr @helper
@chosen = ifunc void (), ptr @resolver
@llvm.used = appending global [1 x ptr] [ptr @other], section "llvm.metadata"

declare i32 @__C_specific_handler(...)

define internal fastcc void @helper(i32 signext %x) #0 comdat($group) prefix i32 1 personality ptr @__C_specific_handler !type !0 {
  ret void
}

define internal ptr @resolver() {
  ret ptr null
}

define void @jumper(ptr %to) {
  indirectbr ptr %to, [label %target]
target:
  ret void
}

define ptr @tabled() {
  %first = load ptr, ptr @table, !nonnull !1
  ret ptr %first
}

define i32 @typed(ptr byval(%pair) %p) #1 comdat {
  %n = load i32, ptr @counter
  %m = add i32 %n, %n
  %k = add i32 %m, %n
  ret i32 %k
  uselistorder i32 %n, { 2, 1, 0 }
}

define void @aliased() {
  store i32 0, ptr @same
  call void @stand_in(i32 1)
  call void @chosen()
  ret void
}

define void @parent() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

define ptr @filter(ptr %frame) {
  %slot = call ptr @llvm.localrecover(ptr @parent, ptr %frame, i32 0)
  ret ptr %slot
}

declare void @llvm.localescape(...)
declare ptr @llvm.localrecover(ptr, ptr, i32 immarg)

attributes #0 = { nounwind }
attributes #1 = { cold }

!0 = !{i64 0, !"kind"}
!1 = !{}
