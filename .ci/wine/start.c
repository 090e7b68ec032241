// The little that Rust needs of Microsoft's C start-up code, which cannot be had on Linux. It is for tests alone.

#define IN(name) __attribute__((section(name)))
typedef void (*Callback)(void);

int main(int count, char **arguments);
void exit(int status);
void _initterm(const Callback *first, const Callback *last);

int _fltused;
void *type_info_vtable[1] __asm__("??_7type_info@@6B@");

// The linker sorts sections by the name after the $, so these enclose what Rust puts there.
IN(".tls") char first_local = 0;
IN(".tls$ZZZ") char last_local = 0;
IN(".CRT$XLA") const Callback first_thread_hook = 0;
IN(".CRT$XLZ") const Callback last_thread_hook = 0;
IN(".CRT$XCA") const Callback first_constructor = 0;
IN(".CRT$XCZ") const Callback last_constructor = 0;

int _tls_index;
const void *const _tls_used[5] = {&first_local, &last_local, &_tls_index, &first_thread_hook + 1};

void mainCRTStartup(void) {
  _initterm(&first_constructor, &last_constructor);
  exit(main(0, 0)); // Rust asks Windows for the arguments.
}
