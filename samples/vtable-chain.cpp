// Nothing here deletes a Buffer, and yet `recycle` is emitted.
// clang-22 --target=x86_64-pc-windows-msvc -O0 -fno-exceptions -fno-discard-value-names
//   -fno-ident -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm vtable-chain.cpp
inline void recycle(void *) {}

struct Buffer {
  Buffer();
  virtual ~Buffer() {}
  static void operator delete(void *memory) { recycle(memory); }
};

Buffer::Buffer() {}
