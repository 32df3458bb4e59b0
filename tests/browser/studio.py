"""Drives the studio as a user does, and reads back what it wrote."""

import json
from urllib.parse import quote

from playwright.sync_api import expect

from tests.browser.axe import serious_problems


class Studio:
    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder
        self.canvas = page.locator(".react-flow__pane")
        self.dialog = page.get_by_role("dialog")
        self.attempts = page.get_by_role("table", name="Activity runs").locator("tbody tr")
        self.run_status = page.get_by_role("status", name="Run status")
        self.save_status = page.get_by_role("status", name="Saving")
        self._errors = []
        self._provoked = []
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self._errors.append(line.text))
        page.request.get(f"/?token={server.token}")

    def in_new_tab(self):
        """Errors in its console count as this one's."""
        other = Studio(self.page.context.new_page(), self.server, self.folder)
        other._errors = self._errors
        return other

    def provokes(self, text):
        """The browser logs every refused request. This names one that the test brings about."""
        self._provoked.append(text)

    def unexpected_errors(self):
        return [error for error in self._errors if not any(text in error for text in self._provoked)]

    def wait_until(self, condition):
        """Polls through the page, which lets Playwright deliver its events meanwhile."""
        for _ in range(300):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise TimeoutError("The condition never held.")

    def open(self, pipeline=None):
        self.page.goto(f"/pipelines/{quote(pipeline)}" if pipeline else "/")
        expect(self.canvas if pipeline else self.save_status).to_be_visible()

    def open_resource(self, kind, name):
        self.page.goto(f"/resources/{kind}/{quote(name)}")
        expect(self.page.get_by_role("heading", name=name, exact=True)).to_be_visible()

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def create(self, name, search):
        """Fills in the open New dialog of a dataset or linked service."""
        self.dialog.get_by_label("Name").fill(name)
        self.field("Search types").fill(search)
        self.button("Create").click()
        expect(self.page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        expect(self.dialog).to_be_hidden()

    def upload(self, name, text):
        with self.page.expect_file_chooser() as chooser:
            self.button("Upload files").click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(
            self.page.locator("input, textarea, select, .cm-content")
        )

    def node(self, name):
        return self.page.locator(f"[data-activity={json.dumps(name, ensure_ascii=False)}]")

    def edge(self, condition):
        return self.page.locator(f'[data-condition="{condition}"]')

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def menu(self, item):
        self.page.get_by_role("menuitem", name=item, exact=True).click()

    def pick(self, text):
        """Answers the question that the command palette asks, by keys alone."""
        search = self.dialog.get_by_role("textbox")
        expect(search).to_be_focused()
        answered = self.page.get_by_role("dialog", name=search.get_attribute("placeholder"))
        self.page.keyboard.type(text)
        expect(answered.locator("[data-selected]")).to_contain_text(text, ignore_case=True)
        self.page.keyboard.press("Enter")
        expect(answered).to_be_hidden()

    def command(self, text):
        self.page.keyboard.press("F1")
        self.pick(text)

    def choose(self, label, option):
        self.field(label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def select(self, name):
        self.node(name).click(position={"x": 20, "y": 12})
        expect(self.page.get_by_role("region", name=f"Settings of {name}")).to_be_visible()

    def deselect(self):
        self.canvas.click(position={"x": 600, "y": 6})

    def palette(self, label):
        return self.page.get_by_role("region", name="Palette").get_by_role("button", name=label, exact=True)

    def drop(self, label, x, y):
        self.palette(label).drag_to(self.canvas, target_position={"x": x, "y": y})

    def add(self, label, name, x, y):
        self.drop(label, x, y)
        self.tab("General")
        self.enter("Name", name)
        expect(self.node(name)).to_be_visible()

    def connect(self, source, condition, target):
        self.node(source).locator(f'[data-handleid="{condition}"]').hover()
        self.page.mouse.down()
        box = self.node(target).bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20, steps=4)
        self.page.mouse.up()

    def point_on_edge(self, condition):
        return (
            self.edge(condition)
            .locator("path")
            .first.evaluate(
                """path => {
                const { x, y } = path.getPointAtLength(path.getTotalLength() / 4)
                    .matrixTransform(path.getScreenCTM());
                return [x, y];
            }"""
            )
        )

    def click_edge(self, condition, button="left"):
        self.page.mouse.click(*self.point_on_edge(condition), button=button)

    def expect_accessible(self):
        problems = serious_problems(self.page)
        assert not problems, "\n".join(problems)

    def expect_statuses(self, **statuses):
        for name, status in statuses.items():
            expect(self.node(name)).to_have_attribute("data-status", status)

    def expect_nodes(self, *names):
        expect(self.page.locator("[data-activity]")).to_have_count(len(names))
        for name in names:
            expect(self.node(name)).to_be_visible()

    def export(self, item):
        self.button("Export").click()
        with self.page.expect_download() as download:
            self.menu(item)
        return download.value

    def saved(self, name, kind="pipeline"):
        """The document on disk, once the studio says that all is saved."""
        expect(self.save_status).to_have_text("Saved")
        return json.loads((self.folder / kind / f"{name}.json").read_text(encoding="utf-8"))

    def activities(self, pipeline):
        return {each["name"]: each for each in self.saved(pipeline)["properties"]["activities"]}

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def dependencies(activity):
    return {each["activity"]: each["dependencyConditions"] for each in activity["dependsOn"]}
