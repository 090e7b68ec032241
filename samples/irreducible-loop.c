// irreducible-loop.ll is this program, written by hand.
// clang-22 --target=x86_64-linux-gnu -O1 -fwrapv -S -emit-llvm irreducible-loop.c
int take_turns(_Bool white_starts,
               int stones) {
  if (!white_starts) goto black;
white:
  stones -= 2;
black:
  stones -= 3;
  if (stones > 0) goto white;
  return stones;
}
