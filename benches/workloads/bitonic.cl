// The kernels of bitonic.tk in OpenCL C.
#include "common.cl"

#define THREADS 256

kernel void bitonic(ARRAY(int, data)) {
    local int keys[THREADS];
    int t = get_local_id(0);
    keys[t] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int size = 2; size <= THREADS; size <<= 1)
        for (int gap = size >> 1; gap > 0; gap >>= 1) {
            int other = t ^ gap;
            if (other > t) {
                int mine = keys[t], theirs = keys[other];
                if ((mine > theirs) == ((t & size) == 0)) {
                    keys[t] = theirs;
                    keys[other] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    data[get_global_id(0)] = keys[t];
}
