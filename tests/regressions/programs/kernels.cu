#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" __global__ void put(int* data, int value) { data[INDEX] = value; }

extern "C" __global__ void twice(int* data, int first) { data[first + INDEX] *= 2; }

extern "C" __global__ void flip(const int* from, int* to) { to[INDEX] ^= from[INDEX]; }
