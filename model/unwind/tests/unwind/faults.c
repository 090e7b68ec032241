// Each store has a number of its own, by which it is found in the assembly.
void work(void);
int choose(void);
volatile int *sink;

void faults(int n) {
  *sink = 1001;
  __try {
    *sink = 1002;
    __try {
      *sink = 1003;
      if (n) work();
      *sink = 1004;
    } __finally {
      work();
    }
    *sink = 1005;
    while (n--) __try {
      *sink = 1006;
    } __except (choose()) {
      *sink = 1007;
    }
    *sink = 1008;
  } __except (1) {
    *sink = 1009;
  }
  *sink = 1010;
}
