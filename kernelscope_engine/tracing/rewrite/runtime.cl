// Put in front of every recorded kernel.
//
// The kernel never sees a real pointer. Buffer k appears at address
// (k + 1) << SHIFT, so far from the next that any address tells which buffer
// was meant. Each access calls ks__load or ks__store, which logs it and moves
// the bytes that lie inside the buffer. The others read as zero.

#define KS__SHIFT(space) (sizeof(space uchar *) == 8 ? 40 : KS__NARROW_SHIFT)
#define KS__ADDRESS(space, k) ((space void *)(size_t)((ks__->one + k) << KS__SHIFT(space)))
#define KS__HELPER __attribute__((noinline)) static

#define KS__BARRIER (-1 - KS__BUFFERS) // logged in place of a buffer

enum { ks__in__global, ks__in__local, ks__in__constant };

typedef struct {
  __global uint *counts;      // records so far; faults in unrecorded groups; loops cut short;
                              // records that are not barriers
  __global uint *log;
  __global const long *table; // size and address space of each buffer
  ulong one;                  // 1, but the optimiser cannot know
  uint capacity, item, order, phase, recorded, turns;
  uint barriers, only_barriers; // how many to wait at; whether to log nothing else
  uint made_up;                 // 0 or 1; 2 for either, by address
  __global uchar *base__global[KS__BUFFERS];
  __local uchar *base__local[KS__BUFFERS];
  __constant uchar *base__constant[KS__BUFFERS];
} ks__state;

typedef struct {
  int buffer; // -1 for an address near no buffer
  long offset, size;
} ks__place;

#define KS__LINEAR(id, size) (id(0) + size(0) * (id(1) + size(1) * id(2)))
#define KS__GROUP_SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))

// A guarded kernel waits only at its first so many barriers. Past the next it
// only scouts: it stores nothing, reads made-up bytes from everywhere, logs
// only barriers, cuts its loops short, stays inside its private arrays, and never
// divides by zero.
#define KS__SCOUTS (KS__GUARDED && ks__->phase > ks__->barriers)
#if KS__GUARDED
static bool ks__gives_up(ks__state *ks__) {
  if (!KS__SCOUTS || ++ks__->turns <= 4096) return false;
  ks__->counts[2] = 1;
  return true;
}
#define KS__WAITS (KS__HAS_BARRIERS && ks__->phase < ks__->barriers)
#define KS__TURN if (ks__gives_up(ks__)) break; else
#define KS__JUMP if (ks__gives_up(ks__)) {} else
static long ks__within(ks__state *ks__, long index, ulong length) {
  return KS__SCOUTS && (ulong)index >= length ? 0 : index;
}
#define KS__WITHIN(index, length) ks__within(ks__, index, length)
#define KS__DIVISOR(type, value) \
  ({ const type ks__d = value; KS__SCOUTS ? (ks__d == (type)0 ? (type)1 : ks__d) : ks__d; })
#else
#define KS__WAITS true
#define KS__TURN
#define KS__JUMP
#define KS__DIVISOR(type, value) value
#define KS__WITHIN(index, length) index
#endif

static ks__place ks__find(ks__state *ks__, ulong address, int shift, int space) {
  const ulong slot = (address + (1UL << (shift - 1))) >> shift;
  ks__place place = {-1, (long)address, 0};
  if (slot >= 1 && slot <= KS__BUFFERS && ks__->table[2 * slot - 1] == space) {
    place.buffer = (int)slot - 1;
    place.offset = (long)(address - (slot << shift));
    place.size = ks__->table[2 * slot - 2];
  }
  return place;
}

KS__HELPER void ks__log(ks__state *ks__, uint site, int buffer, long offset, uint stride,
                        uint outside, const uchar *value, uint size) {
  const uint order = ks__->order++;
  if ((ks__->only_barriers || KS__SCOUTS) && buffer != KS__BARRIER) return;
  if (!ks__->recorded && (!outside || ks__->counts[1] >= KS__MOST_FAULTS)) return;
  if (!ks__->recorded) atomic_inc(ks__->counts + 1);
  if (ks__->counts[0] > KS__MOST_RECORDS || ks__->counts[3] > KS__MOST_EVENTS) return;
  if (buffer != KS__BARRIER) atomic_inc(ks__->counts + 3);
  const uint index = atomic_inc(ks__->counts);
  if (index >= ks__->capacity) return;
  // The layout of log.RECORD_HEAD.
  __global uint *record = ks__->log + (size_t)index * KS__RECORD_WORDS;
  record[0] = (uint)offset;
  record[1] = (uint)(offset >> 32);
  record[2] = ks__->item;
  record[3] = order;
  record[4] = ks__->phase;
  record[5] = site;
  record[6] = (uint)max(buffer, -1);
  record[7] = stride | outside << 16;
  for (uint i = 0; i < size; i++) ((__global uchar *)(record + 8))[i] = value[i];
}

// `size` bytes in pieces of `piece`, which lie `stride` apart in memory.
#define KS__ACCESS(name, space, MOVE)                                                    \
  KS__HELPER void name(ks__state *ks__, uint site, ulong address, uchar *value,          \
                       uint size, uint piece, uint stride) {                             \
    const ks__place place = ks__find(ks__, address, KS__SHIFT(space), ks__in##space);    \
    space uchar *base = ks__->base##space[max(place.buffer, 0)];                         \
    uint outside = 0;                                                                    \
    long start = place.offset;                                                           \
    for (uint done = 0; done < size; done += piece, start += stride)                     \
      for (uint i = 0; i < piece; i++) {                                                 \
        const bool inside = start + i >= 0 && start + i < place.size;                    \
        outside |= !inside;                                                              \
        MOVE;                                                                            \
      }                                                                                  \
    ks__log(ks__, site, place.buffer, place.offset, stride, outside, value, size);       \
  }
#define KS__MADE_UP (ks__->made_up < 2 ? ks__->made_up : (uint)place.offset * 0x9E3779B1u >> 31)
#define KS__READ value[done + i] = KS__SCOUTS ? KS__MADE_UP : inside ? base[start + i] : 0
#define KS__WRITE if (inside && !KS__SCOUTS) base[start + i] = value[done + i]

KS__ACCESS(ks__load__global, __global, KS__READ)
KS__ACCESS(ks__load__local, __local, KS__READ)
KS__ACCESS(ks__load__constant, __constant, KS__READ)
KS__ACCESS(ks__store__global, __global, KS__WRITE)
KS__ACCESS(ks__store__local, __local, KS__WRITE)
