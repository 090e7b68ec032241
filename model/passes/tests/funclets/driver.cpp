// Runs the functions of programs.cpp on many seeds, and prints a line for each run.
// `arrays` is left out, since the order in which it evaluates operands is up to the compiler.
extern "C" int printf(const char *, ...);
struct Guard { int id; Guard(int id); ~Guard(); };
struct Error { int code; };
struct Members { Guard first, second; Members(int value); };
int retries(int), nested(int), promises(int) noexcept, traps(int *, int);

static unsigned state, history;
static bool may_throw;

static unsigned draw(unsigned limit) {
  state = state * 1664525u + 1013904223u;
  return (state >> 16) % limit;
}

static void record(unsigned event, int value) { history = (history * 31 + event) * 1000003u + value; }

Guard::Guard(int id) : id(id) { record(1, id); }
Guard::~Guard() { record(2, id); }
void note(int value) noexcept { record(3, value); }

[[noreturn]] void fail(int value) {
  record(4, value);
  switch (draw(3)) {
  case 0: throw int(draw(3));
  case 1: throw Error{int(draw(3))};
  default: throw 'x';
  }
}

int work(int value) {
  record(5, value);
  if (may_throw && draw(4) == 0) fail(value);
  return 1 + draw(40);
}

static int call(int function) {
  int data[] = {3, 1, 4, 1};
  switch (function) {
  case 0: return retries(draw(6));
  case 1: return nested(draw(8));
  case 2: return traps(data, draw(5));
  case 3: return Members(draw(9)).second.id;
  default: may_throw = false; return promises(draw(90));
  }
}

int main() {
  for (int seed = 0; seed < 2000; ++seed)
    for (int function = 0; function < 5; ++function) {
      state = seed * 2654435761u, history = 0, may_throw = true;
      int result = -1000;
      try {
        result = call(function);
      } catch (...) {
      }
      printf("seed %d, function %d: %d after %u\n", seed, function, result, history);
    }
  return 0;
}
