// All that is needed of a C runtime, besides its DLLs.
int main();
extern "C" {
void exit(int), *malloc(size_t), free(void *);
int _fltused;
int atexit(void (*)()) { return 0; }
void *type_info_table[1] __asm__("??_7type_info@@6B@");
void mainCRTStartup() { exit(main()); }
}
void *operator new[](size_t size) { return malloc(size); }
void operator delete[](void *memory) noexcept { free(memory); }
void operator delete[](void *memory, size_t) noexcept { free(memory); }
