// Weaves each four rows of A into one, so that the
// four values which a tile of the product needs for
// each k lie together, and take one load and not
// four.
//
//   a0 a1 ..
//   b0 b1 ..   ->   a0 b0 c0 d0 a1 b1 c1 d1 ..
//   c0 c1 ..
//   d0 d1 ..
//
// A work-item turns 4 rows of LANES: 64 bytes in, 64
// out. ld_src and ld_dst are the steps between rows.
// Both buffers must have room for whole blocks of
// 4 x LANES, even where the matrix is ragged.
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

#define ROWS 4

// Keeps the first `count` lanes of v, and makes the
// others 0.
static Vector keep_lanes(Vector v, int count)
{
  const Element lane[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Vector end = (Element)clamp(count, 0, LANES);
  return select((Vector)0, v, vloadn(0, lane) < end);
}

// u0 v0 u1 v1 .., from the low or from the high
// halves of u and v.
static Vector zip_low(Vector u, Vector v)
{
  Vector zipped;
  zipped.even = u.lo;
  zipped.odd = v.lo;
  return zipped;
}

static Vector zip_high(Vector u, Vector v)
{
  Vector zipped;
  zipped.even = u.hi;
  zipped.odd = v.hi;
  return zipped;
}

__kernel void interleave(
    int rows, int columns,
    __global const Element *src, int offset_src, int ld_src,
    __global Element *dst, int ld_dst)
{
  const int col = LANES * get_global_id(0);
  const int row = ROWS * get_global_id(1);
  if (row >= rows || col >= columns) return;
  src += offset_src + row * ld_src + col;

  // Load. A ragged block overhangs into the border.
  Vector r0 = vloadn(0, src);
  Vector r1 = vloadn(0, src + ld_src);
  Vector r2 = vloadn(0, src + 2 * ld_src);
  Vector r3 = vloadn(0, src + 3 * ld_src);

  // Mask. What lies outside the matrix becomes 0.
  const int real = columns - col;
  r0 = keep_lanes(r0, real);                       WATCH(r0);
  r1 = keep_lanes(r1, row + 1 < rows ? real : 0);  WATCH(r1);
  r2 = keep_lanes(r2, row + 2 < rows ? real : 0);  WATCH(r2);
  r3 = keep_lanes(r3, row + 3 < rows ? real : 0);  WATCH(r3);

  // Turn. Two rounds of zips put columns together.
  const Vector low02 = zip_low(r0, r2), high02 = zip_high(r0, r2);
  const Vector low13 = zip_low(r1, r3), high13 = zip_high(r1, r3);
  const Vector t0 = zip_low(low02, low13);     WATCH(t0);
  const Vector t1 = zip_high(low02, low13);    WATCH(t1);
  const Vector t2 = zip_low(high02, high13);   WATCH(t2);
  const Vector t3 = zip_high(high02, high13);  WATCH(t3);

  // Store. 64 bytes in a row.
  dst += row / ROWS * ld_dst + ROWS * col;
  vstoren(t0, 0, dst);
  vstoren(t1, 1, dst);
  vstoren(t2, 2, dst);
  vstoren(t3, 3, dst);
}
