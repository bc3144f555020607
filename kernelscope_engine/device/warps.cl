// CUDA's shuffles and votes, put in front of a kernel that calls them. warps.py sets KS__PTX.

#if KS__PTX

static uint ks__lane(void) {
  return (get_local_id(0) + get_local_size(0) *
          (get_local_id(1) + get_local_size(1) * get_local_id(2))) % 32;
}

static uint __activemask(void) {
  uint lanes;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

static uint __ballot_sync(uint mask, int vote) {
  uint lanes;
  asm volatile("{ .reg .pred yes; setp.ne.s32 yes, %1, 0; vote.sync.ballot.b32 %0, yes, %2; }"
               : "=r"(lanes) : "r"(vote), "r"(mask));
  return lanes & mask;
}

static uint ks__word_of(uint mask, uint word, uint lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(lane), "r"(mask));
  return word;
}

static void __syncwarp(uint mask) { asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory"); }

#else

static uint ks__lane(void) { return get_sub_group_local_id(); }
static uint __activemask(void) { return sub_group_ballot(1).x; }
static uint __ballot_sync(uint mask, int vote) { return sub_group_ballot(vote != 0).x & mask; }
static uint ks__word_of(uint mask, uint word, uint lane) { return sub_group_shuffle(word, lane); }
static void __syncwarp(uint mask) { sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

static float4 __attribute__((overloadable)) ks__four(float x) { return x; }
static double4 __attribute__((overloadable)) ks__four(double x) { return x; }

// A sub-group never spans two rows of a work-group, but a warp does. So a block is launched as
// one row, and its real shape comes as the global offset.
static size_t ks__local_id(uint axis) {
  const uint id = get_local_id(0), width = get_global_offset(0), height = get_global_offset(1);
  return axis == 0 ? id % width : axis == 1 ? id / width % height : id / (width * height);
}
#define get_local_id(axis) ks__local_id(axis)
#define get_local_size(axis) get_global_offset(axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define __kernel __attribute__((intel_reqd_sub_group_size(32))) __kernel

#endif

static int __any_sync(uint mask, int vote) { return __ballot_sync(mask, vote) != 0; }
static int __all_sync(uint mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

// The lane that a shuffle reads, by the rules of PTX's shfl.sync. A warp is cut into parts of
// `width` lanes, and a lane that would read past its part keeps its own value.
#define KS__SOURCE(shuffle, lane, is_near)                         \
  static int ks__source##shuffle(int operand, int width) {         \
    const int own = ks__lane(), part = (32 - width) & 31;          \
    const int first = own & part, last = first | (31 & ~part);     \
    const int by = operand & 31, source = lane;                    \
    return is_near ? source : own;                                 \
  }                                                                \
  KS__SHUFFLE(shuffle, int) KS__SHUFFLE(shuffle, uint) KS__SHUFFLE(shuffle, float) \
  KS__SHUFFLE(shuffle, long) KS__SHUFFLE(shuffle, ulong) KS__SHUFFLE(shuffle, double)

// A lane that nobody reads may offer a variable with no value. Clang must not take that for a
// branch that never runs.
#if __has_attribute(maybe_undef)
#define KS__MAY_BE_UNSET __attribute__((maybe_undef))
#else
#define KS__MAY_BE_UNSET
#endif

#define KS__SHUFFLE(shuffle, T)                                                   \
  static T __attribute__((overloadable))                                          \
  shuffle(uint mask, T KS__MAY_BE_UNSET value, int operand, int width) {          \
    union { T value; uint words[2]; } bits = {value};                             \
    const int source = ks__source##shuffle(operand, width);                       \
    bits.words[0] = ks__word_of(mask, bits.words[0], source);                     \
    if (sizeof(T) == 8) bits.words[1] = ks__word_of(mask, bits.words[1], source); \
    return bits.value;                                                            \
  }

KS__SOURCE(__shfl_sync, first | (by & ~part), true)
KS__SOURCE(__shfl_up_sync, own - by, source >= first)
KS__SOURCE(__shfl_down_sync, own + by, source <= last)
KS__SOURCE(__shfl_xor_sync, own ^ by, source <= last)
