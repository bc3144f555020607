// A 3x3 convolution of f16 images, summed in f32,
// with a stride of 1 or 2. A work-group makes one
// output row of one filter, from local memory. Each
// work-item takes eight columns, so 4 loads feed 24
// multiply-adds.
//
// A staged row is whole vectors, with one more at
// each end. So every vector has a previous and a
// next, and the zeros there are the padding:
//
//   [margin] [vector 0] [vector 1] .. [margin]
//             ^ the middle column of the first window
//
// A row longer than the work-group takes several
// passes, and more channels than `chunk` take
// several turns. Launch 1 x out_height x
// (batch * filter_count) work-groups. In halves,
// with span = 8 * the work-group's size, `staged`
// holds 3 * chunk * (span + 16), `weights` holds
// 9 * chunk, and `line` holds span.
#ifndef WATCH  // Kernelscope shows a watched value in its picture.
#define WATCH(x)
#endif

#define LANES 8
#define SIDE 3
#define TAPS (SIDE * SIDE)
typedef ushort Bits;  // of a half

#ifdef NATIVE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half8 Halves;
#define as_halves as_half8
#define load_eight(p) vload8(0, (__local half *)(p))
#define widen convert_float8
#else  // With no extension, halves travel as their bits.
typedef ushort8 Halves;
#define as_halves as_ushort8
#define load_eight(p) vload8(0, p)
static float8 widen(Halves v) { return vload_half8(0, (half *)&v); }
#endif

// The 16 bytes that start at byte n of u followed by
// v. Some chips have an instruction for it.
static Halves alignvec(Halves u, Halves v, uchar n)
{
  const uchar16 bytes = n + (uchar16)(
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);  WATCH(n);
  return as_halves(shuffle2(as_uchar16(u), as_uchar16(v), bytes));
}

// Adds staged rows to eight sums, from aligned loads
// alone. `at` points at the middle column of the
// first sum, in the first row.
static float8 add_vectors(
    float8 acc, __local Bits *at, int pitch, __local half *weights, int rows)
{
  for (int row = 0; row < rows; row++, at += pitch) {
    const Halves prev = load_eight(at - LANES);
    const Halves cur = load_eight(at);
    const Halves next = load_eight(at + LANES);
    const float3 w = vload_half3(row, weights);

    // Every lane's neighbours, 2 bytes to each side.
    Halves left = alignvec(prev, cur, 14);  WATCH(left);
    Halves right = alignvec(cur, next, 2);  WATCH(right);

    // Each weight is broadcast to all eight lanes.
    acc += w.s0 * widen(left);   WATCH(acc);
    acc += w.s1 * widen(cur);    WATCH(acc);
    acc += w.s2 * widen(right);  WATCH(acc);
  }
  return acc;
}

// The same for one sum, in the columns that fill no
// vector.
static float add_scalars(
    float sum, __local Bits *at, int pitch, __local half *weights, int rows)
{
  for (int row = 0; row < rows; row++, at += pitch)
    for (int kx = 0; kx < SIDE; kx++) {
      const float pixel = vload_half(0, (__local half *)at + kx - 1);
      const float weight = vload_half(SIDE * row + kx, weights);
      sum += weight * pixel;  WATCH(sum);
    }
  return sum;
}

// Without the hint, Intel's compiler can crash.
__attribute__((vec_type_hint(float8)))
__kernel void conv3x3(
    __global const Bits *src, __global const Bits *filters, __global Bits *dst,
    __local ushort8 *staged, __local Bits *weights, __local Bits *line,
    int width, int height, int channels, int filter_count,
    int out_width, int out_height, int stride, int pad_left, int pad_top,
    int chunk)
{
  const int item = get_local_id(0), items = get_local_size(0);
  const int out_y = get_group_id(1);
  const int image = get_group_id(2) / filter_count;
  const int filter = get_group_id(2) % filter_count;
  src += image * channels * height * width;
  filters += filter * channels * TAPS;
  dst += ((image * filter_count + filter) * out_height + out_y) * out_width;

  const int span = LANES * items;      // input columns in a pass
  const int pitch = span + 2 * LANES;  // of a staged row, with its margins
  const int per_item = LANES / stride;
  __local Bits *rows = (__local Bits *)staged;
  __local Bits *at = rows + LANES + LANES * item;
  __local half *taps = (__local half *)weights;
  __local half *outputs = (__local half *)line + item * per_item;

  for (int out_x = 0; out_x < out_width; out_x += span / stride) {
    const int to_do = out_width - out_x - item * per_item;
    const bool has_vector = to_do >= per_item;
    const int tails = has_vector ? 0 : to_do;
    float8 acc = 0;
    float tail[LANES] = {0};

    // Clear. What is not copied in afterwards is the
    // padding.
    for (int i = item; i < SIDE * chunk * pitch / LANES; i += items)
      vstore8((ushort8)0, i, rows);
    barrier(CLK_LOCAL_MEM_FENCE);

    // The input columns that this pass needs, and
    // the image has.
    const int middle = out_x * stride - pad_left + 1;
    const int from = max(middle - 1, 0);
    const int to = min(middle + span + 1, width);

    for (int first = 0; first < channels; first += chunk) {
      // Stage the weights and three rows of each
      // channel.
      const int count = min(chunk, channels - first);
      event_t copies = async_work_group_copy(
          weights, filters + TAPS * first, TAPS * count, 0);
      for (int row = 0; row < SIDE * count && from < to; row++) {
        const int channel = first + row / SIDE;
        const int y = out_y * stride - pad_top + row % SIDE;
        if (y < 0 || y >= height) continue;
        copies = async_work_group_copy(
            rows + row * pitch + LANES + from - middle,
            src + (channel * height + y) * width + from,
            to - from, copies);
      }
      wait_group_events(1, &copies);
      barrier(CLK_LOCAL_MEM_FENCE);

      // Compute.
      if (has_vector)
        acc = add_vectors(acc, at, pitch, taps, SIDE * count);
      for (int i = 0; i < tails; i++)
        tail[i] = add_scalars(
            tail[i], at + i * stride, pitch, taps, SIDE * count);
      barrier(CLK_LOCAL_MEM_FENCE);
    }

    // Store to the line. Stride 2 has computed all
    // eight, and keeps four.
    if (has_vector && stride == 1)
      vstore_half8(acc, 0, outputs);
    if (has_vector && stride == 2)
      vstore_half4(acc.even, 0, outputs);
    for (int i = 0; i < tails; i++)
      vstore_half(tail[i], i, outputs);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Copy the line out.
    const int done = min(span / stride, out_width - out_x);
    event_t copy = async_work_group_copy(dst + out_x, line, done, 0);
    wait_group_events(1, &copy);
  }
}
