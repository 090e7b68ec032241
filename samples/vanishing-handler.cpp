// vanishing-handler.ll is this program, written by hand, with the call that a pass has added.
// clang-22 --target=x86_64-pc-windows-msvc -O1 -S -emit-llvm vanishing-handler.cpp
extern "C" int work();
extern "C" bool can_retry();
extern "C" void roll_back();

extern "C" int vanishing_handler() {
  try {
    return work();
  } catch (...) {
    bool retry = can_retry();
    // A pass adds log(1) here.
    if (retry)
      roll_back();
    return -1;
  }
}
