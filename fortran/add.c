/* Vector adds on views of any rank. */
#include "fortran/calls.h"
#include "fortran/failure.h"
#include "fortran/operand.h"

static int check_operands(const view *a, const view *b, const view *c)
{
    if (a->place == VIEW_ABSENT || b->place == VIEW_ABSENT || c->place == VIEW_ABSENT)
        return failure_raise(EIGMUX_EINVAL, "an add needs all of a, b and c");
    TRY(view_check(a, "a"));
    if (a->type != EIGMUX_INT32 && a->type != EIGMUX_FLOAT32 && a->type != EIGMUX_FLOAT64)
        return failure_raise(EIGMUX_EINVAL,
                             "a is %s, but must be integer(int32), real(real32) or real(real64)",
                             view_describe(a).text);
    TRY(view_check_like(b, "b", a));
    return view_check_like(c, "c", a);
}

int add_views(eigmux *mux, const view *a, const view *b, const view *c)
{
    TRY(check_operands(a, b, c));
    operand left = {0}, right = {0}, sum = {0};
    int status = operand_open(&left, a, "a", OPERAND_PACKED);
    if (status == 0)
        status = operand_open(&right, b, "b", OPERAND_PACKED);
    if (status == 0)
        status = operand_open(&sum, c, "c", OPERAND_PACKED);
    if (status == 0)
        status = eigmux_add(mux, a->type, view_elements(a), &left.array, &right.array, &sum.array);
    operand_close_input(&left);
    operand_close_input(&right);
    operand_close_output(&sum);
    return status;
}
