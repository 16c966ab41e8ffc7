"""The past forms of English irregular verbs."""

# Each group is a verb and all its past forms, regular ones included where both are in use.
_GROUPS = """
abide abode abided, alight alit alighted, arise arose arisen, awake awoke awoken awaked,
bear bore borne born, beat beaten, begin began begun, bend bent, beseech besought beseeched,
bet betted, bid bade bidden, bind bound, bite bit bitten, bleed bled, blow blew blown,
break broke broken, breed bred, bring brought, build built, burn burnt burned, burst,
bust busted, buy bought, cast, catch caught, choose chose chosen,
cleave cleft clove cloven cleaved, cling clung, clothe clad clothed, come came, cost costed,
creep crept, cut, deal dealt, dig dug, dive dove dived, do did done, draw drew drawn,
dream dreamt dreamed, drink drank drunk, drive drove driven, dwell dwelt dwelled,
eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fit fitted,
flee fled, fling flung, fly flew flown, forsake forsook forsaken, freeze froze frozen,
get got gotten, gild gilt gilded, gird girt girded, give gave given, go went gone,
grind ground, grow grew grown, hang hung hanged, have had, hear heard, heave hove heaved,
hew hewn hewed, hide hid hidden, hit, hold held, hurt, keep kept, kneel knelt kneeled,
knit knitted, know knew known, lay laid, lead led, lean leant leaned, leap leapt leaped,
learn learnt learned, leave left, lend lent, let, lie lay lain lied, light lit lighted,
lose lost, make made, mean meant, meet met, mow mown mowed, partake partook partaken,
pay paid payed, pen pent penned, plead pled pleaded, prove proven proved, put, quit quitted,
read, rend rent, rid ridded, ride rode ridden, ring rang rung ringed, rise rose risen, run ran,
saw sawn sawed, say said, see saw seen, seek sought, sell sold, send sent, set, sew sewn sewed,
shake shook shaken, shave shaven shaved, shear shorn sheared, shed, shine shone shined,
shit shat shitted, shoe shod shoed, shoot shot, show shown showed, shrink shrank shrunk, shut,
sing sang sung, sink sank sunk, sit sat, slay slew slain, sleep slept, slide slid, sling slung,
slink slunk, slit, smell smelt smelled, smite smote smitten, sneak snuck sneaked,
sow sown sowed, speak spoke spoken, speed sped speeded, spell spelt spelled, spend spent,
spill spilt spilled, spin spun, spit spat, split, spoil spoilt spoiled, spread,
spring sprang sprung, stand stood, stave stove staved, steal stole stolen, stick stuck,
sting stung, stink stank stunk, strew strewn strewed, stride strode stridden,
strike struck stricken, string strung, strive strove striven strived, swear swore sworn,
sweat sweated, sweep swept, swell swollen swelled, swim swam swum, swing swung,
take took taken, teach taught, tear tore torn teared, tell told, think thought,
thrive throve thrived, throw threw thrown, thrust, tread trod trodden, wake woke woken waked,
wear wore worn, weave wove woven weaved, wed wedded, weep wept, wet wetted, win won,
wind wound winded, wring wrung, write wrote written
"""

PAST_FORMS = {words[0]: tuple(words[1:]) for words in map(str.split, _GROUPS.split(","))}
