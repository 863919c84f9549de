"""The page under audit, with all that is known about it. Nothing is read or fetched until it is needed."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Optional, TypeVar

from . import providers, robots, schema
from .decoding import NOT_TEXT, read_bytes, read_text
from .fetching import EndlessRedirects, Fetcher, Refused, Response, endpoint, is_url
from .markup import unescape
from .model import Request, SeoError, Settings
from .page import Page, absolute, url_key
from .providers import Serp, Vitals
from .robots import Access
from .topics import Topics

T = TypeVar("T")


class Subject:
    """The page of one request, with its search results, vitals, robots.txt and sitemap."""

    def __init__(self, request: Request, settings: Settings) -> None:
        if request.url and not endpoint(request.url):
            raise SeoError(f"{request.url}: not a URL. Give the page's full http or https address.")
        self.request = request
        self.settings = settings
        self.fetcher = Fetcher(settings)
        self.given = request.target if is_url(request.target) else None  # the one URL that may be private

    @cached_property
    def response(self) -> Response:
        if self.given:
            return self.fetcher.get(self.given, self.given)
        return Response(self.request.url, read_bytes(self.request.target))

    @cached_property
    def page(self) -> Page:
        """The parsed page. Refuses an error page, whose facts would pass for those of the page that was asked for."""
        if not 200 <= (self.response.status or 200) < 300:
            raise SeoError(f"{self.given}: HTTP {self.response.status}. Check the URL, or give a saved copy as a file.")
        page = Page(self.response)
        if "\0" in page.source and not page.document.elements:
            raise SeoError(f"{self.request.target}: {NOT_TEXT}")
        return page

    @cached_property
    def structured(self) -> schema.StructuredData:
        return schema.read(self.page)

    @cached_property
    def vitals(self) -> Optional[Vitals]:
        if self.request.psi:
            return providers.recorded_vitals(self.request.psi)
        # A file may differ from whatever is live at the URL that it names, so that URL is not measured unasked.
        return self._unless_offline(lambda: providers.live_vitals(self.given or self.request.url, self.fetcher))

    @cached_property
    def serp(self) -> Optional[Serp]:
        if self.request.serp:
            recorded = providers.recorded_serp(self.request.serp, self.settings.serp_limit)
            return replace(recorded, query=self.request.query or recorded.query)
        query = self.request.query or self.theme
        return self._unless_offline(lambda: providers.live_serp(query, self.settings.serp_limit, self.fetcher))

    def _unless_offline(self, ask: Callable[[], Optional[T]]) -> Optional[T]:
        """Calls a service. Under --offline, one that is out of reach gives None."""
        try:
            return ask()
        except Refused:
            if self.settings.allow_external:
                raise
            return None

    @property
    def theme(self) -> str:
        """What the page says that it is about."""
        return next((heading.text for heading in self.page.headings if heading.level == 1), self.page.title or "")

    @cached_property
    def topics(self) -> Optional[Topics]:
        """The competitors' topics; None if no headings are known. The page is not its own competitor."""
        if self.serp is None:
            return None
        competitors = [result for result in self.serp.results if not self.page.is_self(result.url)]
        topics = Topics(competitors, self.serp.query or self.theme)
        return topics if topics.shared else None

    @cached_property
    def access(self) -> Access:
        """What robots.txt says. As for Google, one that is missing allows all and one that fails forbids all."""
        if self.request.robots:
            url = self._final_url(self.given) if self.given else self.page.url
            if url is None:
                raise SeoError(f"{self.request.target}: robots.txt applies to a URL, and it names none. Give --url.")
            return robots.access(robots.text_of(read_bytes(self.request.robots)), self.request.agent, url)
        if not self.given:
            return Access(None, "no robots.txt was given")
        url = self.response.url or self.given
        try:
            response = self.fetcher.get(absolute(url, "/robots.txt"), self.given)
        except Refused as error:
            return Access(None, str(error))
        except EndlessRedirects:
            return Access(True, "robots.txt redirects too often, which counts as missing and allows all")
        except SeoError as error:
            return Access(False, f"robots.txt cannot be read, which forbids everything: {error}")
        if response.status == 200:
            return robots.access(robots.text_of(response.body), self.request.agent, url)
        failed = response.status == 429 or (response.status or 0) >= 500
        return Access(
            not failed, f"robots.txt gives HTTP {response.status}, which {'forbids' if failed else 'allows'} all"
        )

    def _final_url(self, given: str) -> str:
        """Where a URL leads after redirects, or the URL itself if it cannot be fetched."""
        try:
            return self.response.url or given
        except SeoError:
            return given

    @cached_property
    def _site_pages(self) -> set[tuple[str, str]]:
        """The site's known pages, by path and query, since a saved page may not know its own host."""
        text = read_text(self.request.sitemap) if self.request.sitemap else ""
        if "<sitemapindex" in text:
            raise SeoError(f"{self.request.sitemap}: lists sitemaps, not pages. Give one of those that it lists.")
        listed = re.findall(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)", text) or list(filter(is_url, text.split()))
        if self.request.sitemap and not listed:
            raise SeoError(f"{self.request.sitemap}: lists no URL. Give an XML sitemap, or one URL a line.")
        linked = (link.url for link in self.page.links if link.internal)
        return {url_key(url)[1:] for url in (*map(unescape, listed), *linked)}

    def has_page(self, url: str) -> bool:
        """Whether an internal URL exists: the page links to it, the sitemap lists it, or the live site serves it."""
        if url_key(url)[1:] in self._site_pages:
            return True
        if not self.given:
            return False
        try:
            return self.fetcher.get(url, self.given, providers.PATIENCE).status not in (404, 410)
        except Refused:
            return False
