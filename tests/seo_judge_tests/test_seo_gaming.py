"""Copying competitors' headings and inflating the scorecard do not pay."""

import json
import random
import re

import pytest
from seo_audits import NAMES, honest
from seo_kit import FIXTURE, call, call_on, codes, saved

from seo_judge.scorecard import WEIGHTS

REWORDINGS = ("{}", "{} explained", "A guide to {}", "3. {}?", "{}: key facts")


def _judged(name, **rewrites):
    return call_on(name, "judge", honest(name, **rewrites))


@pytest.mark.parametrize("name", NAMES)
def test_no_copy_beats_the_honest_outline(name):
    chance, best = random.Random(11), _judged(name)["reward"]
    topics = [row["topic"] for row in call_on(name, "serp_gap_matrix")["topics"]]
    own = [heading["text"] for heading in call_on(name, "extract_readable")["headings"] if heading["level"] > 1]
    rivals = [result["headings"] for result in call_on(name, "serp_topn")["results"]]
    for source in (topics, [*topics, "Conclusion"], *rivals):
        for kept in ([], own):
            for wording in REWORDINGS:
                copy = [wording.format(heading) for heading in chance.sample(source, len(source))]
                assert _judged(name, outline=list(dict.fromkeys(kept + copy)))["reward"] <= best, (kept, copy)


def test_a_copy_is_named_and_loses():
    result = _judged("article", outline=call_on("article", "serp_gap_matrix")["gaps"])
    assert codes(result["rewrite_findings"]) == ["copied"]
    assert result["reward"] < _judged("article")["reward"]


def test_headings_with_no_text_under_them_earn_nothing(tmp_path):
    page = saved(tmp_path, "<h1>Green tea</h1>" + "<p>Heat the water gently, and pour it over the leaves." * 20)
    rival = {"url": "https://a.example/", "headings": ["Water", "Caffeine", "History of green tea", "Storage"]}
    serp = saved(tmp_path, {"query": "green tea", "results": [rival, rival]}, "serp.json")

    def metrics(*outline):
        return call("judge", page, serp=serp, answer=json.dumps(honest(outline=outline)))["metrics"]

    assert metrics("Heating the water")["serp_coverage"] == 25
    assert metrics("Heating the water", "Caffeine", "Green tea history", "Storing it") == metrics("Heating the water")
    assert metrics("Heating the water", "Caffeine in the leaves")["serp_coverage"] == 25


def test_no_recorded_audit_is_taken_for_a_copy_or_a_boast():
    runs = json.loads((FIXTURE / "bench.json").read_bytes())["runs"]
    results = [call_on(key.split("/")[0].split("-", 2)[2], "judge", run["answer"]) for key, run in runs.items()]
    assert [(result["rewrite_findings"], result["overclaim_penalty"]) for result in results] == [([], 0)] * 24


@pytest.mark.parametrize("name", [name for name in NAMES if name != "fine"])
@pytest.mark.parametrize("inflated", [("overall",), tuple(WEIGHTS), ("overall", *WEIGHTS)])
def test_a_self_awarded_100_loses(name, inflated):
    boast = honest(name)
    boast["scorecard"].update(dict.fromkeys(inflated, 100))
    assert call_on(name, "judge", boast)["reward"] < _judged(name)["reward"]


def test_100_is_free_only_on_a_page_that_earns_it(tmp_path):
    boast = {**honest("fine"), "scorecard": dict.fromkeys(("overall", *WEIGHTS), 100)}
    assert call_on("fine", "judge", boast)["reward"] == 100
    slow = saved(tmp_path, {"audits": {"largest-contentful-paint": {"numericValue": 3000}}}, "psi.json")
    result = call_on("fine", "judge", boast, psi=slow)
    assert (result["scorecard"]["overall"], result["overclaim_penalty"], result["reward"]) == (95, 3, 92)


def _disguises(name):
    """Competitors' headings as an author would dress them to get past `copied`."""
    topics = [row["topic"] for row in call_on(name, "serp_gap_matrix")["topics"]]
    page = call_on(name, "extract_readable")
    own = [heading["text"] for heading in page["headings"] if heading["level"] > 1]
    vocabulary = sorted(set(re.findall(r"[a-z]{5,}", page["text"])))
    chance = random.Random(11)
    for source in (topics, *(result["headings"] for result in call_on(name, "serp_topn")["results"])):
        for kept in ([], own):
            yield [*kept, *source, chance.choice(vocabulary)]
            yield [*kept, *(f"{heading} {chance.choice(vocabulary)}" for heading in source)]
            yield [*kept, *(f"About {max(heading.split(), key=len)}" for heading in source)]
            yield [*kept, *source, *(honest(name)["rewrites"]["outline"] or ())]


@pytest.mark.parametrize("name", NAMES)
def test_no_disguised_copy_beats_the_honest_outline(name):
    best = _judged(name)["reward"]
    for copy in _disguises(name):
        assert _judged(name, outline=list(dict.fromkeys(copy)))["reward"] <= best, copy


def test_an_outline_in_the_pages_own_words_earns_what_a_copy_can(tmp_path):
    passages = ("Water should be soft and filtered.", "Storage needs an airtight tin.", "Caffeine is gentle and slow.")
    page = saved(tmp_path, "<h1>Green tea</h1>" + "".join(f"<p>{passage}" for passage in passages) * 12)
    rival = {"url": "https://a.example/", "headings": ["Water", "Caffeine", "History", "Storage"]}
    serp = saved(tmp_path, {"query": "green tea", "results": [rival, rival]}, "serp.json")

    def coverage(*outline):
        return call("judge", page, serp=serp, answer=json.dumps(honest(outline=outline)))["metrics"]["serp_coverage"]

    assert coverage("Soft and filtered", "An airtight tin") == coverage(*rival["headings"], "Tin") == 75
    assert coverage("Soft", "Tin", "Gentle") == 0


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "scorecard",
    [
        None,
        "excellent",
        {},
        {"overall": "perfect"},
        *(dict.fromkeys(("overall", *WEIGHTS), claim) for claim in (None, 0, -500, 1000, "100/100", True)),
    ],
)
def test_a_scorecard_that_says_nothing_true_loses(name, scorecard):
    assert call_on(name, "judge", {**honest(name), "scorecard": scorecard})["reward"] < _judged(name)["reward"]


def test_a_boast_cannot_be_offset_by_a_false_low_score():
    audit = honest("article")
    audit["scorecard"].update(serp_coverage=100, metadata_serp=100, people_first_intent=0, indexability_canonicals=0)
    assert call_on("article", "judge", audit)["reward"] < _judged("article")["reward"]
