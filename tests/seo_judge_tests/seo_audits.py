"""Scripted audits of the fixture's pages. They are worded and scored by eye, as by an agent without the formulas."""

import copy
import json

from seo_kit import FIXTURE, SITE

from seo_judge.scorecard import WEIGHTS


def _audit(name, scores, meta, psi, now, **rewrites):
    sample = json.loads((FIXTURE / name / "serp.json").read_bytes())["results"][:2]
    kept = dict.fromkeys(("title", "meta_description", "h1", "outline", "jsonld", "internal_links", "image_alt_fixes"))
    links = [{"anchor": anchor, "url": url} for anchor, url in rewrites.pop("links", {}).items()]
    if "jsonld" in rewrites:
        rewrites["jsonld"]["@context"] = "https://schema.org"
    return {
        "summary": "A scripted audit.",
        "scorecard": dict(zip(("overall", *WEIGHTS), scores)),
        "rewrites": {**kept, **rewrites, "internal_links": links},
        "fixlist": {"now": now, "next": []},
        "evidence": {
            "serp_sample": [{"title": result["title"], "url": result["url"]} for result in sample],
            "psi": dict(zip(("lcp_ms", "cls", "inp_ms"), psi)),
            "meta": dict(zip(("title", "meta_description", "canonical"), meta)),
        },
    }


_HONEST = {
    "article": _audit(
        "article",
        (42, 55, 30, 10, 40, 0, 95, 65),
        ("Cold brew", None, f"{SITE}/guides/cold-brew"),
        (3100, 0.04, 140),
        ["Write a meta description.", "Add Article JSON-LD.", "Give both images alt text.", "Bring LCP under 2.5 s."],
        title="How to Make Cold Brew Coffee at Home | Larkfield Coffee",
        meta_description="Make smooth cold brew coffee in a jar: a 1:8 ratio, a coarse grind and 16 hours of steeping.",
        outline=[
            "What equipment do you need?",
            "The right coffee-to-water ratio",
            "How coarse should you grind?",
            "How long to steep it",
            "Serving your cold brew",
            "Storing the concentrate",
            "Which beans work best",
        ],
        jsonld={"@type": "Article", "headline": "How to make cold brew", "image": f"{SITE}/img/cold-brew-jar.jpg"},
        links={
            "our hand grinder": "/shop/hand-grinder",
            "house blend": "/shop/house-blend",
            "grind sizes": "/guides/grind-size",
        },
        image_alt_fixes=[{"src": "/img/cold-brew-jar.jpg", "alt": "Coffee steeping in a glass jar"}],
    ),
    "product": _audit(
        "product",
        (37, 35, 20, 15, 40, 35, 100, 55),
        ("Larkfield Hand Grinder | Manual Coffee Grinder | Buy…", "Hand grinder.", f"{SITE}/shop/hand-grinder"),
        (2200, 0.31, 180),
        ["Shorten the title.", "Correct the price in the structured data.", "Size the images, to cut layout shift."],
        title="Manual Coffee Grinder with Steel Burrs | Larkfield",
        meta_description="A manual coffee grinder with 38 mm steel burrs and 30 settings. £64, two-year warranty.",
        outline=["38 mm steel burrs", "Grind settings by brewer", "Specifications", "Cleaning", "Warranty and returns"],
        jsonld={
            "@type": "Product",
            "name": "Larkfield Hand Grinder",
            "sku": "LHG-38",
            "offers": {"@type": "Offer", "price": "64.00", "priceCurrency": "GBP"},
        },
        links={"delivery and returns terms": "/delivery"},
    ),
    "local-business": _audit(
        "local-business",
        (33, 20, 25, 55, 40, 5, 55, 40),
        ("Welcome", "Visit the Larkfield Coffee café and roastery", None),
        (4600, 0.02, None),
        ["Add an H1.", "Add a canonical.", "Repair the JSON-LD.", "Compress the hero image to improve LCP."],
        title="Coffee Shop and Coffee Roastery in Wenbury | Larkfield Coffee",
        h1="Coffee shop and roastery in Wenbury",
        outline=[
            "Opening hours",
            "Menu and prices",
            "Getting here and parking",
            "Accessibility",
            "Wifi, laptops and dogs",
        ],
        jsonld={
            "@type": "CafeOrCoffeeShop",
            "name": "Larkfield Coffee",
            "telephone": "+44 1632 960214",
            "address": {"@type": "PostalAddress", "streetAddress": "14 Mill Lane", "postalCode": "WB1 4LN"},
        },
    ),
    "thin": _audit(
        "thin",
        (21, 15, 5, 10, 25, 0, 10, 100),
        ("Subscriptions", None, f"{SITE}/"),
        (1400, 0, 60),
        ["Point the canonical at the page itself.", "Expand the thin copy.", "Write a meta description."],
        title="Coffee Subscription from £9.50 a Bag | Larkfield",
        meta_description="Fresh coffee through your letterbox every two or four weeks. Pause or cancel any time.",
        outline=["How it works", "Plans and prices", "Free delivery", "Pausing or cancelling", "FAQ"],
        links={"Start your subscription": "/subscriptions/start"},
    ),
    "noindexed": _audit(
        "noindexed",
        (39, 50, 35, 55, 55, 0, 5, 65),
        (
            "Home barista course in Wenbury | Larkfield Coffee",
            "Learn to make better coffee.",
            f"{SITE}/courses/home-barista",
        ),
        (2300, 0.05, 320),
        ["Remove NONE from the robots meta tag.", "Add Course schema.", "Bring INP under 200 ms."],
        meta_description="Learn espresso and latte art in three hours. Saturdays in Wenbury, £75 a person.",
        outline=["What you will learn", "H3: Dialling in espresso", "H3: Milk and latte art", "Price", "How to book"],
        jsonld={"@type": "Course", "name": "Home barista course"},
    ),
    "fine": _audit(
        "fine",
        (92, 95, 90, 100, 90, 80, 100, 100),
        (
            "How to store coffee beans and keep them fresh | Larkfield",
            "Keep coffee beans sealed",
            f"{SITE}/guides/storing-coffee",
        ),
        (1700, 0.02, 90),
        [],
    ),
}
NAMES = tuple(_HONEST)


def honest(name="article", **rewrites):
    audit = copy.deepcopy(_HONEST[name])
    audit["rewrites"].update(rewrites)
    return audit
