// Follows runtime.cl in a user's kernel: the checks that log only when they fail.

// A site counts its failures, and logs one only if no lower work-item has.
// So the lowest one's first is there, in whatever order the device runs them.
KS__HELPER void ks__fail(ks__state *ks__, uint site, int variable, long offset, uint outside,
                         const uchar *value, uint size) {
  if (KS__SCOUTS || ks__->only_barriers) return;
  atomic_inc(ks__->tallies + 2 * site);
  if (atomic_max(ks__->tallies + 2 * site + 1, ~ks__->item) < ~ks__->item)
    ks__write(ks__, site, 0, variable, offset, 0, outside, value, size);
}

// Private arrays, and variables that start with no value, get made-up addresses too,
// far from any real one. Other private variables keep their own.
#define KS__OWN_SHIFT (sizeof(uchar *) == 8 ? 40 : 20)
#define KS__FIRST_OWN (sizeof(uchar *) == 8 ? 1UL << 62 : 1UL << 30)

#if KS__PRIVATES
// Each mention of a variable says where it really is, so a jump past its declaration is harmless.
KS__FREQUENT void *ks__own(ks__state *ks__, uint variable, uchar *base, uint size, int first_bit) {
  ks__->privates[variable].base = base;
  ks__->privates[variable].size = size;
  ks__->privates[variable].first_bit = first_bit;
  return (void *)(size_t)(ks__->one * KS__FIRST_OWN + ((ulong)variable << KS__OWN_SHIFT));
}

static void ks__mark(ks__state *ks__, uint first_bit, uint size, uchar bits) {
  for (uint i = 0; i < (size + 7) / 8; i++) ks__->is_set[first_bit / 8 + i] = bits;
}

static ks__place ks__find_own(ks__state *ks__, ulong address) {
  const ulong from_first = address - KS__FIRST_OWN;
  const ulong slot = (from_first + (1UL << (KS__OWN_SHIFT - 1))) >> KS__OWN_SHIFT;
  ks__place place = {-1, 0, 0};
  if (slot < KS__PRIVATES) {
    place.buffer = (int)slot;
    place.offset = (long)(from_first - (slot << KS__OWN_SHIFT));
    place.size = ks__->privates[slot].size;
  }
  return place;
}
#endif

// The real address, for a built-in that we do not follow. It may set any byte.
static void *ks__lend(ks__state *ks__, ulong address) {
#if KS__PRIVATES
  const ks__place place = ks__find_own(ks__, address);
  if (place.buffer >= 0) {
    const int first_bit = ks__->privates[place.buffer].first_bit;
    if (first_bit >= 0) ks__mark(ks__, first_bit, place.size, 0xFF);
    return ks__->privates[place.buffer].base + place.offset;
  }
#endif
  return (void *)(size_t)address;
}

#if KS__PRIVATES
// How many of so many bytes have a value, after a store has given them one.
static uint ks__count_set(ks__state *ks__, uint first_bit, uint size, bool stores) {
  uint set = 0;
  for (uint at = first_bit, end = at + size; at < end; at += 8 - at % 8) {
    const uchar bits = ((1 << min(end - at, 8u)) - 1) << at % 8;
    if (stores) ks__->is_set[at / 8] |= bits;
    set += popcount((uint)(ks__->is_set[at / 8] & bits));
  }
  return set;
}
#endif

// A load fails unless at least `needed` of its bytes are set. The others read as zero.
KS__HELPER void ks__private(ks__state *ks__, uint site, ulong address, uchar *value, uint size,
                            bool stores, uint needed) {
  uchar *real = (uchar *)(size_t)address;
#if KS__PRIVATES
  const ks__place place = ks__find_own(ks__, address);
  if (place.buffer >= 0) {
    if (place.offset < 0 || place.offset + size > place.size) {
      for (uint i = 0; i < size && !stores; i++) value[i] = 0;
      const long stray = place.offset < 0 ? place.offset : max(place.offset, place.size);
      ks__fail(ks__, site, place.buffer, stray, 1, value, 0);
      return;
    }
    real = ks__->privates[place.buffer].base + place.offset;
    const int first_bit = ks__->privates[place.buffer].first_bit;
    const uint at = first_bit + place.offset;
    const uint set = first_bit < 0 ? size : ks__count_set(ks__, at, size, stores);
    uint first_unset = 0;
    for (uint i = size; set < size && i--;)
      if (!ks__count_set(ks__, at + i, 1, false)) real[first_unset = i] = 0;
    if (set < needed) ks__fail(ks__, site, place.buffer, place.offset + first_unset, 0, value, 0);
  }
#endif
  uchar *to = stores ? real : value, *from = stores ? value : real;
  if (size == 4 && ((size_t)to | (size_t)from) % 4 == 0) *(uint *)to = *(uint *)from;
  else for (uint i = 0; i < size; i++) to[i] = from[i];
}
