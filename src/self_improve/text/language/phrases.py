"""The phrases by which people signal that what they say should last, and those that say it should not.

Sentences are compared in lower case, with one space around every word and no apostrophes. `^` is the start of a clause.
"""


def listed(text: str) -> tuple[str, ...]:
    found = (phrase.strip().replace("^ ", "^").replace("^", "^ ") for phrase in text.split(","))
    return tuple(f" {phrase.strip()} " if phrase.isascii() else phrase for phrase in found)


def found_in(plain: str, phrases: tuple[str, ...]) -> str:
    """The first of them that a sentence has, if any."""
    return next((phrase for phrase in phrases if phrase in plain), "")


# Said outright: this is for later too.
LASTING = listed(
    """from now on, going forward, moving forward, ^in the future, ^in future, ^next time, ^for future reference,
    ^remember that, ^remember to always, ^remember to never, ^remember ^, ^remember this, ^remember we,
    ^as a rule, ^by convention, our convention, ^note for the future, ever again, never again,
    ^以后, ^今后, 从现在开始, 从现在起, 从今以后, ^记住, ^请记住, ^下次记得, ^下次别, ^下次不要, ^下次要,
    以后都, 以后不要, 以后别, 以后请, 一律, 永远不要"""
)
HABITS = listed(
    """^always, ^never, ^you should always, ^you should never, ^you must always, ^you must never,
    ^can you always, ^could you always, ^lets always, ^lets never, i want you to never, ^we always, ^we never,
    ^we should always, ^we should never, ^we must always, ^we must never, ^make sure to always,
    ^make sure you always, ^dont ever, ^do not ever, ^i always want, ^i never want, i want you to always,
    ^i prefer, ^we prefer, ^i like when you, ^i like it when you, ^i dont like when you, ^i dont like it when you,
    ^i hate when you, ^every time you make, ^stop using, ^stop adding, ^stop doing,
    ^总是, ^始终, ^永远, 每次都要, 每次都用, 都要先, 不要再, 别再,
    我喜欢, 我更喜欢, 我习惯, 我偏好, 统一用, 统一使用, ^禁止"""
)
FACTS = listed(
    """^we use, ^we dont use, ^we do not use, ^this project uses, ^this repo uses, ^our project uses, ^our team uses,
    ^the project uses, ^the repo uses, ^this codebase uses, ^this repository uses, ^in this project we,
    ^in this repo we, ^for this project use, ^for this project ^ use, ^in this repo ^ use, ^in this project ^ use,
    我们用的是, 我们使用, ^我们用, 我们不用, 项目用的是, 这个项目用, 这个项目使用, 本项目使用"""
)
REPEATED = listed(
    """i told you before, i already told you, ive told you, how many times, i keep telling,
    you keep forgetting, 跟你说过, 我说过, 说了多少"""
)
WISHES = listed(
    "i wish you could, i wish i could, i wish there was, ^feature request, 要是你能, 如果你能, 希望你能支持"
)

BANS = listed("^dont use, ^do not use, ^不要用, ^不要使用, ^别用")
FIRM = listed("^avoid, ^whenever you, you must, no circumstances, ^ever ^")
OBLIGES = listed("need to, needs to, have to, has to, must, always, never, use, uses, only")
AT_HAND = listed("option, first one, second one, this one, that one, the former, the latter, 方案, 那个")
CHOOSES = listed("^use, ^you should use, ^you need to use, ^prefer, ^用, ^请用, ^要用, ^应该用")
CONTRASTS = listed("not, instead of, rather than, over, 而不是, 不要用, 别用")
POINTERS = listed("a, an, the, this, that, these, those, it, them, here, there, your, its, one, 这, 那, 它")
POLITE = listed("^can you, ^could you, ^would you, ^will you")
HEDGES = listed("dont think, do not think, i think, i guess, not sure")

# Whatever the verb, these make it a step in the agent's work.
IN_ORDER = (" first ^ ", " before you ", " after you ", " when you ", " whenever you ")

# What an agent does. `Always exit with 1` and `always require a token` are about the program that it is writing.
WORKS = frozenset(
    """add amend answer ask assume branch build bump change check comment commit confirm create delete deploy document
    edit explain fetch follow force force-push format give guess hardcode ignore include install keep leave let lint
    make mention merge mock modify name open prefer publish pull push put read rebase release remove reply rerun
    respond review run sign skip sort speak squash stage start stash stop swallow tell test touch update use verify
    wait work write""".split()
)
HERE_AND_NOW = listed("this, these, those, here, that one, the one, above, below, it should, as well")
EVERY_TIME_HERE = listed(
    "this project, this repo, this repository, this codebase, this machine, remember this, this workspace, this package"
)
OF_A_PRODUCT = listed("button, page, modal, screen, tooltip, banner, icon, color, colour, font, layout, the user")
TOOLS = frozenset(
    """npm npx pnpm yarn bun bunx deno node pip pip3 uv poetry pipenv conda python python3 docker podman make just mise
    cargo gradle maven git gh jest vitest mocha pytest unittest ruff black eslint biome prettier rg grep curl tabs
    spaces semicolons rebase merge sudo emojis emoji""".split()
)

# These may last or may be for this task alone. The agent, which has the context, is asked.
SUSPECT = listed(
    """^dont, ^do not, ^stop, ^not-more, ^avoid, we dont need, we do not need,
    we dont care, we do not care, we dont want,
    we dont do, not-a-reason to, ^use, ^only use, you should use, you need to run, you need to use,
    you have to use, you can actually, you can just, you forgot, you should have, you shouldnt, you should not,
    ^you didnt, ^you did not, ^you keep, ^you always, ^you never, why did you, why didnt you, why are you, why do you,
    why would you, i told you, i said, ^i use, ^we are using, ^were using, ^we have a, id prefer, i would prefer,
    id rather, i would rather, i dont like, i dont want you, ^make sure to, should always, should never, must always,
    must never, in the future you, thats not right, thats wrong, thats not how, youre wrong,
    it should be ^, ^actually it should, ^actually ^ it should, ^let me commit, ^ask me, without asking, ^remember,
    you always, you never, we always, we never, we dont use, we should not, we shouldnt, should only, we usually,
    in general, generally, as a rule, every time you, every time we, each time you, whenever we, ^make sure you,
    before committing, before you commit, before pushing, before you push, before every, after every, after each,
    in this repo, in this project, we have to use, we need to use, we want to use, not allowed,
    you are supposed to, youre supposed to, you must, you have to run, you can use, you can run, you dont need to,
    ^again ^, still not following, and always, but always, and dont, but dont, is deprecated,
    ^不要, ^别, ^不对, ^错了, 你错了, 应该用, 应该是, 不是这样, 你怎么又, 你又, ^记得, 而不是, 每次, ^必须, 不需要"""
)
# How things are done here, said in passing.
CUSTOMS = listed(
    """^keep in mind, ^下次,
    ^heads up, ^fyi, ^reminder, ^for the record, ^quit, ^ugh, ^nobody, ^when i say, ^whenever, ^anytime, ^any time,
    ^every time i ask, ^i dont want, ^i just want, ^i hate, ^i like, ^i do the, ^i handle, ^i always, ^i never,
    ^i usually, ^i only, ^were a, ^were on, ^were not, ^our, all our, all of our, is how we, thats how, the way we,
    ^this repo is, ^this repo has, ^this project is, ^this project has, this codebase ^, in this codebase and,
    on this machine, on my machine, on my laptop, on my mac, on this box, my commits, my prs, anymore ^, is banned,
    are banned, off limits, never ok, never allowed, our convention, the convention is, our policy,
    by hand, only ever, for good, any time you, like always, as always, as usual, like with every, like every,
    live in, lives in, live next, belong in, belongs in, has to go, have to go, is generated, are generated,
    我们的, 我们都, 我们这, 我们是, 我们一般, 咱们, 这个仓库, 这个项目的,
    本机, 规范, 约定, 统一, 都得, 都要, 一般都, 不准, 不许"""
)
# `We deploy from tags` states a custom. `We need a button` and `we are done` do not.
NO_CUSTOM_AFTER_WE = frozenset(
    """need should can could want will would might may shall are were did had have has get got see just also now then
    must do dont didnt cant already still probably really currently seem think know go lets were wont""".split()
)
PRAISE = listed(
    """i like how you, i like that you, i love how you, i like this approach,
    i like the way you, good call on, 这个做法很好"""
)

FOR_NOW = listed(
    """for now, right now, yet, this time, this once, for the moment, temporarily, today, in this file, for this task,
    in this pr, for this pr, in this session, in this case, for this one, never mind, dont worry, dont know, dont see,
    dont understand, dont have, dont remember, do not know, do not see, dont stop,
    暂时, 这次, 先不, 先别, 先用, 本次, 今天"""
)
SUPPOSED = listed(
    """what if, ^suppose, ^imagine, ^hypothetically, ^maybe, ^perhaps, ^if we, ^should we, ^should i, we might, we may,
    i wonder, we could, 假如, 假设, 也许, 可能, 要不要, 是不是"""
)
FILLERS = frozenset(
    "ffs no yes ok okay please pls also and but so oh hey btw well just then now actually anyway".split()
)
# A sentence beside a piece of advice that says where it holds, or that belongs to it in another way.
SCOPES = listed(
    """that goes for, this goes for, that applies, this applies, ^same for, ^same goes for, ^thats for, ^thats only,
    ^this is for all, ^this is for every, ^this is only, ^in every, ^in all, ^for every, ^for all, ^everywhere,
    ^only in, ^only for, ^this only, ^that only, only applies, 所有项目, 任何项目"""
)
SEQUELS = listed(
    "^except, ^exception, ^the exception, ^the only exception, ^unless, ^only when, ^only if, ^instead, 除非, 除了"
)
RULE_FILES = ("claude md", "agents md", "your memory", "to memory", "your rules", "copilot-instructions")
WRITES = frozenset("add update put note write save record document append remember refine".split())
