// For gemm_tuned_gpu: copies B into aligned rows,
// and fills the rest of the larger dst with zeros.
// There is a work-item for each cell of dst.
__kernel void pack_aligned(
    int rows, int columns,
    __global const float *src, int offset_src, int ld_src,
    __global float *dst, int ld_dst)
{
  const int col = get_global_id(0);
  const int row = get_global_id(1);
  const bool inside = row < rows && col < columns;
  dst[row * ld_dst + col] = inside ? src[offset_src + row * ld_src + col] : 0;
}
