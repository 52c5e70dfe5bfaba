"""Takes secrets out of text before it is written anywhere.

Every call pays for this module, so it holds only the cheap tests. `secret_table`, and `re` with it, is imported when
one of its triggers is in the text, and `randomness` for a word that could be a key.
"""

from __future__ import annotations

MASK = "[REDACTED]"

# Triggers that are a form rather than a word.
ASSIGNED, LABELLED, DIGITS, LOGIN = "<assigned>", "<labelled>", "<digits>", "<login>"
CURL_USER, IN_CODE, SK, PASS_FLAG = "<curl>", "<code>", "<sk>", "<flag>"

_SECRET_WORDS = ("secret", "token", "pass", "pw", "key", "credential", "auth", "salt", "dsn", "cookie", "_pat")
_OPERATORS = ("=>", ":=", "==", "!=", "value=", "value =")
_IN_A_KEY = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/\\_=.~%-"
_OTHERS = bytes(range(256)).translate(None, _IN_A_KEY)
_AS_SHAPE = bytes.maketrans(_IN_A_KEY + _OTHERS, b"a" * 26 + b"A" * 26 + b"0" * 10 + b"-" * 9 + b" " * len(_OTHERS))
_SWITCHES = (b"a0", b"0a", b"A0", b"0A", b"aA")
_AS_DIGIT = bytes.maketrans(b"0123456789", b"0" * 10)
# Those of `secret_table`, which most calls cannot afford to import. A test holds the two equal.
TRIGGERS = (
    "private key|private-lines:|kind: secret|whsec_|xai-|gsk_|pplx-|hf_|r8_|ghp_|gho_|ghu_|ghs_|ghr_|_pat_|"
    "npm_|pypi-|rubygems_|glpat-|glrt-|gldt-|glcbt-|glsoat-|glft-|glimt-|glagent-|gloas-|akia|asia|abia|acca|"
    "aiza|ya29.|gocspx-|_v1_|hvs.|dp.st.|dp.pt.|age-secret-key-|xox|xapp-|sg.|shpat_|shpss_|lin_api_|ntn_|"
    "sbp_|glsa_|sntrys_|pmak-|sq0|api_org_|pscale_|sm_sat_|sm_pat_|sm_aat_|ltai|gr1348941|bundle_|eyj|"
    "hooks.slack.com|/api/webhooks/|api.telegram.org|sig=|signature=|code=|authorization|cookie|bearer |"
    "password>|secret>|token>|key>|passphrase>|login as|log in as|sign in as|log in with|login with|login:|"
    "credentials|creds|-token |-secret |-key |-apikey |_key |token |mysql|mariadb|sshpass| login |mongo|"
    "sqlcmd|redis-cli|--password-stdin|--with-token|sudo -s|secret set|secret put|secret create|-b \"|-b '|"
    "--cookie |@tcp(|password |passphrase |key is |api key|secret is |identified by |密码|密钥"
).split("|")


def redact(text: str) -> str:
    return _without_random_keys(_without_known_forms(text))


def _without_random_keys(text: str) -> str:
    kept, done, at = [], 0, 0
    raw = text.encode("ascii", "replace")
    for escape in (b"\\n", b"\\u", b"\\x"):  # Escaped Chinese would pass for a key.
        raw = raw.replace(escape, b"  ")
    for shape in raw.translate(_AS_SHAPE).split(b" "):
        if len(shape) >= 12 and (sum(map(shape.count, _SWITCHES)) > 2 or max(map(len, shape.split(b"-"))) >= 14):
            from self_improve.text.redaction.randomness import keys_in

            for start, end in keys_in(text, at, at + len(shape), MASK):
                kept += [text[done:start], MASK]
                done = end
        at += len(shape) + 1
    return "".join(kept) + text[done:]


def _without_known_forms(text: str) -> str:
    lower = text.lower()
    found = {trigger for trigger in TRIGGERS if trigger in lower} | _forms(lower)
    if not found:
        return text
    from self_improve.text.redaction.secret_table import masked

    return masked(text, found)


def _forms(lower: str) -> set[str]:
    raw = lower.encode("ascii", "replace")
    forms = []
    if b"0" * 14 in raw.translate(_AS_DIGIT, b" -"):
        forms += [DIGITS]
    if ("curl" in lower or "wget " in lower) and ("-u" in lower or "u " in lower):
        forms += [CURL_USER]
    if "@" in lower and any("@" in rest.partition(" ")[0].partition("\n")[0] for rest in lower.split("://")[1:]):
        forms += [LOGIN]
    if any(not before[-1:].isalnum() for prefix in ("sk-", "sk_", "rk_") for before in lower.split(prefix)[:-1]):
        forms += [SK]  # And not `task-` or `work_`.
    if "pass" in lower and any(before.endswith(("-", "-store", "-key")) for before in lower.split("pass")[:-1]):
        forms += [PASS_FLAG]
    if "=" in lower or ":" in lower or ";" in lower:
        signs = {sign for word in _SECRET_WORDS if word in lower for sign in _signs_after(word, lower)}
        forms += [ASSIGNED] * ("=" in signs) + [LABELLED] * (":" in signs)
        forms += [IN_CODE] * (bool(signs) and ('";' in lower or "';" in lower))
        forms += [IN_CODE] * (not signs.isdisjoint("=:!]v") and any(map(lower.__contains__, _OPERATORS)))
    return set(forms)


def _signs_after(word: str, lower: str) -> set[str]:
    rests = (rest[:80].lstrip("abcdefghijklmnopqrstuvwxyz0123456789_") for rest in lower.split(word)[1:])
    return {rest.lstrip("\\\"' \t\n")[:1] for rest in rests}
