// Cuts B into strips 16 bytes wide, and lays each
// strip out as one row. A tile of the product then
// uses all of each 64-byte cache line, and not a
// quarter. What is transposed is a matrix of
// vectors: their lanes keep their order.
//
//   [a b c d] [e f g h]   ->   [a b c d] [i j k l]
//   [i j k l] [m n o p]        [e f g h] [m n o p]
//
// A work-item moves one vector. ld_src and ld_dst
// are the steps between rows. src must have room for
// whole vectors, even where the matrix is ragged.
#ifndef Element  // The host sets these for other types. A Vector is 16 bytes.
#define Element float
#define Vector float4
#define LANES 4
#define vloadn vload4
#define vstoren vstore4
#endif
#ifndef WATCH  // Kernelscope shows a watched value in its picture.
#define WATCH(x)
#endif

// Keeps the first `count` lanes of v, and makes the
// others 0.
static Vector keep_lanes(Vector v, int count)
{
  const Element lane[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Vector end = (Element)clamp(count, 0, LANES);
  return select((Vector)0, v, vloadn(0, lane) < end);
}

__kernel void transpose(
    int rows, int columns,
    __global const Element *src, int offset_src, int ld_src,
    __global Element *dst, int ld_dst)
{
  const int strip = get_global_id(0);
  const int row = get_global_id(1);
  const int col = LANES * strip;
  if (row >= rows || col >= columns) return;
  src += offset_src;

  // Load. The last strip may overhang.
  Vector v = vloadn(0, src + row * ld_src + col);
  v = keep_lanes(v, columns - col);  WATCH(v);

  // Store. Row and strip change places.
  vstoren(v, 0, dst + strip * ld_dst + LANES * row);
}
