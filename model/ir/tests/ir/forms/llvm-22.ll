; Every instruction, with the flags and attributes of a recent version.
source_filename = "forms.c"
target datalayout = "e-A5"

module asm "nop"

@"" = internal thread_local(initialexec) global <2 x half> splat (half 0xH3C00)
@wide = dso_local constant i256 -57896044618658097711785492504343953926634992332820282019728792003956564819968, section "s", align 32, !note !0
@floats = constant { x86_fp80, fp128, bfloat, double } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, bfloat 0xR3F80, double -1.5e+10 }
@refs = constant [4 x ptr] [ptr @0, ptr no_cfi @sink, ptr dso_local_equivalent @sink, ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @wide, i64 8)]
@signed = global ptr ptrauth (ptr @wide, i32 0, i64 7)
@chosen = ifunc void (), ptr @resolver

declare !note !0 void @sink(...) memory(argmem: read, inaccessiblemem: none)
declare i32 @__gxx_personality_v0(...)

define internal ptr @resolver() prefix i32 1 prologue i8 0 { ret ptr null }

define range(i32 0, 9) i32 @numbers(i32 noundef %a, float nofpclass(nan inf) %f, <vscale x 4 x i32> %v) {
  %add = add nuw nsw i32 %a, u0x1F
  %or = or disjoint i32 %add, 1
  %div = udiv exact i32 %or, 2
  %neg = fneg nnan ninf float %f
  %mul = fmul fast float %neg, 2.0
  %less = icmp samesign ult i32 %div, 9
  %ordered = fcmp reassoc ord float %mul, 0.0
  %pick = select nnan i1 %less, float %f, float poison
  %frozen = freeze i1 %ordered
  %long = zext nneg i32 %a to i64
  %short = trunc nuw i64 %long to i8
  %lane = extractelement <vscale x 4 x i32> %v, i64 0
  %with = insertelement <2 x i32> <i32 1, i32 undef>, i32 %lane, i32 1
  %mixed = shufflevector <2 x i32> %with, <2 x i32> poison, <3 x i32> <i32 0, i32 poison, i32 1>
  %pair = insertvalue { i32, [2 x i8] } poison, i8 %short, 1, 0
  %field = extractvalue { i32, [2 x i8] } %pair, 0, !note !{!"inline"}
  ret i32 %field
}

define void @memory(ptr captures(address, read_provenance) initializes((0, 4)) %p, target("spirv.Image", float, 1) %t) {
  %slot = alloca inalloca i32, i64 2, align 4, addrspace("A")
  store volatile i32 1, ptr addrspace(5) %slot, align 4
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %address = ptrtoaddr ptr %p to i64
  %many = getelementptr nusw i32, ptr %p, <2 x i64> <i64 0, i64 1>
  %v = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  %swap = cmpxchg weak ptr %p, i32 %v, i32 0 acq_rel monotonic, align 4
  %old = atomicrmw volatile uinc_wrap ptr %p, i32 1 seq_cst
  %sum = atomicrmw fadd ptr %p, float 1.0 monotonic
  fence syncscope("singlethread") release
  %next = va_arg ptr %p, i32
  notail call cc 10 void (...) @sink(ptr byval(i32) align 4 "key"="value" %p) [ "deopt"(i32 %v), "none"() ]
  ret void
}

define i32 @control(i1 %c) personality ptr @__gxx_personality_v0 !dbg !2 {
"the entry":
    #dbg_value(i1 %c, !3, !DIExpression(), !4)
  %"a b" = callbr i32 asm sideeffect "jmp ${1:l} # {", "=r,!i"()
          to label %5 [label %pick.$-]
5:
    #dbg_value(!DIArgList(i32 %"a b", i1 %c), !3, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !4)
  invoke void (...) @sink() to label %pick.$- unwind label %land
pick.$-: /* a comment
  with a } in it */
  indirectbr ptr blockaddress(@control, %9), [label %9]
land:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
9:
  ret i32 0
dead: unreachable
}

!llvm.module.flags = !{!5, !7}
!llvm.dbg.cu = !{!1}

!0 = !{}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !6)
!2 = distinct !DISubprogram(name: "control)",
  unit: !1, spFlags: DISPFlagDefinition | DISPFlagOptimized)
!3 = !DILocalVariable(name: "c", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !DIFile(filename: "forms.c", directory: "")
!7 = !{i32 2, !"eh-asynch", i32 0}
