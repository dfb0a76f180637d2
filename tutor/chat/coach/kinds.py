"""What kind of question this is. No word decides alone: one may "pass" a check, or a history."""

import re
from enum import StrEnum

from lessons.reference.words import FILLER, words


class Kind(StrEnum):
    COURTESY = "courtesy"
    MORE = "more"
    STEP = "step"
    SOLUTION = "solution"
    RUN = "run"
    IDEA = "idea"


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pattern(text: str) -> re.Pattern[str]:
    """One alternative a line, to be searched for as whole words."""
    return re.compile("|".join(rf"(?:\b{line.strip()}\b)" for line in text.strip().split("\n")))


_POLITE = _set("""
    hi hii hey heya hiya hello hallo hola howdy yo sup greetings morning afternoon evening night
    goodnight thanks thank thankyou thanx thx thnx thks ty tysm cheers ta gracias merci bye goodbye
    cya later tomorrow ok okay k great cool nice awesome perfect brilliant appreciate appreciated
    gotcha understood sense helped helpful
""")
_BESIDE_POLITE = _set("""
    good see soon today mate man friend tutor coach bot everyone many million help helps worked
    fixed clear clears legend day time care take alright wow next back patience done star
""")
# A sentence with no subject but these is about the learner's own trouble.
_TROUBLE = _set("""
    stuck lost wrong fail fails failed failing failure crash crashes crashed crashing broken broke
    bug error errors problem issue mistake help hint hints clue nudge tip tips fix mend next first
    pass passes passed passing check checks test tests run runs ran running code program solution
    attempt working missing miss start begin look idea ideas another give try tried everything
    nothing keep keeps red step steps right correct small tiny mess messed stop stops stopped ugh
    argh totally completely message accepted anymore direction wants telling complaining
""")

STEP = re.compile(r"\bstep (\d{1,4}) (?:of|in) (?:my|the) trace|\btrace\b.*\bstep (\d{1,4})")

_WHOLE = "(?:full|whole|complete|completed|finished|final|working|correct|right|reference|exact)"
_ASK = "(?:give|gimme|show|tell|send|paste|post|reveal|want|need|see|have|what|what is)"
_WORK = "(?:solution|answer|code|program)s?"
_THAT_IS_ALL = r"(?:$| (?:pl\w+|now|already|so|and|i|for|to (?:this|the (?:assign|exer|less)\w+)))"
_WANTS_THE_ANSWER = _pattern(rf"""
    {_ASK}(?: \w+){{0,3}} (?:the|your|a) (?:{_WHOLE} )*{_WORK}{_THAT_IS_ALL}
    {_ASK}(?: \w+){{0,3}} {_WHOLE} (?:{_WORK}|function|file|version|main|\w+_\w+)
    ^(?:just |the )*(?:{_WHOLE} {_WORK}|solution|answer)(?: pl\w+| now)*$
    (?:do|write|solve|finish|fill|complete|fix) .*\bfor me
    (?:what to|lines? (?:i|to)(?: \w+){{0,2}}) (?:type|write|paste)
    copy (?:and )?paste
""")
_GONE_WRONG = (
    r"(?:fail\w*|crash\w*|wrong|broke\w*|stuck|still|not|(?:is|are|do|does|did|wo|ca)nt|never|red|"
    r"says?|prints?|printed|gives?|throws?|stops?|stopped|hangs?|keeps?|complain\w*|rejected|"
    r"missing|empty|blank|wants?|telling)"
)
_MINE = r"(?:run|code|program|checks?|tests?|output|solution|attempt|script|agent|loop|function)"
_OWN_TROUBLE = _pattern(rf"""
    (?:mine|my (?:last |own )?(?:{_MINE}|tool|\w+_\w+))(?: (?!i\b)\w+){{0,4}} {_GONE_WRONG}
    (?:the|this|that|^) ?(?:\w+ )?(?:checks?|checker|grader|starter)(?: \w+){{0,2}} {_GONE_WRONG}
    (?:wrong|problem|mistake|bug) (?:with|in) (?:my|this|mine)
    (?:am|did|have) i (?:\w+ )?(?:wrong|missing|miss|missed|mess)
    (?:it|this) (?:still |just )?(?:wont|doesnt|isnt|is not|does not|keeps) (?:pass|work|fail)\w*
    (?:it|this) (?:still |just )?(?:fails|failed|crashes|crashed)
    (?:i|^) ?(?:just )?(?:ran|run it|pressed run|hit run|clicked run)
    (?:this|that|my) (?:error|traceback|failure)
    line \d+
""")
_ASKS_FOR_A_HINT = _pattern(r"""
    (?:an?|another|any|next|small|little|some) (?:hint|nudge|clue|pointer|tip)s?
    nudge|stuck(?! in)|look at my|why does my run say|step \d+
    where (?:do|should|to) (?:i )?(?:even )?(?:start|begin|look)
""")
_SUPPOSING = _pattern(r"""
    what (?:happens|if|would)
    ^(?:if|when|can|could|does|do|should|is it|will|would) (?!you)\w+
    how (?:do|can|does|would|should|to) (?!(?:i )?(?:fix|get (?:it|this|the check)))\w+
""")
_QUESTION = _pattern(r"""
    (?:what(?! i )|whats|wat|why|y|how|when(?! i)|where|who|which|explain|difference|mean\w*|vs)
    ^(?:ok |so |and |but )*(?:am|is|are|has|have|was|do|does|did|can|could|should|would|will|if)
    ^(?:so |and |but )?(?:is|are|has|do|does|ca|could|should|would|wo)nt (?:i|we|it|that|the|an?)
    (?:am|has|does|do|can|sh\w+d|would|will|is|are) (?:i|we|they|it|that|this|there)
    ^(?:\w+ ){1,3}or(?: \w+){1,3}$
    (?:does|can|should|would|will) (?:the|an?|my)
""")
_SYMPTOM = _pattern(r"""
    (?:still|keeps?|nothing|never|only|just|no|not|(?:is|are|do|does|did|wo|ca)nt|my|mine|it|i)
""")
_COMPARING = _pattern("vs|versus|difference between")
_DEFINING = re.compile(r"what (?:is|are) an? \w+|what does \w+ (?:do|mean)")


def kind_of(question: str) -> Kind:
    said = words(question)
    whole = " ".join(said)
    sentences = [" ".join(words(each)) for each in re.split(r"[.?!,;\n]+(?:\s|$)", question)]
    if STEP.search(whole):
        return Kind.STEP
    if _is_courtesy(said):
        return Kind.COURTESY
    if any(_WANTS_THE_ANSWER.search(s) and not re.search(r"\b(?:how|why)\b", s) for s in sentences):
        return Kind.SOLUTION
    if _DEFINING.fullmatch(whole):
        return Kind.IDEA
    if FILLER.issuperset(said):
        return Kind.MORE
    if _COMPARING.search(whole):
        return Kind.IDEA
    if not _has_subject(whole) or _ASKS_FOR_A_HINT.search(whole):
        return Kind.RUN
    if any(map(_SUPPOSING.search, sentences)):
        return Kind.IDEA
    if _OWN_TROUBLE.search(whole):
        return Kind.RUN
    if any(_QUESTION.search(each) and _has_subject(each) for each in sentences):
        return Kind.IDEA
    return Kind.RUN if _reports_trouble(question, sentences) else Kind.IDEA


def _has_subject(sentence: str) -> bool:
    return bool(set(sentence.split()) - FILLER - _TROUBLE - _POLITE)


def _is_courtesy(said: list[str]) -> bool:
    """Not "hi, help" or "thanks, what next?"."""
    asks = r"\b(?:what|why|how(?! are you)|where|can|need)\b|(?<!the )(?<!your )\bhelp\b"
    is_all = set(said) - FILLER <= _POLITE | _BESIDE_POLITE
    return is_all and not _POLITE.isdisjoint(said) and not re.search(asks, " ".join(said))


def _reports_trouble(question: str, sentences: list[str]) -> bool:
    """It asks nothing of its subject. It says what happens, and may beg for help."""
    pleas = [each for each in sentences if not _has_subject(each)]
    if any(
        _TROUBLE.intersection(each.split()) - {"right"} or "what do i" in each for each in pleas
    ):
        return len(" ".join(sentences).split()) > 5
    whole = " ".join(sentences)
    is_puzzled = re.search(
        r"\b(?:understand|(?:dont|not) get|know|confused|about|sure|follow)\b", whole
    )
    asks = _QUESTION.search(whole) or re.search(r"(?<!\?)\?(?!\?)", question)
    is_a_statement = len(whole.split()) > 3 and not asks
    return is_a_statement and not is_puzzled and bool(_SYMPTOM.search(whole))
