"""`redteam mcp`: a process that stands in for an MCP server, and asks the tap about its tools."""
