"""What `moot serve` serves: the page, and MCP at /mcp, behind one guard."""
