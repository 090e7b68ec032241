// A stack machine: a switch inside a loop, with cases that continue, fall through and return.
// clang-22 --target=x86_64-linux-gnu -O1 -fno-discard-value-names -fno-ident -gline-tables-only
//   -ffile-compilation-dir=. -S -emit-llvm switch-loop.c
void emit(int value);

int interpret(const char *code) {
  int total = 0;
  for (;;) {
    switch (*code++) {
    case '+':
      total += *code++;
      break;
    case '!':
      emit(total);
      // fall through
    case '0':
      total = 0;
      break;
    case '.':
      return total;
    default:
      return -1;
    }
  }
}
