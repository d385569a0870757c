"""What the tests that drive Chromium share. Their fixtures are in tests/web/conftest.py."""

PATIENCE = 120_000
VIEWS = {
    "light": {"color_scheme": "light"},
    "dark": {"color_scheme": "dark"},
    "phone": {"viewport": {"width": 360, "height": 740}},
}


def press(within, name, role="button"):
    within.get_by_role(role, name=name, exact=True).first.click()


def expect_notice(page, words):
    page.locator(".notice", has_text=words).wait_for()
