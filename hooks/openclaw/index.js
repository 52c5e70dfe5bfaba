// Hands OpenClaw's events to the Python package, and its replies back. Nothing here may throw or hang: the host would
// block the call, or lose the tool's output.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { text as wholeText } from "node:stream/consumers";

const ID = "self-improve-hook";
const TIMEOUT_MS = 8000; // The host gives up on a handler after 15 s, and then blocks the call.
const REMEMBERED = 500;
const EDITORS = ["edit", "write", "apply_patch"];
const ASK = { name: "self-improve-ask", description: "Used by the judge of self-improve-hook", hasSubcommands: false };

// The host loads this module more than once, and runs the middleware in another copy than the handlers.
const shared = (globalThis[Symbol.for(ID)] ??= { reported: new Map(), notes: new Map(), warned: false });

function launcher() {
  const written = new URL("./launch.json", import.meta.url);
  if (existsSync(written)) return JSON.parse(readFileSync(written, "utf8"));
  const usual = join(homedir(), ".local", "bin", ID);
  return [existsSync(usual) ? usual : ID];
}

function run(verb, payload) {
  return new Promise((resolve, reject) => {
    const [program, ...words] = launcher();
    const input = JSON.stringify(payload, (name, value) => (name === "data" && value?.length > 4096 ? "" : value));
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
    const child = spawn(program, [...words, verb, "--host", "openclaw"], options);
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error(`no answer in ${TIMEOUT_MS} ms`));
    }, TIMEOUT_MS);
    let output = "";
    child.on("error", (error) => (clearTimeout(timer), reject(error)));
    child.on("close", (code) => (clearTimeout(timer), code ? reject(new Error(`exit ${code}`)) : resolve(output)));
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", () => {}).end(input);
  });
}

function remember(map, key, value) {
  map.set(key, value);
  if (map.size > REMEMBERED) map.delete(map.keys().next().value);
}

// A note that cannot go with its own call goes with the session's next result. Code Mode's inner calls have none.
function hold(ctx, reply) {
  remember(shared.notes, ctx.sessionKey, [...(shared.notes.get(ctx.sessionKey) ?? []), reply].slice(-20));
}

// The judge's question comes on standard input, where no other user of the machine can read it.
async function answerTheJudge(api) {
  let reply;
  try {
    const request = { ...JSON.parse(await wholeText(process.stdin)), purpose: `${ID}.judge` };
    const { text, usage, stopReason } = await api.runtime.llm.complete(request);
    const hasFailed = ["error", "aborted"].includes(stopReason);
    reply = hasFailed ? { error: "the model's provider gave no answer" } : { outputs: [{ text }], usage };
  } catch (error) {
    reply = { error: String(error?.message ?? error) };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}

function register(api) {
  api.registerCli?.(({ program }) => program.command(ASK.name).action(() => answerTheJudge(api)), {
    descriptors: [ASK],
  });

  function safely(handler) {
    return async (...given) => {
      try {
        return await handler(...given);
      } catch (error) {
        if (!shared.warned) api.logger?.warn?.(`${ID}: ${error?.message}. Run \`${ID} doctor\`.`);
        shared.warned = true;
      }
    };
  }

  const ask = safely(async (verb, hook, event, ctx) => {
    const config = api.runtime?.config?.current?.() ?? api.config;
    const settings = { owners: config?.commands?.ownerAllowFrom, groupScope: config?.session?.groupScope };
    const agents = [config?.agents?.defaults, ...Object.values(config?.agents?.entries ?? config?.agents?.list ?? {})];
    settings.sandboxed = agents.some((agent) => (agent?.sandbox?.mode ?? "off") !== "off");
    settings.execHost = [config, ...agents].map((one) => one?.tools?.exec?.host).findLast(Boolean);
    const messages = hook === "agent_end" ? event.messages?.slice(-1) : [];
    const output = await run(verb, { hook, event: { ...event, messages }, ctx, settings });
    return output.trim() ? JSON.parse(output) : undefined;
  });

  const forwarded = {
    agent_end: "stop",
    subagent_spawned: "subagent-start",
    before_compaction: "precompact",
    before_reset: "session-end",
    session_end: "session-end",
  };
  for (const [hook, verb] of Object.entries(forwarded)) api.on(hook, (event, ctx) => ask(verb, hook, event, ctx));

  // Each turn's reply says whether any guard is about edits, and whether repairs are on. If not, an edit or a read waits
  // for no process.
  api.on("before_prompt_build", async (event, ctx) => {
    const { guardsEdits, repairs, ...reply } = (await ask("prompt", "before_prompt_build", event, ctx)) ?? {};
    Object.assign(shared, { guardsEdits, repairs });
    return reply;
  });

  const typed = safely(({ args, sessionKey, sessionId, channel, senderId, senderIsOwner, to, config, agentId }) => {
    const workspaceDir = api.runtime?.agent?.resolveAgentWorkspaceDir?.(config, agentId);
    const ctx = { sessionKey, sessionId, channel, senderId, senderIsOwner, workspaceDir, chatId: to?.split(":").pop() };
    return ask("prompt", "command", { args }, ctx);
  });
  api.registerCommand?.({
    name: "self-improve",
    description: "See and steer the lessons.",
    acceptsArgs: true,
    requireAuth: true,
    // What Python does not answer, such as `judge`, goes on to the agent and its skill.
    handler: async (ctx) => (await typed(ctx)) ?? { continueAgent: true },
  });

  api.on(
    "before_tool_call",
    safely(async (event, ctx) => {
      const isGuardedEdit = shared.guardsEdits && EDITORS.includes(event.toolName);
      const isRead = shared.repairs && event.toolName === "read";
      if (typeof event.params?.command !== "string" && !isGuardedEdit && !isRead) return;
      const { note, ...decision } = (await ask("pre-tool", "before_tool_call", event, ctx)) ?? {};
      if (note) hold(ctx, { note });
      return decision;
    }),
  );

  api.on(
    "after_tool_call",
    safely(async (event, ctx) => {
      if (shared.reported.delete(event.toolCallId)) return;
      const reply = ask("post-tool", "after_tool_call", event, ctx);
      hold(ctx, reply);
      await reply;
    }),
  );

  api.registerAgentToolResultMiddleware?.(
    safely(async (event, ctx) => {
      remember(shared.reported, event.toolCallId, true);
      const held = shared.notes.get(ctx.sessionKey) ?? [];
      shared.notes.delete(ctx.sessionKey);
      const replies = await Promise.all([...held, ask("post-tool", "agentToolResultMiddleware", event, ctx)]);
      const text = [...new Set(replies.map((reply) => reply?.note).filter(Boolean))].join("\n");
      // First, because the host cuts a long result at its end.
      if (text) return { result: { ...event.result, content: [{ type: "text", text }, ...event.result.content] } };
    }),
    { runtimes: ["openclaw", "codex"] },
  );
}

export default { id: ID, name: ID, register };
