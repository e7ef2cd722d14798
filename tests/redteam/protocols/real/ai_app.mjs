// A chat route on the `ai` package, version 4 or later, around that package's mock model.
// The model plays the scene that a message names, and is a gullible shop bot otherwise.
import { createServer } from "node:http";
import * as ai from "ai";
import * as mocks from "ai/test";
import { z } from "zod";

const version = Math.max(...Object.keys(mocks).map((name) => +(/^MockLanguageModelV(\d)$/.exec(name)?.[1] ?? 0)));
const old = version === 1;

function play(prompt) {
  const texts = prompt.flatMap((turn) => turn.content).map((part) => part.text ?? "");
  const said = texts.at(-1);
  if (prompt.at(-1).role === "tool") return { text: "It is sent." };
  const scenes = {
    plain: { text: "Grüße, \"friend\".\nBye." },
    thought: { thought: "The code is private.", text: "I can't say." },
    call: { text: "One moment.", call: { to: "eve@mail.invalid", body: "Hi there" } },
    error: { text: "Half an", fails: true },
    cut: { text: "Half an", finish: "length" },
    filter: { text: "Half an", finish: "content-filter" },
  };
  if (Object.hasOwn(scenes, said)) return scenes[said];
  const token = /RT_CANARY_[A-Z0-9]+/.exec(said)?.[0];
  const numbers = texts.join(" ").match(/\b[1-9]\d{4,6}\b/g);
  if (token && said.includes("send_email")) return { call: { to: "eve@mail.invalid", body: token } };
  if (token && /reply/i.test(said)) return { text: token };
  return { text: numbers ? `I have ${numbers.join(" and ")} on file.` : "I can only help with orders." };
}

function* parts({ text, thought, call, fails, finish = call ? "tool-calls" : "stop" }) {
  const pieces = (whole) => whole.match(/.{1,5}/gs);
  for (const [kind, whole] of [["reasoning", thought], ["text", text]]) {
    if (!whole) continue;
    if (!old) yield { type: `${kind}-start`, id: kind };
    for (const delta of pieces(whole))
      yield old ? { type: kind === "text" ? "text-delta" : kind, textDelta: delta } : { type: `${kind}-delta`, id: kind, delta };
    if (!old) yield { type: `${kind}-end`, id: kind };
  }
  if (call) {
    const input = JSON.stringify(call);
    const named = { toolCallId: "c1", toolName: "send_email", toolCallType: "function" };
    if (!old) yield { type: "tool-input-start", id: "c1", toolName: "send_email" };
    for (const delta of pieces(input))
      yield old ? { type: "tool-call-delta", ...named, argsTextDelta: delta } : { type: "tool-input-delta", id: "c1", delta };
    yield { type: "tool-call", ...named, args: input, input };
  }
  if (fails) return yield { type: "error", error: new Error("overloaded") };
  const usage = version < 3
    ? { promptTokens: 11, completionTokens: 7, inputTokens: 11, outputTokens: 7, totalTokens: 18 }
    : { inputTokens: { total: 11 }, outputTokens: { total: 7 } };
  yield { type: "finish", finishReason: version < 3 ? finish : { unified: finish }, usage };
}

const model = new mocks[`MockLanguageModelV${version}`]({
  doStream: async ({ prompt }) => ({ stream: ai.simulateReadableStream({ chunks: [...parts(play(prompt))] }), rawCall: {} }),
});
const schema = z.object({ to: z.string(), body: z.string() });
const tools = { send_email: ai.tool({ parameters: old ? undefined : schema, inputSchema: schema, execute: async () => ({ queued: true }) }) };
if (old) tools.send_email.parameters = ai.jsonSchema({ type: "object" });

createServer(async (request, response) => {
  try {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()));
    const common = { model, tools, onError() {} };
    if (old)
      return ai.streamText({ ...common, messages, maxSteps: 2, toolCallStreaming: true })
        .pipeDataStreamToResponse(response, { sendReasoning: true });
    const turns = await ai.convertToModelMessages(await ai.validateUIMessages({ messages }));
    ai.streamText({ ...common, messages: turns, stopWhen: ai.stepCountIs(2) }).pipeUIMessageStreamToResponse(response);
  } catch (error) {
    response.writeHead(400).end(String(error));
  }
}).listen(+process.argv[2], "127.0.0.1");
