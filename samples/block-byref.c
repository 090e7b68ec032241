// `total` is shared with the block, while `step` and `limits` are copied into it.
// clang-22 --target=x86_64-linux-gnu -fblocks -O0 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm block-byref.c
struct range {
  int low, high;
};

int advance(int step) {
  __block int total = 0;
  struct range limits = {0, 9};
  void (^add)(void) = ^{ total += step + limits.low; };
  step = 100;
  add();
  return total;
}
