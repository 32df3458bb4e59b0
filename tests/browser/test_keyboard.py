"""Nothing here moves the pointer or sets the focus: every step is a key."""

from playwright.sync_api import expect

from tests.browser.studio import dependencies


class Typist:
    def __init__(self, studio):
        self.studio, self.page = studio, studio.page
        self.press, self.type = studio.page.keyboard.press, studio.page.keyboard.type

    def tab_to(self, locator):
        expect(locator).to_be_attached()
        for _ in range(60):
            if locator.evaluate("element => element === document.activeElement"):
                return
            self.press("Tab")
        raise AssertionError(f"Tab never reached {locator}")

    def add(self, type_, name):
        self.press("a")
        self.type(type_)
        self.press("Enter")
        expect(self.page.locator(".react-flow__node.selected")).to_be_focused()
        self.press("F2")
        expect(self.studio.field("Name")).to_be_focused()
        self.type(name)
        self.press("Enter")
        expect(self.studio.node(name)).to_be_visible()
        self.press("Alt+c")

    def set(self, **values):
        self.press("e")
        self.press("ArrowRight")
        for label, text in values.items():
            self.tab_to(self.studio.field(label))
            self.press("Control+a")
            self.type(text)
        self.press("Alt+c")

    def go_to(self, name):
        self.press("g")
        self.studio.pick(name)
        expect(self.page.get_by_role("group", name=name, exact=True)).to_be_focused()

    def connect(self, source, condition, target):
        self.go_to(source)
        self.press("c")
        self.studio.pick(target)
        self.studio.pick(f"On {condition}")


def test_a_pipeline_is_built_and_run_without_a_mouse(open_studio):
    studio = open_studio({"name": "Other", "properties": {"activities": []}})
    keys = Typist(studio)
    studio.command("New pipeline")
    expect(studio.dialog.get_by_label("Name")).to_be_focused()
    keys.type("P")
    keys.press("Enter")
    expect(studio.page.get_by_role("heading", name="P", exact=True)).to_be_visible()
    expect(studio.dialog).to_be_hidden()

    keys.add("fail", "Break")
    keys.set(**{"Fail message": "On purpose", "Error code": "7"})
    keys.add("wait", "Never")
    keys.add("foreach", "Loop")
    keys.set(Items="@range(0, 2)")
    keys.press("o")
    keys.add("wait", "Inner")
    keys.set(**{"Wait time (seconds)": "0"})
    keys.press("u")
    keys.add("wait", "Last")
    keys.set(**{"Wait time (seconds)": "0"})
    keys.connect("Break", "success", "Never")
    keys.connect("Break", "failure", "Loop")
    keys.connect("Never", "skip", "Last")
    keys.connect("Loop", "completion", "Last")
    expect(studio.edge("Completed")).to_have_count(1)
    assert {name: dependencies(each) for name, each in studio.activities("P").items()} == {
        "Break": {},
        "Never": {"Break": ["Succeeded"]},
        "Loop": {"Break": ["Failed"]},
        "Last": {"Never": ["Skipped"], "Loop": ["Completed"]},
    }

    keys.press("Control+Enter")
    expect(studio.run_status).to_have_text("Succeeded")
    studio.expect_statuses(Break="Failed", Never="Skipped", Loop="Succeeded", Last="Succeeded")

    keys.go_to("Inner")
    keys.press("m")
    studio.pick("P (top level)")
    keys.go_to("Inner")
    keys.press("i")
    studio.pick("Loop to Last")
    expect(studio.edge("Succeeded")).to_have_count(2)
    assert dependencies(studio.activities("P")["Inner"]) == {"Loop": ["Completed"]}
