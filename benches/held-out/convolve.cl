// The kernels of convolve.tk in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

// The host passes every array as a pointer and the length of its first axis.
#define ARRAY(type, name) global type *restrict name, int name##_rows
#define TAPS 9

int noise(int i) {
    int x = i % 32749;
    return (x * x + 7919 * x + i / 32749 + 12345) % 32749;
}

kernel void init(ARRAY(int, data)) {
    int share = data_rows / (int)get_num_groups(0);
    int start = get_group_id(0) * share;
    for (int i = start + get_local_id(0); i < start + share; i += 64)
        data[i] = noise(i);
}

float sample(global const int *signal, int size, int i) {
    return (float)signal[min(max(i, 0), size - 1)];
}

kernel void convolve(ARRAY(int, src), ARRAY(int, dst)) {
    float window[TAPS];
    int i = get_global_id(0);
    for (int tap = 0; tap < TAPS; tap++)
        window[tap] = sample(src, src_rows, i + tap - TAPS / 2);
    float total = 0.0f;
    for (int tap = 0; tap < TAPS; tap++)
        total += window[tap] * (float)min(tap + 1, TAPS - tap);
    dst[i] = (int)(total * 0.04f);
}

kernel void fold(ARRAY(int, values), ARRAY(int, checksum)) {
    local int total[1];
    int t = get_local_id(0), block = get_group_id(0);
    if (t == 0)
        total[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int share = values_rows / (int)get_num_groups(0);
    int h = 0;
    for (int i = block * share + t; i < (block + 1) * share; i += 64)
        h = (h * 31 + values[i]) % 65521;
    atomic_add(&total[0], h * (t + 1));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t == 0)
        atomic_add(&checksum[0], total[0] * (block % 7 + 1) % 16381);
}
