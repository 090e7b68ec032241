// several-exits.ll is this program, written by hand, with a `ret` for each return.
// clang-22 --target=x86_64-linux-gnu -O1 -S -emit-llvm several-exits.c
int find(int *items, int count,
         int wanted) {
  for (int i = 0; i < count; i++) {
    int item = items[i];
    if (item == wanted) return i;
    if (item < 0) return item;
  }
  return -1;
}
