"""What the tokeniser knows of English: function words, everyday words, and how to take a word to its stem."""

from hardwon.model.text import word_set

FUNCTION_WORDS = word_set("""
    a about above after again against all also am an and any are aren as at be because been before being below between
    both but by can cannot could couldn d did didn do does doesn doing don done down during each either else etc ever
    every few for from further had hadn has hasn have haven having he her here hers herself him himself his how i if in
    into is isn it its itself just ll m may me might more most much must my myself no nor not now of off on once only
    onto or other our ours ourselves out over own please re s same shall she should shouldn so some such t than that
    the their theirs them themselves then there these they this those through to too under until up upon us ve very via
    was wasn we were weren what when where whether which while who whom whose why will with within without would
    wouldn yet you your yours yourself yourselves
""")

EVERYDAY_WORDS = word_set("""
    able actual actually add agent allow almost along already although always another anything apply around ask assume
    available avoid away back bad base based basic begin behavior behaviour believe best better big bit break bring bug
    call case cause certain change check class clean clear close code come command common complete consider contain
    content context continue correct create current currently data day default define describe description detail
    different directly due easy empty end enough ensure error even everything exact example exist expect explain fail
    false far feature file final find fine first fix follow full function general get give go good great handle happen
    hard hello help hey hi high however idea implement implementation important improve include info information
    instead issue keep kind know large last later latest leave less let like likely line list little long look lot low
    main make many matter maybe mean message method mind miss move multiple name necessary need never new next none
    normal note nothing number ok okay old one open option order original otherwise output part pass per place plan
    point possible prefer present previous probably problem process project proper provide put quick quite rather read
    real really reason recent relate remove replace report require result return right run say second see seem set
    several show similar simple since single small something sometimes sort source specific start state step still stop
    stuff suggest summary support sure system take task tell thank thing think though three time today together
    tool top true try turn two type understand unless update use user usual value various version want way well whole
    work write wrong yes com http https org www src
""")
"""Words of any talk about software. That two texts share one says little, however rare it is in a small store."""

_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set("""
        ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
        came:come caught:catch children:child chose:choose chosen:choose drawn:draw drew:draw driven:drive drove:drive
        embed:embed eaten:eat
        failure:fail fell:fall felt:feel flew:fly forgot:forget forgotten:forget found:find froze:freeze
        frozen:freeze gave:give given:give goes:go going:go gone:go got:get gotten:get grew:grow grown:grow heard:hear
        held:hold hid:hide hidden:hide hung:hang indices:index kept:keep knew:know known:know led:lead lost:lose
        made:make meant:mean men:man met:meet paid:pay ran:run rebuilt:rebuild rewritten:rewrite rewrote:rewrite
        said:say sang:sing sat:sit saw:see seen:see sent:send shown:show slept:sleep sold:sell spent:spend spoke:speak
        stood:stand stuck:stick taken:take taught:teach thought:think threw:throw thrown:throw told:tell took:take
        understood:understand used:use using:use went:go women:woman won:win wore:wear written:write wrote:write
    """)
)

# A suffix, what replaces it, and how many letters must stand before it. The first that fits is taken.
_DERIVATIONS = (
    ("ification", "ifi", 3),
    ("ization", "", 4),
    ("isation", "", 4),
    ("ation", "at", 3),
    ("ator", "at", 4),
    ("tion", "t", 4),
    ("ssion", "ss", 4),
    ("ment", "", 5),
    ("ness", "", 4),
    ("ful", "", 4),
    ("ally", "al", 3),
    ("ly", "", 5),
    ("ency", "ent", 4),
    ("ence", "ent", 4),
    ("ize", "", 4),
    ("iz", "", 4),
    ("ise", "", 5),
    ("is", "", 5),
    ("er", "", 5),
)
_SUFFIXES = tuple(suffix for suffix, _, _ in _DERIVATIONS)
_VOWELS = frozenset("aeiouy")


def stem(word: str) -> str:
    """Return one form, not always a word, for `migrate`, `migrated` and `migrations`.

    The search index stores these stems, so a change needs a migration that rebuilds it.
    """
    word = _singular(word)
    word = _IRREGULAR.get(word) or _uninflected(word)
    if word.endswith(_SUFFIXES):
        for suffix, replacement, least in _DERIVATIONS:
            if word.endswith(suffix) and len(word) - len(suffix) >= least:
                word = word.removesuffix(suffix) + replacement
                break
    if len(word) > 3 and word[-1] == "e" and not _is_short(word[:-1]):
        word = word[:-1]
    if len(word) > 6 and word.endswith("at"):
        word = word[:-2]
    if len(word) > 2 and word[-1] == "y" and word[-2] not in _VOWELS:
        return word[:-1] + "i"
    return word[:-1] if len(word) > 5 and word.endswith("ll") else word


def key_stem(word: str) -> str:
    """Return the crude stem that stored keys are made of: the same for `mock`, `mocks` and `mocking`.

    It is frozen. A change would part stored preferences and topics from their restatements. Use `stem` for all else.
    """
    for ending in ("ing", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "tus", "ous", "sis", "ias")) or word in _IRREGULAR:
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "tuses")) else word[:-1]


def _uninflected(word: str) -> str:
    if word.endswith("ing"):
        root = word[:-3]
    elif word.endswith("ed") and not word.endswith("eed"):
        root = word[:-2]
    else:
        return word
    if len(root) < 3 or _VOWELS.isdisjoint(root):
        return word
    if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "flsz":
        return root[:-1]
    return root + "e" if _is_short(root) else root


def _is_short(root: str) -> bool:
    """Whether a final `e` changes the word, as from `plan` to `plane`: one vowel, with one consonant after it."""
    return root[-2] in _VOWELS and root[-1] not in "aeiouywx" and _VOWELS.isdisjoint(root[:-2])
