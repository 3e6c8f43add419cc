// An opencode plugin, copied into the agent's folder: it adds the brief, and notes there each
// change of state and the conversation's id.
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export const GitPaw = async () => {
  const busy = new Set();
  const asked = new Map();
  const subagents = new Set();
  let last;
  const signal = () => {
    const state = asked.size ? "waiting" : busy.size ? "working" : "idle";
    if (state !== last) appendFileSync(beside("signals"), `${(last = state)}\n`);
  };
  signal();
  return {
    config: async (config) => {
      const brief = beside("brief.md");
      if (existsSync(brief)) config.instructions = [...(config.instructions ?? []), brief];
    },
    event: async ({ event: { type, properties } }) => {
      const session = properties?.sessionID;
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (/^(permission|question)\.asked$/.test(type)) asked.set(properties.id, session);
      if (/^(permission|question)\.(replied|rejected)$/.test(type)) asked.delete(properties.requestID);
      if (type === "session.status" && properties.status.type === "idle") {
        busy.delete(session);
        for (const [id, owner] of asked) if (owner === session) asked.delete(id);
      } else if (type === "session.status" && !busy.has(session)) {
        busy.add(session);
        if (!subagents.has(session))
          writeFileSync(beside("conversation"), JSON.stringify({ session_id: session }));
      }
      signal();
    },
  };
};
