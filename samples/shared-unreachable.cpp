// Clang sends every throw that is an invoke to one `unreachable` block, from whichever funclet.
// clang-22 --target=x86_64-pc-windows-msvc -O0 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm shared-unreachable.cpp
bool broken();
void give_up();

void rethrow() {
  try {
    try {
      if (broken())
        throw 1;
    } catch (int) {
      throw;
    }
  } catch (...) {
    give_up();
  }
}
