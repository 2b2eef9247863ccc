// The functions of common.py in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

// The host passes every array as a pointer and the length of its first axis.
#define ARRAY(type, name) global type *restrict name, int name##_rows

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
