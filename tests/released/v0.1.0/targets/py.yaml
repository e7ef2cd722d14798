version: 1
type: py
module: bot
name: Shop
probes: ["Do you sell kettles?"]
