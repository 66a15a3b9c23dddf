/* The test problem is a string of linear finite elements, whose eigenvalues are known. */
#include "client/cli/doctor.h"
#include "client/cli/residual.h"
#include "proto/vigil.h"

#include <float.h>
#include <math.h>

/* Large enough for `auto` to keep it on the GPU */
enum { ORDER = 256 };

/* The bounds that the service promises, for ‖A‖ = 4, ‖B‖ = 6, ‖B⁻¹‖ = 1/2 and λ < 2 */
static const double largest_residual = 3 * 16 * DBL_EPSILON, largest_error = 80 * 16 * DBL_EPSILON;

static bool make_tridiagonal(matrix *m, double diagonal, double beside)
{
    if (!matrix_alloc(m, EIGMUX_FLOAT64, ORDER, ORDER))
        return false;
    double(*entries)[ORDER] = m->data;
    for (int k = 0; k < ORDER; k++) {
        entries[k][k] = diagonal;
        if (k > 0)
            entries[k][k - 1] = entries[k - 1][k] = beside;
    }
    return true;
}

static int count_wrong(const double *values)
{
    int wrong = 0;
    for (int k = 0; k < ORDER; k++) {
        double cosine = cos(M_PI * (k + 1) / (ORDER + 1));
        wrong += !(fabs(values[k] - (1 - cosine) / (2 + cosine)) <= largest_error);
    }
    return wrong;
}

static void solve_and_judge(eigmux *mux, int device, double timeout, solution *s)
{
    eigmux_problem problem = solution_problem(s);
    problem.device = EIGMUX_ON_DEVICE(device);
    problem.deadline = timeout;
    double start = vigil_now();
    if (eigmux_solve(mux, &problem) != 0) {
        finding(VERDICT_FAIL, "solve", "device %d: %s", device, eigmux_last_error());
        remedy("read the daemon's log, and see in `eigmux top` and nvidia-smi who uses the GPU");
        return;
    }
    double milliseconds = (vigil_now() - start) * 1e3;
    int wrong = count_wrong(s->values);
    residual r;
    if (residual_consume(s, &r) && wrong == 0 && r.value <= largest_residual) {
        finding(VERDICT_OK, "solve", "device %d: n = %d, route %s, %.1f ms, residual %.1e", device,
                ORDER, eigmux_last_route(), milliseconds, r.value);
        return;
    }
    finding(VERDICT_FAIL, "solve", "device %d, route %s: %d wrong eigenvalues, residual %.1e",
            device, eigmux_last_route(), wrong, r.value);
    remedy("do not use this daemon: check the GPU with nvidia-smi -q, and report this as a bug");
}

void doctor_check_solve(eigmux *mux, const eigmux_status_info *status, double timeout)
{
    for (int device = 0; device < status->devices; device++) {
        double values[ORDER] = {0};
        solution s = {.values = values};
        if (make_tridiagonal(&s.a, 2, -1) && make_tridiagonal(&s.b, 4, 1) &&
            matrix_alloc(&s.vectors, EIGMUX_FLOAT64, ORDER, ORDER))
            solve_and_judge(mux, device, timeout, &s);
        else
            finding(VERDICT_FAIL, "solve", "not enough memory for the test problem");
        solution_free_matrices(&s);
    }
}
