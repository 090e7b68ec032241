// Each destructor, try block and handler takes a state number.
// clang-22 --target=x86_64-pc-windows-msvc -O0 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm try-states.cpp
struct Guard {
  ~Guard();
};
void step(int);

void nested() {
  Guard outer;
  try {
    step(1);
    try {
      Guard inner;
      step(2);
    } catch (int) {
      step(3);
    }
  } catch (...) {
    step(4);
  }
}
