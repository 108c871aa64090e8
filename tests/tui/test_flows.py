"""A high-level chart in the app, by keys."""

from tests.tui.driver import running


async def test_from_the_graph_to_a_scenario_and_to_an_implied_one():
    async with running("example:boiler") as app:
        await app.press("right")
        assert "[[Terminate]]" in await app.screen()
        await app.press("enter")
        assert app.bench.document.showing == "Register"
        await app.press("escape c")
        assert "an implied scenario of 5 steps" in await app.screen()
        await app.press("enter")
        assert "✗ query" in await app.screen()
        await app.press("q escape m")
        assert app.project.names[-4:] == ["Control", "Sensor", "Database", "Actuator"]
