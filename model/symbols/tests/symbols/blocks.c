struct wrapped { char bytes[5]; };
void later(void (^)(void));
void now(__attribute__((noescape)) void (^)(void));

void mixed(long double precise, _Bool flag, const char *text, _Complex float wave) {
  __block int hits = 0;
  __block struct wrapped shared = {"abc"};
  struct wrapped copy = {"def"};
  int *address = &hits;
  later(^{ hits += precise + flag + *text + __real__ wave + shared.bytes[1] + copy.bytes[2] + *address; });
}

void unescaped(int amount) {
  __block int sum = 0;
  now(^{ sum += amount; });
}

void nested(int *target) {
  __block int level = 0;
  later(^{ later(^{ later(^{ *target = level++; }); }); });
  later(^{});
}
