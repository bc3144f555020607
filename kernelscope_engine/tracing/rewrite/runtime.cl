// Put in front of every recorded kernel.
//
// The kernel never sees a real pointer. Buffer k appears at address
// (k + 1) << SHIFT, so far from the next that any address tells which buffer
// was meant. Each access calls ks__load or ks__store, which logs it and moves
// the bytes that lie inside the buffer. The others read as zero.

#define KS__SHIFT(space) (sizeof(space uchar *) == 8 ? 40 : KS__NARROW_SHIFT)
#define KS__ADDRESS(space, k) ((space void *)(size_t)((ks__->one + k) << KS__SHIFT(space)))
#define KS__MIXER 0x9E3779B97F4A7C15UL // odd, so that no single change leaves a digest as it was
#define KS__HELPER __attribute__((noinline)) static
#if KS__HAS_WARPS // Intel widens every inlined copy to 32 lanes, which slows the build
#define KS__FREQUENT KS__HELPER
#else
#define KS__FREQUENT static
#endif

enum { ks__in__global, ks__in__local, ks__in__constant };

// Shared by all work-items. passes.py reads the counts in this order.
typedef struct {
  uint records, real_records, events; // a scout's are not real
  uint strays;                        // faults in groups that are not recorded
  uint gave_up;                       // whether a scout cut a loop short
  uint reached, imbalance;            // the most barriers passed; 0 unless some group parts
} ks__totals;

typedef struct {
  __global ks__totals *totals;
  __global uint *tallies;     // two for each site
  __global uint *log;
  __global const long *table; // size and address space of each buffer
  ulong one;                  // 1, but the optimiser cannot know
  uint capacity, item, recorded;
  uint barriers, only_barriers; // how many to wait at; whether to log nothing else
  uint guesses;                 // barriers that a scout passes before it gives up
  uint made_up;                 // 0 or 1; 2 for either, by address
  uint order, phase, turns, polls, copies, is_full;
  uint trail[KS__TRAIL]; // the site of each call that is under way; the site and turn of each loop
  __global uchar *base__global[KS__BUFFERS];
  __local uchar *base__local[KS__BUFFERS];
  __constant uchar *base__constant[KS__BUFFERS];
#if KS__PRIVATES
  struct { uchar *base; uint size; int first_bit; } privates[KS__PRIVATES];
  uchar is_set[KS__SET_BYTES]; // a bit for each byte of a variable that starts with no value
#endif
} ks__state;

typedef struct {
  int buffer; // -1 for an address near no buffer
  long offset, size;
} ks__place;

#define KS__LINEAR(id, size) (id(0) + size(0) * (id(1) + size(1) * id(2)))
#define KS__GROUP_SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))

// A guarded kernel waits only at its first so many barriers. Past the next it
// only scouts: it stores nothing, reads made-up bytes from everywhere, logs
// only barriers, and cuts its loops short.
#define KS__SCOUTS (KS__GUARDED && ks__->phase > ks__->barriers)
#define KS__WAITS (!KS__GUARDED || (KS__HAS_BARRIERS && ks__->phase < ks__->barriers))
#define KS__PATIENCE 4096 // a scout's turns from one barrier to the next

static bool ks__gives_up(ks__state *ks__) {
  // A scout never gives a lock back, so the others must not wait for it without end.
  if (KS__GUARDED && KS__HAS_LOCKS && ks__->barriers != UINT_MAX && ks__->polls > KS__PATIENCE) {
    ks__->polls = 0;
    return true;
  }
  if (!KS__SCOUTS) return false;
  if (ks__->phase - ks__->barriers > ks__->guesses) ks__->turns = KS__PATIENCE;
  if (++ks__->turns <= KS__PATIENCE) return false;
  ks__->totals->gave_up = 1;
  return true;
}

static void ks__reach(ks__state *ks__, uint site) {
  if (KS__CHECKS && !KS__SCOUTS && !ks__->tallies[2 * site]) ks__->tallies[2 * site] = 1;
}

// Once the log is full the run is lost, so loops end. One that may hold a barrier must not: the
// others would wait for ever, and a second way out of several can stall PoCL's build.
KS__FREQUENT bool ks__turn(ks__state *ks__, uint site, uint depth, bool may_wait) {
  if (!ks__->trail[depth + 1]++) ks__reach(ks__, site);
  return ks__gives_up(ks__) || (KS__CHECKS && !may_wait && ks__->is_full);
}

// Each goes in front of one statement.
#define KS__LOOP(site, depth) \
  if (ks__->trail[depth] = site, ks__->trail[depth + 1] = 0, 0) {} else
#define KS__TURN(site, depth, may_wait) \
  if (ks__turn(ks__, site, depth, may_wait) && (KS__GUARDED || !may_wait)) break; else
#define KS__JUMP if (ks__gives_up(ks__)) {} else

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

static bool ks__is_full(ks__state *ks__) {
  return ks__->is_full = ks__->totals->real_records > KS__MOST_RECORDS ||
                         ks__->totals->events > KS__MOST_EVENTS;
}

// `depth` is how much of the trail leads here. The layout is that of log.record_dtype.
KS__HELPER void ks__write(ks__state *ks__, uint site, uint depth, int buffer, long offset,
                          uint stride, uint outside, const uchar *value, uint size) {
  if (ks__is_full(ks__)) return;
  if (!KS__SCOUTS) atomic_inc(&ks__->totals->real_records);
  const uint index = atomic_inc(&ks__->totals->records);
  if (index >= ks__->capacity) return;
  __global uint *record = ks__->log + (size_t)index * KS__RECORD_WORDS;
  record[0] = (uint)offset;
  record[1] = (uint)(offset >> 32);
  record[2] = ks__->item;
  record[3] = ks__->order;
  record[4] = ks__->phase;
  record[5] = site;
  record[6] = buffer;
  record[7] = stride | outside << 16;
  for (uint i = 0; i < KS__TRAIL; i++)
    record[8 + i] = i < depth ? ks__->trail[i] : i == depth ? site : 0;
  for (uint i = 0; i < size; i++) ((__global uchar *)(record + 8 + KS__TRAIL))[i] = value[i];
}

// An access or a watch.
KS__HELPER void ks__log(ks__state *ks__, uint site, uint depth, int buffer, long offset,
                        uint stride, uint outside, const uchar *value, uint size) {
  ks__reach(ks__, site);
  const bool is_stray = !ks__->recorded && outside && ks__->totals->strays < KS__MOST_FAULTS;
  // The table's last row is a buffer and a byte, whose accesses every group logs.
  __global const long *sought = ks__->table + 2 * KS__BUFFERS;
  const bool is_sought = buffer == sought[0] && offset <= sought[1] &&
                         sought[1] < offset + size * max(stride, 1u);
  if (!KS__SCOUTS && (ks__->recorded || is_stray || is_sought)) {
    if (is_stray) atomic_inc(&ks__->totals->strays);
    if (!ks__is_full(ks__) && !ks__->only_barriers)
      ks__write(ks__, site, depth, buffer, offset, stride, outside, value, size);
    if (!ks__->is_full) atomic_inc(&ks__->totals->events);
  }
  ks__->order++;
}

// A group's first work-item takes away what all the others add, if they come the same way.
// So scouting needs no log until a group parts.
static void ks__weigh(ks__state *ks__, uint site, uint depth) {
  ulong way = KS__LINEAR(get_group_id, get_num_groups) * 0x100000001UL + 1;
  for (uint i = 0; i < depth + 2; i++) {
    way = (way + (i < depth ? ks__->trail[i] : i == depth ? site : ks__->phase)) * KS__MIXER;
    way ^= way >> 32;
  }
  const uint share = KS__LINEAR(get_local_id, get_local_size) ? 1 : 1 - KS__GROUP_SIZE;
  atomic_add(&ks__->totals->imbalance, share * (uint)way);
  if (ks__->phase >= ks__->totals->reached) atomic_max(&ks__->totals->reached, ks__->phase + 1);
}

KS__HELPER void ks__arrive(ks__state *ks__, uint site, uint depth, uchar fences) {
  ks__reach(ks__, site);
  if (ks__->recorded) ks__write(ks__, site, depth, -1, 0, 0, 0, &fences, 1);
  if (ks__->recorded && ks__->only_barriers && !ks__->is_full) ks__weigh(ks__, site, depth);
  if (ks__->turns <= KS__PATIENCE) ks__->turns = 0;
  ks__->polls = 0;
  ks__->order++;
}

// No step of its own: it takes the order of the next.
KS__HELPER void ks__aside(ks__state *ks__, uint site, uint depth, int buffer, long offset,
                          ulong value) {
  ks__reach(ks__, site);
  if (ks__->recorded && !ks__->only_barriers && !KS__SCOUTS)
    ks__write(ks__, site, depth, buffer, offset, 0, 0, (uchar *)&value, 8);
}

// `size` bytes in pieces of `piece`, which lie `stride` apart in memory.
#define KS__ACCESS(name, space, MOVE)                                                      \
  KS__HELPER void name(ks__state *ks__, uint site, uint depth, ulong address,              \
                       uchar *value, uint size, uint piece, uint stride) {                 \
    const ks__place place = ks__find(ks__, address, KS__SHIFT(space), ks__in##space);      \
    space uchar *base = ks__->base##space[max(place.buffer, 0)];                           \
    uint outside = 0;                                                                      \
    long start = place.offset;                                                             \
    for (uint done = 0; done < size; done += piece, start += stride)                       \
      for (uint i = 0; i < piece; i++) {                                                   \
        const bool inside = start + i >= 0 && start + i < place.size;                      \
        outside |= !inside;                                                                \
        MOVE;                                                                              \
      }                                                                                    \
    ks__log(ks__, site, depth, place.buffer, place.offset, stride, outside, value, size);  \
  }
#define KS__MADE_UP (ks__->made_up < 2 ? ks__->made_up : (uint)place.offset * 0x9E3779B1u >> 31)
#define KS__READ value[done + i] = KS__SCOUTS ? KS__MADE_UP : inside ? base[start + i] : 0
#define KS__WRITE if (inside && !KS__SCOUTS) base[start + i] = value[done + i]

KS__ACCESS(ks__load__global, __global, KS__READ)
KS__ACCESS(ks__load__local, __local, KS__READ)
KS__ACCESS(ks__load__constant, __constant, KS__READ)
KS__ACCESS(ks__store__global, __global, KS__WRITE)
KS__ACCESS(ks__store__local, __local, KS__WRITE)

// The work-items make an async copy themselves, so its event is just a number.
#define event_t ulong
