// Everyday kernels, for both HIP and CUDA with no headers.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device)) inline
#define SHARED __attribute__((shared))

#ifdef __AMDGCN__
DEVICE int tx() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE int ty() { return __builtin_amdgcn_workitem_id_y(); }
DEVICE int group() { return __builtin_amdgcn_workgroup_id_x(); }
DEVICE int size() { return __builtin_amdgcn_workgroup_size_x(); }
DEVICE int lane() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
DEVICE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
DEVICE unsigned long ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
DEVICE int across(int value, int bit) { return __builtin_amdgcn_ds_bpermute((lane() ^ bit) * 4, value); }
DEVICE int first(int value) { return __builtin_amdgcn_readfirstlane(value); }
#else
DEVICE int tx() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE int ty() { return __nvvm_read_ptx_sreg_tid_y(); }
DEVICE int group() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE int size() { return __nvvm_read_ptx_sreg_ntid_x(); }
DEVICE int lane() { return __nvvm_read_ptx_sreg_laneid(); }
DEVICE void sync() { __syncthreads(); }
DEVICE unsigned long ballot(bool vote) { return __nvvm_vote_ballot_sync(-1, vote); }
DEVICE int across(int value, int bit) { return __nvvm_shfl_sync_bfly_i32(-1, value, bit, 31); }
DEVICE int first(int value) { return __nvvm_shfl_sync_idx_i32(-1, value, 0, 31); }
#endif

KERNEL reduce(const float *in, float *out, int n) {
  SHARED float part[1024];
  int t = tx(), i = group() * size() + t;
  part[t] = i < n ? in[i] : 0;
  sync();
  for (int step = size() / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    sync();
  }
  if (t == 0) out[group()] = part[0];
}

KERNEL scan(int *data) {
  SHARED unsigned sums[1024];
  int t = tx();
  sums[t] = data[t];
  for (int step = 1; step < 16; step *= 2) {
    sync();
    unsigned left = t >= step ? sums[t - step] : 0;
    sync();
    sums[t] += left;
  }
  data[t] = sums[t];
}

KERNEL multiply(const float *__restrict a, const float *__restrict b, float *__restrict c, int n) {
  SHARED float left[4][4], right[4][4];
  int x = tx(), y = ty();
  float sum = 0;
  for (int tile = 0; tile < n; tile += 4) {
    if (x < 4 && y < 4) left[y][x] = a[y * n + tile + x], right[y][x] = b[(tile + y) * n + x];
    sync();
    for (int k = 0; k < 4; k++) sum += left[y & 3][k] * right[k][x & 3];
    sync();
  }
  c[y * size() + x] = sum;
}

KERNEL histogram(const unsigned char *in, int *out, int n) {
  SHARED int bins[16];
  int t = tx();
  if (t < 16) bins[t] = 0;
  sync();
  for (int i = t; i < n; i += size()) __atomic_fetch_add(&bins[in[i] & 15], 1, __ATOMIC_RELAXED);
  sync();
  if (t < 16) __atomic_fetch_add(&out[t], bins[t], __ATOMIC_RELAXED);
}

KERNEL compact(const int *in, int *out, int n) {
  int t = tx(), value = t < n ? in[t] : 0;
  unsigned long kept = ballot(value > 2);
  unsigned total = value;
  for (int bit = 1; bit < 8; bit *= 2) total += across(total, bit);
  if (value > 2) out[t] = __builtin_popcountl(kept & ((1ul << lane()) - 1)) + total + first(n);
}

KERNEL search(const int *in, int *out, int n) {
  int t = tx();
  for (int i = 0; i < n; i++) {
    int value = in[t + i];
    if (value < 0) continue;
    if (ballot(value == 3)) break;
    if (value > 6) { out[t] = first(value); return; }
  }
  out[t] = -1;
}
