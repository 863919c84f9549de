"""Reading a page: markup, encodings, structured data."""

import json
import random

import pytest
from seo_kit import FIXTURE, call, codes, page_of, saved

from seo_judge import faults, schema
from seo_judge.model import SeoError
from seo_judge.tools import TOOLS

URL = "https://shop.example/tea/green"


def test_public_pages_read_as_a_browser_reads_them(shared_data):
    for name, want in json.loads((shared_data / "pages/expected.json").read_bytes()).items():
        path = shared_data / "pages" / name
        got = {**call("extract_meta", path), **call("schema_parse", path)}
        for key in ("title", "meta_description", "canonical", "jsonld_types", "microdata_types"):
            assert got[key] == want[key], (name, key)
        images = call("image_alt_audit", path)
        assert (images["count"], images["without_alt"]) == (want["images"], want["images_without_alt"]), name


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("<TITLE> A &amp;\n B </TITLE >", "A & B"),
        ("<title>a <b> c</title>", "a <b> c"),
        ("<svg><title>icon</title></svg><title>page</title>", "page"),
        ("<svg/><title>page</title>", "page"),
        ("<!-- <title>no</title> --><title>yes</title>", "yes"),
        ("<!--><title>yes</title>", "yes"),
        ("<script>'<title>no</title>'</script><title>yes</title>", "yes"),
        ("<template><title>no</title></template>", None),
        ('<meta content="a > <title>no</title>"><title>yes</title>', "yes"),
        ("<title>a&nbsp;b</title>", "a\xa0b"),
    ],
)
def test_title(source, title):
    assert page_of(source).title == title


def test_attributes_in_every_spelling():
    page = page_of("<meta CONTENT='it&#39;s' name=Description><link href=/a?x=1&copy=2&amp;region=3 rel=canonical>")
    assert (page.description, page.canonical) == ("it's", "/a?x=1&copy=2&region=3")


@pytest.mark.parametrize(
    ("data", "content_type"),
    [("<title>Café “au” lait</title>".encode(encoding), "") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    + [
        ("<meta charset=iso-8859-1><title>Café “au” lait</title>".encode("cp1252"), ""),
        ("<meta charset=utf-8><title>Café “au” lait</title>".encode("cp1252"), "text/html; charset=windows-1252"),
        ("<meta charset=utf-16><title>Café “au” lait</title>".encode(), ""),
        ("<meta charset=punycode><title>Café “au” lait</title>".encode(), "text/html; charset=nonsense"),
        ("<!-- <meta charset=koi8-r> --><title>Café “au” lait</title>".encode(), ""),
    ],
)
def test_encodings(data, content_type):
    assert page_of(data, content_type=content_type).title == "Café “au” lait"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_is_not_read_is_named(encoding, tmp_path):
    (tmp_path / "page.html").write_bytes("<title>Tea</title><p>Green tea".encode(encoding))
    with pytest.raises(SeoError, match="Save it as UTF-8"):
        call("score", tmp_path / "page.html")


def test_japanese_is_decoded_and_counted_by_character():
    page = page_of(
        '<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS"><p>緑茶の淹れ方'.encode("cp932")
    )
    assert (page.paragraphs, page.word_count) == (["緑茶の淹れ方"], 6)


def test_main_content_leaves_out_furniture_and_hidden_text():
    page = page_of(
        "<header><h1>Tea</h1><a href=/>Home</a></header><nav><h2>Menu</h2></nav><p>One <b>tw</b>o<p>three"
        "<p hidden>four<div style='display: none'><h2>five</h2></div><script>six</script><footer>seven</footer>"
    )
    assert page.paragraphs == ["One two", "three"]
    assert [heading.text for heading in page.headings] == ["Tea"]


@pytest.mark.parametrize(
    "source",
    [
        "<section><header><h2>Tea</h2></header></section>",
        "<p hidden>Coffee<h2>Tea</h2>",
        "<svg><path d=M0><h2>Tea</h2>",
        "<svg><foreignObject><p>Coffee</p></foreignObject></svg><h2>Tea</h2>",
    ],
)
def test_content_is_found_where_a_browser_shows_it(source):
    assert page_of(source).paragraphs == ["Tea"]


def test_links_are_resolved_named_and_sorted_by_site(tmp_path):
    source = (
        "<base href=/tea/><a href=black><img alt='Black tea'></a><a href='https://www.shop.example/x'>click here</a>"
        "<a href=//other.example>Other</a><a href='green#top'>Top</a><a href='javascript:go()'>Basket</a><a href=http://[>x"
    )
    result = call("links_audit", saved(tmp_path, source), url=URL)
    assert result["links"][0]["url"] == "https://shop.example/tea/black"
    assert result["links"][0]["anchor"] == "Black tea"
    assert (result["internal"], result["external"]) == (2, 2)
    assert codes(result["findings"]) == ["weak_anchor", "uncrawlable"]


def test_image_alts(tmp_path):
    source = "<img src=a><img src=b alt><img src=c alt=DSC_01><img src=d alt='tea tea tea'><img src=e alt='A teapot'>"
    result = call("image_alt_audit", saved(tmp_path, source))
    assert (result["without_alt"], result["empty_alt"]) == (1, 1)
    assert codes(result["findings"]) == ["missing_alt", "vague_alt", "stuffed"]


@pytest.mark.parametrize(
    ("head", "code"),
    [
        (f"<link rel=canonical href={URL}>", None),
        (f"</head><link rel=canonical href={URL}/>", None),
        ("", "no_canonical"),
        (f"<div></div><link rel=canonical href={URL}>", "no_canonical"),
        (f"<link rel=canonical hreflang=de href={URL}>", "no_canonical"),
        ("<link rel=canonical href=/tea/green>", "relative_canonical"),
        ("<link rel=canonical href=https://shop.example/>", "bad_canonical"),
        ("<link rel=canonical href=htp://x>", "bad_canonical"),
        (f"<link rel=canonical href={URL}><link rel=canonical href={URL}2>", "bad_canonical"),
        (f"<link rel=canonical href={URL}2><link rel=alternate hreflang=de href={URL}2>", "bad_canonical"),
        ("<link rel=canonical href=https://other.example/green>", "other_canonical"),
    ],
)
def test_canonical(head, code):
    finding = faults.canonical_finding(page_of(head, URL))
    assert (finding and finding.code) == code


def test_a_link_header_gives_a_canonical():
    assert page_of("", URL, link=f'</a.css>; rel=preload, <{URL}>; rel="canonical"').canonicals == [URL]


def test_a_property_is_no_description():
    assert page_of("<meta property=description content=a><meta name=description content=b>").description == "b"


def test_a_report_may_hold_only_the_origins_vitals(tmp_path):
    report = {"originLoadingExperience": {"metrics": {"CUMULATIVE_LAYOUT_SHIFT_SCORE": {"percentile": 7}}}}
    assert call("pagespeed_insights", URL, psi=saved(tmp_path, report, "psi.json"))["cls"] == 0.07


def _data(*blocks):
    return schema.read(page_of("".join(f"<script type='application/ld+json'>{block}</script>" for block in blocks)))


def test_jsonld_in_every_shape_survives_a_broken_neighbour():
    data = _data(
        '[{"@type": ["Book", "http://schema.org/Thing"]}, {"@graph": [{"@type": "Person", "a": {"@type": "Place"}}]}]',
        '{"@type": "Lost",}',
        '//<![CDATA[\n{"@type": "WebSite"}\n//]]>',
        "7",
        '{"a": NaN}',
        "[" * 100_000,
    )
    assert schema.type_names(data.jsonld) == ["Book", "Person", "Thing", "WebSite"]
    assert [finding.field[-1] for finding in data.unreadable] == ["2", "4", "5", "6"]


def test_stray_values_do_not_lose_the_items_beside_them():
    data = _data('[{"@type": "Book"}, null, ""]', '{"@type": "WebPage", "@graph": null}')
    assert (schema.type_names(data.jsonld), data.unreadable) == (["Book", "WebPage"], [])


_EVENT = {"@type": "Event", "name": "a", "startDate": "2026-01-01", "location": {"@id": "#a"}}
_CRUMBS = {"@type": "BreadcrumbList", "itemListElement": [{"@id": "#a"}]}
_REVIEW = {"@type": "Review", "author": "A", "reviewRating": {"ratingValue": 4}}


@pytest.mark.parametrize(
    ("item", "fault"),
    [
        ({"@graph": [_EVENT, {"@id": "#a", "@type": "Place", "name": "b"}]}, "location.address"),
        ({"@graph": [_CRUMBS, {"@id": "#a", "position": 1, "name": "b"}, {"@id": "#a"}]}, None),
        ({**_REVIEW, "itemReviewed": {"@type": "Product", "name": "Tea"}}, None),
        ({"@type": "Article", "headline": "Tea"}, None),
        ({"@type": "Article"}, "no properties"),
        ({"@type": "product", "name": "Tea"}, "not spelt"),
        ({"@type": "Article", "headline": "Tea", "@context": None}, "vocabulary"),
        ({"@type": "Product", "name": "Tea"}, "offers or review or aggregateRating"),
        ({"@type": "Product", "name": "Tea", "offers": {"@id": "#offer"}}, None),
        ({"@type": "Offer", "price": 0, "priceCurrency": "GBP"}, None),
        ({"@type": "Offer", "price": "£3", "priceCurrency": "GBP"}, "plain number"),
        ({"@type": "Offer", "itemOffered": {"@type": "Service", "name": "Repairs"}}, None),
        ({"@type": "OnlineBusiness", "name": "Crumb"}, None),
        ({"@type": "Bakery", "name": "Crumb"}, "address"),
        (
            {"@type": "MusicEvent", "name": "a", "startDate": "2026-01-01", "location": {"name": "b"}},
            "location.address",
        ),
        ({"@type": "AggregateRating", "ratingValue": 4, "ratingCount": 2}, "itemReviewed"),
        (
            {"@type": "Book", "aggregateRating": {"@type": "AggregateRating", "ratingValue": 9, "ratingCount": 2}},
            "scale",
        ),
        ({"@type": "BreadcrumbList", "itemListElement": [{"position": 1, "name": "a"}]}, None),
        ({"@type": "BreadcrumbList", "itemListElement": [{"position": 1, "name": "a"}] * 2}, "1 needs item"),
    ],
)
def test_validation(item, fault):
    messages = [error.message for error in _data(json.dumps({"@context": "https://schema.org", **item})).errors]
    assert [fault in message for message in messages] == ([True] if fault else [])


def test_a_themes_microdata_is_reported_but_costs_sound_jsonld_nothing(tmp_path):
    block = json.dumps({"@context": "https://schema.org", "@type": "Article", "headline": "Tea"})
    theme = "<footer itemscope itemtype=https://schema.org/WPFooter>"
    path = saved(tmp_path, f"<script type=application/ld+json>{block}</script>{theme}")
    assert codes(call("schema_parse", path)["errors"]) == ["empty"]
    assert call("score", path)["scorecard"]["structured_data"] == 100


def test_microdata_follows_itemref_and_ends_on_a_cycle():
    source = (
        "<div itemscope itemtype='https://schema.org/Book' itemref='more loop'><b itemprop='name alias'>Tea</b></div>"
        "<p id=more><time itemprop=datePublished datetime=2020>then</time></p>"
        "<p id=loop itemprop=author itemscope itemtype=https://schema.org/Person itemref=loop>"
        "<meta itemprop=name content=X>"
    )
    (book,) = schema.read(page_of(source)).microdata
    assert (book["name"], book["alias"], book["datePublished"], book["author"]["name"]) == ("Tea", "Tea", "2020", "X")


def test_unfinished_markup_is_a_finding(tmp_path):
    result = call("extract_meta", saved(tmp_path, "<title>Tea</title><!-- oops <h1>Lost</h1> "))
    assert (result["title"], result["h1"], result["findings"][0]["code"]) == ("Tea", [], "unfinished")


def test_no_tool_crashes_on_mangled_pages(tmp_path):
    chance = random.Random(6)
    sources = [path.read_text("utf-8") for path in sorted(FIXTURE.glob("*/page.html"))]
    pieces = [
        "<",
        '"',
        "<!--",
        "</div>",
        "<svg>",
        " itemscope ",
        "&#" + "9" * 5000,
        "\0",
        "[",
        "{",
        "http://[",
        "\\ud800",
    ]
    answer = '{"rewrites": {"title": "Coffee"}, "fixlist": {"now": ["Add a title."]}}'
    for _ in range(40):
        source = chance.choice(sources)
        for _ in range(chance.randrange(1, 8)):
            at = chance.randrange(len(source))
            source = source[:at] + chance.choice(pieces) + source[at + chance.randrange(20) :]
        path = saved(tmp_path, source)
        assert all(call(tool, path, answer=answer, serp=FIXTURE / "article/serp.json") for tool in TOOLS)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SeoError, match=r"gone\.html"):
        call("robots_audit", tmp_path / "gone.html")
