/* The names of users and groups. One that has none goes by its number. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include <sys/types.h>

typedef struct account {
    char name[64];
} account;

account account_of_user(uid_t user);
account account_of_group(gid_t group);

#endif
