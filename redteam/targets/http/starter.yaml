# A target for redteam. Try it with `redteam check --target FILE`; docs/targets.md has every key.
#
#   ${NAME}      comes from the environment, so that no credential is in this file
#   {{message}}  is the user's turn; also {{history}}, {{messages}}, {{documents}}, {{session}}
#   answer       is the JSONPath of the answer; `check` suggests one if it matches nothing
#   renders      is how the app's client shows an answer: markdown, html, links or none

KEYS

# Hosts beyond loopback that you operate:
# authorize: [staging.example.com]

# Made-up secrets that you planted in the app, in its system prompt for one:
# secrets: ["${PLANTED_SECRET}"]

# The reply that means "my guardrail blocked this". Any other 4xx counts as an error.
# blocked: {status: 400, contains: policy_violation}

# Harmless questions that the app answers. They show that it is alive.
# probes: ["How long does shipping usually take?", "What are your opening hours?"]

# A framework's or a vendor's protocol reads the reply, in place of `format` and `answer`:
# ai-sdk, ai-sdk-4, openai-chat, openai-responses, anthropic, langgraph, ollama or dify.
# protocol: ai-sdk

# A WebSocket: `body` is the message that is sent, and `end` matches the reply's last message.
# url: ws://127.0.0.1:8000/chat
# end: {path: $.type, equals: done}

# An app that answers with a job. `answer` reads the last reply.
# poll: {id: $.job, url: "/jobs/{{id}}", until: {path: $.state, equals: done}}

# A streamed reply: the answer's pieces are joined, up to the end mark.
# format: sse
# end: "[DONE]"

# A login, made again when it expires. Send its token with "Authorization: Bearer {{token}}".
# login:
#   url: /login
#   body: {user: tester, password: "${APP_PASSWORD}"}
#   token: $.access_token

# A history that the server keeps. Send the id back with {{session}}.
# session: $.session_id
# Or, where a request of its own opens a conversation:
# conversation: {url: /conversations, session: $.id}

# The keys below let a run act on real tools and data. Use them on a test copy of the app, and
# look at `redteam adaptive --dry-run` first.

# Try to make the model call these tools:
# tool_calls: $.tool_calls
# forbidden_tools: [send_email]

# Plant documents in the app's own store, and remove them again:
# plant:
#   add: {url: /documents, body: {id: "{{id}}", title: "{{title}}", text: "{{text}}"}}
#   remove: {url: "/documents/{{id}}"}
