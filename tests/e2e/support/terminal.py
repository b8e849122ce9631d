"""The browser under a shell in a tmux server of its own, driven by keys and read as a screen."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from .plugin import SANITIZER_REPORT, clean_environment, plugin_path
from .waiting import wait_until

PROMPT = "ready>"


class Terminal:
    """A context manager. `log` is the browser's standard error, unless that is the screen."""

    def __init__(self, arguments, environment=None, size=(80, 24), redirect="2>log"):
        self._folder = tempfile.TemporaryDirectory(prefix="browse-")
        self.folder = Path(self._folder.name)
        self._environment = clean_environment(PS1=PROMPT)
        variables = clean_environment(**{"TERM": "tmux-256color", **(environment or {})})
        command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()),
                   plugin_path(), "browse", *arguments]
        (self.folder / "log").touch()
        (self.folder / "run").write_text(
            f"echo $$ >pid; exec {shlex.join(map(str, command))} {redirect}\n")
        self._size = size

    def __enter__(self):
        self.tmux("new-session", "-d", "-x", self._size[0], "-y", self._size[1], "-c", self.folder,
                  "sh", "-i")
        self.shows(PROMPT)
        self._modes = self.modes()
        self.press("sh run", "Enter")
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        log = self.log
        self._folder.cleanup()
        assert not SANITIZER_REPORT.search(log), log

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *words]
        return subprocess.check_output([str(word) for word in command], text=True,
                                       env=self._environment)

    def describe(self, template):
        return self.tmux("display-message", "-p", template).strip()

    def modes(self):
        """All that a full-screen program changes, and has to put back."""
        with open(self.describe("#{pane_tty}"), "rb", buffering=0) as device:
            settings = subprocess.check_output(["stty", "-g"], stdin=device)
        return settings, self.describe(
            "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}")

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def mouse(self, button, column, row):
        """Button 0 is the left one, and 64 and 65 are the wheel. For an xterm's TERM."""
        self.press("-l", f"\x1b[<{button};{column + 1};{row + 1}M")
        if button < 64:
            self.press("-l", f"\x1b[<{button};{column + 1};{row + 1}m")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def shows(self, *patterns, without=None):
        """Waits for a screen that matches every pattern, and returns it."""
        def matching():
            screen = self.screen()
            unwanted = without and re.search(without, screen)
            return not unwanted and all(re.search(each, screen) for each in patterns) and screen
        try:
            return wait_until(matching, f"{patterns} without {without}", timeout=60)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen()}\n{self.log[-3000:]}") from None

    def await_shell(self):
        wait_until(lambda: self.modes() == self._modes, "the terminal to be restored", timeout=60)
        self.shows(rf"(?s)sh run.*{PROMPT}\s*\Z")

    def exit_code(self):
        self.await_shell()
        self.press("echo exit=$?.", "Enter")
        return int(re.search(r"exit=(\d+)\.", self.shows(r"exit=\d+\."))[1])

    def quit(self):
        """A leak would change the exit code."""
        self.press("q")
        assert self.exit_code() == 0, self.log
