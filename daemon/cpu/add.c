#include "daemon/cpu/cpu.h"

#define ADD_AS(T)                                                                                  \
    do {                                                                                           \
        typedef T unaligned __attribute__((aligned(1)));                                           \
        for (int64_t i = 0; i < n; i++)                                                            \
            ((T *)c)[i] = ((const unaligned *)a)[i] + ((const unaligned *)b)[i];                   \
    } while (0)

void cpu_add(task *t)
{
    const int64_t n = t->request->n;
    const void *a = t->arrays[SLOT_A].data, *b = t->arrays[SLOT_B].data;
    void *c = t->arrays[SLOT_C].data;
    t->route = "add-cpu";
    if (t->request->type == EIGMUX_FLOAT64)
        ADD_AS(double);
    else if (t->request->type == EIGMUX_FLOAT32)
        ADD_AS(float);
    else
        ADD_AS(uint32_t); /* wraps, where int32_t may not */
}
