// The kernels of scan.tk in OpenCL C.
#include "common.cl"

#define THREADS 128

kernel void scan(ARRAY(int, data), ARRAY(int, sums), int bias) {
    local int tree[2 * THREADS];
    int t = get_local_id(0), base = get_group_id(0) * 2 * THREADS;
    tree[t] = data[base + t] + bias;
    tree[t + THREADS] = data[base + t + THREADS];
    for (int stride = 1; stride <= THREADS; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = (t + 1) * 2 * stride - 1;
        if (i < 2 * THREADS)
            tree[i] += tree[i - stride];
    }
    for (int stride = THREADS / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = (t + 1) * 2 * stride - 1;
        if (i + stride < 2 * THREADS)
            tree[i + stride] += tree[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[base + t] += tree[t];
    sums[base + t + THREADS] += tree[t + THREADS];
}
