// A loop around an if/else, with its variables turned into SSA values.
// clang-22 --target=x86_64-linux-gnu -O0 -Xclang -disable-O0-optnone -fno-discard-value-names
//   -fno-ident -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm collatz.c -o - |
//   opt-22 -S -passes=mem2reg
int collatz(int n) {
  int steps = 0;
  while (n > 1) {
    if (n & 1)
      n = 3 * n + 1;
    else
      n = n / 2;
    steps++;
  }
  return steps;
}
