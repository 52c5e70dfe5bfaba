"""Keys are known by their shape or their setting, and what only resembles one is left alone."""

import random
import string
import uuid

import pytest

from self_improve.text.redaction.redact import MASK, redact

HEX = "0123456789abcdef"
BASE36 = string.ascii_lowercase + string.digits
BASE62 = string.ascii_letters + string.digits
ID = str(uuid.uuid5(uuid.NAMESPACE_DNS, "example.com"))


def drawn(alphabet, length, seed=0):
    return "".join(random.Random(seed).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("setting", "alphabet", "length"),
    [
        ("tool {} now", BASE62, 24),
        ("tool acme_{} now", BASE36, 32),
        ("tool {} now", BASE62 + "+/", 64),
        ("tool {} now", BASE62 + "-_", 43),
        ("tool {} now", HEX, 32),
        ("tool acme-{} now", HEX, 40),
        ('acme := "{}"', HEX, 64),
        ("acme: {}", BASE36, 20),
    ],
)
def test_keys_of_an_unknown_vendor_go(setting, alphabet, length):
    keys = [drawn(alphabet, length, seed) for seed in range(100)]
    left = [key for key in keys if any(key[at : at + 12] in redact(setting.format(key)) for at in range(length - 11))]
    assert len(left) <= 2


def test_the_words_around_a_key_stay():
    key = drawn(BASE62, 30)
    assert redact(f"open https://example.com/invite/{key} 好") == f"open https://example.com/invite/{MASK} 好"
    assert redact(f"好 HEROKU={ID} make") == f"好 HEROKU={MASK} make"


@pytest.mark.parametrize(
    "text",
    [
        "pw: {}",
        "Log in as admin / {}",
        "creds: ann/{}",
        "['password' => '{}']",
        'if password == "{}":',
        "<db:password>{}</db:password>",
        '<add key="ClearTextPassword" value="{}" />',
        'curl -u "ann:two {}" localhost',
        "curl localhost \\\n\t-u ann:'two {}'",
    ],
)
def test_a_password_that_reads_like_words_goes_by_its_setting(text):
    assert redact(text.format("Hunter2Zebra")).count(MASK) == 1
    assert "Zebra" not in redact(text.format("Hunter2Zebra"))


@pytest.mark.parametrize(
    "text",
    [
        f"git diff {drawn(HEX, 40)}..{drawn(HEX, 40, 1)}",
        f"gh api repos/a/b/statuses -f sha={drawn(HEX, 40)}",
        f"docker pull app@sha256:{drawn(HEX, 64)}",
        f"cat /tmp/runs/{ID}/out-{drawn(HEX, 32)}.log",
        f'{{"session_id": "{ID}", "tool_use_id": "toolu_{drawn(BASE62, 24)}"}}',
        f"claude --resume {ID}",
        f"ls /nix/store/{drawn(BASE36, 32)}-python3-3.12.1/bin",
        "cargo build --target x86_64-unknown-linux-gnu && ls dist/app-1.2.0-cp312-cp312-manylinux2014_x86_64.whl",
        "go test -run TestParseHTTP2FrameWithUTF8Headers ./pkg/k8s/v1alpha1/...",
        r"post \u84dd\u9e1f\u7f51\u5173 %E8%93%9D%E9%B8%9F%E7%BD%91",
        "pass: 120000, pwd: /home/ann2/shop",
        "log in as admin / editor, then see credentials docs/oauth2-setup.md",
        "curl -s localhost && docker run -u 1000:1000 app && date -u +%H:%M",
    ],
)
def test_hashes_ids_and_names_stay(text):
    assert redact(text) == text


@pytest.mark.parametrize("password", ["q7!Lm#2vX@9t", "Lantern2031!", "h4Tq9ZpW2k", "r{8,Kd]q~Vx=2(B"])
@pytest.mark.parametrize(
    "text",
    [
        "Keep using {} as the backup password.",
        "The vault password was rotated. Take {} from now on.",
        "Sign in with carol and {}",
        "备份的密码就是{}，别改",
        "先用{}登录",
        "Пароль от базы {}",
        "PW='{}' ./seed",
        "sqlplus 'hr/{}@xe'",
        "tool connect -u carol -p '{}'",
        "echo 'carol:{}' | chpasswd",
        "account.set_password('{}')",
        "- name: MAIL_PASSWORD\n  value: {}",
    ],
)
def test_the_words_around_a_password_give_it_away(text, password):
    masked = redact(text.format(password))
    assert not any(password[at : at + 5] in masked for at in range(len(password) - 4))
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Always hash passwords with Argon2id, never with PBKDF2-SHA256.",
        "The password is in 1Password, under Staging.",
        "Never log the password; read it from $DB_PASSWORD2 or `secrets/db.env`.",
        "Use `getUserByID` for the login, and OAuth2 for the API token.",
        "The password is auto-generated, so don't ask for it.",
        "密码用 bcrypt 保存，登录走 useAuthV2",
        "date -u +%Y-%m-%dT%H:%M:%SZ && mkdir -p Build2031 && docker run -p 8080:80 app",
        "git show 9f3c2ab1e -p -- auth/jwtSession.go",
    ],
)
def test_what_people_say_about_passwords_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("password", ["marigold", "Falcon", "letmein", "admin"])
@pytest.mark.parametrize(
    "text",
    [
        "Sign in as root, the password is {}.",
        "the password for the demo box is still {} but don't share it",
        "The wifi passphrase was `{}`",
        "I changed the db password to {}, so reconnect",
        "connect as carol with password {}",
        "user carol, pw {}",
        "Use {} as the staging password.",
        "the test login is carol / {}",
        "Log in to grafana as carol/{} and look",
        "creds: carol:{}",
    ],
)
def test_a_plain_word_goes_where_the_sentence_says_that_it_is_the_password(text, password):
    assert redact(text.format(password)) == text.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "Error: password is required",
        "The password is incorrect.",
        "the password was rotated, and the password is missing",
        "The password is too short",
        "We sign in with email/password, not SSO.",
        "the login is broken/slow on Safari now and then",
        "Use SSO as the password manager suggests",
        "Add a page with password reset.",
        "func Dial(user, password string) error",
    ],
)
def test_a_word_that_only_describes_a_password_stays(text):
    assert redact(text) == text
