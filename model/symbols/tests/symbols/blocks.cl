typedef float float3 __attribute__((ext_vector_type(3)));
typedef long long4 __attribute__((ext_vector_type(4)));
struct point { short x; double y; };
struct big { int parts[9]; };

int scalars(char letter, bool flag, float3 direction, long4 wide, global int *out) {
  int (^use)(void) = ^{ return letter + flag + (int)direction.y + (int)wide.w + *out; };
  return use();
}

int aggregates(int pick) {
  char name[3] = "ab";
  float grid[2][3] = {{0}};
  struct point corner = {1, 2};
  struct big (^use)(void) = ^{
    struct big result = {{name[pick] + (int)grid[1][pick] + corner.x}};
    return result;
  };
  return use().parts[0];
}

int nested(int depth, short width) {
  int (^outer)(void) = ^{
    int own = 3;
    int (^inner)(void) = ^{ return depth + own; };
    return inner() + width;
  };
  int (^empty)(void) = ^{ return 7; };
  return outer() + empty();
}
