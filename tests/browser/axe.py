"""Finds what stands in the way of people who use a screen reader or the keyboard, or see poorly."""

from tests.shared import ROOT

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
SERIOUS_PROBLEMS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""
# Colours are measured as they end up, not on their way there.
SETTLED = """() => document.getAnimations()
    .every((each) => each.playState !== "running" || each.effect.getTiming().iterations === Infinity)"""


def serious_problems(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page.wait_for_function(SETTLED)
        found += [f"{theme}: {each}" for each in page.evaluate(SERIOUS_PROBLEMS)]
    return found
