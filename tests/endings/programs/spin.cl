// OpenCL C has no clock. Each step waits for the one before, which takes about 2 ns on a CPU and on a GPU.
kernel void spin(long nanoseconds, global uint* result) {
  uint value = get_global_id(0) + (uint)nanoseconds;
  for (long step = 0; step < nanoseconds / 2; ++step) value = value * value + 1;
  if (value == 0) *result = value;
}
