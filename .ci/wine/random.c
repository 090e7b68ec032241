// bcryptprimitives.dll, which wine 8 lacks and every Rust program imports.

char SystemFunction036(void *buffer, unsigned length);

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long length) {
  return SystemFunction036(buffer, length);
}
