"""One queue of everything that the user does, read in order by whoever is asking.

Because a prompt reads from the same queue as the commands, keys typed ahead (over a slow link,
or pasted) always reach the prompt that they were meant for.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import NamedTuple


class Press(NamedTuple):
    key: str
    """The character typed, or Textual's name for a key that has none (and for `space`)."""
    text: str = ""
    """What the key or paste would insert in a text."""


Gesture = Callable[[], Awaitable[None]]
"""Something to do that no key asked for, such as the answer to a click."""


class Keyboard:
    def __init__(self) -> None:
        self._waiting: deque[Press | Gesture] = deque()
        self._arrived = asyncio.Event()
        self.idle = asyncio.Event()
        """Set while everything done so far has been dealt with."""

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def put(self, event: Press | Gesture) -> None:
        self.put_all([event])

    def put_all(self, events: Iterable[Press | Gesture], *, first: bool = False) -> None:
        if first:
            self._waiting.extendleft(reversed(list(events)))
        else:
            self._waiting.extend(events)
        if self._waiting:
            self.idle.clear()
            self._arrived.set()

    async def arrives_within(self, seconds: float) -> bool:
        """Whether a key does. Gestures do not count."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not any(isinstance(event, Press) for event in self._waiting):
                    self._arrived.clear()
                    await self._arrived.wait()
                return True
        return False

    async def get(self, *, busy: bool = False) -> Press | Gesture:
        while not self._waiting:
            if not busy:
                self.idle.set()
            self._arrived.clear()
            await self._arrived.wait()
        return self._waiting.popleft()
