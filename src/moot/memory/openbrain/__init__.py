"""Open Brain over MCP: Supabase's server, which runs SQL, or Open Brain's own, which does not."""
