kernel void put(global int* data, int value) { data[get_global_id(0)] = value; }

kernel void twice(global int* data, int first) { data[first + get_global_id(0)] *= 2; }

kernel void flip(global const int* from, global int* to) { to[get_global_id(0)] ^= from[get_global_id(0)]; }
