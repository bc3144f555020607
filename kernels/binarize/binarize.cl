// Turns each f16 value into `low` if it is at most
// its channel's threshold, and into `high` if not.
// Those two are the bits of -1 and +1, or of +1 and
// -1. A value moves 4 bytes for one comparison, so
// eight are done at a time.
//
// A work-group stages one plane in local memory, a
// chunk at a time. A chunk is step.y rows of step.x
// values: some whole rows, or part of a very long
// one. Launch one work-group across, and one down
// for each plane.
#ifndef WATCH  // Kernelscope shows a watched value in its picture.
#define WATCH(x)
#endif

#define LANES 8
typedef ushort Bits;  // of a half

#ifdef NATIVE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half8 Halves;
typedef half Value;
typedef half8 Values;
#define load_eight(p) vload8(0, (__local half *)(p))
#define values_of(v) (v)
#else  // With no extension, halves travel as bits, and are compared as floats.
typedef ushort8 Halves;
typedef float Value;
typedef float8 Values;
#define load_eight(p) vload8(0, p)
#define values_of(v) vload_half8(0, (half *)&(v))
#endif

// Eight values in place, against the threshold t.
static void binarize_eight(__local Bits *at, Value t, short low, short high)
{
  const Halves v = load_eight(at);
  const Values x = values_of(v);

#if defined(COMPARE_VECTOR)
  // Compare. A vector comparison gives -1 or 0.
  const short8 c = convert_short8(x <= t);  WATCH(c);

  // Mask. -1 is all ones already.
  const short8 mask = c;  WATCH(mask);
#else
#if defined(COMPARE_MIXED_UP)
  // WRONG ON PURPOSE: this gives -1 or 0, and the
  // next step wants 1 or 0.
  const short8 c = convert_short8(x <= t);  WATCH(c);
#else
  // Compare. A scalar comparison gives 1 or 0.
  const short8 c = (short8)(
      x.s0 <= t, x.s1 <= t, x.s2 <= t, x.s3 <= t,
      x.s4 <= t, x.s5 <= t, x.s6 <= t, x.s7 <= t);  WATCH(c);
#endif

  // Mask. 1 becomes all ones, and 0 all zeros.
  const short8 mask = ~(c - (short)1);  WATCH(mask);
#endif

  // Blend. The mask picks every bit, with no branch.
  const short8 bits = (mask & low) | (~mask & high);  WATCH(bits);
  vstore8(as_ushort8(bits), 0, at);
}

// The end of a row that fills no vector, one value
// at a time.
static void binarize_tail(
    __local Bits *at, int count, Value t, short low, short high)
{
  for (int i = 0; i < count; i++) {
    const Value x = vload_half(i, (__local half *)at);
    at[i] = x <= t ? low : high;
  }
}

__kernel void binarize(
    __global const Bits *src, __global const half *thresholds,
    __global Bits *dst, __local Bits *chunk,
    int width, int height, int2 step, int channels, short low, short high)
{
  const int plane = get_group_id(1);
  const Value t = vload_half(plane % channels, thresholds);

  for (int top = 0; top < height; top += step.y)
    for (int left = 0; left < width; left += step.x) {
      const int rows = min(step.y, height - top);
      const int columns = min(step.x, width - left);
      const int first = (plane * height + top) * width + left;

      // Copy the chunk in.
      event_t copy = async_work_group_copy(
          chunk, src + first, rows * columns, 0);
      wait_group_events(1, &copy);

      // The work-items take turns at its vectors.
      const int across = (columns + LANES - 1) / LANES;
      for (int i = get_local_id(0); i < rows * across; i += get_local_size(0)) {
        const int row = i / across, col = LANES * (i % across);
        __local Bits *at = chunk + row * columns + col;
        if (col + LANES <= columns) binarize_eight(at, t, low, high);
        else binarize_tail(at, columns - col, t, low, high);
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      // Copy it out.
      copy = async_work_group_copy(
          dst + first, chunk, rows * columns, 0);
      wait_group_events(1, &copy);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
}
