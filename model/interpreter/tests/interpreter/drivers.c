// Programs that put a library from libstb-dev to work and print what it computes.
#include <stdio.h>
#include <string.h>

static unsigned char noise[1024];

static void print_bytes(const void *start, int size) {
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)start)[i]);
}

#if defined(PACK)
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>
static void drive(void) {
  for (int heuristic = 0; heuristic < 2; heuristic++) {
    stbrp_context context;
    stbrp_node nodes[64];
    stbrp_rect rects[60] = {0};
    for (int i = 0; i < 60; i++) rects[i].w = noise[i] % 24, rects[i].h = noise[i + 60] % 24;
    stbrp_init_target(&context, 90, 80, nodes, 64);
    stbrp_setup_heuristic(&context, heuristic);
    printf("%d", stbrp_pack_rects(&context, rects, 60));
    print_bytes(rects, sizeof rects);
  }
}
#elif defined(DIVIDE)
#define STB_DIVIDE_IMPLEMENTATION
#include <stb/stb_divide.h>
static void drive(void) {
  static const int some[] = {-2147483647, -100, -7, -2, 1, 3, 8, 99, 2147483647};
  for (int i = 0; i < 81; i++) {
    int a = some[i / 9], b = some[i % 9];
    printf("%d %d %d ", stb_div_trunc(a, b), stb_div_floor(a, b), stb_div_eucl(a, b));
    printf("%d %d %d ", stb_mod_trunc(a, b), stb_mod_floor(a, b), stb_mod_eucl(a, b));
  }
}
#elif defined(PERLIN)
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>
static void drive(void) {
  for (int i = 0; i < 40; i++) {
    float x = noise[i] / 9.0f - 9, y = noise[i + 40] / 7.0f - 9, z = noise[i + 80] / 5.0f - 9;
    printf("%a %a ", stb_perlin_noise3(x, y, z, 0, 8, 0), stb_perlin_fbm_noise3(x, y, z, 2, 0.5f, 3));
    printf("%a ", stb_perlin_ridge_noise3(x, y, z, 2, 0.5f, 1, 3));
    printf("%a ", stb_perlin_noise3_wrap_nonpow2(x, y, z, 3, 5, 0, i));
  }
}
#elif defined(LEXER)
#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
static void drive(void) {
  const char *text = "#if x\nint a_1 = 0x1f + 017 * 2.5e3; /* c */ a <<= b->c >= 'x' && \"s\\n\" != --d; // e\n"
                     "p |= q++ % 12 == r || s ^ t >> 3;";
  char store[64];
  stb_lexer lexer = {0};
  stb_c_lexer_init(&lexer, text, text + strlen(text), store, sizeof store);
  for (int i = 0; i < 99 && stb_c_lexer_get_token(&lexer); i++) {
    stb_lex_location at;
    stb_c_lexer_get_location(&lexer, lexer.where_firstchar, &at);
    printf("%ld %ld %g %d:%d %s ", lexer.token, lexer.int_number, lexer.real_number, at.line_number,
           at.line_offset, lexer.token == CLEX_id || lexer.token == CLEX_dqstring ? lexer.string : "");
  }
}
#elif defined(DXT)
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>
static void drive(void) {
  for (int i = 0; i < 16; i++) {
    unsigned char block[16] = {0};
    stb_compress_dxt_block(block, noise + 64 * i, i % 2, i % 3 ? STB_DXT_HIGHQUAL : STB_DXT_NORMAL);
    print_bytes(block, sizeof block);
  }
}
#endif

int main(void) {
  for (unsigned i = 0, state = 1; i < sizeof noise; i++) noise[i] = (state = state * 69069 + 1) >> 24;
  drive();
}
