/* The calls that the CUDA back end makes to cudart, cuBLAS and cuSOLVER, done at once on the CPU.
 */
#include "daemon/cuda/error.h"

#include <cblas.h>
#include <lapack.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,bugprone-macro-parentheses) */
/* clang-format off */

#define DOES(result, name, parameters, body) result name parameters { body; return (result)0; }
#define CUDA(...) DOES(cudaError_t, __VA_ARGS__)
#define BLAS(...) DOES(cublasStatus_t, __VA_ARGS__)
#define SOLVER(...) DOES(cusolverStatus_t, __VA_ARGS__)

static const size_t MEMORY_BYTES = (size_t)8 << 30;

const char *cudaGetErrorString(cudaError_t error) { return "an emulated error"; }
CUDA(cudaGetLastError, (void), )
CUDA(cudaGetDeviceCount, (int *count), *count = 1)
CUDA(cudaDriverGetVersion, (int *version), *version = CUDART_VERSION)
CUDA(cudaSetDevice, (int device), )
CUDA(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device), *value = attribute == cudaDevAttrComputeCapabilityMajor ? 9 : 132)
CUDA(cudaGetDeviceProperties, (struct cudaDeviceProp *p, int device),
     (*p = (struct cudaDeviceProp){.name = "Emulator", .major = 9, .multiProcessorCount = 132}))
CUDA(cudaMemGetInfo, (size_t *free_bytes, size_t *total), *free_bytes = *total = MEMORY_BYTES)
CUDA(cudaMallocAsync, (void **memory, size_t bytes, cudaStream_t s), posix_memalign(memory, 256, bytes))
CUDA(cudaMallocHost, (void **memory, size_t bytes), *memory = malloc(bytes))
CUDA(cudaFreeAsync, (void *memory, cudaStream_t s), free(memory))
CUDA(cudaFreeHost, (void *memory), free(memory))
CUDA(cudaHostRegister, (void *memory, size_t bytes, unsigned flags), )
CUDA(cudaHostUnregister, (void *memory), )
CUDA(cudaMemsetAsync, (void *to, int value, size_t bytes, cudaStream_t s), memset(to, value, bytes))
CUDA(cudaMemcpyAsync, (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t s),
     memcpy(to, from, bytes))
CUDA(cudaSetDeviceFlags, (unsigned flags), )
CUDA(cudaStreamCreateWithPriority, (cudaStream_t *s, unsigned flags, int priority), )
CUDA(cudaEventCreateWithFlags, (cudaEvent_t *e, unsigned flags), )
CUDA(cudaEventRecord, (cudaEvent_t e, cudaStream_t s), )
CUDA(cudaEventDestroy, (cudaEvent_t e), )
CUDA(cudaStreamWaitEvent, (cudaStream_t s, cudaEvent_t e, unsigned flags), )
CUDA(cudaStreamDestroy, (cudaStream_t s), )
CUDA(cudaEventSynchronize, (cudaEvent_t e), )
CUDA(cudaStreamQuery, (cudaStream_t s), )
CUDA(cudaStreamSynchronize, (cudaStream_t s), )

BLAS(cublasCreate, (cublasHandle_t *h), )
BLAS(cublasSetStream, (cublasHandle_t h, cudaStream_t s), )
BLAS(cublasSetWorkspace, (cublasHandle_t h, void *room, size_t bytes), )
BLAS(cublasDestroy, (cublasHandle_t h), )
SOLVER(cusolverDnCreate, (cusolverDnHandle_t *h), )
SOLVER(cusolverDnSetStream, (cusolverDnHandle_t h, cudaStream_t s), )
SOLVER(cusolverDnDestroy, (cusolverDnHandle_t h), )

static enum CBLAS_TRANSPOSE op(cublasOperation_t how) { return how == CUBLAS_OP_N ? CblasNoTrans : CblasConjTrans; }

/* `value` is * where CBLAS takes a scalar itself, and empty where it takes its address. */
#define TYPED(X, x, T, value)                                                                      \
    BLAS(cublas##X##gemmStridedBatched, (cublasHandle_t h, cublasOperation_t ta, cublasOperation_t tb, \
         int m, int n, int k, const T *alpha, const T *a, int lda, long long sa, const T *b, int ldb, \
         long long sb, const T *beta, T *c, int ldc, long long sc, int count),                     \
         for (int i = 0; i < count; i++)                                                           \
             cblas_##x##gemm(CblasColMajor, op(ta), op(tb), m, n, k, value alpha, a + i * sa, lda, \
                             b + i * sb, ldb, value beta, c + i * sc, ldc))                        \
    SOLVER(cusolverDn##X##potrfBatched, (cusolverDnHandle_t h, cublasFillMode_t uplo, int n, T *a[], \
           int lda, int *info, int count),                                                         \
           for (int i = 0; i < count; i++) LAPACK_##x##potrf("L", &n, (void *)a[i], &lda, &info[i]))

TYPED(S, s, float, *)
TYPED(D, d, double, *)
TYPED(C, c, cuComplex, )
TYPED(Z, z, cuDoubleComplex, )

SOLVER(cusolverDnXpotrf_bufferSize, (cusolverDnHandle_t h, cusolverDnParams_t params, cublasFillMode_t uplo,
       int64_t n, cudaDataType type, const void *a, int64_t lda, cudaDataType compute, size_t *bytes,
       size_t *host_bytes), *bytes = *host_bytes = 0)
/* It never sets INFO, which the real one sometimes fails to do. */
SOLVER(cusolverDnXpotrf, (cusolverDnHandle_t h, cusolverDnParams_t params, cublasFillMode_t uplo, int64_t n,
       cudaDataType type, void *a, int64_t lda, cudaDataType compute, void *room, size_t bytes,
       void *host_room, size_t host_bytes, int *info),
       type == CUDA_R_32F   ? cusolverDnSpotrfBatched(h, uplo, n, (void *)&a, lda, &(int){0}, 1)
       : type == CUDA_R_64F ? cusolverDnDpotrfBatched(h, uplo, n, (void *)&a, lda, &(int){0}, 1)
       : type == CUDA_C_32F ? cusolverDnCpotrfBatched(h, uplo, n, (void *)&a, lda, &(int){0}, 1)
                            : cusolverDnZpotrfBatched(h, uplo, n, (void *)&a, lda, &(int){0}, 1))

/* clang-format on */
/* NOLINTEND(misc-unused-parameters,bugprone-macro-parentheses) */
