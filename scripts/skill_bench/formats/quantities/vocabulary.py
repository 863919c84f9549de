"""The closed classes of words that the grammar knows. Any other word is taken for a noun or an adjective."""

from enum import Enum, auto


class Role(Enum):
    FIGURE = auto()
    WORD = auto()
    FILLER = auto()  # changes nothing: "the", "currently"
    HEDGE = auto()
    BOUND = auto()
    COLON = auto()
    COPULA = auto()  # a verb whose object is its subject's value
    CHANGE = auto()
    VERB = auto()
    PREPOSITION = auto()
    OPERATOR = auto()
    ARROW = auto()
    NOT = auto()
    COMMA = auto()
    AND = auto()
    STOP = auto()  # ends a clause
    OPEN = auto()
    CLOSE = auto()


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Phrases that act as one word, and the word that each acts as.
PHRASES = {
    **dict.fromkeys(("just over", "just under", "just above", "just below", "just shy of", "close to"), "about"),
    **dict.fromkeys(("a little over", "a little under", "a bit over", "slightly over", "slightly under"), "about"),
    **dict.fromkeys(("more than", "greater than", "at least", "no less than", "upwards of"), ">"),
    **dict.fromkeys(("less than", "fewer than", "at most", "no more than"), "<"),
    **dict.fromkeys(("adds up to", "add up to", "added up to", "works out to", "works out at", "for a total of"), "="),
    **dict.fromkeys(("in all", "in total", "all told", "grand total"), "total"),
    **dict.fromkeys(("compared to", "compared with", "instead of", "rather than"), "versus"),
    **dict.fromkeys(("divided by", "multiplied by"), "×"),
    **dict.fromkeys(("scratch that", "my mistake", "my error", "i mean", "i meant", "make that"), "correction"),
    "out of": "of",
    "used to": "previously",
}

WHOLE = words("total overall combined altogether aggregate sum totals all")
# Words that add nothing to a label: "number of errors", "VAT amount".
GENERIC = words("number count amount value figure no num n of the a an")
# Nouns that may follow a label and leave it the same quantity.
MEASURES = words("usage score level size price cost time length volume balance reading result estimate due used")
CORRECTING = words("correction corrected correct actually actual revised updated sorry wait oops true real now")
RETRACTING = words("correction sorry wait oops edit miscounted mistake typo wrong incorrect recount recounted")
PRONOUNS = words("it that this they there we you i which them those these")
FALLING = words(
    "fell fall falls fallen dropped drops declined decreased shrank slipped dipped down reduced cut lost "
    "loss deficit decline decrease drop shortfall overdrawn below"
)
RANGING = words("range ranges ranged ranging varies varied vary between anywhere spans")

_ROLES = {
    Role.FILLER: """the a an its our your their my his her this these those it they there we you i
        currently now still only just exactly precisely already also then therefore thus so actually really
        itself alone here today finally again respectively overall altogether indeed instead will would should been
        has have had to-date der die das le la les el los il o een het""",
    Role.HEDGE: """about around approximately approx roughly nearly almost circa ca some estimated near ~
        etwa rund ungefähr environ aproximadamente unos cerca ongeveer 約 约""",
    Role.BOUND: "over under above below exceeds exceeded exceeding within < > ≤ ≥ <= >=",
    Role.COLON: ": = ≈ ≃ — – - -- … は が 为 為 是",
    Role.COPULA: """be being is are was were 's 're equals equal equaled equalled totals totaled totalled
        totaling totalling
        comes come came coming stands stand stood sits sit sat reached reaches reaching reach hit hits amounts amounted
        averaged averages averaging remains remain remained stays stayed held holds landed lands ended ends closed
        finished settled measures measured weighs weighed takes took runs ran becomes became numbered sums summed
        ist sind war waren beträgt betrug betragen betrugen liegt lag liegen beläuft belief est sont était élève atteint
        es son fue fueron asciende ascendió ascienden ascendieron alcanzó é são foi foram è sono ammonta
        komt bedraagt bedroeg zijn wynosi составляет составила составил""",
    Role.CHANGE: """went goes gone moved changed improved worsened doubled halved tripled raised lowered
        fell fall falls fallen dropped drops declined decreased shrank shrunk slipped dipped down reduced cut
        eased rose rises risen grew grow grows grown increased increases climbed jumped up gained surged soared
        stieg sank""",
    Role.VERB: """looks look looked seems seem seemed shows show showed shown needs need includes include included
        excludes depends requires contains contain covers gets get got gives give gave makes make made puts put
        brings bring brought leaves left found find see saw says said can could may might must do does did""",
    Role.PREPOSITION: """of in on at to from for by per with without across between during after before since through
        incl excl inkl among into as excluding including until via bei auf von im für de du à en di da em op van voor
        в за на по""",
    Role.OPERATOR: "+ − × ÷ * / ^ plus minus times less x",
    Role.ARROW: "→ -> => ⇒ ➜ ➔ ⟶ -->",
    Role.NOT: "not never cannot",
    Role.COMMA: ", ， 、",
    Role.AND: "and or & und et y",
    Role.STOP: "; | · • ! ? 。 but while whereas although though because if unless when which that who versus vs than",
    Role.OPEN: "( [ （",
    Role.CLOSE: ") ] ）",
}
ROLES = {word: role for role, text in _ROLES.items() for word in text.split()}

SYNONYMS = {
    **dict.fromkeys(("avg", "mean"), "average"),
    **dict.fromkeys(("max", "highest", "peak", "peaked", "largest"), "maximum"),
    **dict.fromkeys(("min", "lowest", "smallest"), "minimum"),
    **dict.fromkeys(("pct", "percentage", "%"), "percent"),
    **dict.fromkeys(("totalled", "totalling", "overall", "combined"), "total"),
    **dict.fromkeys(("failure", "failures"), "fail"),
    **dict.fromkeys(("grew", "grown"), "growth"),
    "qty": "quantity",
}

# Before a label, these make it another quantity: "net revenue" is not "revenue".
CONTRASTING = words(
    """net gross new returning deferred recurring average avg mean median maximum max minimum min peak highest lowest
    lost extra additional non sub other remaining unique failed missing invalid duplicate"""
)
# A value that is supposed or wished for, and one from another time or source.
SUPPOSING = words("if suppose assuming unless target targets goal aim threshold benchmark industry example limit")
ELSEWHEN = words(
    """previous previously prior earlier originally original initially initial formerly old ago
    forecast projected expected budgeted planned next typical typically would could said claimed"""
)
PERIODS = words(
    """second minute hour day night week month quarter year yr mo period sprint season time run
    last this past yesterday ytd daily weekly monthly quarterly annual yearly far"""
)
COMPARATIVES = words("more fewer less higher lower above below over under ahead behind faster slower short up down off")
# A number after one of these names something: "week 12", "top 10".
INDEXES = words(
    "week day month year quarter step phase stage tier top page row line item table figure section chapter "
    "version port option sprint round level zone room store batch run epoch grade http"
)
TIME_UNITS = words("ms s sec secs second seconds m min mins minute minutes h hr hrs hour hours d day days weeks months")
SIZE_UNITS = words("b bytes kb mb gb tb kib mib gib mg g kg mm cm m km ml l w kw wh kwh")
UNITS = TIME_UNITS | SIZE_UNITS | words("years lb lbs oz ft mi miles kcal bpm c f x units points pts px mph tonnes")

REDIRECT_CODES = (301, 302, 307, 308)  # often used as verbs and adjectives

# What a label's words say of its value.
SHARES = words("rate percent share margin ratio ctr coverage accuracy proportion")
MONEY = words("revenue cost price profit income spend sale budget balance fee payment rent salary expense")
CHANGES = words(
    "change growth increase decrease difference delta lift variance drop decline reduction improvement gain"
)
