#include "client/cli/account.h"
#include "client/cli/doctor.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

/* As the group database has it; a process keeps the groups that it had at login. */
static bool is_enrolled(gid_t group)
{
    static gid_t groups[NGROUPS_MAX];
    int count = NGROUPS_MAX;
    const struct passwd *user = getpwuid(geteuid());
    if (!user || getgrouplist(user->pw_name, user->pw_gid, groups, &count) < 0)
        return false;
    while (count > 0 && groups[count - 1] != group)
        count--;
    return count > 0;
}

static void explain_refusal(const char *socket, const struct stat *file)
{
    account group = account_of_group(file->st_gid);
    if (!(file->st_mode & S_IWGRP) || file->st_uid == geteuid()) {
        finding(VERDICT_FAIL, "group", "%s belongs to %s, and its mode is %04o", socket,
                account_of_user(file->st_uid).name, file->st_mode & ACCESSPERMS);
        remedy("use the system's daemon or your own: unset EIGMUX_SOCKET, or run `eigmuxd &`");
    } else if (is_enrolled(file->st_gid)) {
        finding(VERDICT_FAIL, "group", "you joined the group %s after this login", group.name);
        remedy("log in again, or run newgrp %s", group.name);
    } else {
        finding(VERDICT_FAIL, "group", "%s is for the group %s, which you are not in", socket,
                group.name);
        remedy("sudo usermod --append --groups %s %s, and log in again", group.name,
               account_of_user(geteuid()).name);
    }
}

void doctor_check_group(const char *socket)
{
    struct stat file;
    if (stat(socket, &file) != 0) {
        if (errno == EACCES) {
            finding(VERDICT_FAIL, "group", "a folder on the way to %s is closed to you", socket);
            remedy("check $EIGMUX_SOCKET and $XDG_RUNTIME_DIR, which `su` leaves as they were");
        }
    } else if (eaccess(socket, W_OK) != 0) {
        explain_refusal(socket, &file);
    } else {
        finding(VERDICT_OK, "group", "you may use the socket (owner %s, group %s, mode %04o)",
                account_of_user(file.st_uid).name, account_of_group(file.st_gid).name,
                file.st_mode & ACCESSPERMS);
    }
}
