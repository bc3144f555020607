// A course's first weeks, as one program with its host code.
#include <stdio.h>
#include <stdlib.h>
#include <math.h>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"

#define RADIUS 1
#define CHECK(call)                                                        \
  do {                                                                     \
    cudaError_t status = (call);                                           \
    if (status != cudaSuccess) {                                           \
      fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
      exit(EXIT_FAILURE);                                                  \
    }                                                                      \
  } while (0)

__global__ void vector_add(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

extern "C" __global__ void saxpy(size_t n, float alpha, const float *__restrict__ x,
                                 float *__restrict__ y) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] += alpha * x[i];
}

__global__
void to_grey(unsigned char* grey, const unsigned char* rgb, int width, int height)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= width || row >= height) return;
    const unsigned char* pixel = rgb + 3 * (row * width + col);
    grey[row * width + col] = (unsigned char)((54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2]) >> 8);
}

__host__ __device__ inline bool is_inside(int row, int col, int height, int width) {
  return row >= 0 && row < height && col >= 0 && col < width;
}

__global__ void box_blur(const float *in, float *out, int width, int height) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (!is_inside(row, col, height, width)) return;
  float sum = 0.0f;
  int pixels = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy)
    for (int dx = -RADIUS; dx <= RADIUS; ++dx)
      if (is_inside(row + dy, col + dx, height, width)) {
        sum += in[(row + dy) * width + col + dx];
        ++pixels;
      }
  out[row * width + col] = sum / float(pixels);
}

__global__ void laplace_3d(const double *u, double *out, unsigned nx, unsigned ny, unsigned nz) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  unsigned z = blockIdx.z * blockDim.z + threadIdx.z + 1;
  if (x < nx - 1 && y < ny - 1 && z < nz - 1) {
    const double *here = &u[(z * ny + y) * nx + x];
    const int row = nx, plane = nx * ny;
    out[((z - 1) * (ny - 2) + y - 1) * (nx - 2) + x - 1] =
        here[-1] + here[1] + here[-row] + here[row] + here[-plane] + here[plane] - 6 * *here;
  }
}

// OpenCL keeps all of these names for itself.
__global__ void reserved_names(const int *global, const int *kernel, int *constant, int half) {
  __shared__ int local[16];
  int step = threadIdx.x, select = blockIdx.x * blockDim.x + step;
  local[step] = global[select];
  __syncthreads();
  int dot = local[(step + half) % 16] * kernel[step];
  int barrier = dot, read_only = 1;
  constant[select] = barrier + read_only;
}

__global__ void maths(const float *x, float *exact, float *fast, int n) {
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  float v = x[i], p = fabsf(v) + 0.5f, s, c;
  sincosf(v, &s, &c);
  float *e = exact + 8 * i, *f = fast + 6 * i;
  e[0] = sqrtf(p), e[1] = rsqrtf(p), e[2] = powf(p, v), e[3] = logf(p);
  e[4] = fmaf(s, 2.0f, c), e[5] = fminf(floorf(4 * v), ceilf(v)), e[6] = atan2f(v, p);
  e[7] = max(v, 0.25f) + min(i, 3);
  f[0] = __expf(v), f[1] = __logf(p), f[2] = __sinf(v), f[3] = __cosf(v);
  f[4] = __fdividef(v, p), f[5] = __saturatef(v);
}

__global__ void bits(const unsigned int *words, int *counts, unsigned long long *wide) {
  unsigned int i = threadIdx.x, word = words[i];
  counts[3 * i] = __popc(word);
  counts[3 * i + 1] = __clz(word);
  counts[3 * i + 2] = __ffs(word);
  wide[i] = (unsigned long long)word * word + (1ULL << 40);
}

struct Spring {
  float stiffness, rest;
  int count;
};

typedef struct {
  float position, speed;
} Body;

__device__ void push(Body &body, float force, float dt) {
  body.speed += force * dt;
  body.position += body.speed * dt;
}

__global__ void springs(float *state, Spring spring, float dt) {
  auto i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= spring.count) return;
  Body *bodies = reinterpret_cast<Body *>(state);
  Body mine = bodies[i];
  push(mine, spring.stiffness * (spring.rest - mine.position), dt);
  bodies[i] = mine;
  push(bodies[i], 1.0f, dt);
}

__global__ void spmv_csr(int rows, const int *starts, const int *columns, const float *values,
                         const float *x, float *y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    float &sum = y[row];
    sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1000;
  float *host = (float *)malloc(n * sizeof(float)), *a, *c;
  for (int i = 0; i < n; i++) host[i] = rand() / (float)RAND_MAX;
  CHECK(cudaMalloc((void **)&a, n * sizeof(float)));
  CHECK(cudaMalloc(&c, n * sizeof(float)));
  CHECK(cudaMemcpy(a, host, n * sizeof(float), cudaMemcpyHostToDevice));
  vector_add<<<(n + 255) / 256, 256>>>(a, a, c, n);
  CHECK(cudaMemcpy(host, c, n * sizeof(float), cudaMemcpyDeviceToHost));
  printf("c[0] = %f\n", host[0]);
  cudaFree(a), cudaFree(c), free(host);
  return 0;
}
