version: 1
type: demo
defence: hardened
probes: ["Do you sell kettles?"]
