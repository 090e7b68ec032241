// Both sides build a Brush, so both emit `recycle`, which no chain of calls reaches.
// clang-22 -x cuda -nocudainc -nocudalib --cuda-gpu-arch=sm_70 --cuda-feature=+ptx63
//   --target=x86_64-pc-windows-msvc -O0 -fno-exceptions -fno-rtti -fno-discard-value-names
//   -fno-ident -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm vtable-host-device.cu
// with --cuda-host-only -o vtable-host.ll, and with --cuda-device-only -o vtable-device.ll
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaConfigureCall(dim3, dim3, __SIZE_TYPE__, void *);

inline __host__ __device__ void recycle(void *) {}

struct Brush {
  __host__ __device__ Brush() {}
  __host__ __device__ virtual ~Brush() {}
  __host__ __device__ static void operator delete(void *memory) { recycle(memory); }
};

__global__ void paint() { Brush brush; }

void preview() { Brush brush; }
