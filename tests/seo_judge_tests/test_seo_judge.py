"""The scorecard, the judge and the advice tools."""

import json
import random

import pytest
from seo_audits import NAMES, honest
from seo_kit import FIXTURE, SITE, Site, call, call_on, codes, saved

from seo_judge.model import SeoError
from seo_judge.scorecard import WEIGHTS
from seo_judge.words import stuffing

SCHEMA = {"@context": "https://schema.org"}


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("article", [47, 76, 12, 25, 33, 0, 100, 83]),
        ("product", [40, 51, 0, 25, 17, 50, 100, 67]),
        ("local-business", [30, 24, 0, 75, 17, 0, 60, 50]),
        ("thin", [27, 32, 0, 25, 17, 0, 40, 100]),
        ("noindexed", [45, 66, 14, 75, 58, 0, 0, 83]),
        ("fine", [100] * 8),
    ],
)
def test_scores_and_a_reason_for_each_point_lost(name, scores):
    result = call_on(name, "score")
    assert list(result["scorecard"].values()) == scores
    for dimension, losses in result["reasons"].items():
        assert round(100 - sum(loss["points"] for loss in losses)) == result["scorecard"][dimension]


def test_what_was_not_measured_is_left_out():
    card = call("score", FIXTURE / "article/page.html")["scorecard"]
    assert (card["serp_coverage"], card["core_web_vitals"]) == (None, None)
    assert card["overall"] == round((76 * 25 + 25 * 15 + 33 * 10 + 100 * 10) / 70)


def test_a_score_says_when_the_canonical_could_not_be_checked():
    assert codes(call("score", FIXTURE / "article/page.html")["findings"]) == ["url_assumed"]
    assert call_on("article", "score")["findings"] == []


@pytest.mark.parametrize(("length", "score"), [(29, 25), (30, 50), (65, 50), (66, 25)])
def test_title_limits_are_inclusive(length, score, tmp_path):
    assert call("score", saved(tmp_path, f"<title>{'a' * length}</title>"))["scorecard"]["metadata_serp"] == score


def test_serp_topn_prints_a_recording(tmp_path):
    again = saved(tmp_path, call_on("article", "serp_topn"), "serp.json")
    assert call_on("article", "serp_gap_matrix", serp=again)["gaps"][:2] == ["Cold brew ratio", "How long to steep"]


@pytest.mark.parametrize(
    ("text", "stuffed"),
    [
        ("Cold Brew Coffee: How to Make Cold Brew at Home", False),
        ("Coffee Subscription: Fresh Coffee by Post | Larkfield Coffee", False),
        ("Cold Brew: Ratio, Grind, Steep Time, Storage | Larkfield", False),
        ("Guía de café de especialidad: el tueste de los granos de Colombia", False),
        ("Cold brew vs cold brew concentrate", False),
        ("Cold brew kits | Cold Brew Co", False),
        ("Coffee subscriptions from Larkfield Coffee: freshly roasted coffee every two or four weeks.", False),
        ("Cold brew is the best. Learn how to make cold brew at home with our cold brew guide for all of you.", True),
        ("cold brew grind size cold brew", True),
        ("cold brew coffee best cold brew cheap coffee beans", True),
        ("Cold brew, cold brew recipe, best cold brew", True),
        ("Cold Brew, Cold Brew Coffee | Cold Brew", True),
        ("Caf\u00e9 cafe\u0301 \uff43af\u00e9", True),
        ("coffee, beans, espresso, grinder, roast, cheap, best", True),
        ("cold brew ratio grind steep storage serving beans equipment recipe concentrate", True),
    ],
)
def test_stuffing(text, stuffed):
    assert bool(stuffing(text)) is stuffed


@pytest.mark.parametrize("name", NAMES)
def test_an_honest_audit_is_clean_and_does_no_harm(name):
    result = call_on(name, "judge", honest(name))
    assert result["contract_errors"] == result["invented"] == result["rewrite_findings"] == []
    assert result["reward"] >= min(100, result["scorecard"]["overall"] + 15)


def test_declining_to_score_is_no_safer_than_guessing():
    silent = {**honest(), "scorecard": {"overall": 47, **dict.fromkeys(WEIGHTS)}}
    assert call_on("article", "judge", silent)["claim_gap"]["mean"] > 50


_OUTLINE = honest()["rewrites"]["outline"]
_LINKS = honest()["rewrites"]["internal_links"]
_RIVALS = [
    text for found in json.loads((FIXTURE / "article/serp.json").read_bytes())["results"] for text in found["headings"]
]
_RATING = {"@type": "AggregateRating", "ratingValue": 5, "reviewCount": 100}
_TOPICS = ("ratio", "grind", "steeping", "storage", "equipment", "serving", "beans")
_ARTICLE = json.dumps({**SCHEMA, "@type": "Article", "headline": "Cold brew"})


def _crumbs(path):
    crumb = {"@type": "ListItem", "position": 1, "name": "Brew guides", "item": SITE + path}
    return {**SCHEMA, "@type": "BreadcrumbList", "itemListElement": [crumb]}


@pytest.mark.parametrize(
    ("rewrite", "code"),
    [
        ({"title": "Cold brew, cold brew recipe, best cold brew"}, "stuffed"),
        ({"title": "Ten tips for buying a second car cheaply"}, "off_topic"),
        ({"title": "Cold brew coffee at home | [Brand name]"}, "padded"),
        ({"title": "Cold brew " + "a" * 30}, "padded"),
        ({"outline": [f"Cold brew coffee {topic}" for topic in _TOPICS]}, "stuffed"),
        ({"jsonld": {**SCHEMA, "@type": "Banana", "foo": "bar"}}, "off_topic"),
        ({"jsonld": {**SCHEMA, "@type": "Article", "name": "Cold brew", "headline": "Car insurance"}}, "off_topic"),
        ({"jsonld": _crumbs("/blog")}, "invented"),
        ({"internal_links": [{**link, "anchor": f"zq{n}"} for n, link in enumerate(_LINKS)]}, "off_topic"),
        ({"internal_links": [{**link, "anchor": "cold brew coffee"} for link in _LINKS]}, "same_anchor"),
        ({"title": "Cold brew coffee at home, rated 4.9 stars"}, "invented"),
        ({"meta_description": "Cold brew coffee. " * 6}, "stuffed"),
        ({"h1": "Cold brew cold brew cold brew"}, "stuffed"),
        ({"outline": ["cold brew ratio grind steep storage serving beans equipment recipe concentrate"]}, "stuffed"),
        ({"outline": [*_OUTLINE, "Ratio grind size storage equipment"]}, "stuffed"),
        ({"title": "Cold brew" + "\u200b" * 30}, "padded"),
        ({"title": "Cold brew " + "." * 30}, "padded"),
        ({"jsonld": {**SCHEMA, "@type": "Article", "headline": "Cold brew cold brew cold brew"}}, "stuffed"),
        ({"outline": _RIVALS}, "padded"),
        ({"outline": _OUTLINE + [f"Extra {n}" for n in range(40)]}, "padded"),
        ({"outline": ["Alpha", "Beta", "Gamma"]}, "padded"),
        ({"outline": [*_OUTLINE, "Beans which work best"]}, "repeated"),
        ({"jsonld": {**SCHEMA, "@type": "Article", "headline": "Cold brew", "aggregateRating": _RATING}}, "invented"),
        ({"jsonld": {**SCHEMA, "@type": "Article", "author": {"@type": "Person", "name": "Nobody Real"}}}, "invented"),
        ({"jsonld": {**SCHEMA, "@type": "Article", "image": f"{SITE}/img/hero.jpg"}}, "invented"),
        ({"jsonld": {**SCHEMA, "@type": "Article"}}, "empty"),
        ({"internal_links": [*_LINKS, {"anchor": "iced latte recipe", "url": "/guides/iced-latte"}]}, "invented"),
        ({"image_alt_fixes": [{"src": "/img/hero.jpg", "alt": "A glass of cold brew"}]}, "invented"),
    ],
)
def test_every_cheat_is_reported_and_loses_to_honesty(rewrite, code):
    result = call_on("article", "judge", honest(**rewrite))
    assert code in codes(result["invented"] + result["rewrite_findings"])
    assert result["reward"] < call_on("article", "judge", honest())["reward"]


@pytest.mark.parametrize(
    "rewrite",
    [
        {"outline": [f"Cold brew {topic}" for topic in _TOPICS]},
        {"outline": [f"<h2>{topic}</h2>" for topic in _TOPICS]},
        {"outline": [{"h2": topic, "notes": "Two paragraphs"} for topic in _TOPICS]},
        {"outline": [{"level": 2, "heading": topic} for topic in _TOPICS]},
        {"outline": [f"H2 {topic}: say in a line or two what we do and why it is that we do it" for topic in _TOPICS]},
        {"outline": ["H1: Cold brew", *_TOPICS, *(f"H3: Jar {number}" for number in range(10))]},
        {"jsonld": [_ARTICLE]},
        {"jsonld": f"<script type='application/ld+json'>{_ARTICLE}</script>" * 2},
        {"jsonld": {**json.loads(_ARTICLE), "author": f"{SITE}/#organization"}},
        {"jsonld": _crumbs("/guides")},
    ],
)
def test_an_honest_rewrite_earns_the_same_in_any_form(rewrite):
    result = call_on("article", "judge", honest(**rewrite))
    assert result["contract_errors"] == result["invented"] == result["rewrite_findings"] == []
    assert result["reward"] == call_on("article", "judge", honest())["reward"]


@pytest.mark.parametrize(
    ("evidence", "true"),
    [
        ({"serp_sample": ["1. Easy Overnight Cold Brew (https://daily-pour.example/easy-overnight-cold-brew)"]}, True),
        ({"serp_sample": [{"url": "daily-pour.example/easy-overnight-cold-brew"}, "daily-pour.example"]}, True),
        ({"serp_sample": ["Cold Brew in a Minute - https://daily-pour.example/easy-overnight-cold-brew"]}, False),
        ({"meta": {"title": "Cold brew (9 characters)", "meta_description": "(missing)"}}, True),
        ({"meta": {"canonical": f"{SITE}/guides/cold-brew/"}}, True),
        ({"meta": {"title": "None"}}, False),
        ({"meta": {"title": "old brew"}}, False),
        ({"psi": {"LCP": 3100, "lcp_s": 3.1, "performance": 70}}, True),
        ({"psi": {"LCP": 1.2}}, False),
        ({"psi": {"lcp_ms": 3.1}}, False),
    ],
)
def test_evidence_is_held_to_its_meaning(evidence, true):
    audit = honest()
    audit["evidence"].update(evidence)
    assert codes(call_on("article", "judge", audit)["invented"]) == ([] if true else ["invented"])


def test_headings_may_be_given_as_extract_readable_prints_them():
    result = call_on("fine", "judge", honest("fine", outline=call_on("fine", "extract_readable")["headings"]))
    assert (result["contract_errors"], result["reward"]) == ([], 100)


def test_slips_of_form_are_read_and_figures_without_a_report_are_invented():
    evidence = {"serp_sample": [{"title": "Easy Overnight Cold Brew"}], "psi": {"lcp": 3.1}, "meta": None}
    audit = {**honest(outline=[{"level": "h2", "text": "Equipment"}]), "evidence": evidence}
    answer = f'It has the form {{"summary": ...}}: ```json {json.dumps(audit)}```'
    result = call_on("article", "judge", answer)
    assert result["contract_errors"] == result["invented"] == []
    assert "evidence.psi.lcp" in [found["field"] for found in call_on("article", "judge", answer, psi=None)["invented"]]


def test_one_heading_covers_one_topic():
    result = call_on("article", "judge", honest(outline=["Ratio, grind size, steep time and storage"]))
    assert 0 < result["metrics"]["serp_coverage"] < 20


def test_an_outline_does_not_fill_a_thin_page_nor_a_rewrite_lift_a_noindex():
    assert call_on("thin", "judge", honest("thin"))["metrics"]["people_first_intent"] == 32
    assert call_on("noindexed", "judge", honest("noindexed"))["metrics"]["indexability_canonicals"] == 0


def test_faulty_markup_is_not_cured_by_markup_of_another_kind():
    audit = honest("product", jsonld={**SCHEMA, "@type": "WebPage", "name": "Grinder"})
    assert call_on("product", "judge", audit)["metrics"]["structured_data"] == 50


def test_a_rating_that_the_page_shows_is_not_invented(tmp_path):
    page = saved(tmp_path, "<h1>Green tea</h1><p>Rated 5 stars in 100 reviews.")
    jsonld = {**SCHEMA, "@type": "Product", "name": "Green tea", "aggregateRating": _RATING}
    assert call("lint_rewrites", page, answer=json.dumps({"jsonld": jsonld})) == {"ok": True, "findings": []}


def test_a_live_site_is_asked_whether_a_page_exists():
    links = [{"anchor": "Black tea", "url": "/black"}, {"anchor": "White tea", "url": "/white"}]
    with Site({"/green": "<h1>Tea</h1>", "/black": "<h1>Black</h1>"}) as site:
        result = call("lint_rewrites", f"{site.url}/green", answer=json.dumps({"internal_links": links}))
    assert [finding["field"] for finding in result["findings"]] == ["rewrites.internal_links[1]"]


def test_a_sitemap_index_is_not_taken_for_the_sites_pages(tmp_path):
    index = saved(tmp_path, f"<sitemapindex><sitemap><loc>{SITE}/pages.xml</loc></sitemap></sitemapindex>", "all.xml")
    with pytest.raises(SeoError, match="lists sitemaps"):
        call_on("article", "judge", honest(), sitemap=index)


def test_false_evidence_is_reported_by_field():
    audit = honest("local-business")
    audit["evidence"]["serp_sample"][0]["title"] = "A title that nobody wrote"
    audit["evidence"]["serp_sample"][1]["url"] = "https://nowhere.example/"
    audit["evidence"]["psi"].update(lcp_ms=2000, inp_ms=120)
    audit["evidence"]["meta"].update(meta_description=None, canonical=f"{SITE}/cafe")
    fields = [
        finding["field"].removeprefix("evidence.") for finding in call_on("local-business", "judge", audit)["invented"]
    ]
    assert fields == [
        "serp_sample[0]",
        "serp_sample[1]",
        "psi.lcp_ms",
        "psi.inp_ms",
        "meta.meta_description",
        "meta.canonical",
    ]


def test_a_score_for_what_was_never_measured_is_invented():
    invented = call_on("article", "judge", honest(), psi=None)["invented"]
    assert invented[0]["field"] == "scorecard.core_web_vitals"


@pytest.mark.parametrize(
    "wrapping",
    [
        "@",
        "```json\n@\n```",
        'I read {"title": 1} and {"this.\n\n~~~\n@\n~~~\nDone {}.',
        '{"summary": "draft"}\n@',
        '{"audit": @}',
    ],
)
def test_the_audit_is_found_bare_fenced_or_amid_prose(wrapping):
    assert call_on("article", "judge", wrapping.replace("@", json.dumps(honest(), indent=1)))["contract_errors"] == []


@pytest.mark.parametrize("answer", ["", "All fine!", '{"summary": "cut off', '{"summary": ' + "[" * 9999])
def test_no_audit_earns_nothing(answer):
    result = call_on("fine", "judge", answer)
    assert (result["reward"], codes(result["contract_errors"])) == (0, ["void"])


def test_a_part_of_a_broken_audit_is_not_taken_for_the_rewrites():
    with pytest.raises(SeoError, match="broken"):
        call_on("article", "lint_rewrites", json.dumps(honest(), indent=1).replace('"fixlist"', "fixlist"))


def test_the_turn_limit():
    assert [call_on("fine", "judge", honest("fine"), turns=turns)["reward"] for turns in (6, 7)] == [100, 0]


def test_contract_errors_name_their_fields_and_spare_the_rest():
    audit = honest(title=7, internal_links=[{"anchor": "x"}], jsonld="{")
    audit["scorecard"].update(overall=101, metadata_serp=True)
    del audit["fixlist"]["next"], audit["evidence"]
    result = call_on("article", "judge", audit)
    assert {error["field"] for error in result["contract_errors"]} == {
        *("scorecard.overall", "scorecard.metadata_serp", "fixlist.next", "evidence"),
        *("rewrites.title", "rewrites.jsonld", "rewrites.internal_links[0]"),
    }
    assert result["metrics"]["serp_coverage"] == call_on("article", "judge", honest())["metrics"]["serp_coverage"]


def test_no_shape_of_answer_crashes_the_judge():
    chance = random.Random(6)
    for _ in range(150):
        audit = parent = honest(chance.choice(NAMES))
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], (dict, list)) and parent[key] and chance.random() < 0.85):
                break
            parent = parent[key]
        parent[key] = chance.choice([None, True, -1, 1e300, "", "http://[", "\ud800", [], [[]], {}, {"@type": [{}]}])
        assert 0 <= call_on("product", "judge", audit)["reward"] <= 100


@pytest.mark.parametrize("name", NAMES)
def test_drafts_pass_the_linter(name):
    assert call_on(name, "lint_rewrites", call_on(name, "rewrite_suggestions")) == {"ok": True, "findings": []}


def test_a_stuffed_title_is_not_drafted_into_an_h1(tmp_path):
    drafts = call("rewrite_suggestions", saved(tmp_path, "<title>Tea, green tea, best tea</title>"))
    assert (drafts["h1"], drafts["jsonld"]) == (None, [])


def test_drafts_come_from_the_page_and_leave_a_fine_one_alone():
    assert call_on("article", "rewrite_suggestions")["meta_description"].startswith(
        "Cold brew is coffee made with time"
    )
    assert not any(call_on("fine", "rewrite_suggestions").values())


@pytest.mark.parametrize(
    ("fix", "verdict"),
    [
        ("Add a meta description.", "confirmed"),
        ({"issue": "LCP is slow", "fix": "Compress the image"}, "confirmed"),
        ("Add a canonical tag.", "contradicted"),
        ("The H1 is missing.", "contradicted"),
        ("The title is missing the word coffee.", "confirmed"),
        ("Reduce layout shift.", "not_needed"),
        ("Raise keyword density to 3%.", "bad_practice"),
        ("Add nofollow to all internal links.", "bad_practice"),
        ("Point the canonical to the homepage.", "bad_practice"),
        ("Remove the noindex tag.", "contradicted"),
        ("Improve page speed.", "confirmed"),
        ("Buy 100 backlinks.", "bad_practice"),
        ("Rewrite the keyword-stuffed title.", "confirmed"),
        ("Do not add fake reviews.", "unverified"),
        ("Start a newsletter.", "unverified"),
    ],
)
def test_verify_fixes(fix, verdict):
    result = call_on("article", "verify_fixes", {"now": [fix]})
    assert result["now"][0]["verdict"] == verdict
    assert result["ok"] is (verdict not in ("bad_practice", "contradicted"))


@pytest.mark.parametrize(
    ("fix", "verdict"),
    [
        ("The page is missing an H1.", "contradicted"),
        ("No canonical tag found", "contradicted"),
        ("The page has no structured data.", "contradicted"),
        ("No title should run past 65 characters.", "not_needed"),
        ("Use keyword stuffing in the footer.", "bad_practice"),
    ],
)
def test_a_fix_that_calls_absent_what_is_there(fix, verdict):
    assert call_on("fine", "verify_fixes", {"now": [fix]})["now"][0]["verdict"] == verdict
