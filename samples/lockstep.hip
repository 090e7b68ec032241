// Three kernels for a group of 8 threads: an if/else, a barrier, and one in the wrong place.
// clang-22 -x hip --cuda-device-only --offload-arch=gfx900 -nogpuinc -nogpulib -fuse-cuid=none
//   -O1 -mllvm -two-entry-phi-node-folding-threshold=0 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm lockstep.hip -o lockstep.ll
#define KERNEL extern "C" __attribute__((global))
#define SHARED __attribute__((shared))
#define thread_id __builtin_amdgcn_workitem_id_x
#define fence(order) __builtin_amdgcn_fence(order, "workgroup")
#define barrier() fence(__ATOMIC_RELEASE), __builtin_amdgcn_s_barrier(), fence(__ATOMIC_ACQUIRE)

KERNEL void collatz(int *out, int save) {
  int id = thread_id(), next;
  if (id & 1)
    next = 3 * id + 1;
  else
    next = id / 2;
  if (save)
    out[id] = next;
}

SHARED int tile[8];

KERNEL void neighbour(int *out) {
  int id = thread_id();
  if (!(id & 1))
    tile[id] = id / 2;
  barrier();
  if (id & 1)
    out[id] = tile[id - 1];
}

KERNEL void misplaced(int *out) {
  int id = thread_id();
  if (id & 1) {
    barrier();
    out[id] = tile[id - 1];
  } else {
    tile[id] = id / 2;
  }
}
