"""The English that the help desk's practice model knows."""

import re
from functools import cache

from lessons.lab.api import similarity

# The least similarity at which two words' embeddings count as alike.
NEAR = 0.5

FILLER = """
a about after again all also am an and any anything are as at be been before but by can could d did
do does don for from had has have hello hi how i if in into is it its just ll m may me might mine
must my no not of on or our out please s shall should so some something t tell than thanks that the
their them then there these they this those to too up us ve was we were what when where which who
why will with won would you your
"""
# They say little of a question's subject.
VAGUE = """
allow already ask available back best buy bought come day find get give go got happen help hour item
keep kind know last let like long make many mean much need new now offer often old one order own
policy possible problem product purchase put really right say see shop soon start still take thing
time try turn type use want way work
"""
# Words in one group stand for one another.
ALIKE = """
cost price fee charge expensive cheap pay | refund reimburse reimbursement money repay
delivery deliver shipping ship send postage arrive courier
express fast quick urgent rush overnight
international overseas abroad foreign country | duties tax tariff customs | parcel package box
damaged broken smashed cracked shattered dented crushed | lost missing vanished disappeared
warranty guarantee | repair fix mend | fault defect faulty fail defective | cancel withdraw
instalments installments spread monthly | cheque check | valid expire expiry | voucher coupon
discount promo reduction | delete erase remove wipe | data information details records
password passcode credentials | forget forgot forgotten remember | newsletter marketing spam
stop unsubscribe quit | telephone phone mobile call ring | contact reach | open close
loyalty reward | recycle dispose disposal discard rid | appliance gadget device electronics
invoice receipt bill | descale limescale scale deposits chalky | leak drip dribble spill
wash clean launder laundry | blanket quilt duvet | shrink shrank shrunk smaller
moth insect bug pest | store storage | headphones earphones headset earbuds | pair connect link
assembly assemble build | chair seat stool | raise lower height taller higher adjust
weight heavy weigh load | support carry bear hold | squeak creak noise noisy
jacket coat raincoat clothing
size big large small | backpack rucksack bag | laptop computer | airline plane flight fly aircraft
luggage baggage suitcase | pan skillet | hob stove cooker | lamp light | flicker blink flash
dim brightness darker | bookshelf bookcase shelf shelves | tip topple fall | anchor secure attach
child toddler kid baby | collect pick pickup collection | gift present | worn wore wear
overheat hot | home house | nobody absent away | photograph photo picture | change alter swap
bicycle bike | oil lubricate grease
"""


@cache
def stem(word):
    word = re.sub(r"ies$", "y", word)
    word = re.sub(r"(?<=..[^s])s$", "", word)
    word = re.sub(r"(?<=...)(ing|ed)$", "", word)
    return re.sub(r"(?<=...)e$|(?<=.([a-z]))\1$", "", word)


def words_in(text):
    return re.findall(r"[^\W_]+", text.lower())


def stems_in(text):
    return set(map(stem, words_in(text)))


def is_code(word):
    """Such as a part number, for which nothing else will do."""
    return bool(re.search(r"[a-z]\d\d|\d{4}", word))


def telling_words(text):
    filler = FILLER.split()
    return [word for word in dict.fromkeys(words_in(text)) if word not in filler]


def terms_in(question):
    """For each word that says something: its stem, its weight, and the stems that stand for it."""
    return [(stem(word), weight(word), alike(stem(word))) for word in telling_words(question)[:60]]


def widened_terms_in(question, text):
    """A word of the text now also stands for any whose embedding is near its own."""
    theirs = [word for word in telling_words(text)[:120] if weight(word) == 1]
    terms = terms_in(question)
    for word, (_, its_weight, stems) in zip(telling_words(question)[:8], terms, strict=False):
        if its_weight == 1:
            stems.update(stem(other) for other in theirs if similarity(word, other) >= NEAR)
    return terms


def weight(word):
    return 3 if is_code(word) else 0.2 if {word, stem(word)} & set(VAGUE.split()) else 1


def alike(word_stem):
    # Stemming every group would take longer than the rest of a reply.
    groups = [group for group in re.split(r"[|\n]", ALIKE) if word_stem[:3] in group]
    return {each for stems in map(stems_in, groups) if word_stem in stems for each in stems}
