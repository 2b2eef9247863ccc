// The kernels of transpose.tk in OpenCL C.
#include "common.cl"

#define TILE 16

kernel void transpose(ARRAY(int, src), ARRAY(int, dst), int width, int height) {
    local int tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    tile[y][x] = src[(top + y) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[(left + y) * height + top + x] = tile[x][y] + 1;
}
