kernel void store(global float* data) { data[get_global_id(0) % 1024] = 1; }

kernel void overrun(global float* data) { data[1L << 40] = 1; }

kernel void forever(volatile global float* data) {
  for (data[0] = 0; data[0] < 1;) data[0] *= 2;
}

kernel void tiled(global float* data, local float* tile) { data[0] = tile[0] = 1; }

kernel void scale(global float* data, const float factor,
                  int3 shape /* rows, columns (and planes) */,
                  int bias) {  // after scale()
  data[0] = factor * shape.x + bias;
}
