// Copies one input into its place in the output. A
// work-group is one sub-group of 16 lanes, and moves
// 128 elements. Blocks are aligned in the output:
//
//   | head | block of 128 | block of 128 | tail |
//          ^ a multiple of 16
#include "blocks.h"
#include "activation.h"

__kernel ONE_SUB_GROUP void concat(
    __global const T *src, __global T *dst,
    int size, int start, int total, Activation act)
{
  const int l = get_local_id(0);   // lane, 0..15
  const int g = get_group_id(0);
  const int n = get_global_id(1);  // batch item
  __global const T *in = src + n * size;
  const int place = n * total + start;
  __global T *out = dst + place;
  int a = -place & 15;
  if (size <= 128 + a) a = 0;  // too short to align
  const int at = 128 * g + a;  WATCH(at);

  if (g == 0 && l < a) {  // Head: one for each lane.
    const T head = in[l];
    out[l] = activate(head, act);
  }
  if (at + 128 >= size) {  // Tail: eight in a row.
    const int end = min(at + 8 * l + 8, size);
    for (int i = at + 8 * l; i < end; i++) {
      const T tail = in[i];
      out[i] = activate(tail, act);
    }
    return;
  }

  // Block: component j of lane l is element l + 16j.
  T v[8];
  if (can_block_read(n * size + at)) {
    const T8 block = block_read(in + at);
    vstore8(block, 0, v);
  } else {
    for (int j = 0; j < 8; j++) {
      const T block = in[at + l + 16 * j];
      v[j] = block;
    }
  }
  for (int j = 0; j < 8; j++)
    v[j] = activate(v[j], act);
  if (can_block_write(place + at)) {
    block_write(out + at, vload8(0, v));
  } else {
    for (int j = 0; j < 8; j++)
      out[at + l + 16 * j] = v[j];
  }
}
