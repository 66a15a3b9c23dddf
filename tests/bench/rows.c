#include "tests/bench/rows.h"

#include "tests/bench/contenders.h"
#include "tests/bench/crowd/scenes.h"

/* A row leaves out whatever it does not use. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define S EIGMUX_FLOAT32
#define D EIGMUX_FLOAT64
#define C EIGMUX_COMPLEX64
#define Z EIGMUX_COMPLEX128
#define I32 EIGMUX_INT32
#define QUICK .is_quick = true
#define ORDERS(first, last) .smallest_n = (first), .largest_n = (last)
#define BY_SIZE NULL

static const contender solve_alloc = {"eigmux", &OUR_SOLVE, &MEMORY_ALLOC};
static const contender solve_ordinary = {"eigmux", &OUR_SOLVE, &MEMORY_ORDINARY};
static const contender solve_buffer = {"eigmux", &OUR_SOLVE, &MEMORY_BUFFER};
static const contender solve_fortran = {"eigmux", &OUR_FORTRAN_SOLVE, &MEMORY_ORDINARY};
static const contender solve_fresh = {"eigmux", &OUR_FRESH_PROCESS, &MEMORY_ORDINARY};
static const contender submit_alloc = {"eigmux", &OUR_SUBMIT, &MEMORY_ALLOC};
static const contender drop_in_one = {"drop-in", &DROP_IN_ON_ONE_CORE, &MEMORY_ORDINARY};
static const contender drop_in_all = {"drop-in", &DROP_IN_ON_ALL_CORES, &MEMORY_ORDINARY};
static const contender add_alloc = {"eigmux", &OUR_ADD, &MEMORY_ALLOC};
static const contender add_ordinary = {"eigmux", &OUR_ADD, &MEMORY_ORDINARY};
static const contender add_buffer = {"eigmux", &OUR_ADD, &MEMORY_BUFFER};

static const contender cusolver_pinned = {"cusolver-pinned", &WARM_CUSOLVER, &MEMORY_PINNED};
static const contender cusolver_ordinary = {"cusolver", &WARM_CUSOLVER, &MEMORY_ORDINARY};
static const contender cusolver_device = {"cusolver-device", &WARM_CUSOLVER, &MEMORY_DEVICE};
static const contender cusolver_batched = {"cusolver-batch", &CUSOLVER_BATCHED, &MEMORY_DEVICE};
static const contender cusolver_fresh = {"cusolver-fresh", &FRESH_CUSOLVER_PROCESS,
                                         &MEMORY_ORDINARY};
static const contender lapack_one = {"lapack-one", &LAPACK_ON_ONE_CORE, &MEMORY_ORDINARY};
static const contender lapack_all = {"lapack-all", &LAPACK_ON_ALL_CORES, &MEMORY_ORDINARY};
static const contender lapack_fresh = {"lapack-fresh", &FRESH_LAPACK_PROCESS, &MEMORY_ORDINARY};
static const contender whole_solve = {"whole-solve", &OUR_SOLVE, &MEMORY_ALLOC};
static const contender device_copy = {"device-copy", &DEVICE_COPY, &MEMORY_DEVICE};
static const contender link_copy = {"link-copy", &LINK_COPY, &MEMORY_PINNED};
static const contender usual_add = {"usual-cuda", &USUAL_CUDA_ADD, &MEMORY_ORDINARY};
static const contender add_loop = {"loop", &ADD_LOOP, &MEMORY_ORDINARY};

static const contender many_mps = {"16-under-mps"}, many_lapack = {"16-lapack-one"};
static const contender other_user = {"15-connections"}, bound = {"bound"};

/* Sizes */

static const size large_pencils[] = {
    {256, D, QUICK}, {384, D, .pencil = "xtb_water64_n384"},
    {512, D},        {257, D, .drawn_up_to = 1023},
    {1024, D},       {1025, D, .drawn_up_to = 2047},
    {2048, D},       {0},
};
static const size other_pencils[] = {
    {32, D, QUICK},
    {64, D},
    {128, D},
    {512, S},
    {512, C},
    {512, Z},
    {104, Z, .pencil = "gpaw_si8_k_n104"},
    {0},
};
static const size double_pencils[] = {
    {24, D, .pencil = "pyscf_h2o_ccpvdz_n24"},
    {32, D, QUICK},
    {33, D},
    {34, D, .drawn_up_to = 63},
    {64, D},
    {65, D},
    {66, D, .drawn_up_to = 127},
    {128, D},
    {129, D},
    {130, D, QUICK, .drawn_up_to = 255},
    {230, D, .pencil = "pyscf_h10_augccpvtz_n230"},
    {240, D, .pencil = "dftb_c60_n240"},
    {256, D},
    {257, D},
    {258, D, .drawn_up_to = 511},
    {384, D, .pencil = "xtb_water64_n384"},
    {512, D},
    {513, D},
    {514, D, .drawn_up_to = 1023},
    {1024, D},
    {1025, D},
    {1026, D, .drawn_up_to = 2047},
    {2048, D},
    {0},
};
static const size complex_pencils[] = {
    {32, Z},
    {65, Z},
    {104, Z, QUICK, .pencil = "gpaw_si8_k_n104"},
    {129, Z},
    {130, Z, .drawn_up_to = 511},
    {512, Z},
    {513, Z},
    {514, Z, .drawn_up_to = 1024},
    {1025, Z},
    {1400, Z},
    {0},
};
#define SINGLE_PENCILS(type)                                                                       \
    {32, type}, {65, type, QUICK}, {66, type, .drawn_up_to = 256}, {257, type}, {512, type},       \
        {513, type, .drawn_up_to = 1024}, {1025, type},                                            \
    {                                                                                              \
        2048, type                                                                                 \
    }
static const size single_pencils[] = {SINGLE_PENCILS(S), SINGLE_PENCILS(C), {0}};
static const size values_pencils[] = {{32, D}, {128, D, QUICK}, {512, D}, {1024, D}, {512, Z}, {0}};
static const size batches[] = {
    {8, D, QUICK, .count = 1024},
    {32, D, .count = 1024},
    {64, D, .count = 1024},
    {128, D, .count = 1024},
    {256, D, .count = 128},
    {512, D, .count = 128},
    {0},
};
static const size wide_batches[] = {{512, Z, .count = 16}, {1024, D, .count = 8}, {0}};
/* With both sides of the orders from which the drop-in sends. */
static const size drop_in_pencils[] = {
    {1, D},   {3, D, QUICK},   {8, D},    {32, D},
    {64, D},  {79, D},         {80, D},   {95, D},
    {96, D},  {128, D, QUICK}, {256, D},  {257, D, .drawn_up_to = 511},
    {512, D}, {1024, D},       {2048, D}, {0},
};
/* The smallest complex calls that it sends. */
static const size complex_48[] = {{48, C}, {48, Z}, {0}}, complex_60[] = {{60, C}, {60, Z}, {0}};
static const size complex_72[] = {{72, C}, {72, Z}, {0}};
static const size cpu_drop_in_pencils[] = {{1, D},  {3, D, QUICK}, {8, D},   {32, D},
                                           {96, D}, {128, D},      {512, D}, {0}};
static const size forwarded_pencils[] = {{256, D, QUICK}, {1024, D}, {0}};
static const size huge_pencils[] = {
    {2049, D}, {3000, D}, {4096, D}, {6000, D}, {8192, D}, {12000, D}, {16384, D}, {0},
};
static const size huge_complex_pencils[] = {
    {1401, Z}, {2048, Z}, {2049, Z}, {2050, Z, .drawn_up_to = 4095}, {4096, Z}, {8192, Z}, {0},
};
static const size order_32768[] = {{32768, D}, {0}};
static const size huge_partial_pencils[] = {{4096, D}, {8192, D}, {0}};
static const size tiny_pencils[] = {{3, D}, {8, D}, {12, D}, {16, D, QUICK}, {0}};
static const size order_3[] = {{3, D, QUICK}, {0}};
static const size order_2048[] = {{2048, D, QUICK}, {0}};
static const size crowd_pencils[] = {{32, D}, {64, D}, {128, D, QUICK}, {512, D}, {1024, D}, {0}};
static const size shared_pencils[] = {{128, D}, {512, D, QUICK}, {0}};
static const size order_64[] = {{64, D, QUICK}, {0}};
static const size order_40[] = {{40, D, QUICK}, {0}};
static const size cpu_pencils[] = {{8, D, QUICK}, {64, Z}, {256, D}, {0}};
static const size cpu_batches[] = {{8, D, QUICK, .count = 64}, {0}};

static const size long_vectors[] = {{100000000, D}, {200000000, S}, {0}};
/* Filling and checking the long ones would take up most of the quick form. */
static const size middling_vectors[] = {{10000000, D, QUICK}, {0}};
static const size short_vectors[] = {{1000, D, QUICK}, {1000, S}, {1000, I32}, {0}};
static const size cpu_vectors[] = {{1000, I32, QUICK}, {1000000, D}, {0}};

/* Comparisons */

static const comparison double_solves[] = {
    {"device", &solve_buffer, &cusolver_device, .largest_n = 31},
    {"device", &solve_buffer, &cusolver_device, .target = 3, ORDERS(32, 1024)},
    {"device", &solve_buffer, &cusolver_device, .target = 2.5, ORDERS(1025, 2048)},
    {"fortran", &solve_fortran, &cusolver_ordinary, .largest_n = 63},
    {"fortran", &solve_fortran, &cusolver_ordinary, .target = 2.5, ORDERS(64, 2048)},
    {"lapack-all", &solve_fortran, &lapack_all},
    {0},
};
static const comparison other_solves[] = {
    {"device", &solve_buffer, &cusolver_device, .target = 2.5},
    {"fortran", &solve_fortran, &cusolver_ordinary, ORDERS(512, 512)},
    {"lapack-all", &solve_fortran, &lapack_all, ORDERS(512, 512)},
    {0},
};
static const comparison values[] = {{"values", &solve_buffer, &cusolver_device}, {0}};
static const comparison batched[] = {{"batch", &solve_buffer, &cusolver_batched, .target = 2.5},
                                     {0}};

static const comparison host_solves[] = {
    {"alloc", &solve_alloc, &cusolver_pinned, .target = 1 / 1.05},
    {"ordinary", &solve_ordinary, &cusolver_ordinary, .target = 1},
    {"lapack-one", &solve_ordinary, &lapack_one},
    {0},
};
/* Where the daemon calls cuSOLVER too, these show what going through it costs. */
static const comparison forwarded_solves[] = {
    {"alloc", &solve_alloc, &cusolver_pinned, .target = 1 / 1.05},
    {"ordinary", &solve_ordinary, &cusolver_ordinary, .target = 1},
    {"fortran", &solve_fortran, &cusolver_ordinary, .target = 1},
    {"device", &solve_buffer, &cusolver_device},
    {0},
};
static const comparison huge_solves[] = {
    {"device", &solve_buffer, &cusolver_device, .target = 2.3},
    {"fortran", &solve_fortran, &cusolver_ordinary, .target = 2.3},
    {0},
};
static const comparison alone[] = {{"alone", &solve_buffer}, {0}};
static const comparison huge_complex[] = {{"device", &solve_buffer, &cusolver_device, .target = 2},
                                          {0}};
static const comparison huge_values[] = {{"values", &solve_buffer, &cusolver_device, .target = 3},
                                         {0}};
static const comparison huge_subsets[] = {{"subset", &solve_buffer, &cusolver_device, .target = 3},
                                          {0}};
#define NO_SLOWER .target = 1 / 1.03, .slack = 1e-6
#define DROP_IN_ROWS(on_device)                                                                    \
    {on_device, &solve_buffer, &cusolver_device, .target = 2, .smallest_n = 128},                  \
        {"drop-in", &drop_in_all, &cusolver_ordinary, .target = 2, .smallest_n = 128},             \
        {"drop-in-one", &drop_in_one, &lapack_one, NO_SLOWER, .largest_n = 1024},                  \
    {                                                                                              \
        "drop-in-all", &drop_in_all, &lapack_all, NO_SLOWER, .smallest_n = 80                      \
    }
static const comparison standard_solves[] = {DROP_IN_ROWS("standard"), {0}};
static const comparison subset_solves[] = {DROP_IN_ROWS("subset"), {0}};
static const comparison least_sent[] = {{"drop-in-one", &drop_in_one, &lapack_one, NO_SLOWER}, {0}};
static const comparison lone_solves[] = {
    {"lone", &solve_ordinary, &cusolver_ordinary, .target = 4},
    {"lone-1ms", &solve_ordinary, &cusolver_ordinary, .target = 4, .gap = 1e-3},
    {0},
};
static const comparison fresh[] = {{"fresh", &solve_fresh, &cusolver_fresh, .target = 100}, {0}};
static const comparison submit[] = {{"submit", &submit_alloc, &whole_solve, .target = 20}, {0}};

static const comparison adds[] = {
    {"device", &add_buffer, &device_copy, .target = 0.90},
    {"alloc", &add_alloc, &link_copy, .target = 0.85, .largest_n = 100000000},
    {"ordinary", &add_ordinary, &usual_add, .target = 2, .largest_n = 100000000},
    {0},
};
static const comparison lone_adds[] = {{"ordinary", &add_ordinary, &usual_add, .target = 2}, {0}};

static const comparison crowds[] = {
    {"many-mps", NULL, &many_mps, .target = 3, ORDERS(32, 32), &MANY_AGAINST_MPS},
    {"many-mps", NULL, &many_mps, ORDERS(33, 127), &MANY_AGAINST_MPS},
    {"many-mps", NULL, &many_mps, .target = 4, ORDERS(128, 1024), &MANY_AGAINST_MPS},
    {"many-lapack", NULL, &many_lapack, ORDERS(32, 127), &MANY_AGAINST_LAPACK},
    {"many-lapack", NULL, &many_lapack, .target = 3, ORDERS(128, 1024), &MANY_AGAINST_LAPACK},
    {0},
};
#define SHARE_ROW                                                                                  \
    {                                                                                              \
        "share", NULL, &other_user, .target = 45.0 / 55, .scene = &SHARE                           \
    }
#define TAIL_ROW                                                                                   \
    {                                                                                              \
        "p99", NULL, &bound, .target = 1, .scene = &TAIL                                           \
    }
#define RESTART_ROW                                                                                \
    {                                                                                              \
        "restart", NULL, &bound, .target = 1, .scene = &RESTART                                    \
    }
static const comparison shares[] = {SHARE_ROW, {0}};
static const comparison busy[] = {{"busy", NULL, &cusolver_ordinary, .scene = &BUSY}, {0}};
static const comparison disturbances[] = {TAIL_ROW, RESTART_ROW, {0}};

static const comparison cpu_crowds[] = {
    {"many-lapack", NULL, &many_lapack, .scene = &MANY_AGAINST_LAPACK},
    SHARE_ROW,
    {"busy", NULL, &lapack_one, .scene = &BUSY},
    TAIL_ROW,
    RESTART_ROW,
    {0},
};
static const comparison cpu_solves[] = {
    {"alloc", &solve_alloc, &lapack_one},
    {"fortran", &solve_fortran, &lapack_one},
    {"device", &solve_buffer, &lapack_one},
    {"lapack-one", &solve_ordinary, &lapack_one},
    {"lapack-all", &solve_fortran, &lapack_all},
    {"submit", &submit_alloc, &whole_solve},
    {0},
};
static const comparison cpu_standard[] = {
    {"standard", &solve_buffer, &lapack_one},
    {"drop-in-one", &drop_in_one, &lapack_one},
    {0},
};
static const comparison cpu_subsets[] = {
    {"subset", &solve_buffer, &lapack_one},
    {"drop-in-one", &drop_in_one, &lapack_one},
    {0},
};
static const comparison cpu_values[] = {{"values", &solve_ordinary, &lapack_one}, {0}};
static const comparison cpu_batched[] = {{"batch", &solve_ordinary, &lapack_one}, {0}};
static const comparison cpu_fresh[] = {{"fresh", &solve_fresh, &lapack_fresh}, {0}};
static const comparison cpu_adds[] = {
    {"alloc", &add_alloc, &add_loop},
    {"ordinary", &add_ordinary, &add_loop},
    {0},
};

/* `auto` is what a default user gets, so the targets for the smallest jobs apply to it. */
const group GROUPS[] = {
    {"auto", "lapack", &SOLVE, order_3, fresh, .has_targets = true},
    {"auto", "lapack", &SOLVE, tiny_pencils, lone_solves, .has_targets = true},
    {"auto", "add-cpu", &ADD, short_vectors, lone_adds, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, order_3, fresh},
    {"cuda", BY_SIZE, &SOLVE, tiny_pencils, lone_solves},
    {"cuda", "add-cuda", &ADD, short_vectors, lone_adds},
    {"cuda", BY_SIZE, &SOLVE, other_pencils, host_solves},
    {"cuda", BY_SIZE, &SOLVE, large_pencils, host_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, double_pencils, double_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, complex_pencils, other_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, single_pencils, other_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_VALUES, values_pencils, values},
    {"cuda", BY_SIZE, &SOLVE_STANDARD, drop_in_pencils, standard_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_TENTH, drop_in_pencils, subset_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, complex_48, least_sent, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_STANDARD, complex_60, least_sent, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_VALUES, complex_72, least_sent, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_TENTH, complex_72, least_sent, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, batches, batched, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, wide_batches, batched},
    {"cuda", BY_SIZE, &SOLVE, huge_pencils, huge_solves, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, huge_complex_pencils, huge_complex, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_VALUES, huge_partial_pencils, huge_values, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE_TENTH, huge_partial_pencils, huge_subsets, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, order_32768, alone},
    {"cuda", BY_SIZE, &SOLVE, order_2048, submit, .has_targets = true},
    {"cuda", "add-cuda", &ADD, middling_vectors, adds},
    {"cuda", "add-cuda", &ADD, long_vectors, adds, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, crowd_pencils, crowds, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, shared_pencils, shares, .has_targets = true},
    {"cuda", BY_SIZE, &SOLVE, shared_pencils, busy},
    {"cuda", BY_SIZE, &SOLVE, order_64, disturbances, .has_targets = true},
    {"cusolver", "cusolver", &SOLVE, forwarded_pencils, forwarded_solves, .has_targets = true},
    {"cpu", "lapack", &SOLVE, order_3, cpu_fresh},
    {"cpu", "lapack", &SOLVE, cpu_pencils, cpu_solves},
    {"cpu", "lapack", &SOLVE_VALUES, cpu_pencils, cpu_values},
    {"cpu", "lapack", &SOLVE_STANDARD, cpu_drop_in_pencils, cpu_standard},
    {"cpu", "lapack", &SOLVE_TENTH, cpu_drop_in_pencils, cpu_subsets},
    {"cpu", "lapack", &SOLVE, cpu_batches, cpu_batched},
    {"cpu", "lapack", &SOLVE, order_40, cpu_crowds},
    {"cpu", "add-cpu", &ADD, cpu_vectors, cpu_adds},
    {0},
};
