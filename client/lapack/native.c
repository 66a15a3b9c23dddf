#include "client/lapack/native.h"

#include "client/lapack/say.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* An undefined symbol that nothing uses at run time. It makes `ld --as-needed` keep the LAPACK that
 * follows us on a link line, even if we define all of it that the program calls. */
__asm__(".globl ilaver_");

static const void *base_of(const void *address)
{
    Dl_info object;
    return dladdr(address, &object) ? object.dli_fbase : NULL;
}

/* The handle is never closed if something is found: a library that we have bound to, or bound
 * for, must stay where it is. */
static void *find_under(const char *library, const char *symbol)
{
    static const char ours;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (found && base_of(found) != base_of(&ours))
        return found;
    if (handle)
        dlclose(handle);
    return NULL;
}

/* Looks in the library that holds `address`, and in those that it needs. */
static void *find_near(const void *address, const char *symbol)
{
    Dl_info ignored;
    struct link_map *object;
    if (!dladdr1(address, &ignored, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    return find_under(object->l_name, symbol);
}

typedef struct search {
    int skip;
    char name[PATH_MAX];
} search;

static int copy_name(struct dl_phdr_info *object, size_t size __attribute__((unused)), void *data)
{
    search *s = data;
    if (s->skip-- > 0)
        return 0;
    *stpncpy(s->name, object->dlpi_name, sizeof s->name - 1) = '\0';
    return 1;
}

/* One name at a time, since dlopen must not be called with dl_iterate_phdr's lock held. */
static void *find_anywhere(const char *symbol)
{
    void *found = NULL;
    search s;
    for (int index = 0; !found && (s.skip = index, dl_iterate_phdr(copy_name, &s)); index++)
        found = find_under(s.name, symbol);
    return found;
}

/* Both widths have the same names. ilaver writes three integers, and a 32-bit one leaves half of
 * a wider slot as it was. */
static bool proves_32_bits(const routine *r, const void *function)
{
    void (*ilaver)(void *, void *, void *);
    *(void **)&ilaver = find_near(function, r->version_symbol);
    _Alignas(int64_t) int32_t version[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    if (ilaver)
        ilaver(version[0], version[1], version[2]);
    return version[0][0] > 0 && version[0][1] == -1;
}

/* The dynamic linker's order: the global scope, then what the caller's library needs, which is
 * where Python's modules have theirs. A global LAPACK of the other width came too late to have
 * been the caller's. After a tail call the site may have none near it. */
static void *find_function(const routine *r, const void *site)
{
    void *global = dlsym(RTLD_NEXT, r->symbol), *near = find_near(site, r->symbol);
    if (global && (!near || proves_32_bits(r, global) == proves_32_bits(r, near)))
        return global;
    return near ? near : find_anywhere(r->symbol);
}

static native resolve(const routine *r, const void *site)
{
    native own = {.site = site, .function = find_function(r, site)};
    if (!own.function) {
        say("the program has no LAPACK of its own with %s: link a shared one after "
            "libeigmux-lapack, with -Wl,--no-as-needed",
            r->symbol);
        exit(127);
    }
    own.has_32_bit_integers = proves_32_bits(r, own.function);
    own.serves_daemon = find_near(site, "eigmux_backend") != NULL;
    dlerror();
    return own;
}

native native_find(const routine *r, native_list *sites, const void *site)
{
    for (const native *known = *sites; known; known = known->next)
        if (known->site == site)
            return *known;
    const native own = resolve(r, site);
    native *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = own;
        while (!atomic_compare_exchange_weak(sites, &kept->next, kept))
            continue;
    }
    return own;
}

/* The longest routine takes 24 addresses and 3 lengths. Linux's calling conventions leave the
 * stack to the caller, so the shorter ones ignore what they have no use for. */
enum { WORDS = 27 };
#define NINE(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7], (a)[8]
#define NINE_WORDS                                                                                 \
    uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,        \
        uintptr_t

void native_call(const native *own, const call *c)
{
    uintptr_t words[WORDS];
    int count = 0;
    for (argument which = 0; which < ARGUMENTS; which++)
        if (routine_takes(c->routine, which))
            words[count++] = (uintptr_t)c->arguments[which];
    while (count < WORDS)
        words[count++] = 1;
    void (*function)(NINE_WORDS, NINE_WORDS, NINE_WORDS);
    *(void **)&function = own->function;
    function(NINE(words), NINE(words + 9), NINE(words + 18));
}
