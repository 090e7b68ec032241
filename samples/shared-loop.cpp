// shared-loop.ll is this program, written by hand, with one loop for both calls of `blink`.
// clang-22 --target=x86_64-pc-windows-msvc -O1 -fno-ms-volatile -S -emit-llvm shared-loop.cpp
extern "C" bool work();
extern "C" { volatile int port; }
inline void blink(int left) {
  while (left > 0) port = left--;
  __builtin_trap();
}
struct Alarm {
  bool on = true;
  ~Alarm() { if (on) blink(5); }
};

extern "C" void shared_loop() {
  Alarm alarm;
  bool ok = work();
  alarm.on = false;
  if (!ok) blink(3);
}
