// The kernels of every CUDA target. `make` compiles them to PTX.

extern "C" __global__ void add(int n, const float* a, const float* b, float* sum) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// Copies a two-dimensional float texture to `out`, transposed.
extern "C" __global__ void transpose(cudaTextureObject_t texture, int width, int height, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[x * height + y] = tex2D<float>(texture, x + 0.5f, y + 0.5f);
}

// 24 bytes, of which the four after `count` are padding.
struct Range {
  int count;
  float* values;
  long long first;
};

// Arguments of every width, with gaps between them.
extern "C" __global__ void scale(char sign, Range range, short offset, double factor, int seed) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < range.count) range.values[range.first + i] = sign * range.values[range.first + i] * factor + offset;
}

// Keeps the GPU busy, by its own clock.
extern "C" __global__ void spin(long long nanoseconds) {
  long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanoseconds);
}

// Makes an illegal memory access.
extern "C" __global__ void fault() { *reinterpret_cast<volatile int*>(8) = 1; }

// A C++ name, _ZN5tiles7reverseIfLi64EEEvPT_, with 256 bytes of static shared memory.
namespace tiles {
template <typename T, int Size>
__global__ void reverse(T* values) {
  __shared__ T tile[Size];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[Size - 1 - threadIdx.x];
}
template __global__ void reverse<float, 64>(float*);
}  // namespace tiles

// Replaces each cell of a square with the mean of those within `radius`. The edges wrap, and `side` is a power
// of two. Any grid covers the whole square.
extern "C" __global__ void blur(int side, int radius, const float* in, float* out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < side * side; i += gridDim.x * blockDim.x) {
    int x = i % side, y = i / side, width = 2 * radius + 1;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
      for (int dx = -radius; dx <= radius; dx++) sum += in[((y + dy) & (side - 1)) * side + ((x + dx) & (side - 1))];
    out[i] = sum / (width * width);
  }
}
