/* Stands in for libcuda.so.1 and for the CUDA back end in the tests of `eigmux doctor`. Each call
 * answers with the number in the environment variable of its name. */
#include <stdlib.h>

int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);
int cuDeviceGetCount(int *count);
int cudaRuntimeGetVersion(int *version);

static int answer(const char *name, int *result)
{
    const char *text = getenv(name);
    *result = text ? (int)strtol(text, NULL, 10) : 0;
    return 0;
}

int cuInit(__attribute__((unused)) unsigned flags)
{
    int code;
    answer(__func__, &code);
    return code;
}

int cuDriverGetVersion(int *version)
{
    return answer(__func__, version);
}

int cuDeviceGetCount(int *count)
{
    return answer(__func__, count);
}

int cudaRuntimeGetVersion(int *version)
{
    return answer(__func__, version);
}
