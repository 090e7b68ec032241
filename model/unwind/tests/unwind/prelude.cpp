// What the seeded programs share. Each event is a line of output.
extern "C" int printf(const char *, ...) noexcept;
#define APART __attribute__((noinline))
#define INLINED __attribute__((always_inline)) static inline
#ifndef TOUCH
#define TOUCH(n)
#endif

struct Base { int base; };
struct Middle : Base {};
struct Leaf : Middle {};
struct Other { int other; };
struct Private : Other, private Base {};
struct Side : Base {};
struct Twice : Middle, Side {};
struct Left : virtual Other {};
struct Right : virtual Other {};
struct Diamond : Left, Right {};

static unsigned state;
APART unsigned draw(unsigned limit) noexcept {
  state = state * 1664525u + 1013904223u;
  return (state >> 16) % limit;
}

APART void perhaps_throw(int site) {
  static Leaf leaf;
#define THROW(n, type, value) case n: printf("throw %d " #type "\n", site); throw static_cast<type>(value);
  switch (draw(36)) {
    THROW(0, Base, Base())
    THROW(1, Middle, Middle())
    THROW(2, Leaf, Leaf())
    THROW(3, Other, Other())
    THROW(4, Private, Private())
    THROW(5, Twice, Twice())
    THROW(6, Diamond, Diamond())
    THROW(7, int, 1)
    THROW(8, unsigned long, 1)
    THROW(9, const char *, "text")
    THROW(10, Leaf *, &leaf)
    THROW(11, const Middle *, &leaf)
  }
}

template <int N> struct Guard { APART ~Guard() { printf("destroy %d\n", N); } };
template <int N> APART void site() { perhaps_throw(N); }
template <int N> APART void caught() noexcept { printf("catch %d\n", N); }

APART void run(int number, void (*program)()) {
  printf("program %d\n", number);
  for (int seed = 0; seed < 60; ++seed) {
    state = (seed + 100 * number) * 2654435761u;
    try {
      program();
    } catch (...) {
      printf("caller\n");
    }
  }
}
