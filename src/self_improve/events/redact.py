"""Takes secrets out of text before it is written anywhere.

`re` is imported, and a pattern compiled, only when one of the row's cheap triggers is in the text. Every repeat in a
pattern is bounded or can start only at the edge of a word, so the time is linear.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

MASK = "[REDACTED]"

# Triggers that are a form rather than a word; `_forms` appends them to the text that triggers are sought in.
_ASSIGNED, _LABELLED, _DIGITS, _BLOB, _LOGIN = "\0assigned", "\0labelled", "\0digits", "\0blob", "\0login"
_CURL_USER = "\0curl"

_VALUE = r"""(?!\\?"?\$[({A-Za-z_]|\\?["']?\[REDACTED)(?P<secret>\\?"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s;&|]{1,500})"""
_SECRET_WORDS = ("secret", "token", "pass", "pw", "key", "credential", "auth", "salt", "dsn", "cookie", "_pat")
_STRONG_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?"
    r"|(?:api|access|account|app|private|secret|auth|master|encryption|signing|license|client|subscription)[_-]?key)"
    r"(?:(?<!max_token)s(?= ?=))?\d{0,2}"
)
_NOT_A_KEY = "".join(f"(?<!{word})" for word in ("sort", "cache", "primary", "foreign", "partition"))
_WEAK_NAME = rf"(?:{_NOT_A_KEY}[_?&-]key(?!=\d\b)|(?<!by)(?<!com)pass|_pwd?)"
_SUFFIX = r"(?:_(?!file|path|dir|name|url|type|count|limit)[a-z0-9]{1,20}){0,3}"
_SAME_COMMAND = r"(?:\\\n|(?! run | then )[^\n|;&]){0,200}?"
_SAMPLE = "Zq8" + "x7Kp2" * 4

# name, triggers (lower case), pattern, a sample that must lose its secret. If it has a group `secret`, only that goes.
PATTERNS: tuple[tuple[str, tuple[str, ...], str, str], ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN[ A-Z0-9]{0,30}PRIVATE KEY[ A-Z]{0,10}-----(?:[\s\S]*?-----END[ A-Z0-9]{0,50}-----|[\s\S]*)",
        f"-----BEGIN RSA PRIVATE KEY-----\n{_SAMPLE}",
    ),
    (
        "model or payment provider key",
        ("sk-", "sk_", "rk_", "whsec_", "xai-", "gsk_", "pplx-", "hf_", "r8_"),
        r"(?<![A-Za-z0-9])(?:sk-|[sr]k_|whsec_|xai-|gsk_|pplx-|hf_|r8_)(?=[\w-]{0,80}[0-9A-Z])[\w-]{16,}",
        f"sk-ant-api03-{_SAMPLE}",
    ),
    (
        "code host or registry token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "glrt-", "npm_", "pypi-", "rubygems_"),
        r"(?<![A-Za-z0-9])(?:gh[pousr]_|github_pat_|dckr_pat_|gl(?:pat|rt)-|npm_(?!config|package)|pypi-(?=Ag)"
        r"|rubygems_)[\w-]{16,}",
        f"ghp_{_SAMPLE}",
    ),
    (
        "cloud key",
        ("akia", "asia", "aiza", "ya29.", "gocspx-", "_v1_", "hvs.", "dp.st.", "dp.pt.", "age-secret-key-"),
        r"(?<![A-Za-z0-9])(?:A[KS]IA[0-9A-Z]{16}|(?:AIza|ya29\.|GOCSPX-|do[por]_v1_|hvs\.|dp\.[sp]t\.|AGE-SECRET-KEY-)"
        r"[\w.-]{16,})",
        f"AIza{_SAMPLE}",
    ),
    (
        "service token",
        ("xox", "xapp-", "sg.", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "glsa_", "sntrys_", "pmak-", "sq0"),
        r"(?<![A-Za-z0-9])(?:xox[a-z]-|xapp-|SG\.|shp(?:at|ss)_|lin_api_|ntn_|sbp_|glsa_|sntrys_|PMAK-|sq0[a-z]{3}-)"
        r"[\w.-]{16,}",
        f"xoxb-{_SAMPLE}",
    ),
    (
        "web token",
        ("eyj",),
        r"(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){0,4}",
        f"eyJhbGciOiJIUzI1NiJ9.{_SAMPLE}.abc",
    ),
    (
        "webhook",
        ("hooks.slack.com", "/api/webhooks/", "api.telegram.org"),
        r"(?:hooks\.slack\.com/\w{1,12}/|/api/webhooks/|api\.telegram\.org/bot)(?P<secret>[\w/:-]{8,})",
        f"https://hooks.slack.com/services/T0/B0/{_SAMPLE}",
    ),
    (
        "URL credentials",
        (_LOGIN,),
        r"""://(?:[^\s/:@'"]{0,100}:(?!\$)|(?=[\w-]{16,200}@))(?P<secret>(?!\d{1,5}/)[^\s'"]{1,300})@""",
        f"postgres://app:{_SAMPLE}@db/app",
    ),
    (
        "signed URL",
        ("sig=", "signature=", "code="),
        r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature|code)=(?P<secret>[\w%+/=.-]{12,})",
        f"https://files.example/a?sig={_SAMPLE}",
    ),
    (
        "header",
        ("authorization", "cookie"),
        r"""(?i)(?:authorization|cookie)\\?["']?: {0,3}\\?["']?"""
        r"""(?:(?:bearer|basic|token|digest) |(?!bearer|basic|token))"""
        r"""(?P<secret>[^\s"'$][^\n"']{3,2000})""",
        f"curl -H 'Authorization: Basic {_SAMPLE}'",
    ),
    (
        "bearer token",
        ("bearer ",),
        r"(?i)bearer (?P<secret>(?=[a-z]{0,40}[\d._-])[\w.~+/=-]{8,})",
        f"sent Bearer {_SAMPLE}",
    ),
    (
        "NAME=value",
        (_ASSIGNED,),
        rf"(?i)(?:{_STRONG_NAME}|{_WEAK_NAME}|(?<![a-z])(?:auth|salt|dsn|cookie)|_pat|;pwd){_SUFFIX}"
        rf" ?=(?!=)(?: (?=[\"'])|(?<= =) )?{_VALUE}",
        f"DB_PASSWORD='a {_SAMPLE}' make",
    ),
    (
        "name: value",
        (_LABELLED,),
        rf"(?i)(?<!unexpected )(?:{_STRONG_NAME}|(?-i:_(?:KEY|PASS|PWD?))|\"(?:pass|pwd)(?=\\?\")){_SUFFIX}"
        r"""\\?["']?:(?!:) {0,3}(?=\S{4})"""
        rf"(?!command not|not found|no such){_VALUE}",
        f'{{"apiKey": "{_SAMPLE}"}}',
    ),
    (
        "password flag",
        ("-pass", "pass ", "-token ", "-secret ", "-key ", "-apikey ", "_key ", "token "),
        rf"(?i)(?:(?<![\w-])--?(?:[a-z]{{1,12}}-){{0,2}}(?:{_STRONG_NAME}|(?:store|key)?pass(?:in|out)?)"
        rf"|_(?:access_key|authtoken)) (?:\\\n\s{{0,20}})?(?!-){_VALUE}",
        f"tool login --password {_SAMPLE}",
    ),
    (
        "short password flag",
        ("mysql", "mariadb", "sshpass", " login ", "mongo", "sqlcmd", "redis-cli"),
        rf"(?:(?:mysql|mariadb){_SAME_COMMAND}\s-p|(?:sshpass| login|mongo){_SAME_COMMAND}\s-p ?"
        rf"|sqlcmd{_SAME_COMMAND}\s-P ?|redis-cli{_SAME_COMMAND}\s-a ){_VALUE}",
        f"mysql -u root -p{_SAMPLE} shop",
    ),
    (
        "user:password flag",
        (_CURL_USER,),
        r"""(?:curl|wget)[^|;&]{0,300}? (?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])"""
        r"""["']?[^\s:"']{0,100}:(?P<secret>[^\s"'$][^\s"']*)""",
        f"curl -u ann:{_SAMPLE} https://api.example",
    ),
    (
        "piped password",
        ("--password-stdin", "--with-token", "sudo -s", "secret set", "secret put", "secret create"),
        rf"(?:echo|printf) (?:-n )?{_VALUE} ?\|[^\n|;]{{0,200}}(?:--password-stdin|--with-token|sudo -S"
        r"|secret (?:set|put|create))",
        f"echo {_SAMPLE} | docker login --password-stdin",
    ),
    (
        "secret as an argument",
        ("secret set", '-b "', "-b '", "--cookie ", "@tcp("),
        r"""(?:secret set [^\n|;&]{0,100}?(?:--body[ =]|-b )|curl [^\n|;&]{0,200}?(?:-b|--cookie) (?=\S{0,80}=)"""
        rf"|(?<![\w:])\w{{1,40}}:(?=\S{{1,200}}@tcp\()){_VALUE}",
        f"gh secret set DEPLOY --body {_SAMPLE}",
    ),
    (
        "password in a sentence",
        ("password ", "passphrase ", "token ", "key is ", "api key", "secret is ", "identified by ", "密码", "密钥"),
        r"(?i)(?:(?:password|passphrase|token|secret|api key|(?<!primary )(?<!foreign )key(?= is))"
        r"(?:(?: for| of| to) [^.\n]{1,40}?)?(?: is)? (?=[a-z_-]{0,40}[\d!@#%*]\S{0,40})(?=[^\s`]{6})"
        r"""|(?:password|passphrase)(?: is)? (?=["'])|identified by |(?:密码|密钥)(?:[是为用：:]|改成|设为) ?)"""
        rf"{_VALUE}",
        f"the password for staging is {_SAMPLE}",
    ),
    (
        "card number",
        (_DIGITS,),
        r"(?<![\w./-])(?P<card>[2-6]\d{3}(?:[ -]?\d){10,15})(?![\w/-])",
        "card 4111 1111 1111 1111",
    ),
    (
        "long random string",
        (_BLOB,),
        r"(?<![A-Za-z0-9+])(?P<blob>[A-Za-z0-9+]{32,}[A-Za-z0-9+/_-]*={0,2})",
        f"unlock {_SAMPLE}{_SAMPLE}",
    ),
)

_ALNUM = b"abcdefghijklmnopqrstuvwxyz+0123456789"
_AS_WORD = bytes.maketrans(_ALNUM, b"a" * len(_ALNUM))
_AS_DIGIT = bytes.maketrans(b"0123456789", b"0" * 10)
_TRIGGERS = tuple(trigger for row in PATTERNS for trigger in row[1])


def redact(text: str) -> str:
    lower = text.lower()
    lower += _forms(lower)
    found = {trigger for trigger in _TRIGGERS if trigger in lower}
    if not found:
        return text
    import re

    for _, triggers, pattern, _ in PATTERNS:
        if not found.isdisjoint(triggers):
            text = re.sub(pattern, _mask, text)
    return text


def _forms(lower: str) -> str:
    raw = lower.encode("ascii", "replace")
    forms = ""
    if b"a" * 32 in raw.translate(_AS_WORD):
        forms += _BLOB
    if b"0" * 14 in raw.translate(_AS_DIGIT, b" -"):
        forms += _DIGITS
    if ("curl " in lower or "wget " in lower) and (" -u" in lower or "u " in lower or "-user" in lower):
        forms += _CURL_USER
    if "@" in lower and "://" in lower:
        forms += _LOGIN
    if "=" in lower or ":" in lower:
        signs = {sign for word in _SECRET_WORDS if word in lower for sign in _signs_after(word, lower)}
        forms += _ASSIGNED * ("=" in signs) + _LABELLED * (":" in signs)
    return forms


def _signs_after(word: str, lower: str) -> set[str]:
    rests = (rest[:80].lstrip("abcdefghijklmnopqrstuvwxyz0123456789_") for rest in lower.split(word)[1:])
    return {rest.lstrip("\\\"' ")[:1] for rest in rests}


def _mask(match: re.Match[str]) -> str:
    whole, groups = match[0], match.groupdict()
    if "card" in groups and not _passes_luhn(whole):
        return whole
    if "blob" in groups and not _looks_random(whole):
        return whole
    if "secret" not in groups:
        return MASK
    start, end = (edge - match.start() for edge in match.span("secret"))
    secret = whole[start:end]
    if secret[0] not in "\"'\\":
        # A closing quote belongs to the command around the secret, and the command has to stay parsable.
        end -= len(secret) - len(secret.rstrip("\"'`\\"))
    return whole[:start] + MASK + whole[end:]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return sum(digits[0::2] + [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]) % 10 == 0


def _looks_random(word: str) -> bool:
    """Keys switch between digits and the two cases far more often than long identifiers do. Hashes have one case."""
    kinds = [0 if letter.islower() else 1 if letter.isupper() else 2 for letter in word if letter.isalnum()]
    switches = sum(left != right for left, right in zip(kinds, kinds[1:], strict=False))
    return {0, 1} <= set(kinds) and switches > (0.42 if 2 in kinds else 0.5) * len(kinds)
