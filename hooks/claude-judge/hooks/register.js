// Claude Code keeps some logins from the programs that it starts, so `claude -p` cannot be the judge for those. This mod
// tells the hooks which login the session has, by hashes alone, and puts the worker's questions to the model itself.
// With a login that `claude -p` can reach, the worker that it starts ends at once.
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

// Four bytes tell two logins apart, and give no credential away.
async function fingerprint(text) {
  if (!text) return "";
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return [...bytes.slice(0, 4)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// In the order of `_SEEN_BY_THE_MOD` in hosts/claude/login.py.
async function nameTheLogin($) {
  const credentials = [
    await $.env.get("CLAUDE_CODE_OAUTH_TOKEN"),
    await $.env.get("ANTHROPIC_API_KEY"),
    await $.env.get("ANTHROPIC_AUTH_TOKEN"),
    await $.env.get("ANTHROPIC_CUSTOM_HEADERS"),
    await $.env.get("ANTHROPIC_FOUNDRY_API_KEY"),
    await $.env.get("AWS_ACCESS_KEY_ID"),
    await $.env.get("AWS_BEARER_TOKEN_BEDROCK"),
    await $.env.get("GOOGLE_APPLICATION_CREDENTIALS"),
    (await $.settings.read()).apiKeyHelper,
  ];
  await $.env.set("SELF_IMPROVE_LOGIN", (await Promise.all(credentials.map(fingerprint))).join(","));
}

async function work($) {
  if (isWorking) return;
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
  on("session.start", async ($, event, next) => {
    await nameTheLogin($);
    after($, 1);
    return next(event);
  });
  on("turn.complete", async ($, event, next) => (after($, idleMs + SLACK_MS), next(event)));
}
