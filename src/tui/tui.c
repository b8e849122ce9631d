#include "tui/tui.h"

#include "base/moment.h"
#include "base/text.h"
#include "tui/screen.h"
#include "tui/terminal.h"
#include "tui/worker.h"

enum {
    /* Details usually come this soon, and a frame without them would only flicker. */
    ANSWER_PATIENCE_MS = 4,
    NOTICE_MS = 20000,
    CLOCK_MS = 1000,
};

struct tui {
    struct terminal terminal;
    struct browser browser;
    struct worker *worker;
    int64_t notice_until;
};

static void compose(struct tui *tui)
{
    size_t width;
    size_t height;
    terminal_size(&width, &height);
    browser_compose(&tui->browser, width, height);
}

static bool take_news(struct tui *tui, struct error *error)
{
    struct news news = worker_collect(tui->worker, &tui->browser.standings);
    tui->browser.status = news.status;
    terminal_lend(&tui->terminal, news.wants_terminal);
    if (news.wants_terminal) {
        worker_lend_terminal(tui->worker);
    }
    compose(tui);
    return !news.failed || error_set(error, "%s", news.error.message);
}

static void take_keys(struct tui *tui)
{
    struct browser *browser = &tui->browser;
    while (!browser->quitting && terminal_deliver(&tui->terminal, browser)) {
        compose(tui);
    }
    worker_order(tui->worker, &(struct orders){browser->focus, browser->widen, browser->reread});
    browser->reread = false;
}

static void wait_for(struct tui *tui, int timeout_ms)
{
    struct buffer *notice = &tui->browser.notice;
    uint64_t before = hash_text(buffer_text(notice));
    terminal_wait(&tui->terminal, timeout_ms, notice);
    if (hash_text(buffer_text(notice)) != before) {
        tui->notice_until = steady_milliseconds() + NOTICE_MS;
    } else if (steady_milliseconds() >= tui->notice_until) {
        buffer_truncate(notice, 0);
    }
}

static bool run(struct tui *tui, struct error *error)
{
    struct browser *browser = &tui->browser;
    bool waited = true;
    while (!terminal_ending_signal()) {
        if (!take_news(tui, error)) {
            return false;
        }
        take_keys(tui);
        if (browser->quitting) {
            break;
        }
        waited = !waited && !browser_is_answered(browser);
        if (!waited && !tui->terminal.lent) {
            screen_draw(browser, tui->terminal.colour);
        }
        bool ticking = browser->status.state == MIRROR_STALE || browser->notice.length;
        wait_for(tui, waited ? ANSWER_PATIENCE_MS : ticking ? CLOCK_MS : -1);
    }
    return true;
}

static const char *place_of(const struct source *source)
{
    if (source->http) {
        return text_or(source->connection.context, source->connection.server);
    }
    const char *slash = strrchr(source->file, '/');
    return slash && slash[1] ? slash + 1 : source->file;
}

struct tui_ending tui_run(struct source *source, const struct selection *selection, bool colour,
                          struct error *error)
{
    struct tui tui = {.browser = {place_of(source), selection->namespace,
                                  .active = selection->namespace ? PANE_QUOTAS : PANE_NAMESPACES}};
    if (!terminal_open(&tui.terminal, colour, error)) {
        return (struct tui_ending){.failed = true};
    }
    tui.worker = worker_start(source, selection, &tui.terminal.bell, error);
    struct tui_ending ending = {.failed = !tui.worker || !run(&tui, error)};
    terminal_close(&tui.terminal);
    ending.signal = terminal_ending_signal();
    ending.source_taken = tui.worker && !worker_stop(tui.worker);
    browser_free(&tui.browser);
    if (!ending.source_taken) {
        bell_close(&tui.terminal.bell);
    }
    return ending;
}
