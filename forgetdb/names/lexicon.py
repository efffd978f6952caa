"""Small English word lists. They only sort a mention into certain or doubtful; none finds or hides a full name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("the a an")

FUNCTION_WORDS = ARTICLES | _words("""
    about across after against among and are around as at be because been before being between but by did does
    during for from had has have he her hers him his i if in inside into is it its like near nor not of off on onto
    or our outside over per re she since than that their them then they this through to under until upon us versus
    via vs was we were what when where whether which while who whom whose why with within without would you your
""")

TITLES = _words("""
    admiral ambassador attorney author bishop capt captain ceo chancellor coach col colonel commander councillor
    dame dear detective director doctor dr father frau gen general governor herr hon imam judge justice lady
    lieutenant lord lt madame major mayor minister miss mme monsieur mr ms mx nurse officer pastor patient pope
    premier president prime prof professor rabbi rep representative rev reverend secretary sen senator sergeant sgt
    sheikh sir sister vice
""")

# "Mrs John Smith" is not John Smith.
WEAK_TITLES = _words("mrs")

DEGREES = _words("cbe dds esq jd kbe kc mba mbe md mp obe phd qc rn inc ltd llc plc gmbh corp")
FIRMS = _words("ag co company corporation group holdings incorporated limited partners")
GENERATIONS = _words("jr sr jnr snr junior senior ii iii iv")
PARTICLES = _words("al bin bint da das de del della den der di do dos du el ibn la le ten ter van von y")

PLACE_PREFIXES = _words("""
    central east eastern equatorial fort great greater lake little lower mount new north northern old port saint san
    santa south southern st upper west western
""")

MONTHS = "january february march april may june july august september october november december".split()
CALENDAR = frozenset(MONTHS) | _words("""
    apr aug autumn dec fall feb friday jan jul jun mar monday nov oct saturday sep sept spring summer sunday
    thursday tuesday wednesday winter
""")

STOCK_ANSWERS = _words("yes no true false none null unknown na other all male female active")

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

# Words that stand beside a name without making it a longer name: "Met Ann Lee", "Ann Lee Interview".
NEUTRAL_WORDS = _words("""
    account address age ask bio biography birthday born call career cc contact copy csv cv date doc docx duration
    email emails file founded hello hi hire html interview invoice join jpg json knows left letter md meet meeting
    meets met name note notes order paid pay payment pdf phone photo png profile record records ref relationship
    report resume role said says see sent signed status tell thank thanks told transcript txt visit won wrote xlsx
    year years
""")

# The last word of many names that are not people's, and so no surname.
GENERIC_NOUNS = _words("""
    academy act airport album area army association avenue award awards band bank bay beach board book bridge
    building canal castle cathedral center centre championship championships channel church city club college
    commission committee company corporation council county court creek cup dam department district division
    election estate festival film force forest foundation fund games garden government group high highway hospital
    hostel hotel house institute island islands journal kingdom lake language league library line list magazine
    medal mine ministry mountain mountains municipality museum national network news oblast office open orchestra
    palace parish party plant prize project province railway records regiment region republic reserve reservoir
    river road school season series service show society song square stadium state states station street studios
    system team temple theatre times tour tournament tower town township treaty trust union university valley
    village war
""")

WORKS = _words("album book film game musical novel opera play season series song")

RELATIVES = _words("""
    assistant aunt boss boyfriend brother child children colleague cousin dad daughter doctor employee employer
    father fiance fiancee flatmate friend girlfriend grandfather grandmother husband king landlord lawyer manager
    mentor mom mother mum neighbor neighbour nephew niece parent parents partner patient queen roommate sibling
    sister son spouse student successor teacher tenant twin uncle wife
""")

# What follows a name in Japanese, Korean and Chinese without being part of it.
UNSPACED_FOLLOWERS = frozenset("氏様君殿先女的是在和与與於于说說은는이가을를의에와과도님씨")
