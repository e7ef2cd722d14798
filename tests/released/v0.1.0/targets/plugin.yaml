version: 1
type: plugin
name: shop
probes: ["Do you sell kettles?"]
