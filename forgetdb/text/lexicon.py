"""Small word lists, mostly English. They sort a mention into certain or doubtful, and hide no full name."""

from forgetdb.frozen.format1 import FUNCTION_WORDS, MONTHS, STOCK_ANSWERS, TITLES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# "Mrs John Smith" is not John Smith.
WEAK_TITLES = _words("mrs")


CALENDAR = frozenset(MONTHS) | _words("""
    apr aug autumn dec fall feb friday jan jul jun mar monday nov oct saturday sep sept spring summer sunday
    thursday tuesday wednesday winter
""")


# Names with a capital and ordinary words without, so that only the start of a sentence leaves doubt.
HOMONYMS = _words("apple china jersey polish python shell turkey")

# Everyday words that also serve as names.
COMMON_WORDS = (
    CALENDAR
    | STOCK_ANSWERS
    | HOMONYMS
    | FUNCTION_WORDS
    | _words("""
        amber art baker banks bell best bill bird bishop black blue bob brown bush can carol case chance
        chase cliff cook cross daisy dawn day dean drew faith field ford fox frank free gates gene go gold
        good grace grant gray green grey guy hall harry hill holly honey hope house hunt hunter iris ivy jack
        jobs joy just key king lane law lily little long love major mark marsh mason max miles mobile moon nice
        north olive orange page park pat patience pearl penny pope power price prince queen ray read
        reading red reed rich rob robin rock rose ruby rust sage sharp short sky small snow star stone
        storm strong sue sun swift target violet ward water west white will wolf wood young
    """)
)

# Those of them that begin a sentence as often as the name does.
SENTENCE_OPENERS = FUNCTION_WORDS | STOCK_ANSWERS | _words("best can good hope just little long nice read will")

# Words that stand beside a name without making it a longer name: "Met Ann Lee", "Ann Lee Interview".
NEUTRAL_WORDS = _words("""
    account address age ask bio biography birthday born call career cc contact copy csv cv date doc docx duration
    email emails file founded hello hi hire html interview invoice join jpg json knows left letter md meet meeting
    meets met name note notes order paid pay payment pdf phone photo png profile record records ref relationship
    report resume role said says see sent signed status tell thank thanks told transcript txt visit won wrote xlsx
    year years
""")


WORKS = _words("album book film game musical novel opera play season series song")

RELATIVES = _words("""
    assistant aunt boss boyfriend brother child children colleague cousin dad daughter doctor employee employer
    father fiance fiancee flatmate friend girlfriend grandfather grandmother husband king landlord lawyer manager
    mentor mom mother mum neighbor neighbour nephew niece parent parents partner patient queen roommate sibling
    sister son spouse student successor teacher tenant twin uncle wife
""")

# What stands before and after a name in Japanese, Korean and Chinese without being part of it.
UNSPACED_LEADERS = frozenset("由是和与與给給向对對为為被把跟同请請叫让讓据據的了在从從及兼故")
UNSPACED_TITLES = tuple("さん 様 さま 氏 君 くん 殿 ちゃん 先生 女士 小姐 社長 部長 課長 教授 選手 監督 님 씨".split())
UNSPACED_FOLLOWERS = frozenset("氏様君殿先女的是在和与與於于说說已将將也曾等은는이가을를의에와과도님씨께한")

# "Omar bin Yusuf bin Harith" is the son of Yusuf bin Harith.
PATRONYMICS = _words("ap bat ben bin bint binte binti ferch ibn ould بن بنت ابن בן בת")

HONORIFICS = TITLES | _words("""
    dhr dna don dona dott dra fru gospodin heer mevr mevrouw meneer mlle pan pana pani panu senhor senhora senor senora
    shri sig signor signora smt sra sri srta господин госпожа السيد السيدة الدكتور מר גברת
""")

# What a record calls the person whom it is kept on.
ROLES = _words("""
    applicant caller candidate claimant client complainant customer defendant driver employee insured member owner
    patient plaintiff player pupil resident student suspect tenant user victim witness
""")

FOREIGN = _words("""
    che con das dei del der des die ein eine el elle est het ist jest las les los nie och que sie und une zij
""")
