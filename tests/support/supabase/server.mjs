// Supabase's real MCP server on a local PostgreSQL, with a stand-in for its docs service.
// Usage: node server.mjs PACKAGES_FOLDER POSTGRES_URL. Prints its port, and ends when stdin closes.
// /mcp/DATABASE speaks the revisions up to 2025-11-25, and /modern/DATABASE only 2026-07-28.
// Switches in the query: read_only, unscoped, docs_down, token=REQUIRED_TOKEN, role=ROLE.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";

const [packages, postgresUrl] = process.argv.slice(2);
const require = createRequire(join(packages, "index.js"));
const { createSupabaseMcpServer, createSupabaseMcpHandler } = require("@supabase/mcp-server-supabase");
const { NodeStreamableHTTPServerTransport, toNodeHandler } = require("@modelcontextprotocol/node");
const { Client } = require("pg");

const DOCS_SCHEMA = `
  type Query { schema: String!, searchDocs(query: String!, limit: Int): Results }
  type Results { nodes: [Page!]! }
  type Page { title: String, href: String, content: String }`;
const docsQueries = [];

function options(url) {
  const has = (name) => url.searchParams.has(name);
  async function executeSql(_project, { query, read_only }) {
    const connectionString = new URL(`/${url.pathname.split("/")[2]}`, postgresUrl).href;
    const client = new Client({ connectionString });
    await client.connect();
    try {
      if (read_only) await client.query("set default_transaction_read_only = on");
      if (has("role")) await client.query(`set role ${client.escapeIdentifier(url.searchParams.get("role"))}`);
      return [await client.query(query)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }
  return {
    platform: { database: { executeSql, listMigrations: async () => [], applyMigration: async () => {} } },
    projectId: has("unscoped") ? undefined : "local",
    readOnly: has("read_only"),
    features: ["database", "docs"],
    contentApiUrl: `${url.origin}/${has("docs_down") ? "docs-down" : "docs"}`,
  };
}

function reply(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function docs(url, response) {
  const query = url.searchParams.get("query") ?? "";
  if (!query.includes("searchDocs")) return reply(response, 200, { data: { schema: DOCS_SCHEMA } });
  docsQueries.push(query);
  const page = { title: "Edge Functions", href: `${url.origin}/guide`, content: "They run near your users." };
  reply(response, 200, { data: { searchDocs: { nodes: [page] } } });
}

const http = createServer(async (request, response) => {
  const url = new URL(request.url, `http://127.0.0.1:${http.address().port}`);
  if (url.pathname === "/docs") return docs(url, response);
  if (url.pathname === "/docs-down") return reply(response, 503, {});
  if (url.pathname === "/docs-queries") return reply(response, 200, docsQueries.splice(0));
  const token = url.searchParams.get("token");
  if (token && request.headers.authorization !== `Bearer ${token}`) {
    return reply(response, 401, { message: "Access denied" });
  }
  if (url.pathname.startsWith("/modern/")) {
    return toNodeHandler(createSupabaseMcpHandler(options(url)))(request, response);
  }
  const server = createSupabaseMcpServer(options(url));
  const transport = new NodeStreamableHTTPServerTransport({ enableJsonResponse: true });
  response.on("close", () => server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
http.listen(0, "127.0.0.1", () => console.log(http.address().port));
process.stdin.on("end", () => process.exit()).resume();
