#include "client/cli/account.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>

static account named(const char *name, unsigned number)
{
    account a;
    if (name)
        snprintf(a.name, sizeof a.name, "%s", name);
    else
        snprintf(a.name, sizeof a.name, "%u", number);
    return a;
}

account account_of_user(uid_t user)
{
    const struct passwd *entry = getpwuid(user);
    return named(entry ? entry->pw_name : NULL, user);
}

account account_of_group(gid_t group)
{
    const struct group *entry = getgrgid(group);
    return named(entry ? entry->gr_name : NULL, group);
}
