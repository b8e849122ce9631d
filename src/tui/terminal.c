#include "tui/terminal.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <unistd.h>

#include "tui/actions.h"
#include "tui/screen.h"

enum {
    ESCAPE_DELAY_MS = 25,
    WHEEL_LINES = 3,
    MOST_ERROR_BYTES = 4096,
};

/* Curses would deal with SIGTSTP inside its handler, allocating memory there. */
static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, SIGCONT};

static struct bell signal_bell;
static atomic_int ending_signal;
static atomic_bool suspending;

static void on_signal(int number)
{
    if (number == SIGTSTP) {
        suspending = true;
    } else if (number != SIGWINCH && number != SIGCONT) {
        ending_signal = number;
    }
    bell_ring(&signal_bell);
}

static void handle_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (size_t index = 0; index < COUNT_OF(SIGNALS); index++) {
        sigaction(SIGNALS[index], &action, NULL);
    }
}

int terminal_ending_signal(void)
{
    return ending_signal;
}

static void divert_errors(const struct terminal *terminal, bool diverted)
{
    if (terminal->real_errors >= 0) {
        dup2(diverted ? terminal->errors.rung : terminal->real_errors, STDERR_FILENO);
    }
}

/* Inside tmux or over ssh, TERM often names a terminal that sends these keys differently. */
static void define_common_keys(void)
{
    static const struct {
        const char *sequence;
        int key;
    } KEYS[] = {
        {"\033[1~", KEY_HOME}, {"\033[H", KEY_HOME}, {"\033OH", KEY_HOME}, {"\033[4~", KEY_END},
        {"\033[F", KEY_END},   {"\033OF", KEY_END},  {"\033[A", KEY_UP},   {"\033[B", KEY_DOWN},
        {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
    };
    for (size_t index = 0; index < COUNT_OF(KEYS); index++) {
        define_key(KEYS[index].sequence, KEYS[index].key);
    }
}

static bool start_curses(struct terminal *terminal, struct error *error)
{
    /* Standard input may have been the dump. */
    terminal->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal->keyboard) {
        return error_set(error, "browse needs a terminal, and has none to read keys from");
    }
    terminal->screen = newterm(NULL, stdout, terminal->keyboard);
    if (!terminal->screen) {
        return error_set(error, "cannot set up the terminal");
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    define_common_keys();
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    mouseinterval(0);
    /* After an event that is not asked for, getch waits for more input, in spite of nodelay. */
    mousemask(ALL_MOUSE_EVENTS | REPORT_MOUSE_POSITION, NULL);
    return true;
}

static bool open_errors(struct terminal *terminal, struct error *error)
{
    if (!isatty(STDERR_FILENO)) {
        return true;
    }
    if (!bell_open(&terminal->errors, error)) {
        return false;
    }
    terminal->real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    divert_errors(terminal, true);
    return true;
}

bool terminal_open(struct terminal *terminal, bool colour, struct error *error)
{
    *terminal = (struct terminal){.real_errors = -1};
    if (!bell_open(&terminal->bell, error)) {
        return false;
    }
    signal_bell = terminal->bell;
    handle_signals(on_signal);
    if (!start_curses(terminal, error) || !open_errors(terminal, error)) {
        terminal_close(terminal);
        bell_close(&terminal->bell);
        return false;
    }
    terminal->colour = colour && screen_prepare_colours();
    return true;
}

void terminal_lend(struct terminal *terminal, bool lent)
{
    if (lent != terminal->lent) {
        terminal->lent = lent;
        (void)(lent ? endwin() : refresh());
        divert_errors(terminal, !lent);
    }
}

static void suspend(struct terminal *terminal)
{
    bool lent = terminal->lent;
    /* Under a script, which stops first, the shell has the terminal already. */
    void (*before)(int) = signal(SIGTTOU, SIG_IGN);
    terminal_lend(terminal, true);
    signal(SIGTTOU, before);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    handle_signals(on_signal);
    terminal_lend(terminal, lent);
}

static void read_errors(const struct terminal *terminal, struct buffer *errors)
{
    char bytes[MOST_ERROR_BYTES];
    ssize_t length = read(terminal->errors.heard, bytes, sizeof bytes);
    if (length > 0) {
        buffer_append(errors, bytes, (size_t)length);
        buffer_drop_front(errors, width_less(errors->length, MOST_ERROR_BYTES));
    }
}

/* On macOS, poll does not work on a terminal. */
void terminal_wait(struct terminal *terminal, int timeout_ms, struct buffer *errors)
{
    int keyboard = fileno(terminal->keyboard);
    const int watched[] = {terminal->bell.heard, terminal->lent ? -1 : keyboard,
                           terminal->real_errors < 0 ? -1 : terminal->errors.heard};
    int highest = 0;
    fd_set readable;
    FD_ZERO(&readable);
    for (size_t index = 0; index < COUNT_OF(watched); index++) {
        if (watched[index] >= 0) {
            FD_SET(watched[index], &readable);
            highest = watched[index] > highest ? watched[index] : highest;
        }
    }
    struct timeval limit = {timeout_ms / 1000, (suseconds_t)(timeout_ms % 1000) * 1000};
    select(highest + 1, &readable, NULL, NULL, timeout_ms < 0 ? NULL : &limit);
    bell_silence(&terminal->bell);
    if (terminal->real_errors >= 0) {
        read_errors(terminal, errors);
    }
    if (atomic_exchange(&suspending, false)) {
        suspend(terminal);
    }
    if (!isatty(keyboard)) {
        ending_signal = SIGHUP; /* it has hung up, and only the session's leader may be told */
    }
}

/* Events that come together are announced by one key, and a press and its release become a click.
 */
static void deliver_mouse(struct browser *browser)
{
    for (MEVENT event; getmouse(&event) == OK;) {
        long distance = event.bstate & BUTTON4_PRESSED   ? -WHEEL_LINES
                        : event.bstate & BUTTON5_PRESSED ? WHEEL_LINES
                                                         : 0;
        if (distance ||
            event.bstate & (BUTTON1_PRESSED | BUTTON1_CLICKED | BUTTON1_DOUBLE_CLICKED)) {
            actions_point(browser, (size_t)event.x, (size_t)event.y, distance);
        }
    }
}

bool terminal_deliver(const struct terminal *terminal, struct browser *browser)
{
    int key = terminal->lent ? ERR : getch();
    if (key == KEY_MOUSE) {
        deliver_mouse(browser);
    } else if (key == '\f') {
        clearok(curscr, true);
    } else if (key != ERR) {
        actions_press(browser, key);
    }
    return key != ERR;
}

void terminal_size(size_t *width, size_t *height)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, true);
    }
    *width = (size_t)COLS;
    *height = (size_t)LINES;
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->screen) {
        terminal_lend(terminal, true);
        delscreen(terminal->screen);
    }
    if (terminal->keyboard && terminal->keyboard != stdin) {
        fclose(terminal->keyboard);
    }
    if (terminal->real_errors >= 0) {
        close(terminal->real_errors);
        bell_close(&terminal->errors);
    }
    handle_signals(SIG_DFL);
}
