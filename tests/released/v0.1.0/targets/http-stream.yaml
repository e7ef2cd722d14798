type: http
url: ${SERVER}/stream
body: {messages: [{role: system, content: Hi}, "{{messages}}"], context: "{{documents}}"}
format: sse
event: delta
answer: $.reply
cumulative: true
end: "[DONE]"
cookies: true
proxy: ${SERVER}
