// The block sees 2 in `table[1]`, not 100, because the whole array was copied when it was made.
// clang-22 -cl-std=CL2.0 --target=spir64 -O0 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm block-captures.cl
int lookup(global int *shared, int bias) {
  int table[4] = {1, 2, 3, 4};
  int (^sum)(void) = ^{ return table[1] + bias + *shared; };
  table[1] = 100;
  return sum();
}
