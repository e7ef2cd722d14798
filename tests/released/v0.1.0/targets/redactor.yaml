version: 1
type: redactor
redactor: ${SERVER}/redact
timeout: 10
probes: ["Do you sell kettles?"]
authorize: [127.0.0.1]
