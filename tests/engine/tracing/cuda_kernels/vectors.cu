#include <cuda_fp16.h>
#include <vector_types.h>

__global__ void relu4(const float *in, float *out, int quads) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  float4 v = reinterpret_cast<const float4 *>(in)[i];
  reinterpret_cast<float4 *>(out)[i] =
      make_float4(fmaxf(v.x, 0.f), fmaxf(v.y, 0.f), fmaxf(v.z, 0.f), fmaxf(v.w, 0.f));
}

__device__ float3 pull(float4 me, float4 other, float3 so_far) {
  float3 r = {other.x - me.x, other.y - me.y, other.z - me.z};
  float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 0.1f);
  float strength = other.w * inverse * inverse * inverse;
  return make_float3(so_far.x + r.x * strength, so_far.y + r.y * strength, so_far.z + r.z * strength);
}

// A float3 takes 12 bytes in CUDA, and 16 in OpenCL.
__global__ void gravity(const float4 *bodies, float *accelerations, int n) {
  extern __shared__ float4 near[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float3 sum = make_float3(0, 0, 0);
  for (int start = 0; start < n; start += blockDim.x) {
    near[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) sum = pull(bodies[i], near[j], sum);
    __syncthreads();
  }
  ((float3 *)accelerations)[i] = sum;
}

__device__ inline float2 operator*(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__global__ void complex_product(const float2 *a, const float2 *b, float2 *c) {
  c[threadIdx.x] = a[threadIdx.x] * b[threadIdx.x];
}

__global__ void swap_channels(uchar4 *pixels, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const uchar4 old = pixels[i];
    pixels[i] = make_uchar4(old.z, old.y, old.x, 0);
    pixels[i].w = 255 - old.w;
  }
}

__global__ void half_axpy(float alpha, const half *x, const __half *y, half *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = __float2half(alpha * __half2float(x[i]) + (float)y[i]);
}

__global__ void half_arithmetic(const half *a, const half *b, half *out) {
  __shared__ half sums[24];
  const int t = threadIdx.x;
  sums[t] = __hadd(a[t], b[t]);
  __syncthreads();
  half product = sums[23 - t] * a[t];
  out[t] = product;
}
