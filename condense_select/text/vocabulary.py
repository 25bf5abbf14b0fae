"""The closed classes of English words that the rules refer to."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# All that the rewriting abstractor may add by default. None of them names, counts, denies or asserts anything.
LINKING_WORDS = word_set(
    """. , a an the and is are was were be been has have had of to in on at for by with from as that says said"""
)

FUNCTION_WORDS = LINKING_WORDS | word_set(
    """i you he she it we they me him her us them my your his its our their this these those there here who whom whose
    which what when where why how but or nor so yet if because while although though after before since until about
    over under into onto out up down off through during between among against than then also not no do does did being
    am would could should can all some any each both many most more other such one now"""
)

NUMBER_WORDS = word_set(
    """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred hundreds thousand thousands million
    millions billion billions trillion dozen dozens half quarter double twice triple percent first second third fourth
    fifth sixth seventh eighth ninth tenth"""
)

# "t" is what remains of "n't" once text is split into words.
NEGATIONS = word_set(
    """not no t never none nor neither nothing nobody nowhere cannot without hardly barely scarcely rarely seldom
    unable unlikely deny denies denied denying refuse refuses refused refusing fail fails failed failing false falsely
    wrongly mistakenly incorrectly untrue fake hoax myth lack lacks lacked lacking except excluding instead
    unsuccessful unsuccessfully illegally unlawfully accidentally unknowingly unintentionally inadvertently"""
)

CONDITIONS = word_set("if unless until till whether provided providing assuming depending pending otherwise")

HEDGES = word_set(
    """may might could would should possibly probably perhaps maybe apparently allegedly reportedly supposedly
    purportedly seemingly presumably arguably potentially likely alleged suspected reported possible potential
    apparent unconfirmed rumoured rumored seem seems seemed appear appears appeared appearing seeming
    believed thought"""
)

# Words that mark a statement as someone's opinion or accusation.
ALLEGATIONS = word_set(
    """according claim claims claimed claiming allege alleges alleging allegation allegations accuse accuses accused
    accusing believe believes think thinks argue argues argued insist insists insisted suggest suggests suggested
    suggesting fear fears feared warn warns warned predict predicts predicted estimate estimates estimated opinion"""
)

SAYING = word_set(
    """say says said saying tell tells told telling report reports write writes wrote add adds added adding admit admits
    admitted state states stated announced testified heard quoted cited"""
)

COMPARISONS = word_set("than compared comparison versus vs v respectively relative unlike whereas rather")

# Words whose truth depends on the time and place that they range over.
EXTREMES = word_set(
    """only first best worst most least more less fewer all every always ever again still record top sole unbeaten
    higher lower greater better worse"""
)

MONTHS = word_set("january february march april may june july august september october november december")

# What news writing puts before a name: "former Leeds captain Jo Marsh".
ROLES = word_set(
    """captain skipper manager boss coach striker midfielder defender forward winger goalkeeper keeper star ace legend
    international playmaker full-back half batsman bowler driver rider champion chairman chief executive owner founder
    director leader spokesman spokeswoman actor actress singer rapper presenter host author writer model designer
    artist photographer journalist comedian chef teacher student nurse businessman lawyer attorney prosecutor
    mother father wife husband girlfriend boyfriend partner friend son daughter brother sister"""
)

# Adjectives and adverbs that colour a statement without narrowing it.
ORNAMENTS = word_set(
    """stunning fantastic outstanding shocking incredible amazing huge massive dramatic brutal horrific terrifying
    tragic bizarre adorable hilarious heartbreaking astonishing extraordinary remarkable spectacular impressive superb
    brilliant beautiful lavish luxurious iconic legendary famous popular controversial beloved staggering whopping
    brave heartwarming touching thrilling sensational sprawling picturesque glamorous devastated distraught furious
    also actually really already finally eventually recently currently simply subsequently quickly immediately"""
)

# Openers that only tie a sentence to the one before it.
CONNECTIVES = word_set(
    "but and yet so however meanwhile also moreover furthermore nevertheless nonetheless additionally indeed"
)

# Words that make the number after them a bound or a guess.
APPROXIMATORS = word_set("about around over under nearly almost than least most some roughly approximately only to")

AUXILIARIES = word_set("is are was were has have had will would can could may might must should did does do")

TIME_WORDS = word_set(
    """monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow tonight last next earlier
    later early late"""
)


def is_extreme(word: str) -> bool:
    """Whether the word is one of `EXTREMES`, or looks like a superlative."""
    return word in EXTREMES or (len(word) > 5 and word.endswith("est"))


def is_number(word: str) -> bool:
    return word in NUMBER_WORDS or word[0].isdigit()
