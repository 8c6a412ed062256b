"""The MCP server. `tools` is what a model can do, and `protocol` the only module that needs the SDK."""
