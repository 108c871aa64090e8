"""The user's theme, keys and plugins, put into effect."""

from __future__ import annotations

from dataclasses import replace

from lotus_tui.model.errors import LotusError
from lotus_tui.plugins import discovery
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.shell.commands import command, rebind
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.terminal import settings
from lotus_tui.tui.terminal.theme import (
    DEFAULT,
    MONOCHROME,
    SIXTEEN_COLOURS,
    Theme,
    load_theme,
    shipped_theme,
    theme_files,
)


def apply_settings(bench: Workbench) -> None:
    """Whatever is wrong with them is reported once the app is up, and the rest still applies."""
    problems = [plugin.complaint for plugin in discovery.load_plugins() if plugin.fault]
    try:
        _use(bench, _first_theme(bench))
    except LotusError as error:
        problems.append(str(error))
    try:
        bench.settings = settings.read_settings()
    except LotusError as error:
        problems.append(str(error))
    problems += rebind(bench.settings.keys)
    bench.console.findings += [Finding(problem, Tone.WARNING) for problem in problems]


def _first_theme(bench: Workbench) -> Theme:
    if bench.app.no_color:
        return replace(shipped_theme(MONOCHROME), ascii_only=False)
    has_few_colours = bench.app.console.color_system in ("standard", "windows")
    return load_theme(
        settings.remembered_theme() or (SIXTEEN_COLOURS if has_few_colours else DEFAULT)
    )


def _use(bench: Workbench, theme: Theme) -> None:
    bench.theme = replace(theme, ascii_only=theme.ascii_only or bench.needs_ascii)


@command("theme", "Choose a theme")
async def choose_theme(bench: Workbench) -> None:
    def preview(theme: Theme | None) -> None:
        if theme and theme.name != bench.theme.name:
            _use(bench, theme)
            bench.layout.invalidate()

    before = bench.theme
    choices = sorted(map(_choice, theme_files()), key=lambda each: each.label != before.name)
    try:
        chosen = await pick(bench, "Theme", narrowing(choices), preview=preview, rows=len(choices))
    except LotusError:
        bench.theme = before
        bench.layout.invalidate()
        raise
    if chosen:
        switch_theme(bench, chosen.name)


def switch_theme(bench: Workbench, name: str) -> None:
    _use(bench, load_theme(name))
    bench.layout.invalidate()
    settings.remember_theme(name)


def _choice(name: str) -> Choice[Theme | None]:
    try:
        theme = load_theme(name)
    except LotusError as error:
        return Choice(name, None, "broken", error.message)
    return Choice(name, theme, theme.description)


@command("plugins", "List the plugins, and the folder that they go in")
def list_plugins(bench: Workbench) -> None:
    bench.log(*discovery.report().findings)
