"""Runs OpenClaw's Gateway with a mock of Telegram, and sends it messages one by one. Run it inside the namespace.

Each step is `[sender, chat, text]`, or the options of a cron job to add and run. It prints the bot's replies.
"""

import json
import queue
import subprocess
import sys
import time

from scripted_model import Quiet, serve

PORT = 8098
OWNER, GUEST, GROUP = 1001, 2002, -1005
SETTINGS = {
    "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "dummy"}},
    "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
    "channels": {
        "telegram": {
            "enabled": True,
            "botToken": "1:dummy",
            "apiRoot": f"http://127.0.0.1:{PORT}",
            "dmPolicy": "allowlist",
            "allowFrom": [str(OWNER), str(GUEST)],
            "groupPolicy": "open",
            "groups": {"*": {"requireMention": False}},
            "streaming": {"mode": "off"},
        }
    },
}
updates, replies = queue.Queue(), queue.Queue()


class Telegram(Quiet):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        method, result = self.path.rpartition("/")[2], True
        if method == "getMe":
            result = {"id": 1, "is_bot": True, "first_name": "Bot", "username": "mock_bot"}
        elif method == "getUpdates":
            try:
                result = [updates.get(timeout=1)]
            except queue.Empty:
                result = []
        elif method.startswith("send") and "Message" in method:
            result = {"message_id": 9000, "date": 1, "chat": {"id": int(sent["chat_id"])}}
            replies.put(sent)
        self.reply("application/json", json.dumps({"ok": True, "result": result}))

    do_GET = do_POST


def send(number, sender, chat, text):
    message = {"message_id": number, "date": int(time.time()), "text": text}
    message["from"] = {"id": sender, "is_bot": False, "first_name": f"User{sender}"}
    message["chat"] = {"id": chat, "type": "private"} if chat > 0 else {"id": chat, "type": "group", "title": "Team"}
    updates.put({"update_id": number, "message": message})
    print("replied:", json.dumps(replies.get(timeout=200)), flush=True)


if __name__ == "__main__":
    serve(Telegram, PORT)
    gateway = subprocess.Popen(["openclaw", "gateway", "run"], stdout=sys.stderr)
    try:
        for number, step in enumerate(json.loads(sys.argv[1]), 1):
            if isinstance(step[0], int):
                send(number, *step)
            else:
                job = json.loads(subprocess.check_output(["openclaw", "cron", "add", "--json", *step]))
                subprocess.run(["openclaw", "cron", "run", job["id"], "--wait"], check=True)
    finally:
        gateway.terminate()
        gateway.wait()
