"""Which request follows which page."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote, unquote_plus

import httpx

from runtime.access.errors import ActivityError
from runtime.access.http import Call
from runtime.access.urls import parse_url
from runtime.data.rest.api import Api
from runtime.data.rest.rules import NEXT_URL, Page, Place, Rules
from runtime.expressions import Json, text_of


class Pager:
    def __init__(self, rules: Rules, api: Api, url: str, call_to: Callable[[httpx.URL], Call]) -> None:
        """The URL and the call's headers may have placeholders."""
        self._rules, self._api, self._url, self._call_to = rules, api, url, call_to
        self._done = 0
        self._page_numbers: dict[bytes, int] = {}
        """By the digest of each step taken so far."""

    def first(self) -> Call | None:
        return self._request({}) if self._may_go_on() else None

    def after(self, call: Call, page: Page) -> Call | None:
        rules = self._rules
        self._done += 1
        if not self._may_go_on() or any(ends(page) for ends in rules.endings):
            return None
        values = {place: _scalar(probe(page)) for place, probe in rules.probes.items()}
        links = httpx.Response(200, headers=page.headers).links if rules.follows_links else {}
        next_url = values.pop(NEXT_URL, "") or links.get("next", {}).get("url")
        needs_url = NEXT_URL in rules.probes or not (values or rules.ranges)
        if not all(values.values()) or (needs_url and not next_url):
            return None
        url = parse_url(next_url, "The next page's URL", page.url) if next_url and needs_url else None
        following = self._request(values, url)
        self._refuse_endless(call, page, following)
        return following

    def _may_go_on(self) -> bool:
        in_range = all(self._done < len(numbers) for numbers in self._rules.ranges.values())
        return in_range and self._done != self._rules.most_requests

    def _refuse_endless(self, call: Call, page: Page, following: Call) -> None:
        """One request may rightly give many pages, as a cursor does, so only the same step again is a circle."""
        if self._rules.most_requests:
            return
        # An open range repeats no request, but past its end an API gives one page again and again.
        calls = () if self._rules.never_end else (call, following)
        step = page.root, [(str(each.url), each.headers) for each in calls]
        digest = hashlib.sha256(repr(step).encode()).digest()
        earlier = self._page_numbers.get(digest)
        if earlier and (calls or earlier == self._done - 1):
            raise ActivityError(
                f"Page {self._done} is the same as page {earlier}, so the paging would never end. Add an "
                "EndCondition or a MaxRequestNumber to the pagination rules."
            )
        self._page_numbers[digest] = self._done

    def _request(self, read: dict[Place, str], next_url: httpx.URL | None = None) -> Call:
        counted = {place: str(numbers[self._done]) for place, numbers in self._rules.ranges.items()}
        # What is read from a page is empty for the first.
        values = {place: "" for place in self._rules.probes if place != NEXT_URL} | read | counted
        url = self._url
        for place, value in values.items():
            if place.part != "headers":
                url = url.replace(place.placeholder, quote(value, safe=""))
        call = self._call_to(self._api.locate(url))
        for place, value in values.items():
            call = self._filled(call, place, value)
        return self._api.client.move(call, next_url) if next_url else call

    def _filled(self, call: Call, place: Place, value: str) -> Call:
        texts = call.headers.values() if place.part == "headers" else [self._url]
        if any(place.placeholder in text for text in texts):
            headers = {name: text.replace(place.placeholder, value) for name, text in call.headers.items()}
            return replace(call, headers=headers) if place.part == "headers" else call
        if place.name.startswith("{") or place.part == "absoluteurl":
            where = "an additional header" if place.part == "headers" else "the URL"
            raise ActivityError(f"A pagination rule fills {place.placeholder}, which must stand in {where}.")
        if place.part == "headers":
            return replace(call, headers=call.headers | {place.name.lower(): value}) if value else call
        return _with_parameter(call, place, value)


def _with_parameter(call: Call, place: Place, value: str) -> Call:
    """The other parameters keep their bytes, since a signature may cover them."""
    if not value:
        return call
    pairs = filter(None, call.url.query.decode().split("&"))
    others = [pair for pair in pairs if unquote_plus(pair.partition("=")[0]) != place.name]
    query = "&".join([*others, f"{quote(place.name, safe='$[]')}={quote(value, safe='')}"])
    return replace(call, url=call.url.copy_with(query=query.encode()))


def _scalar(value: Json) -> str:
    if isinstance(value, dict | list):
        raise ActivityError("A pagination rule's path leads to an object or an array. Lead it to one value.")
    return "" if value is False else text_of(value)
