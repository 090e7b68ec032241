// A handler with a try block of its own, so one catchret returns to a handler and one to the body.
// clang-22 --target=x86_64-pc-windows-msvc -O2 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm nested-handlers.cpp
void write(), undo(), warn(), unlock();

void save() {
  try {
    write();
  } catch (...) {
    try {
      undo();
    } catch (...) {
      warn();
    }
    unlock();
  }
}
