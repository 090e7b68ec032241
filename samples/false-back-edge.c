// false-back-edge.ll is this program, written by hand.
// clang-22 --target=x86_64-linux-gnu -O1 -S -emit-llvm false-back-edge.c
_Bool has_packet(void), line_is_free(void);
_Bool is_cancelled(void), is_finished(void);
void transmit(void), roll_back(void);

void pump(void) {
  do {
    if (has_packet()) {
      while (!line_is_free()) {}
      transmit();
    } else if (is_cancelled()) {
      roll_back();
      break;
    }
  } while (!is_finished());
}
