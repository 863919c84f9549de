"""Structured data: JSON-LD and microdata read into one shape, and held to the properties that Google requires."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from .decoding import as_list, as_number, dig, parse_json
from .markup import Document, Element
from .model import Finding
from .page import Page

Node = Mapping[str, Any]  # a JSON-LD object, whose keys are the page's to choose

MAX_MICRODATA_DEPTH = 12
# Each entry must be present; `a|b` is either, and `a.b` is a property of a property.
REQUIRED = {
    "Product": "name offers|review|aggregateRating",
    "Offer": "price|priceSpecification priceCurrency|priceSpecification",
    "AggregateOffer": "lowPrice priceCurrency",
    "Recipe": "name image",
    "Event": "name startDate location.address|location.url",
    "BreadcrumbList": "itemListElement",
    "VideoObject": "name thumbnailUrl uploadDate",
    "Review": "author reviewRating.ratingValue",
    "AggregateRating": "ratingValue ratingCount|reviewCount",
    "JobPosting": "title description datePosted hiringOrganization jobLocation|jobLocationType",
    "LocalBusiness": "name address",
}
_FAMILIES = {
    "Article": re.compile(r"(?:Article|BlogPosting)$"),
    "Event": re.compile(r"(?<!Publication)(?<!Broadcast)(?<!Delivery)(?:Event|Festival)$"),
    "LocalBusiness": re.compile(
        r"(?<!Online)(?:Business|Store|Shop|Restaurant|Establishment|Salon|Bakery|BarOrPub|Brewery|Winery|Hotel|Dentist"
        r"|Clinic|Plumber|Electrician|Florist|Pharmacy|AutoRepair|LegalService|ProfessionalService|Attorney|Notary"
        r"|Physician|Optician|Locksmith|Contractor|RealEstateAgent|TravelAgency|AutoDealer|DaySpa|ExerciseGym|Motel)$"
    ),
}
_NUMBERS = ("price", "lowPrice", "highPrice", "ratingCount", "reviewCount")
_DATES = ("datePublished", "dateModified", "datePosted", "startDate", "endDate", "uploadDate", "priceValidUntil")
_VALUE_ATTRIBUTE = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    "object": "data",
    "data": "value",
    "meter": "value",
    "time": "datetime",
}
_PREFIX = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)", re.I)
_WRAPPER = re.compile(r"(?://|/\*)? ?(?:<!--|<!\[CDATA\[|-->|\]\]>)(?: ?\*/)?")


@dataclass(frozen=True)
class StructuredData:
    """A page's top-level items, and the JSON-LD blocks that could not be read."""

    jsonld: Sequence[Node]
    microdata: Sequence[Node] = ()
    unreadable: Sequence[Finding] = ()

    @property
    def jsonld_errors(self) -> list[Finding]:
        return [*self.unreadable, *validate(self.jsonld, "jsonld")]

    @property
    def errors(self) -> list[Finding]:
        return [*self.jsonld_errors, *validate(self.microdata, "microdata")]


def read(page: Page) -> StructuredData:
    items: list[Node] = []
    unreadable = []
    blocks = [script.raw for script in page.tagged("script") if "application/ld+json" in script.get("type").lower()]
    for number, block in enumerate(blocks, 1):
        try:
            items.extend(top_level(parse_json(_unwrapped(block))))
        except ValueError as error:
            unreadable.append(Finding(f"jsonld block {number}", "malformed", f"It is not valid JSON-LD: {error}."))
    return StructuredData(items, _Microdata(page.document, len(page.source)).items(), unreadable)


def _unwrapped(block: str) -> str:
    """Without the comment or CDATA marks that older templates put around a script."""
    block = block.strip()
    if block.startswith(("{", "[")):
        return block
    return _WRAPPER.sub("", block)


def top_level(value: Any, context: Any = None) -> list[Node]:
    """The objects of a block and the members of their @graph, each with the @context that it inherits.

    As in JSON-LD, a stray value among them, such as a template's null, is dropped.
    """
    members = [item for item in as_list(value) if isinstance(item, (dict, list))]
    if value != [] and not members:
        raise ValueError("it must hold an object or a list of objects")
    found: list[Node] = []
    for item in members:
        if isinstance(item, list):
            found += top_level(item, context)
            continue
        own = item.get("@context", context)
        if "@type" in item or "@graph" not in item:
            found.append({"@context": own, **{key: part for key, part in item.items() if key != "@graph"}})
        if item.get("@graph"):
            # The members share one short context: a long one, repeated in each, would make the work quadratic.
            found += top_level(item["@graph"], "https://schema.org" if _names_schema_org(own) else None)
    return found


def _names_schema_org(context: Any) -> bool:
    return "schema.org" in str(context).lower()


def types_of(node: Node) -> list[str]:
    return [_PREFIX.sub("", name.strip()) for name in as_list(node.get("@type")) if isinstance(name, str) and name]


def type_names(items: Sequence[Node]) -> list[str]:
    return sorted({name for item in items for name in types_of(item)})


def families(node: Node) -> set[str]:
    """Its types, each as the general type whose rules it follows: a Bakery is a LocalBusiness."""
    return {next((key for key, kin in _FAMILIES.items() if kin.search(name)), name) for name in types_of(node)}


def walk(value: Any, path: str) -> Iterator[tuple[str, Node]]:
    """Every object at any depth, with its path."""
    if isinstance(value, list):
        for index, member in enumerate(value):
            yield from walk(member, f"{path}[{index}]")
    elif isinstance(value, dict):
        yield path, value
        for key, member in value.items():
            if key != "@context" and isinstance(member, (dict, list)):
                yield from walk(member, f"{path}.{key[:40]}")


def validate(items: Sequence[Node], where: str) -> list[Finding]:
    nodes = list(walk(list(items), where))
    top = set(map(id, items))
    referred = {node["@id"] for _, node in nodes if isinstance(node.get("@id"), str) and id(node) not in top}
    described = {
        node["@id"]: _outline(node) for _, node in nodes if isinstance(node.get("@id"), str) and not _is_reference(node)
    }
    errors = []
    for path, node in nodes:
        # What is reviewed needs no offers or address of its own: the review is the rich result.
        absences = () if path.endswith(".itemReviewed") else _absences(_with_referents(node, described))
        faults = [*absences, *_bad_values(node)]
        if id(node) in top:
            faults += _top_level_faults(node, is_referred=str(node.get("@id")) in referred)
        errors += [Finding(path, code, message) for code, message in faults]
    return errors


def _is_reference(node: Node) -> bool:
    return "@id" in node and node.keys() <= {"@id", "@context"}


def _outline(node: Node) -> Node:
    """Which properties it has, without the lists that each of many references to it would search again."""
    return {key: isinstance(value, list) or value for key, value in node.items() if _has(value, [])}


def _with_referents(node: Node, described: Mapping[str, Node]) -> Node:
    """With each bare @id among its values replaced by the item that it names, where the page has that item."""

    def referent(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(referent, value))
        return described.get(str(value["@id"]), value) if isinstance(value, dict) and _is_reference(value) else value

    return {key: value if key.startswith("@") else referent(value) for key, value in node.items()}


def _top_level_faults(node: Node, is_referred: bool) -> Iterator[tuple[str, str]]:
    if not _names_schema_org(node.get("@context")) and not _names_schema_org(node.get("@type")):
        yield "no_context", "It does not name the vocabulary https://schema.org."
    if not types_of(node) and "@id" not in node:
        yield "no_type", "It has no type."
    if is_empty(node) and not _is_reference(node):
        yield "empty", "It has no properties, so it describes nothing."
    if families(node) & {"Review", "AggregateRating"} and not is_referred and not _has(node, ["itemReviewed"]):
        yield "missing_property", "A review or rating that stands alone needs itemReviewed."


def is_empty(node: Node) -> bool:
    return not any(_has(node, [key]) for key in node if not key.startswith("@"))


def _absences(node: Node) -> Iterator[tuple[str, str]]:
    if "@id" in node and set(node) <= {"@id", "@type", "name", "url"} and "@context" not in node:
        return  # a reference to an item that is described elsewhere
    kinds = families(node) - ({"Offer"} if "itemOffered" in node else set())  # a list of services needs no prices
    for family in sorted(kinds & REQUIRED.keys()):
        for requirement in REQUIRED[family].split():
            if not any(_has(node, choice.split(".")) for choice in requirement.split("|")):
                yield "missing_property", f"{family} needs {requirement.replace('|', ' or ')}."
    crumbs = as_list(node.get("itemListElement")) if "BreadcrumbList" in kinds else []
    for number, crumb in enumerate(crumbs, 1):
        named = dig(crumb, "name") or dig(crumb, "item", "name")
        linked = dig(crumb, "item") or number == len(crumbs)
        for name, present in (("position", dig(crumb, "position") is not None), ("name", named), ("item", linked)):
            if not present:
                yield "missing_property", f"Breadcrumb {number} needs {name}."


def _has(value: Any, path: Sequence[str]) -> bool:
    """A bare @id is taken on trust, since the item that it names may be on another page."""
    if isinstance(value, list):
        return any(_has(member, path) for member in value)
    if not path:
        return value not in (None, "", {})
    return isinstance(value, dict) and (_is_reference(value) or _has(value.get(path[0]), path[1:]))


def _bad_values(node: Node) -> Iterator[tuple[str, str]]:
    for name in types_of(node):  # one with a colon belongs to another vocabulary
        if ":" not in name and not re.fullmatch(r"[A-Z3][A-Za-z0-9]*", name):
            yield "bad_value", f'"{name[:40]}" is not spelt as a type is, such as BlogPosting.'
    for key, value in node.items():
        if not isinstance(value, str) or not value:
            continue
        if key in _NUMBERS and as_number(value) is None:
            yield "bad_value", f'{key} must be a plain number, not "{value[:40]}".'
        if key in _DATES and not re.match(r"\d{4}(?:-\d\d|$)", value):
            yield "bad_value", f'{key} must be an ISO 8601 date, not "{value[:40]}".'
        if key == "priceCurrency" and not re.fullmatch(r"[A-Za-z]{3}", value):
            yield "bad_value", f'priceCurrency must be a three-letter code, not "{value[:40]}".'
    rating, best = as_number(node.get("ratingValue")), as_number(node.get("bestRating")) or 5
    if rating is not None and not 0 <= rating <= best:
        yield "bad_value", f"ratingValue {rating:g} is outside its scale, which ends at {best:g}."


class _Microdata:
    """Reads items in JSON-LD's shape. `itemref` can form cycles and multiply work, so depth and work are bounded."""

    def __init__(self, document: Document, size: int) -> None:
        self._document = document
        self._scopes = [element for element in document.elements if "itemscope" in element.attributes]
        self._by_id: dict[str, Element] = {}
        self._children: dict[Optional[Element], list[Element]] = {}
        self._reached: set[Element] = set()
        self._steps = 10_000 + size // 3  # one for each element visited or value taken, and more for long strings
        for element in document.elements if self._scopes else ():
            self._children.setdefault(element.parent, []).append(element)
            self._by_id.setdefault(element.get("id"), element)

    def items(self) -> list[Node]:
        """Those without `itemprop`, then any whose `itemprop` belongs to no item."""
        found = [self._item(scope, ()) for scope in self._scopes if "itemprop" not in scope.attributes]
        return found + [self._item(scope, ()) for scope in self._scopes if scope not in self._reached]

    def _item(self, scope: Element, above: tuple[Element, ...]) -> Node:
        self._reached.add(scope)
        self._spend(scope.get("itemtype"))
        values: dict[str, list[Any]] = {}
        for element in self._properties(scope):
            for name in element.get("itemprop").split():
                if self._steps > 0:
                    values.setdefault(_PREFIX.sub("", name), []).append(self._value(element, (*above, scope)))
        properties = {name: found[0] if len(found) == 1 else found for name, found in values.items()}
        return {**properties, "@type": scope.get("itemtype").split()}

    def _properties(self, scope: Element) -> Iterator[Element]:
        references = self._spend(scope.get("itemref")).split()
        pending = [*self._children.get(scope, ()), *(self._by_id[name] for name in references if name in self._by_id)]
        pending.reverse()
        seen = {scope}
        while pending and self._steps > 0:
            element = pending.pop()
            if element not in seen:
                seen.add(element)
                self._spend(element.get("itemprop"))
                yield element
                if "itemscope" not in element.attributes:
                    pending.extend(reversed(self._children.get(element, ())))

    def _value(self, element: Element, above: tuple[Element, ...]) -> Any:
        if "itemscope" in element.attributes:
            return None if element in above or len(above) >= MAX_MICRODATA_DEPTH else self._item(element, above)
        for name in ("content", _VALUE_ATTRIBUTE.get(element.tag)):
            if name in element.attributes:
                return self._spend(element.attributes[name]).strip()
        return self._spend(self._document.text_of(element))

    def _spend(self, text: str) -> str:
        self._steps -= 1 + len(text) // 10
        return text
