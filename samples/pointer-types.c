// Each pointer in `total` gets its type in another way, or fails to.
// clang-22 --target=x86_64-linux-gnu -O0 -Xclang -disable-O0-optnone -fno-discard-value-names
//   -fno-ident -gline-tables-only -ffile-compilation-dir=. -S -emit-llvm pointer-types.c -o - |
//   opt-22 -S -passes=mem2reg
struct sample {
  int id;
  float weight;
};

int calls;

static void scale(double *factor) { *factor *= 2; }

float total(struct sample *item, int **counts, void *bits, char *tag, double *factor, float *spare) {
  calls = **counts;
  *(int *)bits = *tag;
  scale(factor);
  float *chosen = calls ? &item->weight : spare;
  return *chosen + *(float *)bits;
}
