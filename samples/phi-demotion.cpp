// The optimiser keeps `stage` in a register, so the pads need PHIs to know how far the work got.
// clang-22 --target=x86_64-pc-windows-msvc -O2 -fno-discard-value-names -fno-ident
//   -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm phi-demotion.cpp
void connect();
void send();
void report(int stage) noexcept;

int transfer() {
  int stage = 0;
  try {
    connect();
    stage = 1;
    send();
  } catch (...) {
    report(stage);
    return stage;
  }
  return -1;
}
