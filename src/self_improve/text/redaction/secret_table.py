"""The secrets that a prefix, a name or a setting gives away. Imported only when one of the triggers is in a text.

Every repeat in a pattern is bounded or can start only at the edge of a word, so the time is linear.
"""

from __future__ import annotations

import re

from self_improve.text.redaction.triggers import ASSIGNED, CURL_USER, DIGITS, IN_CODE, LABELLED, LOGIN, PASS_FLAG, SK

_VALUE = r"""(?!\\?"?\$[({A-Za-z_]|\\?["']?\[REDACTED)(?P<secret>\\?"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s;&|]{1,500})"""
_STRONG_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?"
    r"|(?:api|access|account|app|private|secret|auth|master|encryption|signing|license|client|subscription)[_-]?key)"
    r"(?:(?<!max_token)s(?= ?=))?\d{0,2}"
)
_NOT_A_KEY = "".join(f"(?<!{word})" for word in ("sort", "cache", "primary", "foreign", "partition"))
_WEAK_NAME = rf"(?:{_NOT_A_KEY}[_?&-]key(?!=\d\b)|(?<!by)(?<!com)pass|_pwd?)"
# Test runners print `pass: 12`, and scripts `pwd: /home`: the value has to look like a password.
_SHORT_NAME = (
    r"(?<![a-z])(?:pwd?|pass)(?=: {0,3}[\"']?(?=[a-z]{0,40}[\d!@#%*])(?=\d{0,40}[a-z])"
    r"[^\s/.:]{6,60}(?![^\s.]))"
)
# What a sentence says about a password, or names beside a user, when it does not give the password away.
_ABOUT_A_PASSWORD = (
    r"(?:\w{2,30}(?:ed|able|ible|less|ly|tory|tive)|(?:miss|work|fail|pend|expir|chang|match)ing|(?:in)?(?:correct|valid|secure)"
    r"|(?:un)?(?:set|known|safe|necessary)|wrong|right|empty|blank|null|none|optional|weak|strong|short|long|fine|good|okay"
    r"|different|same|there|here|gone|lost|hidden|shown|sent|kept|given|random|stale|present|absent|ready|below|above"
    r"|elsewhere|enough|public|private|plain(?:text)?|temporary|that|this|these|what|which|one|something|nothing|too|not"
    r"|password|pass|passkey|token|key|sso|oauth|email|mfa|auth\w*|login|logout|signup|reset|prompt|field|manager"
    r"|protection|hash\w*"
    r"|string|str|text|varchar|fallback|support|input|broken|slow|down|flaky|editor|viewer|owner|member|reader|writer|moderator|staff)"
)
_PLAIN_WORD = rf"(?!{_ABOUT_A_PASSWORD}\b)(?P<secret>[^\W\d_]\w{{2,40}})"
_ENDS_A_CLAUSE = r"""(?=["'`”’]?(?:[.,;:!)](?:\s|$)|[ \t]*(?:$|\n|[(—–]|- )| (?:and|but|so|for|on|there|now|btw)\b))"""
_PASSWORD = r"\b(?:password|passwd|passphrase|passcode|pw)"
_OPENING_QUOTE = r"""["'`“‘]?"""
_SUFFIX = r"(?:_(?!file|path|dir|name|url|type|count|limit)[a-z0-9]{1,20}){0,3}"
_SAME_COMMAND = r"(?:\\\n|(?! run | then )[^\n|;&]){0,200}?"
_GITLAB = ("glpat-", "glrt-", "gldt-", "glcbt-", "glsoat-", "glft-", "glimt-", "glagent-", "gloas-")
_SAMPLE = "Zq8" + "x7Kp2" * 4

# name, triggers (lower case), pattern, a sample that must lose its secret. If it has a group `secret`, only that goes.
PATTERNS: tuple[tuple[str, tuple[str, ...], str, str], ...] = (
    (
        "private key",
        ("private key",),
        r"(?i)-----BEGIN[ \w-]{0,100}PRIVATE KEY[ A-Z]{0,10}-----(?:[\s\S]*?-----END[ A-Z0-9]{0,50}-----|[\s\S]*)",
        f"-----BEGIN RSA PRIVATE KEY-----\n{_SAMPLE}",
    ),
    (
        "PuTTY key",
        ("private-lines:",),
        r"Private-Lines: \d{1,3}\s(?P<secret>[\w+/=\n]+)(?=\n|$)",
        f"Private-Lines: 1\n{_SAMPLE}\nPrivate-MAC: 00",
    ),
    (
        "Kubernetes secret",
        ("kind: secret",),
        r"(?m)^ {0,20}(?:data|stringData):\n(?P<secret>[ \t]+\S.*(?:\n[ \t]+\S.*){0,100})",
        f"kind: Secret\ndata:\n  db: {_SAMPLE}",
    ),
    (
        "model or payment provider key",
        (SK, "whsec_", "xai-", "gsk_", "pplx-", "hf_", "r8_"),
        r"(?<![A-Za-z0-9])(?:sk-|[sr]k_|whsec_|xai-|gsk_|pplx-|hf_|r8_)(?=[\w-]{0,80}[0-9A-Z]|[a-z]{30})[\w-]{16,}",
        f"sk-ant-api03-{_SAMPLE}",
    ),
    (
        "code host or registry token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "npm_", "pypi-", "rubygems_", *_GITLAB),
        r"(?<![A-Za-z0-9])(?:gh[pousr]_|github_pat_|dckr_pat_|npm_(?!config|package)|pypi-(?=Ag)"
        rf"|{'|'.join(_GITLAB)}|rubygems_)[\w-]{{16,}}",
        f"ghp_{_SAMPLE}",
    ),
    (
        "cloud key",
        (
            "akia",
            "asia",
            "abia",
            "acca",
            "aiza",
            "ya29.",
            "gocspx-",
            "_v1_",
            "hvs.",
            "dp.st.",
            "dp.pt.",
            "age-secret-key-",
        ),
        r"(?<![A-Za-z0-9])(?:A(?:[KSB]I|CC)A[0-9A-Z]{16}"
        r"|(?:AIza|ya29\.|GOCSPX-|do[por]_v1_|hvs\.|dp\.[sp]t\.|AGE-SECRET-KEY-)[\w.-]{16,})",
        f"AIza{_SAMPLE}",
    ),
    (
        "service token",
        ("xox", "xapp-", "sg.", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "glsa_", "sntrys_", "pmak-", "sq0"),
        r"(?<![A-Za-z0-9])(?:xox[a-z]-|xapp-|SG\.|shp(?:at|ss)_|lin_api_|ntn_|sbp_|glsa_|sntrys_|PMAK-|sq0[a-z]{3}-)"
        r"(?:(?<=xox.-)[\w-]{8}|[\w.=-]{16})[\w.=-]*",
        f"xoxb-{_SAMPLE}",
    ),
    (
        "key with a kind in its prefix",
        ("api_org_", "pscale_", "sm_sat_", "sm_pat_", "sm_aat_", "ltai", "gr1348941"),
        r"(?<![A-Za-z0-9])(?:api_org_|pscale_(?:tkn|pw|oauth)_|sm_[spa]at_|LTAI|GR1348941)[A-Za-z0-9=.-][\w=.-]{15,}",
        f"pscale_pw_{_SAMPLE}",
    ),
    (
        "account number and key",
        (DIGITS,),
        r"(?<!\d)\d{14,16}[|%:][\w-]{27,}",
        f"1234567890123456|{_SAMPLE}x7Kp2",
    ),
    (
        "Bundler credentials",
        ("bundle_",),
        r"""BUNDLE_[A-Z0-9]{1,30}__[\w.-]{1,80}[=:>?|,"'`\s]{1,12}(?P<secret>[\w.-]{1,100}:[^\s"'$]{1,200})""",
        f"BUNDLE_GEMS__EXAMPLE__COM=ann:{_SAMPLE}",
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
        (LOGIN,),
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
        r"""(?i)(?:authorization|cookie)\\?["']?:[ \t]{0,10}\\?["']?"""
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
        (ASSIGNED,),
        rf"(?i)(?:{_STRONG_NAME}|{_WEAK_NAME}|(?<![a-z])(?:auth|salt|dsn|cookie)|_pat|;pwd|(?<![a-z])pw){_SUFFIX}"
        rf" ?=(?!=)(?: (?=[\"'])|(?<= =) )?{_VALUE}",
        f"DB_PASSWORD='a {_SAMPLE}' make",
    ),
    (
        "name: value",
        (LABELLED,),
        rf"(?i)(?<!unexpected )(?:{_STRONG_NAME}|{_SHORT_NAME}|(?-i:_(?:KEY|PASS|PWD?))|\"(?:pass|pwd)(?=\\?\"))"
        rf"{_SUFFIX}"
        r"""\\?["']?:(?!:) {0,3}(?=\S{4})"""
        rf"(?!command not|not found|no such){_VALUE}",
        f'{{"apiKey": "{_SAMPLE}"}}',
    ),
    (
        "quoted value in code",
        (IN_CODE,),
        rf"""(?i)(?:{_STRONG_NAME}|pwd)\w{{0,30}}["'\]]{{0,2}}\s{{0,80}}"""
        r"(?:=>|:=|[=!]==?|value ?=)\s{0,80}"
        r"""(?=["'][^\n"']{0,80}[\d!@#%*])""" + _VALUE,
        f"'password' => '{_SAMPLE}'",
    ),
    (
        "quoted value in a directive",
        (IN_CODE,),
        rf"""(?i)(?:{_STRONG_NAME}|{_WEAK_NAME})[^\s"']{{0,50}}\s{{1,80}}(?=(["'])[^\n"']{{6,200}}\1;)"""
        r"""(?=[^\n]{0,80}[\d!@#%*])""" + _VALUE,
        f'ssl_password "{_SAMPLE}";',
    ),
    (
        "XML element",
        ("password>", "secret>", "token>", "key>", "passphrase>"),
        rf"(?i)<[\w:-]{{0,30}}{_STRONG_NAME}>(?P<secret>[^<\n$]{{1,500}})</",
        f"<password>{_SAMPLE}</password>",
    ),
    (
        "user and password",
        ("login as", "log in as", "sign in as", "log in with", "login with", "login:", "credentials", "creds"),
        r"(?i)(?:(?:log ?in|sign in)(?: as| with|:)|(?:credentials|creds)(?: are|:)?)"
        r""" ?["'`]?[\w.@+-]{1,60}(?: / |:|(?<![./])/(?![^\s/]{0,60}[/.]\w))"""
        r"""(?=[a-z_-]{0,40}[\d!@#%*])(?P<secret>[^\s"'`$/]{6,100})""",
        f"Log in as admin / {_SAMPLE}",
    ),
    (
        "password flag",
        (PASS_FLAG, "-token ", "-secret ", "-key ", "-apikey ", "_key ", "token "),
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
        (CURL_USER,),
        r"""(?:curl|wget)[\s\S]{0,300}?\s(?:-[a-zA-Z]{0,4}u[ =]?|--(?:proxy-)?user[ =])"""
        r"""\s{0,5}(?P<quote>["'])?(?(quote)[^\n:"']|[^\s:"']){0,100}:(?!\d{1,5}\s|%|"?\$)"""
        r"""(?P<secret>(?(quote)(?:(?!(?P=quote))[\s\S]){1,200}|(?:"[^"]{1,200}"|'[^']{1,200}'|[^\s"']+)))""",
        f"curl -u ann:{_SAMPLE} https://api.example",
    ),
    (
        "Oracle login",
        ("sqlplus", "sqlldr", "expdp", "impdp", "rman ", "jdbc:oracle"),
        rf"(?:\b(?:sqlplus|sqlldr|expdp|impdp|rman) {_SAME_COMMAND}|jdbc:oracle:\w{{1,8}}:)(?<![\w/@.-])\w{{1,40}}/"
        r"""(?!\$[A-Z{])(?P<secret>[^\s']{1,100}(?=@)|[^\s'@/.]{4,100}(?![^\s']))""",
        f"sqlplus scott/{_SAMPLE}@orcl",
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
        r"""|(?:password|passphrase)(?: is)? (?=["'])|identified by """
        r"|(?:密码|密钥)(?:[是为：:]|改成|设为) ?(?![\u2e80-\uffef]))"
        rf"{_VALUE}",
        f"the password for staging is {_SAMPLE}",
    ),
    (
        "plain word as a password",
        ("passw", "passphrase", "passcode", "pw "),
        rf"(?i)(?:{_PASSWORD}(?:(?: for| of| to| on) [^.,\n]{{1,40}}?)?(?: is| was|'s)"
        r"(?: (?:just|still|now|always|simply))?:?"
        rf"|\b(?:set|changed?|reset) (?:\w{{1,20}} ){{0,3}}{_PASSWORD} to"
        rf"|(?:\b(?:with|using|and|use)|,)(?: the)? {_PASSWORD}) {_OPENING_QUOTE}{_PLAIN_WORD}{_ENDS_A_CLAUSE}",
        f"the password is {_SAMPLE}",
    ),
    (
        "plain word before its name",
        ("passw", "passphrase", "passcode", "pw "),
        rf"(?i)\b(?:use|using|with|enter|type|try) {_OPENING_QUOTE}{_PLAIN_WORD}[\"'`”’]? as (?:the|your|its|a) "
        rf"(?:\w{{1,20}} ){{0,2}}{_PASSWORD}{_ENDS_A_CLAUSE}",
        f"use {_SAMPLE} as the staging password",
    ),
    (
        "user and plain word",
        ("login", "log in", "sign in", "credentials", "creds"),
        r"(?i)\b(?:(?:log ?in|sign in)(?: to [\w.-]{1,40})?(?: as| with| is|:)|(?:credentials|creds)(?: are|:))"
        rf" {_OPENING_QUOTE}[\w.@+-]{{1,60}}[\"'`”’]?(?: ?/ ?|:){_OPENING_QUOTE}{_PLAIN_WORD}{_ENDS_A_CLAUSE}",
        f"the login is admin / {_SAMPLE}",
    ),
    (
        "card number",
        (DIGITS,),
        r"(?<![\w./-])(?P<card>[2-6]\d{3}(?:[ -]?\d){10,15})(?![\w/-])",
        "card 4111 1111 1111 1111",
    ),
)


def masked(text: str, found: set[str], mask: str) -> str:
    for _, triggers, pattern, _ in PATTERNS:
        if not found.isdisjoint(triggers):
            text = re.sub(pattern, lambda match: _mask(match, mask), text)
    return text


def _mask(match: re.Match[str], mask: str) -> str:
    whole, groups = match[0], match.groupdict()
    if "card" in groups and not _passes_luhn(whole):
        return whole
    if "secret" not in groups:
        return mask
    start, end = (edge - match.start() for edge in match.span("secret"))
    secret = whole[start:end]
    if secret[0] not in "\"'\\":
        # A closing quote belongs to the command around the secret, and the command has to stay parsable.
        end -= len(secret) - len(secret.rstrip("\"'`\\"))
    return whole[:start] + mask + whole[end:]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return sum(digits[0::2] + [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]) % 10 == 0
