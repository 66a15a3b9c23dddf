/* strtod knows neither Fortran's exponents nor text without a NUL, and is slow on 17 digits. So
 * up to 19 digits are multiplied by the first 64 bits of their power of ten, and strtod decides
 * only where that product is too near a tie. The idea is Eisel's and Lemire's. */
#include "client/cli/decimal.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 19,   /* fit in 64 bits */
    MAX_POWER = 288,     /* up to here, such digits give neither a subnormal nor an overflow */
    PRODUCT_ERROR = 4,   /* bounds the error of the product, in units of its 64th bit */
    MAX_DIGITS = 1400,   /* more than the longest double written out in full */
    MAX_EXPONENT = 99999 /* beyond it, every such number is zero or infinite */
};

/* significand × 2^exponent, with the top bit set. */
typedef struct binary {
    uint64_t significand;
    int exponent;
} binary;

static binary powers_of_ten[2 * MAX_POWER + 1];

static void fill_powers(void)
{
    for (int power = -MAX_POWER; power <= MAX_POWER; power++) {
        char text[16];
        int exponent;
        snprintf(text, sizeof text, "1e%d", power);
        long double fraction = frexpl(strtold(text, NULL), &exponent);
        powers_of_ten[power + MAX_POWER] = (binary){(uint64_t)(fraction * 0x1p64L), exponent - 64};
    }
}

void decimal_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
}

static bool round_quickly(uint64_t digits, int64_t power, double *value)
{
    if (digits == 0 || (power == 0 && digits <= INT64_MAX)) {
        *value = (double)(int64_t)digits;
        return true;
    }
    if (LDBL_MANT_DIG < 64 || power < -MAX_POWER || power > MAX_POWER)
        return false;
    binary ten = powers_of_ten[power + MAX_POWER];
    int shift = __builtin_clzll(digits);
    uint64_t product = (uint64_t)((unsigned __int128)(digits << shift) * ten.significand >> 64);
    int slack = !(product >> 63);
    product <<= slack;

    const int spare = 64 - DBL_MANT_DIG, tie = 1 << (spare - 1);
    int rest = (int)(product % (1U << spare));
    if (abs(rest - tie) <= PRODUCT_ERROR)
        return false;
    /* The significand's leading bit, and a carry from rounding, add themselves to the exponent. */
    int biased = ten.exponent + 127 - shift - slack + DBL_MAX_EXP - 2;
    uint64_t bits = ((uint64_t)biased << (DBL_MANT_DIG - 1)) + (product >> spare) + (rest > tie);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static double round_slowly(span whole, span fraction, int64_t power)
{
    char text[MAX_DIGITS + 32];
    snprintf(text, sizeof text, "%.*s%.*se%lld", (int)span_size(whole), whole.at,
             (int)span_size(fraction), fraction.at, (long long)power);
    return strtod(text, NULL);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_sign(char c)
{
    return c == '-' || c == '+';
}

/* Joins neighbouring digits into pairs, pairs into fours, and those into one number. */
static bool take_eight_digits(const char *text, uint64_t *digits)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word) ^ 0x3030303030303030;
    if ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0)
        return false;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    return true;
}

/* Appends a run of digits to `digits`, which may wrap. */
static inline span take_digits(span text, uint64_t *digits)
{
    const char *p = text.at;
    while (text.end - p >= 8 && take_eight_digits(p, digits))
        p += 8;
    for (; p < text.end && is_digit(*p); p++)
        *digits = *digits * 10 + (uint64_t)(*p - '0');
    return (span){text.at, p};
}

static bool digits_are_exact(span whole, span fraction)
{
    size_t count = span_size(whole) + span_size(fraction);
    for (const char *p = whole.at; count > EXACT_DIGITS && (*p == '0' || *p == '.'); p++)
        count -= *p == '0';
    return count <= EXACT_DIGITS;
}

/* Returns its digits, or none. Fortran drops the letter from an exponent of three digits. */
static span take_exponent(span text, bool has_point, int64_t *exponent)
{
    const span none = {text.at, text.at};
    const char *p = text.at;
    if (span_size(text) < 2)
        return none;
    bool has_letter = (*p | 0x20) == 'e' || (*p | 0x20) == 'd' || (*p | 0x20) == 'q';
    if (!has_letter && !(has_point && is_sign(*p)))
        return none;
    p += has_letter;
    bool negative = *p == '-';
    p += is_sign(*p);

    const char *first = p;
    int64_t size = 0;
    for (; p < text.end && is_digit(*p); p++)
        size = size > MAX_EXPONENT ? size : size * 10 + (*p - '0');
    if (has_letter ? p == first : p - first != 3)
        return none;
    *exponent = negative ? -size : size;
    return (span){first, p};
}

const char *decimal_parse(span text, decimal *number)
{
    if (text.at == text.end)
        return NULL;
    uint64_t digits = 0;
    span whole = take_digits((span){text.at + is_sign(*text.at), text.end}, &digits);
    bool has_point = whole.end < text.end && *whole.end == '.';
    span fraction = {whole.end, whole.end};
    if (has_point)
        fraction = take_digits((span){whole.end + 1, text.end}, &digits);
    size_t count = span_size(whole) + span_size(fraction);
    if (count == 0 || count > MAX_DIGITS)
        return NULL;

    int64_t power = 0;
    span exponent = take_exponent((span){fraction.end, text.end}, has_point, &power);
    power -= (int64_t)span_size(fraction);
    double size;
    if (!digits_are_exact(whole, fraction) || !round_quickly(digits, power, &size))
        size = round_slowly(whole, fraction, power);
    /* Signs come in no order that a branch could predict. */
    static const double signs[] = {1, -1};
    *number = (decimal){size * signs[*text.at == '-'], span_size(fraction), span_size(exponent)};
    return exponent.end;
}

/* The whole number nearest to size × 10^power, which must have 17 or 18 digits at most. */
static uint64_t scale_by_ten(binary size, int power)
{
    binary ten = powers_of_ten[power + MAX_POWER];
    unsigned __int128 product = (unsigned __int128)size.significand * ten.significand;
    return ((uint64_t)(product >> (-size.exponent - ten.exponent - 1)) + 1) / 2;
}

/* The reverse of take_eight_digits. 10486 / 2^20 and 103 / 2^10 divide by 100 and by 10. */
static void print_eight_digits(char *out, uint64_t number)
{
    uint64_t word = number / 10000 | number % 10000 << 32;
    uint64_t leading = word * 10486 >> 20 & 0x0000007f0000007f;
    word = leading | (word - leading * 100) << 16;
    leading = word * 103 >> 10 & 0x000f000f000f000f;
    word = htole64(leading | (word - leading * 10) << 8 | 0x3030303030303030);
    memcpy(out, &word, sizeof word);
}

static inline char *print_digits(char *out, uint64_t number, int count)
{
    int left = count;
    for (; left >= 8; left -= 8, number /= 100000000)
        print_eight_digits(out + left - 8, number % 100000000);
    for (; left > 0; left--, number /= 10)
        out[left - 1] = (char)('0' + number % 10);
    return out + count;
}

char *decimal_print(char out[DECIMAL_PRINTED_BYTES], double value, int digits)
{
    if (value == 0)
        return stpcpy(out, signbit(value) ? "-0" : "0");
    if (LDBL_MANT_DIG < 64 || !(fabs(value) > 1e-250 && fabs(value) < 1e250))
        return out + snprintf(out, DECIMAL_PRINTED_BYTES, "%.*e", digits - 1, value);
    int twos;
    uint64_t significand = (uint64_t)(int64_t)(frexp(fabs(value), &twos) * 0x1p63) << 1;
    binary size = {significand, twos - 64}, limit = powers_of_ten[digits + MAX_POWER];
    int tens = (int)floor((twos - 1) * (M_LN2 / M_LN10)); /* right, or one too low */
    uint64_t number = scale_by_ten(size, digits - 1 - tens);
    if (number >= limit.significand >> -limit.exponent)
        number = scale_by_ten(size, digits - 1 - ++tens);

    *out = '-';
    out += value < 0;
    char *end = print_digits(out + 1, number, digits);
    out[0] = out[1];
    out[1] = '.';
    *end++ = 'e';
    *end++ = tens < 0 ? '-' : '+';
    return print_digits(end, (uint64_t)abs(tens), abs(tens) < 100 ? 2 : 3);
}
