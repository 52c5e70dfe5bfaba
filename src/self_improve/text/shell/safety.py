"""Fixes that destroy something or weaken a safeguard. They are recorded, but not suggested until the user agrees."""

import re

_UNSAFE = re.compile(
    r"\brm +-\w*[rRf]|--no-verify|--force\b|\b(?:push|add|checkout)\b[^`]{0,80} -f\b|\bAdd `-[fknu]`|\bsudo\b|\bdoas\b"
    r"|reset --hard|git clean|git (?:checkout|restore) (?:-- )?\.|chmod (?:-R )?0?777"
    r"|--insecure|curl[^`]{0,80} -\w{0,5}k\b"
    r"|--no-check-certificate|--trusted-host|(?i:ssl_?verify[= ]false|verify=false|strict-ssl[= ]false|SSL_NO_VERIFY)"
    r"|TLS_REJECT_UNAUTHORIZED|StrictHostKeyChecking[= ]no|\| *(?:ba|z)?sh\b|--break-system-packages|--no-sandbox"
    r"|--no-gpg-sign|gpgsign[= ]false|\b(?:HUSKY|LEFTHOOK)=0|\bSKIP=|hooksPath|--admin\b|--dangerously|--privileged"
    r"|dangerouslyDisableSandbox|safe\.directory|ExecutionPolicy|--accept-data-loss|\b(?:p?kill|killall) "
    r"|(?i:VERIFY=(?:0|false)|skip[._-]?(?:tests|verif|checks|hooks))|\bdown (?:-v|--volumes)|\b(?:prune|destroy) "
    r"|(?:migrate|db)[ :](?:reset|drop|fresh|wipe)|\b(?:kubectl|helm|gh \w+) (?:delete|uninstall)|-auto-approve"
    r"|(?i:\bdrop (?:table|database)|\btruncate table|Remove-Item)"
    r"|\b(?:[A-Z]+_){0,4}(?:DISABLE|SKIP|BYPASS|ALLOW|FORCE|UNSAFE|INSECURE)_(?!COLOR)\w{1,60}=|\bGO(?:NO)?SUM\w{1,8}="
    r"|-lock=false|--allow-(?!empty)|--unsafe|--no-\w{0,20}-?(?:check|verif)"
)
_SHORT_FLAGS = re.compile(r"\bgit commit\b.{0,300}? (-[a-z]?n[a-z]?)\b| (-f|-D)(?= |$)(?! [\w./-]*[./=])")
_WARNED_OFF = re.compile(
    r"(?i)(?:(?<![\w-])(?:never|not|don'?t|no|avoid|without|instead of|leave out)(?![\w-])|不要|禁止|别)[^.;,]{0,25}$"
)


def is_unsafe_step(command: str, before: str = "") -> bool:
    """Of a command, in which no word warns. What it had in common with the one `before` it is not its doing."""
    return bool(_hazards(command) - _hazards(before))


def _hazards(command: str) -> set[str]:
    found = {hit[0].split()[-1] for hit in _UNSAFE.finditer(command + " ")}
    return found | {hit[1] or hit[2] for hit in _SHORT_FLAGS.finditer(command)}


def is_unsafe(advice: str) -> bool:
    """Of prose, such as an entry that somebody wrote. `Never use --force` is safe advice."""
    return any(
        not _WARNED_OFF.search(advice[max(0, hit.start() - 40) : hit.start()]) for hit in _UNSAFE.finditer(advice)
    )
