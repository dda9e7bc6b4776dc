"""The shell in a pseudo-terminal, with an emulator to say what a user would see."""

import pexpect
import pyte

from tests.support.commands import DQL, environment, eventually


class Terminal:
    def __init__(self, *arguments, **variables):
        self.screen = pyte.Screen(100, 200)
        self.written = b""
        self._stream = pyte.ByteStream(self.screen)
        variables = environment(LC_ALL="C.UTF-8", **variables)
        self.process = pexpect.spawn(DQL, list(arguments), env=variables, dimensions=(200, 100), timeout=60)
        self.process.delaybeforesend = None
        self.screen.write_process_input = self.process.send  # Answers questions about the cursor.
        self.wait_for_prompt()

    @property
    def lines(self):
        try:
            while True:
                self.written += (chunk := self.process.read_nonblocking(65536, 0.01))
                self._stream.feed(chunk)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return [line.rstrip() for line in self.screen.display]

    @property
    def typed(self):
        """The cursor's line, up to the cursor."""
        return self.lines[self.screen.cursor.y][: self.screen.cursor.x].rstrip()

    def type(self, keys):
        self.process.send(keys)

    def wait_until(self, condition):
        try:
            return eventually(condition, 60)
        except AssertionError:
            raise AssertionError("the screen shows:\n" + "\n".join(filter(None, self.lines))) from None

    def wait_for(self, text):
        self.wait_until(lambda: text in "\n".join(self.lines))

    def wait_for_prompt(self, below=-1, prompt="dql>"):
        self.wait_until(lambda: self.typed == prompt and self.screen.cursor.y > below)

    def enter(self, keys, prompt="dql>"):
        """Type, press Enter, and return what appears before the next prompt."""
        start = self.screen.cursor.y
        self.type(keys + "\r")
        self.wait_for_prompt(start, prompt)
        return "\n".join(self.lines[start + 1 : self.screen.cursor.y])

    def exit_status(self):
        self.wait_until(lambda: self.lines and not self.process.isalive())
        assert b"Traceback" not in self.written
        return self.process.exitstatus
