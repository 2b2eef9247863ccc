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

// Defines a kernel like `fold`. `loops` take `i` over a thread's part of the array, and `whole`
// makes an int of `values[i]`.
#define FOLD(name, type, loops, whole)                                    \
    kernel void name(ARRAY(type, values), ARRAY(int, checksum)) {         \
        local int total[1];                                               \
        int t = get_local_id(0), block = get_group_id(0);                 \
        if (t == 0)                                                       \
            total[0] = 0;                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        int share = values_rows / (int)get_num_groups(0);                 \
        int h = 0;                                                        \
        loops h = (h * 31 + (whole)) % 65521;                             \
        atomic_add(&total[0], h * (t + 1));                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        if (t == 0)                                                       \
            atomic_add(&checksum[0], total[0] * (block % 7 + 1) % 16381); \
    }

// The loops for an array of one axis, and for one of WIDTH columns.
#define BY_ELEMENT for (int i = block * share + t; i < (block + 1) * share; i += 64)
#define BY_ROW                                                      \
    for (int row = block * share; row < (block + 1) * share; row++) \
        for (int i = row * WIDTH + t; i < (row + 1) * WIDTH; i += 64)

FOLD(fold, int, BY_ELEMENT, values[i])
