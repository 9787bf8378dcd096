"""A child process that may do anything, and a build that is one."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from queue import Empty, SimpleQueue
from typing import IO, Self

from ..formats.files import parse_json
from ..model.conventions import Grants
from ..model.errors import InputError, brief
from ..model.wording import plain
from .capabilities import is_large
from .cases import Case
from .protocol import Garbled, Reply, read_reply
from .replies import PROTOCOL, Outcome, judge_body

LONGEST_REPLY = 1 << 24  # bytes
LARGE_TIMEOUTS = 6  # a large case may take so many, since a slow build is not a wrong one
LONGEST_OUTPUT = 1 << 28  # bytes, of a command that is run to its end
ERRORS_KEPT = 1 << 14  # bytes, from the end of standard error


class Breakdown(Exception):
    """The process gave no reply."""


class TimedOut(Breakdown):
    pass


def with_last_words(breakdown: Breakdown, errors: str) -> str:
    """JavaScript and Java put a stack of lines "  at ..." after the cause, which would hide it."""
    lines = [line for line in errors.splitlines() if not re.fullmatch(r"\s*|\s+at .*", line)]
    said = plain(" | ".join(lines[-3:])[-300:])
    return f"{breakdown}; its standard error ends: {said}" if said else str(breakdown)


class Child:
    """A running command that is spoken to in lines. All that it starts ends with it."""

    def __init__(
        self,
        command: Sequence[str],
        folder: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment,
                start_new_session=True,  # it and all that it starts are one group, to be killed
            )
        except OSError as error:
            raise InputError(f"cannot start {brief(command[0])}: {error.strerror}") from None
        self._tail = bytearray()
        self._listener = threading.Thread(
            target=_keep_tail, args=(self._process.stderr, self._tail), daemon=True
        )
        self._listener.start()

    @property
    def errors(self) -> str:
        """The end of its standard error. It is complete once the process is stopped."""
        return self._tail.decode(errors="replace")

    def send(self, request: bytes) -> SimpleQueue[bytes]:
        """Write the request, which may be empty. Returns where the next line of output will be."""
        reply: SimpleQueue[bytes] = SimpleQueue()
        # In a thread, so that a process that never reads cannot block us while we write.
        arguments = self._process, request, reply
        threading.Thread(target=_exchange, args=arguments, daemon=True).start()
        return reply

    def receive(self, reply: SimpleQueue[bytes], timeout: float) -> str:
        """Wait for the line that `send` has promised, or raise a `Breakdown`."""
        try:
            line = reply.get(timeout=timeout)
        except Empty:
            raise TimedOut(f"timed out: no reply within {timeout:g} s") from None
        if not line:
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = self._process.wait(0.5)
                raise Breakdown(f"crashed: it ended with status {status} and no reply")
            raise Breakdown("it closed its output without a reply")
        if len(line) >= LONGEST_REPLY:
            raise Breakdown(f"garbled: a line of more than {LONGEST_REPLY >> 20} MB")
        return line.decode(errors="replace").removeprefix("\ufeff")

    def finish(self, request: bytes, timeout: float) -> str:
        """Make the request its whole input. Returns its whole output, or raises a `Breakdown`."""
        child = self._process
        stdout = child.stdout
        assert stdout is not None
        reply: SimpleQueue[bytes] = SimpleQueue()
        # In two threads, since it may print before it has read everything.
        threading.Thread(target=_write_last, args=(child.stdin, request), daemon=True).start()
        threading.Thread(target=lambda: reply.put(stdout.read(LONGEST_OUTPUT)), daemon=True).start()
        try:
            output = reply.get(timeout=timeout)
            if len(output) == LONGEST_OUTPUT:
                raise Breakdown(f"it printed more than {LONGEST_OUTPUT >> 20} MB")
            if status := child.wait(timeout):
                raise Breakdown(f"it ended with status {status}")
        except (Empty, subprocess.TimeoutExpired):
            raise TimedOut(f"it did not end within {timeout:g} s") from None
        finally:
            self.stop()
        return output.decode("utf-8-sig", errors="replace")

    def stop(self, grace: float = 0) -> None:
        """Give it `grace` seconds to end by itself, and then kill its group."""
        child = self._process
        assert child.stdin is not None and child.stdout is not None
        try:
            if grace:
                with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                    child.stdin.close()
                    child.wait(grace)
        finally:
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
            child.wait()
        self._listener.join(0.5)
        # A pipe that an escaped process still holds would block whoever closes it.
        threading.Thread(target=_close, args=(child.stdin, child.stdout), daemon=True).start()


class BuildProcess:
    """Starts the command at once, and again after a breakdown when there is a case to ask.

    `grants` has the conventions that the caller allows this build.
    """

    def __init__(
        self, command: Sequence[str], timeout: float, grants: Grants | None = None
    ) -> None:
        self.command = list(command)
        self.timeout = timeout
        self.grants = grants or {}
        self.has_replied = False
        self.timeouts = 0
        self._child: Child | None = None
        self._errors = ""  # of the process that was stopped last
        self._sent: tuple[Case, SimpleQueue[bytes]] | None = None  # and where its reply will be

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, error: object, *details: object) -> None:
        self._stop(grace=0.5 if error is None else 0)

    def outcome(
        self, case: Case, strict: bool, *, explain: bool = True, upcoming: Case | None = None
    ) -> Outcome:
        """The build works on the `upcoming` case while its reply to this one is judged."""
        try:
            reply = self._ask(case)
        except Breakdown as breakdown:
            self.timeouts += isinstance(breakdown, TimedOut)
            return Outcome(case, "failed", PROTOCOL, with_last_words(breakdown, self._errors))
        self.has_replied = True
        if upcoming is not None:
            self._send(upcoming)
        return judge_body(case, reply, strict, self.grants, explain)

    def refuses(self, case: Case) -> bool:
        """Does it answer `unsupported`? Nothing is judged."""
        return self._ask(case).kind == "unsupported"

    def _ask(self, case: Case) -> Reply:
        if self._sent is not None and self._sent[0] is not case:
            with contextlib.suppress(Breakdown):  # it will be asked again in its turn
                self._ask(self._sent[0])
        _, lines = self._sent or self._send(case)
        self._sent = None
        try:
            return self._receive(case, lines)
        except Breakdown:
            self._stop(grace=0)
            raise

    def _send(self, case: Case) -> tuple[Case, SimpleQueue[bytes]]:
        child = self._child or self._start()
        self._sent = case, child.send(json.dumps(case.shared_request).encode() + b"\n")
        return self._sent

    def _receive(self, case: Case, lines: SimpleQueue[bytes]) -> Reply:
        assert self._child is not None
        timeout = self.timeout * (LARGE_TIMEOUTS if is_large(case) else 1)
        text = self._child.receive(lines, timeout)
        try:
            return read_reply(parse_json(text), case.id)
        except InputError as error:
            raise Breakdown(f"garbled: {brief(text.strip())}: {error}") from None
        except Garbled as problem:
            raise Breakdown(f"garbled: {problem}") from None

    def _start(self) -> Child:
        self._child = Child(self.command)
        return self._child

    def _stop(self, grace: float) -> None:
        child = self._child
        self._child = None
        if child is not None:
            child.stop(grace)
            self._errors = child.errors


def _exchange(child: subprocess.Popen[bytes], request: bytes, lines: SimpleQueue[bytes]) -> None:
    assert child.stdin is not None and child.stdout is not None
    line = b""
    with contextlib.suppress(OSError, ValueError):
        child.stdin.write(request)
        child.stdin.flush()
    with contextlib.suppress(OSError, ValueError):
        while (line := child.stdout.readline(LONGEST_REPLY)) in (b"\n", b"\r\n"):
            pass
    lines.put(line)


def _write_last(stream: IO[bytes], request: bytes) -> None:
    with contextlib.suppress(OSError, ValueError), stream:
        stream.write(request)


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 1 << 16):
            tail[:] = (tail + chunk)[-ERRORS_KEPT:]


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with contextlib.suppress(OSError):
            stream.close()
