"""The cheap tests that tell which rows of `secret_table` a text needs."""

# Triggers that are a form rather than a word.
ASSIGNED, LABELLED, DIGITS, LOGIN = "<assigned>", "<labelled>", "<digits>", "<login>"
CURL_USER, IN_CODE, SK, PASS_FLAG = "<curl>", "<code>", "<sk>", "<flag>"

_SECRET_WORDS = ("secret", "token", "pass", "pw", "key", "credential", "auth", "salt", "dsn", "cookie", "_pat")
_OPERATORS = ("=>", ":=", "==", "!=", "value=", "value =")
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
    "--cookie |@tcp(|password |passphrase |key is |api key|secret is |identified by |密码|密钥|"
    "sqlplus|sqlldr|expdp|impdp|rman |jdbc:oracle|passw|passphrase|passcode|pw |login|log in|sign in"
).split("|")

# The cues of `passwords`.
PASSWORD_WORDS = (
    "passw|passphrase|passcode|密码|密碼|口令|パスワード|비밀번호"
    "|парол|contraseña|kennwort|mot de passe|senha|wachtwoord"
).split("|")
FLAGS = (" -p", " -w ", " -a ", " -k ", " -u ")
CUES = (
    *PASSWORD_WORDS,
    *FLAGS,
    *"pw|pwd|pin|pass|secret|token|key|cred|login|log in|logon|sign in|auth|authenticat|unlock|user|connect".split("|"),
    *"account|securestring|登录|登入|账号|帐号|密钥|秘钥|令牌".split("|"),
)


def found_in(text: str) -> set[str]:
    lower = text.lower()
    return {trigger for trigger in TRIGGERS if trigger in lower} | _forms(lower) | _named_values(lower)


def _forms(lower: str) -> set[str]:
    forms = set()
    if b"0" * 14 in lower.encode("ascii", "replace").translate(_AS_DIGIT, b" -"):
        forms.add(DIGITS)
    if ("curl" in lower or "wget " in lower) and ("-u" in lower or "u " in lower):
        forms.add(CURL_USER)
    if "@" in lower and any("@" in rest.partition(" ")[0].partition("\n")[0] for rest in lower.split("://")[1:]):
        forms.add(LOGIN)
    if any(not before[-1:].isalnum() for prefix in ("sk-", "sk_", "rk_") for before in lower.split(prefix)[:-1]):
        forms.add(SK)  # And not `task-` or `work_`.
    if "pass" in lower and any(before.endswith(("-", "-store", "-key")) for before in lower.split("pass")[:-1]):
        forms.add(PASS_FLAG)
    return forms


def _named_values(lower: str) -> set[str]:
    """The forms in which a value follows a secret's name."""
    if not ("=" in lower or ":" in lower or ";" in lower):
        return set()
    signs = {sign for word in _SECRET_WORDS if word in lower for sign in _signs_after(word, lower)}
    forms = set()
    if "=" in signs:
        forms.add(ASSIGNED)
    if ":" in signs:
        forms.add(LABELLED)
    if signs and ('";' in lower or "';" in lower):
        forms.add(IN_CODE)
    if not signs.isdisjoint("=:!]v") and any(operator in lower for operator in _OPERATORS):
        forms.add(IN_CODE)
    return forms


def _signs_after(word: str, lower: str) -> set[str]:
    rests = (rest[:80].lstrip("abcdefghijklmnopqrstuvwxyz0123456789_") for rest in lower.split(word)[1:])
    return {rest.lstrip("\\\"' \t\n")[:1] for rest in rests}
