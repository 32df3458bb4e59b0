"""Drives the debugger's part of the studio."""

from playwright.sync_api import expect


class Debugger:
    def __init__(self, studio):
        self.studio = studio
        self.pane = studio.page.get_by_role("complementary", name="Debugger")
        self.bar = studio.region("Shown run")

    def section(self, title):
        return self.pane.get_by_role("region", name=title, exact=True)

    def from_menu(self, activity, item):
        self.studio.node(activity).click(button="right", position={"x": 20, "y": 12})
        self.studio.menu(item)

    def gutter(self, activity):
        return self.studio.node(activity).locator("button[aria-label=Breakpoint]")

    def break_at(self, activity, condition=None):
        if condition is None:
            self.studio.node(activity).hover()
            self.gutter(activity).click()
        else:
            self.from_menu(activity, "Break when…")
            expect(self.studio.field("Condition")).to_be_focused()
            self.studio.field("Condition").fill(condition)
            self.submit("Set breakpoint")
        expect(self.gutter(activity)).to_have_attribute("aria-pressed", "true")

    def submit(self, action):
        button = self.studio.dialog.get_by_role("button", name=action, exact=True)
        button.click()
        expect(button).to_be_hidden()

    def expect_stop(self, activity, how="before"):
        expect(self.pane.get_by_role("status", name="Stop")).to_have_text(f"Paused {how} {activity}")
        self.expect_mark(activity, "Paused")

    def expect_mark(self, activity, label):
        expect(self.studio.node(activity)).to_have_attribute("data-mark", label)

    def expect_unmarked(self, activity):
        expect(self.studio.node(activity).and_(self.studio.page.locator(":not([data-mark])"))).to_be_visible()

    def expect_ended(self, status):
        expect(self.bar.get_by_role("img", name=status, exact=True)).to_be_visible()

    def watch(self, expression):
        """Gives the place of its value."""
        self.studio.field("Expression to watch").fill(expression)
        self.studio.button("Watch").click()
        return self.pane.locator("[data-watch]", has_text=expression).locator("pre, p")

    def open_details(self, activity):
        self.studio.button(f"Details of {activity}").first.click()
        expect(
            self.studio.dialog.get_by_role("button", name="a pin").or_(self.studio.button("Unpin"))
        ).to_be_visible()

    def close_details(self):
        self.studio.dialog.get_by_role("button", name="Close", exact=True).click()
        expect(self.studio.dialog).to_be_hidden()

    def save_as_test(self, name):
        self.studio.button("Save as test").click()
        self.studio.dialog.get_by_label("Name").fill(name)
        self.submit("Save")
        expect(self.studio.page.get_by_text(f"Saved the test {name}", exact=True)).to_be_visible()
