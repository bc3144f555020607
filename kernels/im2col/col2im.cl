// Turns a product with a row for each pixel and a
// column for each filter back into images, one for
// each filter. A work-item moves one element.
//
//   a0 a1
//   b0 b1   ->   a0 b0    a1 b1
//   c0 c1        c0 d0    c1 d1
//   d0 d1
//
// offset and the pitches count elements. Launch at
// least filters x pixels x batch work-items.
#ifndef Element  // The host sets this for other types.
#define Element float
#endif

__kernel void col2im(
    __global const Element *src, __global Element *dst,
    int offset, int pitch, int image_pitch,
    int filters, int pixels, int batch)
{
  const int filter = get_global_id(0);  // 0..filters-1
  const int pixel = get_global_id(1);   // 0..pixels-1
  const int image = get_global_id(2);   // 0..batch-1
  if (filter >= filters || pixel >= pixels || image >= batch) return;
  src += offset + image * image_pitch;
  dst += image * filters * pixels;

  // Load. Neighbouring work-items read neighbours.
  const Element value = src[pixel * pitch + filter];

  // Store. Here they write a whole image apart.
  dst[filter * pixels + pixel] = value;
}
