// The kernels of the OpenCL scenarios.

kernel void add(int n, global const float* a, global const float* b, global float* sum) {
  int i = get_global_id(0);
  if (i < n) sum[i] = a[i] + b[i];
}

// 16 bytes, of which the four after `count` are padding. OpenCL allows no buffer within a struct.
typedef struct {
  int count;
  long first;
} Range;

kernel void scale(char sign, global float* values, Range range, short offset, double factor, local float* staged) {
  int i = get_local_id(0);
  if (i >= range.count) return;
  staged[i] = sign * values[range.first + i];
  values[range.first + i] = staged[i] * factor + offset;
}

kernel void transpose(read_only image2d_t image, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * get_global_size(1) + y] = read_imagef(image, (int2)(x, y)).x;
}
