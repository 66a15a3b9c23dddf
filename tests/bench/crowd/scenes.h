/* The rows that take more than one client process. */
#ifndef TESTS_BENCH_CROWD_SCENES_H
#define TESTS_BENCH_CROWD_SCENES_H

#include "tests/bench/measure.h"

typedef struct setting {
    const char *backend, *route;
    const workload_input *input;
    workload *work; /* made from `input` */
    pace pace;
    const contender *peer; /* the row's; most scenes bring their own */
} setting;

typedef struct scene {
    /* Uses the selected daemon. */
    bool (*play)(const setting *where, measurement *result);
    unit unit;
    double bound; /* seconds that stand in for a peer's time; 0: there is a peer */
    bool needs_root, needs_mps;
} scene;

extern const scene MANY_AGAINST_MPS, MANY_AGAINST_LAPACK, SHARE, BUSY, TAIL, RESTART;

/* The setting's row. A failure may still leave its figures. */
measurement scene_measure(const scene *s, const setting *where);

#endif
