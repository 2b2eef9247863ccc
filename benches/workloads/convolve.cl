// The kernels of convolve.tk in OpenCL C.
#include "common.cl"

#define TAPS 9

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
