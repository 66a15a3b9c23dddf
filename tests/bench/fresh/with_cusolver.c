/* The glue that a Fortran program needs to call cuSOLVER once. The process is about to end, so it
 * spends no time on releasing anything. */
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) must((int)(call), #call)

int solve_pencil(int n, double *a, double *b, double *w);

static void must(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s returned %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

static void *on_device(size_t bytes)
{
    void *array = NULL;
    MUST(cudaMalloc(&array, bytes));
    return array;
}

int solve_pencil(int n, double *a, double *b, double *w)
{
    size_t values_bytes = n * sizeof *w, matrix_bytes = n * values_bytes;
    cusolverDnHandle_t handle = NULL;
    MUST(cusolverDnCreate(&handle));
    double *device_a = on_device(matrix_bytes);
    double *device_b = on_device(matrix_bytes);
    double *device_w = on_device(values_bytes);
    int *device_info = on_device(sizeof *device_info);
    MUST(cudaMemcpy(device_a, a, matrix_bytes, cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(device_b, b, matrix_bytes, cudaMemcpyHostToDevice));

    int lwork = 0;
    MUST(cusolverDnDsygvd_bufferSize(handle, CUSOLVER_EIG_TYPE_1, CUSOLVER_EIG_MODE_VECTOR,
                                     CUBLAS_FILL_MODE_LOWER, n, device_a, n, device_b, n, device_w,
                                     &lwork));
    double *work = on_device(lwork * sizeof *work);
    MUST(cusolverDnDsygvd(handle, CUSOLVER_EIG_TYPE_1, CUSOLVER_EIG_MODE_VECTOR,
                          CUBLAS_FILL_MODE_LOWER, n, device_a, n, device_b, n, device_w, work,
                          lwork, device_info));

    int info = -1;
    MUST(cudaMemcpy(a, device_a, matrix_bytes, cudaMemcpyDeviceToHost));
    MUST(cudaMemcpy(b, device_b, matrix_bytes, cudaMemcpyDeviceToHost));
    MUST(cudaMemcpy(w, device_w, values_bytes, cudaMemcpyDeviceToHost));
    MUST(cudaMemcpy(&info, device_info, sizeof info, cudaMemcpyDeviceToHost));
    return info;
}
