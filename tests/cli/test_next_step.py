"""A bare `hardwon` says how things stand, and the one next thing to do."""

import pytest
from support.hooks import Claude

pytestmark = pytest.mark.sqlite


def test_it_leads_from_a_new_machine_to_daily_use(machine, invoke):
    shop = machine.repo("shop")

    def next_step():
        done = invoke([], cwd=shop)
        assert done.exit_code == 0
        _, step = done.stdout.split("Next: ")
        return step

    assert "`hardwon init`" in next_step() and not machine.data.exists()
    machine.run("init", "--client", "claude-code", "--yes")
    assert "restart" in next_step()
    Claude(machine, shop).start()
    assert "`hardwon remember" in next_step()
    invoke("remember 'Use tabs'", cwd=shop)
    assert "`hardwon ask" in next_step() and "1 instruction" in invoke([], cwd=shop).stdout
    for key in ("pref:pm=npm", "pref:pm=pnpm"):
        invoke(["observe", key], cwd=shop)
    assert "`hardwon review`" in next_step()
    with machine.connect(cwd=shop) as tools:
        tools.text("init_loop", session_id="fix-upload", objective="Mend the upload")
        tools.text("report_blocker", session_id="fix-upload", reason="Which bucket?")
    assert "Which bucket?" in next_step() and "`hardwon loop resume fix-upload" in next_step()
    machine.configure("capture = false")
    assert "config.toml" in next_step()
