"""Keeps the manual's screens real: `python -m docs.screens`, from the root of the checkout.

In a page, `<!-- app 80x18 FILE -->` starts the app, a `keys` block or `<!-- keys ... -->` is typed
into it, and the block after `<!-- screen -->` is what it then shows.
"""

import asyncio
import os
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.tui.driver import running

ROOT = Path(__file__).resolve().parent.parent
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if "<!-- app " in page.read_text("utf-8")
]

_APP = re.compile(r"<!-- app (\d+)x(\d+) (\S+) -->")
_STEP = re.compile(
    r"^```keys\n(?P<shown>.*?)^```"
    r"|<!-- keys (?P<hidden>.*?) -->"
    r"|<!-- screen -->\n```text\n(?P<screen>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
_KEY = re.compile(r" ?<([\w+]+)> ?|\n")


async def with_real_screens(text):
    parts = re.split(r"(?=<!-- app )", text)
    return "".join([parts[0], *[await _with_one_start(part) for part in parts[1:]]])


async def _with_one_start(text):
    width, height, file = _APP.search(text).groups()
    pieces, done = [], 0
    async with running(file, size=(int(width), int(height))) as app:
        for step in _STEP.finditer(text):
            if step["screen"] is None:
                await _type(app, step["shown"] or step["hidden"])
            else:
                rows = (await app.screen()).splitlines()
                pieces += [text[done : step.start("screen")], *(f"{r.rstrip()}\n" for r in rows)]
                done = step.end("screen")
    return "".join(pieces) + text[done:]


async def _type(app, keys):
    pieces = _KEY.split(keys)
    for text, name in zip(pieces[::2], [*pieces[1::2], None], strict=True):
        await app.type(text)
        await app.press((name or "").lower().replace("esc", "escape"))


if __name__ == "__main__":
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ.update(XDG_STATE_HOME=folder, XDG_CONFIG_HOME=folder)
            page.write_text(asyncio.run(with_real_screens(page.read_text("utf-8"))), "utf-8")
