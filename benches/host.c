/* Runs the kernels of one .cl file on PoCL, or on Oclgrind when started under it.
 *
 * usage: host FILE.cl PASSES < PLAN
 *
 * The plan has one step per line (workload.py derives it from the .tk file):
 *   array WORDS ROWS                           a zeroed array; numbered from 0
 *   launch KERNEL GX GY BX BY COUNT ARG...     ARG is a<array> or i<integer>
 *   result ARRAY                               its first word is the checksum
 * Each pass zeroes the arrays, runs the launches and prints one line:
 *   CHECKSUM WALL_SECONDS CPU_SECONDS          timing the launches only
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PLATFORMS = 16, MAX_ARRAYS = 64, MAX_LAUNCHES = 4096, MAX_SOURCE = 1 << 20 };

static struct { cl_mem memory; size_t bytes; cl_int rows; } arrays[MAX_ARRAYS];
static struct { cl_kernel kernel; size_t global[2], local[2]; } launches[MAX_LAUNCHES];
static int array_count, launch_count, result = -1;

static void require(int ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "host: %s failed\n", what);
        exit(1);
    }
}

static void check(cl_int status, const char *what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "host: %s failed with OpenCL error %d\n", what, status);
        exit(1);
    }
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static cl_device_id find_device(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id device = NULL;
    cl_uint count;
    char name[256];
    check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count), "listing the platforms");
    for (cl_uint n = 0; n < count && n < MAX_PLATFORMS && !device; n++) {
        check(clGetPlatformInfo(platforms[n], CL_PLATFORM_NAME, sizeof name, name, NULL),
              "naming a platform");
        if (strstr(name, "Portable Computing Language") || strstr(name, "Oclgrind"))
            check(clGetDeviceIDs(platforms[n], CL_DEVICE_TYPE_CPU, 1, &device, NULL), name);
    }
    require(device != NULL, "finding PoCL or Oclgrind");
    return device;
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    static char text[MAX_SOURCE];
    const char *source = text;
    cl_int status;
    FILE *file = fopen(path, "r");
    require(file && fread(text, 1, sizeof text - 1, file), "reading the source");
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "loading the source");
    status = clBuildProgram(program, 1, &device, "-I .", NULL, NULL);
    if (status != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
        fputs(text, stderr);
    }
    check(status, "compiling");
    return program;
}

static void read_array(cl_context context) {
    size_t words;
    cl_int status;
    int n = array_count++;
    require(n < MAX_ARRAYS && scanf("%zu %d", &words, &arrays[n].rows) == 2, "reading an array");
    arrays[n].bytes = words * 4;
    arrays[n].memory = clCreateBuffer(context, CL_MEM_READ_WRITE, words * 4, NULL, &status);
    check(status, "allocating an array");
}

static void read_launch(cl_program program) {
    char name[64], kind;
    size_t grid[2], block[2];
    int count, value, n = launch_count++;
    cl_uint slot = 0;
    cl_int status;
    require(n < MAX_LAUNCHES && scanf("%63s %zu %zu %zu %zu %d", name, &grid[0], &grid[1],
                                      &block[0], &block[1], &count) == 6, "reading a launch");
    cl_kernel kernel = launches[n].kernel = clCreateKernel(program, name, &status);
    check(status, name);
    for (int axis = 0; axis < 2; axis++) {
        launches[n].global[axis] = grid[axis] * block[axis];
        launches[n].local[axis] = block[axis];
    }
    while (count-- > 0) {
        require(scanf(" %c%d", &kind, &value) == 2, "reading an argument");
        if (kind == 'a') {
            require(value >= 0 && value < array_count, "finding an array");
            check(clSetKernelArg(kernel, slot++, sizeof(cl_mem), &arrays[value].memory), name);
            value = arrays[value].rows;
        }
        check(clSetKernelArg(kernel, slot++, sizeof value, &value), name);
    }
}

static void run_pass(cl_command_queue queue) {
    cl_int zero = 0, checksum;
    for (int n = 0; n < array_count; n++)
        check(clEnqueueFillBuffer(queue, arrays[n].memory, &zero, sizeof zero, 0,
                                  arrays[n].bytes, 0, NULL, NULL), "zeroing an array");
    check(clFinish(queue), "zeroing the arrays");
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int n = 0; n < launch_count; n++)
        check(clEnqueueNDRangeKernel(queue, launches[n].kernel, 2, NULL, launches[n].global,
                                     launches[n].local, 0, NULL, NULL), "launching");
    check(clFinish(queue), "running");
    wall = seconds(CLOCK_MONOTONIC) - wall;
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    check(clEnqueueReadBuffer(queue, arrays[result].memory, CL_TRUE, 0, sizeof checksum,
                              &checksum, 0, NULL, NULL), "reading the checksum");
    printf("%d %.6f %.6f\n", checksum, wall, cpu);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: host FILE.cl PASSES < PLAN\n", stderr);
        return 2;
    }
    cl_device_id device = find_device();
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "creating a queue");
    cl_program program = build(context, device, argv[1]);

    char step[16];
    while (scanf("%15s", step) == 1) {
        if (!strcmp(step, "array"))
            read_array(context);
        else if (!strcmp(step, "launch"))
            read_launch(program);
        else
            require(!strcmp(step, "result") && scanf("%d", &result) == 1, "reading the plan");
    }
    require(result >= 0 && result < array_count, "finding the result");
    for (int pass = atoi(argv[2]); pass > 0; pass--)
        run_pass(queue);
    return 0;
}
