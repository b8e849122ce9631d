/* An empty folder and environment for tests that read configuration. */
#pragma once

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "config/connection.h"
#include "unit.h"

#define SANDBOX_TEST(name) cmocka_unit_test_setup_teardown(name, sandbox_enter, sandbox_leave)

/* The configuration layer looks no further into PEM than its first line. */
#define PEM(label) "-----BEGIN " label "-----\n"

/* A kubeconfig with one of everything, given more fields of its cluster and of its user. */
#define KUBECONFIG(cluster, user)                                                                  \
    "current-context: here\n"                                                                      \
    "contexts: [{name: here, context: {cluster: lab, user: me}}]\n"                                \
    "clusters: [{name: lab, cluster: {server: 'https://lab.invalid', " cluster "}}]\n"             \
    "users: [{name: me, user: {" user "}}]\n"

static struct {
    struct arena arena;
    char folder[PATH_MAX]; /* the working directory, and HOME */
} sandbox;

static inline void sandbox_clear_environment(void)
{
    static const char *const names[] = {"KUBECONFIG",
                                        "KUBERC",
                                        "KUBECTL_KUBERC",
                                        "KUBECTL_PATH",
                                        "KUBERNETES_SERVICE_HOST",
                                        "KUBERNETES_SERVICE_PORT",
                                        "POD_NAMESPACE",
                                        "HTTPS_PROXY",
                                        "HTTP_PROXY",
                                        "ALL_PROXY",
                                        "NO_PROXY"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        unsetenv(names[index]);
        unsetenv(text_lower(&sandbox.arena, names[index]));
    }
}

/* Makes these "NAME=VALUE;NAME=VALUE", or NULL, the only variables that configuration reads. */
static inline void sandbox_set_environment(const char *assignments)
{
    sandbox_clear_environment();
    struct strings parts = text_split(&sandbox.arena, text_or(assignments, ""), ";");
    LIST_EACH (part, parts) {
        size_t length = strcspn(*part, "=");
        setenv(arena_strndup(&sandbox.arena, *part, length), *part + length + 1, 1);
    }
}

static inline int sandbox_enter(void **state)
{
    (void)state;
    char *folder =
        arena_printf(&sandbox.arena, "%s/kubectl-quota-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    sandbox_clear_environment();
    bool entered = mkdtemp(folder) && chdir(folder) == 0 &&
                   getcwd(sandbox.folder, sizeof sandbox.folder) &&
                   setenv("HOME", sandbox.folder, 1) == 0 && mkdir(".kube", 0700) == 0;
    return entered ? 0 : -1;
}

static inline int sandbox_remove(const char *path, const struct stat *status, int type,
                                 struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static inline int sandbox_leave(void **state)
{
    (void)state;
    arena_free(&sandbox.arena);
    return chdir("/") || nftw(sandbox.folder, sandbox_remove, 8, FTW_DEPTH | FTW_PHYS);
}

/* The file is executable, in case it is a script. */
static inline void sandbox_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(chmod(path, 0700), 0);
}

static inline void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("expected \"%s\" in: %s", part, text);
    }
}

/* Tests put this word in every credential. */
static inline void assert_keeps_secret(const char *message)
{
    if (strstr(message, "s3cret")) {
        fail_msg("a credential shows in: %s", message);
    }
}
