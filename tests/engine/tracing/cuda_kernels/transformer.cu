/*
Layers of a small language model.
nvcc -O3 transformer.cu -o transformer
*/
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <cuda_runtime.h>

typedef float floatX;
#define GELU_SCALE sqrtf(2.0f / M_PI)

void gelu_on_the_host(float* out, const float* inp, int N) {
    for (int i = 0; i < N; i++) out[i] = 0.5f * inp[i] * (1.0f + erff(inp[i] / sqrtf(2.0f)));
}

__global__ void gelu(floatX* out, const floatX* inp, int N) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) {
        float x = (float)inp[i];
        out[i] = (floatX)(0.5f * x * (1.0f + tanhf(GELU_SCALE * (x + 0.044715f * x * x * x))));
    }
}

__global__ void embed(float* out, const int* tokens, const float* words, const float* places,
                      int B, int T, int C) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= (long long)B * T * C) { return; }
    int bt = i / C, c = i % C;
    const float* word = words + tokens[bt] * C;
    out[i] = __ldg(&word[c]) + places[bt % T * C + c];
}

__device__ float warpReduceMax(float v) {
    for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xFFFFFFFF, v, offset));
    return v;
}

__device__ float warpReduceSum(float v) {
    for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xFFFFFFFF, v, offset);
    return v;
}

// A warp for each row; warps with no row go home.
__global__ void softmax(float* out, const float* inp, int N, int C) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= N) { return; }
    const float* x = inp + row * C;
    float most = -INFINITY, sum = 0.0f;
    for (int c = lane; c < C; c += 32) most = fmaxf(most, x[c]);
    most = warpReduceMax(most);
    for (int c = lane; c < C; c += 32) sum += expf(x[c] - most);
    sum = warpReduceSum(sum);
    for (int c = lane; c < C; c += 32) out[row * C + c] = expf(x[c] - most) / sum;
}

__device__ inline float blockReduceSum(float v) {
    __shared__ float of_warp[32];
    const int lane = threadIdx.x % 32, warps = blockDim.x / 32;
    v = warpReduceSum(v);
    if (lane == 0) { of_warp[threadIdx.x / 32] = v; }
    __syncthreads();
    v = warpReduceSum(lane < warps ? of_warp[lane] : 0.0f);
    __syncthreads();
    return v;
}

__global__ void __launch_bounds__(1024, 2)
layernorm(float* __restrict__ out, float* __restrict__ means, const float* __restrict__ inp,
          const float* __restrict__ weight, int C, bool keep_means) {
    inp += blockIdx.x * C;
    out += blockIdx.x * C;
    float sum = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < C; c += blockDim.x) sum += inp[c];
    const float mean = blockReduceSum(sum) / C;
    for (int c = threadIdx.x; c < C; c += blockDim.x) squares += (inp[c] - mean) * (inp[c] - mean);
    const float scale = rsqrtf(blockReduceSum(squares) / C + 1e-5f);
    if (keep_means && means != nullptr && threadIdx.x == 0) { means[blockIdx.x] = mean; }
    for (int c = threadIdx.x; c < C; c += blockDim.x) out[c] = (inp[c] - mean) * scale * weight[c];
}

__device__ inline float lerp(float from, float to, float weight) {
    return fma(weight, to, fma(-weight, from, from));
}

__global__ void adam(float* params, const float* grads, float* m, float* v, long count,
                     float rate, float beta1, float beta2) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float grad = grads[i];
    m[i] = lerp(grad, m[i], beta1);
    v[i] = lerp(grad * grad, v[i], beta2);
    params[i] -= rate * m[i] / (sqrtf(v[i]) + 1e-8f);
}

void softmax_forward(float* out, const float* inp, int N, int C, const int block_size) {
    assert(block_size % 32 == 0);
    softmax<<<(N * 32 + block_size - 1) / block_size, block_size, 0, 0>>>(out, inp, N, C);
}
