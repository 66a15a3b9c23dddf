/* Every group, with the slow ones last. The file NAME.c defines run_NAME. */
#ifndef CONFORMANCE_GROUPS_H
#define CONFORMANCE_GROUPS_H

/* clang-format off */
#define FOR_EACH_GROUP(X) \
    X(measures) X(sizes) X(layout) X(hard) X(graded) X(lapack_types) X(repeat) X(batches) \
    X(subsets) X(files) X(failures) X(add) X(memory) X(reports) X(jobs) X(concurrency) \
    X(long_batch) X(large) X(endurance) X(huge_add)
/* clang-format on */

#define DECLARE_GROUP(name) int run_##name(void);
FOR_EACH_GROUP(DECLARE_GROUP)

#endif
