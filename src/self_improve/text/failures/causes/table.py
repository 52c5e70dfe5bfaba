"""The causes, in the order in which their wordings are sought. The first that fits wins."""

from self_improve.text.failures.cause import Cause
from self_improve.text.failures.causes import (
    bsd,
    database,
    github,
    host_tool,
    missing_module,
    missing_program,
    missing_script,
    place,
    powershell,
    refusal,
    repository,
    setup,
    shell,
    unnamed,
    usage,
)

# These words come from the host instead of the program, so they are sought in the first line only.
OF_THE_HOST: tuple[Cause, ...] = (
    *(host_tool.SLEEP, refusal.RULE, refusal.OUTSIDE, refusal.HOOK, refusal.APPROVAL),
    *(host_tool.SKILL, host_tool.AGENT, host_tool.TOOL, host_tool.INPUT, host_tool.BOOKKEEPING),
    *(host_tool.PRIVATE_PAGE, host_tool.CLOSED_SITE, place.NO_FILE, refusal.BARE_HOOK),
)
OF_PROGRAMS: tuple[Cause, ...] = (
    *(*shell.CAUSES, *powershell.CAUSES, *bsd.CAUSES, *github.CAUSES),
    *(*missing_program.CAUSES, missing_script.CAUSE, usage.CAUSE),
    *(*setup.CAUSES, refusal.PROTECTED_BRANCH, *repository.CAUSES, *database.CAUSES, *missing_module.CAUSES),
    *(*place.CAUSES, shell.BANG),
)
ALL = (*OF_THE_HOST, *OF_PROGRAMS, place.ASTRAY, unnamed.UNKNOWN, unnamed.WORK, unnamed.NOISE)
