#include "tui/bell.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool bell_open(struct bell *bell, struct error *error)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    }
    for (size_t index = 0; index < COUNT_OF(ends); index++) {
        fcntl(ends[index], F_SETFD, FD_CLOEXEC);
        fcntl(ends[index], F_SETFL, O_NONBLOCK);
    }
    *bell = (struct bell){ends[0], ends[1]};
    return true;
}

void bell_ring(const struct bell *bell)
{
    int before = errno;
    if (write(bell->rung, "", 1) < 0) {
        errno = before; /* a full pipe is ringing already */
    }
}

void bell_silence(const struct bell *bell)
{
    char bytes[64];
    while (read(bell->heard, bytes, sizeof bytes) > 0) {
    }
}

void bell_close(const struct bell *bell)
{
    close(bell->heard);
    close(bell->rung);
}
