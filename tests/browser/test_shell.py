import re

from playwright.sync_api import expect

from tests.builders import pipeline, wait


def test_search_theme_and_signing_out(open_studio):
    filed = pipeline("Nightly load", [wait("Found")])
    filed["properties"]["folder"] = {"name": "Sales/Daily"}
    studio = open_studio(pipeline("P", []), filed)
    page = studio.page
    link = page.get_by_role("navigation", name="Resources", exact=True).get_by_role(
        "link", name="Nightly load"
    )
    expect(link).to_be_hidden()
    page.keyboard.press("Control+k")
    studio.field("Open a resource").fill("night")
    page.keyboard.press("Enter")
    studio.expect_nodes("Found")
    expect(link).to_have_attribute("aria-current", "page")

    studio.button("Dark theme").click()
    page.reload()
    expect(page.locator(".react-flow")).to_have_css("color-scheme", "dark")

    studio.button("Sign out").click()
    expect(page).to_have_url("/sign-in/")


def test_a_lapsed_session_leads_to_signing_in_and_back(open_studio):
    studio = open_studio(pipeline("P", [wait("A")]))
    studio.provokes("401")
    studio.page.context.clear_cookies()
    studio.page.keyboard.press("v")  # Validate, unless a request of the page's own has come first.
    expect(studio.page).to_have_url(re.compile("/sign-in/"))
    studio.enter("Sign-in link or token", studio.server.token)
    studio.expect_nodes("A")
