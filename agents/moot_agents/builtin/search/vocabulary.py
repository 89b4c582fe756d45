"""What search knows of English, and of how programmers shorten it."""

# Grammar, and the words with which people frame a question rather than name its subject.
_FILLER = """
a about after again all already also am an and any anything anywhere are as at be because been before being between
both but by can cannot could did do does doesn doing don done each either else for from had has have having he her
here him his how i if in inside into is isn it its just like ll may me might more most much must my need no nor not of
on one only onto or other our ours out over own please re same shall she should so some something such than that the
their them then there these they this those through to too under until up upon us ve very via want was we were what
whats when where whether which while who whom whose why will with within without would you your yours
according code codebase declared defined definition describe described difference doc docs documentation documented
exist exists explain find function functions give happen happens implement implementation implemented implements know
live lives locate located logic look mechanism mention mentioned mentions module modules place places project repo
repository responsible say says see show tell thing things used uses using way work works
"""

# Often mere framing ("how do I get started"), sometimes not ("get a cookie"): they add to a hit, but never make one.
_MINOR = """
add call called check class configure create file files get gets handle handled handles handling main make made many
method new run search set support supported supports use
"""

# The first word of a group is a short form of each of the others, which need not mean the same as one another.
_SHORT_FORMS = """
addr address, admin administrator, alloc allocate, app application, arg argument, async asynchronous, attr attribute,
auth authenticate authorize, authn authenticate, authz authorize, buf buffer, calc calculate, cert certificate,
cfg config configure, char character, cli commandline, cmd command,
col column, conf config configure, config configure,
conn connection, cred credential, ctx context, db database, dep dependency, dest destination, dev development,
dir directory folder, env environment, err error, eval evaluate, exc exception, exec execute, expr expression,
fmt format, idx index, img image, info information, init initialize, len length, lib library, max maximum,
mem memory, min minimum, msg message, num number, opt option, param parameter, passwd password, perm permission,
pkg package, prod production, pwd password, ref reference, req request, resp response, spec specification,
src source, stats statistics, sync synchronize, temp temporary, tmp temporary, txn transaction, util utility,
var variable
"""

_SAME = "color colour, license licence, folder directory, delete remove, ssl tls, login signin, logout signout"

# Written apart, hyphenated or as one word, each is one thing, and not the sum of its words.
_COMPOUNDS = """
back up, check out, clean up, command line, fall back, file name, file system, host name, log in, log out, look up,
roll back, set up, shut down, sign in, sign out, sign up, start up, tear down, time out, time zone, user name
"""

COMPOUNDS = {first + second: (first, second) for first, second in map(str.split, _COMPOUNDS.split(","))}
FILLER = frozenset(_FILLER.split())
MINOR = frozenset(_MINOR.split())
# They end like "parser" and "iterator", but an author does not auth.
NOT_DOERS = frozenset({"author", "error", "folder", "former", "header", "number", "offer"})
RELATED = [
    (first, other) for first, *others in map(str.split, f"{_SHORT_FORMS},{_SAME}".split(",")) for other in others
]
