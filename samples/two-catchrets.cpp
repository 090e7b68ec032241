// two-catchrets.ll is this program, written by hand, with one block for both calls of `fail`.
// clang-22 --target=x86_64-pc-windows-msvc -O1 -fno-ms-volatile -S -emit-llvm two-catchrets.cpp
extern "C" void work(), recover();
extern "C" { volatile int status; }
inline void fail(int code) {
  status = code;
  __builtin_trap();
}

extern "C" void two_catchrets() {
  try {
    return work();
  } catch (...) {
    bool ok = true;
    try { recover(); }
    catch (...) { ok = false; }
    if (!ok) fail(2);
  }
  fail(1);
}
