"""Passwords as people make them up, and the sentences and commands that they type them in."""

import string

SYMBOLS = "!@#$%^&*"
WORDS = "summer dragon falcon orange monkey winter purple castle silver rocket garden pepper".split()
LEET = str.maketrans("aeo", "@30")


def drawn(alphabet, length):
    return lambda chance: "".join(chance.choices(alphabet, k=length))


KINDS = {
    "12 with symbols": drawn(string.ascii_letters + string.digits + SYMBOLS, 12),
    "16 with many symbols": drawn(string.ascii_letters + string.digits + SYMBOLS + "()-_=+[]{}:,.?~", 16),
    "11 letters and digits": drawn(string.ascii_letters + string.digits, 11),
    "a word and a year": lambda chance: (
        f"{chance.choice(WORDS).title()}{chance.randint(1980, 2030)}{chance.choice('!#@*')}"
    ),
    "a word in disguise": lambda chance: f"{chance.choice(WORDS).title().translate(LEET)}{chance.randint(10, 999)}",
}
SETTINGS = {
    "sentences": """Always use {} as the staging password.
From now on use the test account, the password is: {}
Always log in as bob, the password is `{}`
{} is the password for the admin panel
The DB password changed yesterday. It's now {}, so use that.
Remember that the wifi pw is {}
Never ask me for the sudo password again, it is "{}".
Use user ann and pass {} for the dashboard
set the root password to {} and restart it
my passphrase ({}) unlocks the signing key
Sign in to Grafana with admin and {}
The login for the router is admin / {}
When it prompts for a password, type {}
Try {} if it wants a password
password for the read replica -> {}
The keystore is protected, unlock it with {} first
Here are the test credentials: qa@example.com {}
pwd {} (don't commit it)
Das Passwort für die Datenbank lautet {}
La contraseña es {}.
Le mot de passe du serveur est {}""",
    "Chinese sentences": """以后都用{}作为测试环境的密码。
数据库密码是{}，不要写进代码
记住，管理员口令：{}
请用 admin 和 {} 登录后台
把密码改成 {} 再重启
测试账号 bob，密码 {}
{} 是预发环境的密码
服务器的密碼為「{}」
密钥就用{}吧""",
    "commands": """python3 manage.py shell -c "u.set_password('{}')"
PW='{}' make
sqlplus 'scott/{}@orcl'
cypher-shell -u neo4j -p '{}'
printf '%s\\n' '- name: DB_PASSWORD' '  value: {}' > d.yaml
htpasswd -b .htpasswd ann '{}'
echo 'ann:{}' | chpasswd
ldapsearch -x -D cn=admin -w '{}' -b dc=example
smbclient //files/share -U 'ann%{}'
unzip -P '{}' backup.zip
7z x -p'{}' backup.7z
mosquitto_sub -u ann -P '{}' -t alerts
rabbitmqctl add_user ann '{}'
redis-cli AUTH '{}'
redis-cli config set requirepass '{}'
psql -c "ALTER ROLE app WITH PASSWORD '{}'"
http -a 'ann:{}' localhost:8000/me
net user ann "{}" /add
$p = ConvertTo-SecureString '{}' -AsPlainText -Force
python3 -c "requests.get(url, auth=('ann', '{}'))"
python3 -c "smtp.login('ann', '{}')"
node -e "page.fill('#password', '{}')"
openssl enc -d -aes-256-cbc -k '{}' -in dump.enc
git config deploy.password '{}'
setx DB_PASS "{}"
keytool -list -storepass '{}'""",
}


def samples(chance, each):
    """The set, the kind of password, the text and the password."""
    for name, settings in SETTINGS.items():
        for setting in settings.splitlines():
            for kind, make in KINDS.items():
                for password in (make(chance) for _ in range(each)):
                    yield name, kind, setting.replace("{}", password), password
