// Gives a symbol of each form that the MSVC ABI has, for comparison with llvm-undname.
int ext();

// Tables, thunks and type information.
struct A { virtual void f(); virtual ~A(); int x; static int s; static const char *const t; };
struct B { virtual void g(); virtual ~B(); };
struct C : A, B { C(); ~C(); void g() override; void h(); };
struct V : virtual A { V(); void f() override; void q(); int y; };
C::C() {}
C::~C() {}
void C::g() {}
V::V() {}
void V::f() {}

// Variables and their initialisers.
int A::s = ext();
const char *const A::t = "x";
int dynamic = ext(), &reference = dynamic, grid[3][4], (*row)[4], (*callback)(int, ...), A::*field;
void (A::*method)() const volatile;
const int *volatile cursor;
inline int statics() {
  static int x = ext();
  thread_local int y = ext();
  struct Local { int f() { return 1; } };
  return x + y + Local().f();
}

// Declarators.
void (*arrays(int (&)[3], const int (*)[2][3]))(int) { return 0; }
void pointers(int A::*, void (A::*)() const &, int *__restrict, const int __unaligned *, char const *const *) {}
const A by_value(char8_t, decltype(nullptr), void (*)() noexcept) { return {}; }
int __vectorcall convention(int) { return 1; }

// Operators.
struct Ops { int operator<=>(const Ops &) const; void operator co_await() &&; explicit operator bool() const; };
int Ops::operator<=>(const Ops &) const { return 0; }
void Ops::operator co_await() && {}
Ops::operator bool() const { return true; }
int operator""_k(unsigned long long) { return 1; }

// Templates.
enum class E { a };
template <class T> struct W {
  template <class U> W(U) {}
  ~W() {}
  template <class U> operator U *() { return 0; }
  static void f() {}
};
template <class T> using Alias = W<T>;
template <int *> void pointer() {}
template <int &> void referent() {}
template <void (A::*)()> void single() {}
template <void (C::*)()> void multiple() {}
template <void (V::*)()> void virtually() {}
template <int V::*> void offset() {}
template <template <class> class> void nested() {}
template <auto> void value() {}
template <class... T> void pack(T...) {}
template <class T> auto deduced(T t) { return t; }
template <class T> decltype(auto) declared(T t) { return t; }

void use() {
  W<int> w(1.0);
  char *converted = w;
  W<void(int)>::f(), W<int[3]>::f(), W<const int>::f(), W<void() const>::f(), W<int &&>::f(), W<W<E> *const>::f();
  pointer<&dynamic>(), referent<dynamic>(), single<&A::f>(), multiple<&C::h>(), virtually<&V::q>(), offset<&V::y>();
  nested<W>(), nested<Alias>(), value<-5000000000>(), value<&dynamic>(), value<E::a>(), pack(), pack(1, 'c');
  deduced(1), declared(1), statics();
  try { ext(); } catch (const C &) {}
  [](auto) { return [] { return 1; }; }(1)();
}
