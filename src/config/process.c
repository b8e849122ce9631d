#include "config/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/map.h"
#include "base/moment.h"
#include "base/text.h"

extern char **environ;

enum {
    OUTPUT_LIMIT = 4 << 20,
    SILENT_LIMIT_MS = 3000,
};

/* macOS has no pipe2, so no thread may start a child while another's pipe is still inheritable. */
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

static char *const *build_arguments(struct arena *arena, const struct process *process)
{
    struct strings words = {0};
    LIST_PUSH(arena, words, process->program);
    LIST_EACH (argument, process->arguments) {
        LIST_PUSH(arena, words, *argument);
    }
    LIST_PUSH(arena, words, NULL);
    return (char *const *)words.items;
}

static void set_variable(struct arena *arena, struct map *variables, const char *assignment)
{
    map_put(arena, variables, arena_strndup(arena, assignment, strcspn(assignment, "=")),
            (void *)assignment);
}

static char *const *build_environment(struct arena *arena, const struct process *process)
{
    struct map variables = {0};
    for (char **assignment = environ; *assignment; assignment++) {
        set_variable(arena, &variables, *assignment);
    }
    LIST_EACH (assignment, process->environment) {
        set_variable(arena, &variables, *assignment);
    }
    char **assignments = ARENA_ARRAY(arena, char *, variables.count + 1);
    size_t count = 0;
    MAP_EACH (entry, &variables) {
        assignments[count++] = entry->value;
    }
    return assignments;
}

/* Gives 0 or an error number. */
static int spawn(const struct process *process, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!process->interactive) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (process->silent) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }

    /* A child would inherit our ignoring of SIGPIPE, which breaks shell pipelines. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    struct arena scratch = {0};
    int problem =
        posix_spawn(child, process->program, &actions, &attributes,
                    build_arguments(&scratch, process), build_environment(&scratch, process));
    arena_free(&scratch);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool start(const struct process *process, pid_t *child, int *output, struct error *error)
{
    int ends[2];
    pthread_mutex_lock(&start_lock);
    if (pipe(ends) != 0) {
        error_write(error, "cannot be started: %s", strerror(errno));
        pthread_mutex_unlock(&start_lock);
        return false;
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    int problem = spawn(process, ends[1], child);
    pthread_mutex_unlock(&start_lock);
    close(ends[1]);
    if (problem) {
        close(ends[0]);
        return error_set(error, "cannot be started: %s", strerror(problem));
    }
    *output = ends[0];
    return true;
}

static bool has_exited(pid_t child)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

/* Reads until the pipe ends or the child does: a browser that it opened may keep the pipe. */
static bool collect(const struct process *process, pid_t child, int input, struct buffer *output,
                    struct error *error)
{
    int64_t deadline = steady_milliseconds() + SILENT_LIMIT_MS;
    while (!process->silent || steady_milliseconds() < deadline) {
        bool exited = has_exited(child);
        int ready = poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, exited ? 0 : 100);
        if (ready <= 0) {
            if (exited && ready == 0) {
                return true;
            }
            continue;
        }
        char chunk[4096];
        ssize_t length = read(input, chunk, sizeof chunk);
        if (length <= 0) {
            return length == 0 || error_set(error, "cannot be read: %s", strerror(errno));
        }
        buffer_append(output, chunk, (size_t)length);
        if (output->length > OUTPUT_LIMIT) {
            return error_set(error, "printed more than %d MiB", OUTPUT_LIMIT >> 20);
        }
    }
    return error_set(error, "took more than %d seconds", SILENT_LIMIT_MS / 1000);
}

bool process_run(const struct process *process, struct buffer *output, struct error *error)
{
    pid_t child = 0;
    int input = -1;
    if (!start(process, &child, &input, error)) {
        return false;
    }
    bool collected = collect(process, child, input, output, error);
    if (!collected) {
        kill(child, SIGKILL);
    }
    close(input);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!collected) {
        return false;
    }
    if (WIFSIGNALED(status)) {
        return error_set(error, "was ended by signal %d", WTERMSIG(status));
    }
    return WEXITSTATUS(status) == 0 ||
           error_set(error, "failed with exit code %d", WEXITSTATUS(status));
}
