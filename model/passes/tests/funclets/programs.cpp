// Exception handling as people write it, compiled by the tests at each level of optimisation.
struct Guard {
  int id;
  Guard(int id);
  ~Guard();
};
struct Error {
  int code;
};
int work(int);
void note(int) noexcept;
[[noreturn]] void fail(int);

int retries(int limit) {
  int tries = 0, total = 0;
  for (; tries < limit; ++tries) {
    try {
      total += work(tries);
      Guard guard(total);
      total += work(total);
      if (total > 100) break;
    } catch (const Error &error) {
      if (error.code == 0) continue;
      total -= error.code;
    } catch (int) {
      return -tries;
    }
  }
  return total;
}

int nested(int mode) {
  int stage = 0;
  try {
    Guard outer(work(stage++));
    try {
      switch (mode) {
      case 0: throw 1;
      case 1: stage += work(1); break;
      case 2: fail(stage);
      default: stage = work(work(stage));
      }
      work(stage++);
    } catch (int code) {
      try {
        Guard inner(code);
        stage += work(stage);
        if (stage & 1) throw;
      } catch (Error) {
        note(stage);
        throw Error{stage};
      }
    }
  } catch (...) {
    note(stage);
    if (mode > 5) fail(mode);
  }
  return stage;
}

Guard *arrays(int count, bool flag) {
  Guard fixed[3] = {work(0), work(1), work(2)};
  note(flag ? Guard(work(3)).id : Guard(work(4)).id + Guard(5).id);
  static Guard once(work(count));
  return new Guard[3]{work(count), once.id, fixed[1].id};
}

int promises(int value) noexcept {
  Guard guard(value);
  for (int i = 0; i < value; ++i) value -= work(i);
  return value;
}

struct Members {
  Guard first, second;
  Members(int value);
};
Members::Members(int value) try : first(work(value)), second(work(value + 1)) {
  work(value);
} catch (Error &error) {
  note(error.code + value);
}

int traps(int *data, int size) {
  int sum = 0;
  try {
    for (int i = 0; i < size; ++i) {
      if (data[i] < 0) __builtin_trap();
      sum += work(data[i]);
    }
  } catch (...) {
    if (sum < 0) __builtin_trap();
    if (work(sum) == 0) __builtin_unreachable();
    goto out;
  }
  note(sum);
out:
  return sum;
}

#ifdef _WIN32
int structured(int *data) {
  int stage = 0;
  __try {
    __try {
      stage = work(*data);
      if (stage == 1) __leave;
      note(stage);
      if (stage == 2) fail(stage);
    } __finally {
      note(stage);
    }
    stage += work(stage);
  } __except (work(stage)) {
    return -stage;
  }
  return stage;
}
#endif
