// Claude Code keeps a `setup-token` login from the programs that it starts, so `claude -p` cannot be the judge there.
// This mod starts the worker instead, and puts its questions to the model itself. With any other login it does nothing.
const SLACK_MS = 2000;
let idleMs = 300_000;
let timer;
let isWorking = false;

async function answer($, line) {
  const { idle, file, request } = JSON.parse(line);
  if (!request) {
    idleMs = idle * 1000;
    return;
  }
  const reply = await $.model.complete(request).catch((error) => ({ reason: String(error) }));
  await $.fs.write(file, JSON.stringify(reply));
}

async function work($) {
  if (isWorking || !(await $.env.get("CLAUDE_CODE_OAUTH_TOKEN"))) return;
  isWorking = true;
  try {
    const launcher = JSON.parse(await $.fs.read(`${$.plugin.root}/launch.json`));
    let rest = "";
    for await (const chunk of $.process.spawn({ argv: [...launcher, "background-judge", "--relay"] })) {
      const lines = (rest + (chunk.stream === "stdout" ? chunk.text : "")).split("\n");
      rest = lines.pop();
      for (const line of lines.filter((it) => it.trim())) await answer($, line);
    }
  } finally {
    isWorking = false;
  }
}

function after($, ms) {
  timer?.cancel();
  timer = $.clock.after(ms, () => work($).catch(() => {})); // `doctor` checks what could fail here.
}

export function register(on) {
  on("session.start", async ($, event, next) => (after($, 1), next(event)));
  on("turn.complete", async ($, event, next) => (after($, idleMs + SLACK_MS), next(event)));
}
