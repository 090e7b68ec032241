; Syntax that earlier versions printed, and LLVM 22 no longer reads.
deplibs = [ "m" ]
%pair = type { i32, i32 }
@g = global i32 0
@folded = global i32 select (i1 icmp eq (i32* @g, i32* null), i32 zext (i8 1 to i32), i32 2)
@picked = global i32 extractvalue (%pair { i32 1, i32 2 }, 1)
@table = constant { [2 x i8*] } zeroinitializer
@slot = global i8** getelementptr ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)

define void @old(%pair* sret %out, %pair* byval %in, x86_mmx %m) argmemonly {
  %v = load atomic i32, i32* @g singlethread acquire, align 4
  fence singlethread seq_cst
  callbr void asm "", "X"(i8* blockaddress(@old, %far)) to label %near [label %far]
near:
  store float fadd (float 1.0, float 2.0), float* null
  br label %far
far:
  ret void
}
